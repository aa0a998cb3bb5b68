import { Refs, type Branch } from '../../platform/git/refs.ts';
import { openRepository } from '../../platform/git/repository.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { rememberBase } from './remembered-base.ts';

/** Most recently committed to first. */
export async function listBranches(folder: string, host: GitHost): Promise<readonly Branch[]> {
  return (await new Refs(await openRepository(folder, host), host).read()).branches;
}

export async function listCommits(folder: string, host: GitHost): Promise<{ id: string; subject: string }[]> {
  return new Refs(await openRepository(folder, host), host).recentCommits();
}

/** Remembers a branch's base; null goes back to the automatic choice. Returns where an unreadable earlier choice was kept. */
export async function setBase(
  folder: string,
  choice: { branch: string; base: string | null },
  host: GitHost,
): Promise<string | undefined> {
  const repository = await openRepository(folder, host);
  if (choice.base !== null) await new Refs(repository, host).requireCommit(choice.base);
  return rememberBase(repository, choice, host.env);
}
