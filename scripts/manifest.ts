// Writes the agents' tools into package.json, where the editor wants their schemas.
import fs from 'node:fs';
import path from 'node:path';
import { toContribution, TOOLS } from '../src/features/agents/tools/index.ts';
import { root } from './lib/project.mjs';

const file = path.join(root, 'package.json');
const manifest = JSON.parse(fs.readFileSync(file, 'utf8'));
manifest.contributes.languageModelTools = TOOLS.map(toContribution);
fs.writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
