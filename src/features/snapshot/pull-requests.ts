// A pull request as it was last read from its forge. Nothing here uses the network.
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import { refuse } from '../../core/common/errors.ts';
import { truncate } from '../../core/common/words.ts';
import { commitIdSchema, pullRequestSchema, type Project } from '../../platform/forge/forge.ts';
import { formatLink, GITHUB, parseLink, parseRemote } from '../../platform/forge/github/address.ts';
import type { Branch, Refs } from '../../platform/git/refs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { listStoreRoots, nameOwnerFolder } from '../../platform/store/location.ts';
import { loadLatest, saveLatest } from '../../platform/store/records.ts';
import type { CaptureScope } from './selection.ts';

export interface Remote {
  /** What `git fetch` takes: a remote's name, or an address. */
  readonly source: string;
  readonly project: Project;
}

export interface PullAddress extends Remote {
  readonly number: number;
  readonly url: string;
}

const storedSchema = pullRequestSchema.extend({
  url: z.string(),
  readAt: z.number(),
  /** The head when it was first opened. */
  firstHead: commitIdSchema,
});
export type StoredPull = z.infer<typeof storedSchema>;

const FORMAT = { name: 'pull', version: 1, schema: storedSchema };
/** Pull requests are made against the repository that a fork came from. */
const USUAL_REMOTES = ['upstream', 'github', 'origin'];

const OTHER_FORGE = /gitlab|bitbucket|codeberg|gitea|dev\.azure\.com|sr\.ht$/;

/** Lists the remotes that name a project, the likeliest home of its pull requests first. */
export async function listRemotes(refs: Refs): Promise<(Remote & { readonly url: string })[]> {
  const { config } = await refs.read();
  const remotes = [...config].flatMap(([key, url]) => {
    const source = /^remote\.(.+)\.url$/.exec(key)?.[1];
    const project = source && parseRemote(url, refs.host.env);
    return project && !OTHER_FORGE.test(project.host) ? { source, url, project } : [];
  });
  // `gh repo set-default` records the user's own choice.
  const rank = ({ source }: Remote): number =>
    config.has(`remote.${source}.gh-resolved`) ? 0 : USUAL_REMOTES.indexOf(source) + 1 || Infinity;
  return remotes.sort((a, b) => rank(a) - rank(b) || 0);
}

export async function requireRemote(refs: Refs): Promise<Remote> {
  const [first] = await listRemotes(refs);
  return first ?? refuse('No remote of this repository is on GitHub. Add one, or give the link of the pull request.');
}

/** `spec` is a number or a link. */
export async function locatePull(refs: Refs, spec: string): Promise<PullAddress> {
  const number = Number(/^#?([1-9]\d{0,8})$/.exec(spec.trim())?.[1]);
  if (number) {
    const { source, project } = await requireRemote(refs);
    return { source, project, number, url: formatLink(project, number) };
  }
  const link =
    parseLink(spec.trim()) ?? refuse(`"${truncate(spec, 100)}" is neither a pull request's number nor its link.`);
  return { ...link, source: await findSource(refs, link.project), url: formatLink(link.project, link.number) };
}

/** A clone of a fork reaches the original in the same way as it does the fork. A mirror on disk is taken at its word. */
async function findSource(refs: Refs, { host, owner, name }: Project): Promise<string> {
  const isSame = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();
  const remotes = await listRemotes(refs);
  const namesakes = remotes.filter(({ project }) => isSame(project.name, name));
  const own = namesakes.filter(({ project }) => isSame(project.owner, owner));
  const exact = own.find(({ project }) => project.host === host) ?? own[0];
  if (exact) return exact.source;
  const fork = namesakes.find(({ project }) => project.host === host);
  if (fork) return fork.url.replace(/[^/:]+(?=\/[^/]+\/?$)/, owner);
  if (remotes.length === 0 && (await refs.read()).config.has('remote.origin.url')) return 'origin';
  refuse(`No remote of this repository is ${owner}/${name}. Open a clone of it, or add it with "git remote add".`);
}

export async function loadPull(
  repository: Repository,
  url: string,
  env: NodeJS.ProcessEnv,
): Promise<StoredPull | undefined> {
  const loaded = await loadLatest(listFiles(repository, url, env), FORMAT);
  return loaded.state === 'found' ? loaded.value : undefined;
}

export async function loadScopePull(
  { repository, scope }: { readonly repository?: Repository; readonly scope: CaptureScope },
  env: NodeJS.ProcessEnv,
): Promise<StoredPull | undefined> {
  return repository && scope.pull && loadPull(repository, scope.pull.url, env);
}

export function savePull(repository: Repository, pull: StoredPull, env: NodeJS.ProcessEnv): Promise<void> {
  return saveLatest(listFiles(repository, pull.url, env), FORMAT, pull);
}

/** GitHub ignores the case of names. */
export function toPullKey(url: string): string {
  return digest(url.toLowerCase()).slice(0, 16);
}

function listFiles({ commonDir }: Repository, url: string, env: NodeJS.ProcessEnv): string[] {
  return listStoreRoots('data', commonDir, env).map((root) =>
    path.join(root, 'pulls', nameOwnerFolder(root, commonDir), `${toPullKey(url)}.json`),
  );
}

/** Returns the pull request that `gh pr checkout` or GitHub's extension has recorded for a branch. */
export async function findRecordedLink(refs: Refs, { label }: Branch): Promise<string | undefined> {
  const { config } = await refs.read();
  const read = (key: string): string => config.get(`branch.${label}.${key}`) ?? '';
  const project = parseRemote(config.get(`remote.${read('remote')}.url`) ?? read('remote'), refs.host.env);
  const merged = /^refs\/pull\/(\d+)\/head$/.exec(read('merge'))?.[1];
  if (project && merged) return formatLink(project, Number(merged));
  const [, owner, name, number] = /^([\w.-]+)#([\w.-]+)#(\d+)$/.exec(read('github-pr-owner-number')) ?? [];
  return owner && name ? formatLink({ host: project?.host ?? GITHUB, owner, name }, Number(number)) : undefined;
}

/** Finds the branch here that holds a pull request's work. A name alone is not enough, since every fork has a `main`. */
export async function findPullBranch(refs: Refs, pull: StoredPull, start: string): Promise<Branch | undefined> {
  const { head, url } = pull;
  const { branches } = await refs.read();
  for (const branch of branches.toSorted((a, b) => Number(!!a.remote) - Number(!!b.remote))) {
    if (branch.name === pull.base.branch) continue;
    if ((await findRecordedLink(refs, branch))?.toLowerCase() === url.toLowerCase()) return branch;
    if (branch.name !== head.branch) continue;
    const [shared] = await refs.findMergeBases(branch.commit, head.commit);
    if (shared && (await refs.countCommits(shared, [start])) > 0) return branch;
  }
  return branches.find(({ commit, remote, name }) => commit === head.commit && !remote && name !== pull.base.branch);
}
