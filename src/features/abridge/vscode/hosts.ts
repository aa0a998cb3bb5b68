import fs from 'node:fs';
import * as vscode from 'vscode';
import * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { gitOnPath } from '../../../platform/git/environment.ts';
import type { Analyzer } from '../../../platform/workers/analyzer.ts';
import type { Host } from '../../reading/host.ts';
import { gitFoundByEditor } from './git-extension.ts';

const gitPathSchema = z.union([z.string().transform((path) => [path]), z.array(z.string())]).catch([]);

/** Every operation gets its host here, which makes this the one gate before git. */
export class Hosts {
  constructor(
    private readonly analyzer: Analyzer,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** A null folder stands for a patch, which needs no git. */
  for(folder: string | null): Host {
    // A repository's configuration can name programs for git to run.
    if (folder !== null && !vscode.workspace.isTrusted) {
      throw new Refusal(
        'capability_unavailable',
        'Git is not run in an untrusted workspace. Trust it, or abridge a patch file.',
      );
    }
    return {
      gitPath: gitPath(),
      env: process.env,
      analyzer: this.analyzer,
      log: (line) => this.log.info(escapeLabel(line)),
    };
  }
}

export function gitPath(): string {
  const configured = gitPathSchema.parse(vscode.workspace.getConfiguration('git').get('path'));
  return configured.find((path) => fs.existsSync(path)) ?? gitFoundByEditor() ?? gitOnPath(process.env);
}
