// The pull requests that commit subjects and sessions name.
import { shortId } from '../../../platform/git/refs.ts';
import type { LoggedCommit } from '../../snapshot/commit-log.ts';
import type { Session } from '../activity.ts';
import { atSource, type Link } from './edges.ts';

/** As a forge words a merge or a squash. */
export function pullRequestIn({ subject }: LoggedCommit): string | undefined {
  const [, merged, squashed] = /^Merge pull request (#\d+)|\((#\d+)\)\s*$/.exec(subject) ?? [];
  return merged ?? squashed;
}

export function includedIn(commit: string, pullRequest: string): Pick<Link, 'from' | 'relation' | 'to'> {
  return {
    from: { kind: 'commit', id: commit },
    relation: 'included-in',
    to: { kind: 'pull-request', id: pullRequest },
  };
}

/** `produced` are the links from sessions to commits. */
export function pullRequestLinks(
  commits: readonly LoggedCommit[],
  sessions: readonly Session[],
  produced: readonly Link[],
): Link[] {
  const common = { basis: ['explicit-ref'], resolver: 'pull-request-reference' } as const;
  const bySubject = commits.flatMap((commit): Link[] => {
    const id = pullRequestIn(commit);
    const sources = [atSource(commit.id, `The subject of ${shortId(commit.id)} names ${id}.`)];
    return id
      ? [{ ...includedIn(commit.id, id), ...common, assertion: 'declared', confidence: 'explicit', sources }]
      : [];
  });
  const bySession = sessions.flatMap(({ id, pullRequests, sources: [source = id] }) =>
    produced
      .filter(({ from, assertion }) => from.id === id && assertion !== 'candidate')
      .flatMap(({ to }) =>
        pullRequests.map((number): Link => ({
          ...includedIn(to.id, `#${number}`),
          ...common,
          assertion: 'candidate',
          confidence: pullRequests.length === 1 ? 'medium' : 'low',
          sources: [atSource(source, `The session that produced ${shortId(to.id)} names pull request #${number}.`)],
        })),
      ),
  );
  return [...bySubject, ...bySession];
}
