import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { GitError, runInRepository, type GitHost } from './run.ts';

/** The first version with `GIT_CONFIG_GLOBAL`, which keeps configuration out of the comparison. */
const MIN_GIT = { major: 2, minor: 32 };

const objectFormatSchema = z.enum(['sha1', 'sha256']);

export interface Repository {
  /** Undefined in a bare repository. */
  readonly workTree: string | undefined;
  /** The folder to run git in. */
  readonly cwd: string;
  readonly commonDir: string;
  readonly objectsDir: string;
  readonly indexFile: string;
  readonly objectFormat: z.infer<typeof objectFormatSchema>;
  readonly shallow: boolean;
}

const DESCRIBE_REPOSITORY = [
  ...['rev-parse', '--path-format=absolute', '--git-common-dir', '--git-path', 'objects', '--git-path', 'index'],
  ...['--show-object-format', '--is-shallow-repository', '--is-inside-work-tree', '--show-cdup'],
];
const answersSchema = z
  .tuple([z.string(), z.string(), z.string(), objectFormatSchema, z.stringbool(), z.stringbool()])
  .rest(z.string());

class UntrustedRepository extends Refusal {}

export async function openRepository(folder: string, host: GitHost): Promise<Repository> {
  const cwd = await fs
    .realpath(folder)
    .catch(() => refuse(`The folder ${folder} does not exist. Open a git repository.`));
  const [version, output] = await Promise.all([
    runInRepository({ cwd }, host, ['version']),
    runInRepository({ cwd }, host, DESCRIBE_REPOSITORY),
  ]).catch((error: unknown) => {
    throw explainFailure(error, folder);
  });
  requireRecentGit(version.toString());
  const answers = answersSchema.parse(output.toString().split('\n'));
  const [commonDir, objectsDir, indexFile, objectFormat, shallow, inWorkTree, up = ''] = answers;
  const workTree = inWorkTree ? path.resolve(cwd, up) : undefined;
  return { workTree, cwd: workTree ?? cwd, commonDir, objectsDir, indexFile, objectFormat, shallow };
}

/** Returns undefined outside a repository. One that git cannot open is refused, or its store would look empty. */
export function findRepository(folder: string, host: GitHost): Promise<Repository | undefined> {
  return openRepository(folder, host).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error instanceof UntrustedRepository) throw error;
    if (error.code === 'capability_unavailable' && isInCheckout(path.resolve(folder))) throw error;
    return undefined;
  });
}

function isInCheckout(folder: string): boolean {
  const parent = path.dirname(folder);
  return existsSync(path.join(folder, '.git')) || (parent !== folder && isInCheckout(parent));
}

function requireRecentGit(version: string): void {
  const [major = 0, minor = 0] = /\d+\.\d+/.exec(version)?.[0].split('.').map(Number) ?? [];
  if (major > MIN_GIT.major || (major === MIN_GIT.major && minor >= MIN_GIT.minor)) return;
  const message = `Abridge needs git ${MIN_GIT.major}.${MIN_GIT.minor} or later, and found "${version.trim()}".`;
  throw new Refusal('capability_unavailable', `${message} Update git.`);
}

function explainFailure(error: unknown, folder: string): unknown {
  if (!(error instanceof GitError)) return error;
  if (/dubious ownership|unsafe repository/.test(error.stderr)) {
    const problem = `Git does not trust ${folder}, because another user owns it.`;
    return new UntrustedRepository(
      'invalid_request',
      `${problem} If you trust it, add it to git's safe.directory setting.`,
    );
  }
  if (!error.stderr.includes('not a git repository')) return error;
  return new Refusal('invalid_request', `${folder} is not in a git repository. Go to one, or give a patch file.`);
}

/** The list ends at the top of a checkout. It asks git nothing, so it serves a patch too. */
export function foldersUpToRoot(folder: string | undefined): string[] {
  if (folder === undefined) return [];
  const isTop = path.dirname(folder) === folder || existsSync(path.join(folder, '.git'));
  return [folder, ...(isTop ? [] : foldersUpToRoot(path.dirname(folder)))];
}
