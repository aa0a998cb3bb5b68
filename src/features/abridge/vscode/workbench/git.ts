// Which git to run, and which repositories the window has. The built-in Git extension helps, but may be turned off.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { Refusal } from '../../../../core/common/errors.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import { findGitOnPath } from '../../../../platform/git/run.ts';
import type { Analyzer } from '../../../../platform/workers/analyzer.ts';
import type { Host } from '../../../reading/host.ts';
import { waitForEvent } from './events.ts';
import { signIn } from './sign-in.ts';

interface GitApi {
  readonly state: 'uninitialized' | 'initialized';
  readonly onDidChangeState: vscode.Event<unknown>;
  readonly git: { readonly path: string };
  readonly repositories: readonly { readonly rootUri: vscode.Uri }[];
}

interface GitExports {
  readonly enabled: boolean;
  getAPI(version: 1): GitApi;
}

const GIT_EXTENSION = 'vscode.git';
const MAX_WAIT_MS = 3000;
const gitPathSchema = z.union([z.string().transform((path) => [path]), z.array(z.string())]).catch([]);

/** Every operation gets its host here, so this is the one place that checks workspace trust before git runs. */
export class Hosts {
  constructor(
    private readonly analyzer: Analyzer,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** A null folder stands for a patch, which needs no git. */
  for(folder: string | null): Host {
    // A repository's configuration can name programs for git to run.
    if (folder !== null) requireTrust('Git is not run in an untrusted workspace. Trust it, or abridge a patch file.');
    const log = (line: string): void => this.log.info(escapeLabel(line));
    return { gitPath: findGitPath(), env: process.env, analyzer: this.analyzer, log, signIn };
  }

  /** Returns a host that logs nothing, since the git calls of polling would drown the log. */
  forPolling(folder: string | null): Host {
    return { ...this.for(folder), log: undefined };
  }
}

export function requireTrust(refusal: string): void {
  if (!vscode.workspace.isTrusted) throw new Refusal('capability_unavailable', refusal);
}

export function findGitPath(): string {
  const configured = gitPathSchema.parse(vscode.workspace.getConfiguration('git').get('path'));
  return configured.find((path) => fs.existsSync(path)) ?? findEditorGit() ?? findGitOnPath(process.env);
}

/** The git that the editor found, which on Windows and macOS need not be on PATH. */
function findEditorGit(): string | undefined {
  const extension = vscode.extensions.getExtension<GitExports>(GIT_EXTENSION);
  return extension?.isActive && extension.exports.enabled ? extension.exports.getAPI(1).git.path : undefined;
}

export async function listRepositories(): Promise<string[]> {
  const extension = vscode.extensions.getExtension<GitExports>(GIT_EXTENSION);
  const exports = await extension?.activate().then(undefined, () => undefined);
  if (!exports?.enabled) return [];
  const api = exports.getAPI(1);
  if (api.state === 'uninitialized') await waitForEvent(api.onDidChangeState, MAX_WAIT_MS);
  return api.repositories.map(({ rootUri }) => rootUri.fsPath);
}

export function listLocalFolders(): string[] {
  return vscode.workspace.workspaceFolders?.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : [])) ?? [];
}

/** Returns the window's repositories, outermost first, or else its folders. */
export async function listRepositoriesOrFolders(): Promise<string[]> {
  const found = await listRepositories();
  return found.length > 0 ? found.sort((a, b) => a.length - b.length) : listLocalFolders();
}

export function containsPath(root: string, candidate: string): boolean {
  const relative = path.relative(root, candidate);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
