import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import { repositoryEnv } from './environment.ts';
import { GitError, runGit, type GitHost } from './run.ts';

/** The first version with `GIT_CONFIG_GLOBAL`, which keeps configuration out of the comparison. */
const OLDEST_GIT = { major: 2, minor: 32 };

const objectFormatSchema = z.enum(['sha1', 'sha256']);
export type ObjectFormat = z.infer<typeof objectFormatSchema>;

export interface Repository {
  /** Undefined in a bare repository. */
  readonly workTree: string | undefined;
  /** Where to run git. */
  readonly cwd: string;
  readonly commonDir: string;
  readonly objectsDir: string;
  readonly indexFile: string;
  readonly objectFormat: ObjectFormat;
  readonly shallow: boolean;
}

const QUESTIONS = [
  ['--git-common-dir'],
  ['--git-path', 'objects'],
  ['--git-path', 'index'],
  ['--show-object-format'],
  ['--is-shallow-repository'],
  ['--is-inside-work-tree'],
  ['--show-cdup'],
].flat();
const answersSchema = z
  .tuple([z.string(), z.string(), z.string(), objectFormatSchema, z.stringbool(), z.stringbool()])
  .rest(z.string());

class Distrust extends Refusal {}

export async function openRepository(folder: string, host: GitHost): Promise<Repository> {
  const cwd = await fs.realpath(folder).catch(() => {
    throw new Refusal('invalid_request', `The folder ${folder} does not exist. Open a git repository.`);
  });
  const call = { cwd, env: repositoryEnv(host.env) };
  const [version, output] = await Promise.all([
    runGit(host, ['version'], call),
    runGit(host, ['rev-parse', '--path-format=absolute', ...QUESTIONS], call),
  ]).catch((error: unknown) => {
    throw explainFailure(error, folder);
  });
  requireRecentGit(version.toString());
  const answers = answersSchema.parse(output.toString().split('\n'));
  const [commonDir, objectsDir, indexFile, objectFormat, shallow, inWorkTree, up = ''] = answers;
  const workTree = inWorkTree ? path.resolve(cwd, up) : undefined;
  return { workTree, cwd: workTree ?? cwd, commonDir, objectsDir, indexFile, objectFormat, shallow };
}

/** Undefined where there is none. One that git cannot open is refused, or its store would pass for empty. */
export function findRepository(folder: string, host: GitHost): Promise<Repository | undefined> {
  return openRepository(folder, host).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error instanceof Distrust) throw error;
    if (error.code === 'capability_unavailable' && isInCheckout(path.resolve(folder))) throw error;
    return undefined;
  });
}

function isInCheckout(folder: string): boolean {
  const above = path.dirname(folder);
  return existsSync(path.join(folder, '.git')) || (above !== folder && isInCheckout(above));
}

/** Midway through a rebase, HEAD lacks the commits that are still to be applied. */
export async function notesOnRebase(
  { indexFile }: Repository,
  { kind, head }: { readonly kind: string; readonly head: { readonly label: string } | null },
): Promise<Note[]> {
  if ((kind !== 'branch' && kind !== 'range') || !/^(?:HEAD|@)(?: |$)/.test(head?.label ?? '')) return [];
  for (const folder of ['rebase-merge', 'rebase-apply']) {
    const ref = await fs.readFile(path.join(path.dirname(indexFile), folder, 'head-name'), 'utf8').catch(() => '');
    if (ref === '') continue;
    const name = ref.trim().replace(/^refs\/heads\//, '');
    const message = `A rebase of ${name} is in progress, so the commits still to be applied are left out. Finish or abort it.`;
    return [{ code: 'rebasing', message, partial: true }];
  }
  return [];
}

function requireRecentGit(version: string): void {
  const [major = 0, minor = 0] = /\d+\.\d+/.exec(version)?.[0].split('.').map(Number) ?? [];
  if (major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)) return;
  throw new Refusal(
    'capability_unavailable',
    `Abridge needs git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later, and found "${version.trim()}". Update git.`,
  );
}

function explainFailure(error: unknown, folder: string): unknown {
  if (!(error instanceof GitError)) return error;
  if (/dubious ownership|unsafe repository/.test(error.stderr)) {
    return new Distrust(
      'invalid_request',
      `Git does not trust ${folder}, because another user owns it. If you trust it, add it to git's safe.directory setting.`,
    );
  }
  if (!error.stderr.includes('not a git repository')) return error;
  return new Refusal('invalid_request', `${folder} is not in a git repository. Go to one, or give a patch file.`);
}
