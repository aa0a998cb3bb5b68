// The commands by which an agent takes part in a review.
import fs from 'node:fs';
import path from 'node:path';
import { refuse } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { decodeSavedFile } from '../../../core/diff/text.ts';
import { parsePlanJson } from '../../../core/plan/read-plan.ts';
import { readInput } from '../../../platform/terminal/input.ts';
import { print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import type { Handler } from '../../abridge/cli/local.ts';
import { toJson } from '../../reading/json.ts';
import { withholding } from '../evidence/subject.ts';
import { proposePlan } from '../proposals.ts';
import { storedSubject } from './evidence-commands.ts';

const UNNAMED = 'unnamed';

export const propose: Handler = async (options, host) => {
  const plan = parsePlanJson(decodeSavedFile(await readInput(options.plan ?? '-', 'plan', host.signal)));
  const subject = await withholding(await storedSubject(options, host), { workingFolder: process.cwd() }, host);
  const made = await proposePlan(subject, plan, options.as ?? UNNAMED, host);
  const lines = [
    `Proposed. It folds ${count(made.lines.folded, 'changed line')} if the reviewer applies it in the editor.`,
    ...made.putBack.map(
      ({ guard, diffLines }) =>
        `Put back, as ${guard}: ${diffLines.map((each) => [...new Set(each)].join('-')).join(', ')}`,
    ),
    ...made.repairs.map((repair) => `Repaired ${repair}.`),
  ];
  sayInPassing('');
  await print(options.json ? toJson(made) : lines.map((line) => `${escapeLabel(line)}\n`).join(''));
  return 'complete';
};

export const mcp: Handler = async (options, { onProgress, ...host }) => {
  const folders = options.folder.map((folder) => path.resolve(folder));
  for (const folder of folders)
    if (!fs.existsSync(folder)) refuse(`The folder ${folder} does not exist. Check the path.`);
  const neverSend = options.neverSend.flatMap((glob) =>
    path.isAbsolute(glob) ? folders.map((folder) => path.relative(folder, glob).split(path.sep).join('/')) : glob,
  );
  if (process.stdin.isTTY) say('Serving MCP on standard input and output. An agent starts this; Ctrl+C ends it.');
  const { serveOverStdio } = await import('../mcp-server.ts');
  await serveOverStdio(
    ({ client, signal }) => ({
      agent: client?.trim() || UNNAMED,
      folders: () => Promise.resolve(folders),
      hostFor: () => ({ ...host, signal: AbortSignal.any([signal, host.signal]) }),
      neverSend: () => neverSend,
    }),
    host.signal,
  );
  return 'complete';
};
