// Links to the issues, specifications and pull requests that commits, the branch's name and sessions mention.
import { uniqueBy } from '../../../core/common/collections.ts';
import { maskSecrets } from '../../../core/secrets/find.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import type { LoggedCommit } from '../../snapshot/history.ts';
import type { Session } from '../activity.ts';
import type { TracedCommit } from '../git/history.ts';
import type { EntityRef, EvidenceRef } from '../trace.ts';
import { citeRecord, citeSource, type DraftEdge } from './edges.ts';

interface Reference {
  /** `#12`, `owner/name#12`, `KEY-12` or a path. */
  readonly id: string;
  /** False where the same text often means something else. */
  readonly isSure: boolean;
}

const ISSUE_ADDRESS = /https?:\/\/[\w.-]+\/([\w.-]+\/[\w.-]+)\/(?:-\/)?issues\/(\d+)/g;
const NUMBERED =
  /(?:\b(issues?|fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|pr|pull request):? )?(?<![\w&/.-])([\w.-]+\/[\w.-]+)?#([1-9]\d{0,5})\b|\bissue ([1-9]\d{0,5})\b/gi;
const TRACKER_KEY = /(?<![\w-])([A-Z]{2,10})-[1-9]\d{0,5}(?!\w|[.-]\d)/g;
const NOT_A_TRACKER =
  /^(?:AES|BSD|CRC|CVE|CWE|ECMA|ES|GPL|GPT|HTTP|IEEE|ISO|LATIN|MD|PEP|PR|RFC|RSA|SHA|TLS|UCS|UTC|UTF|GMT)$/;
const DOCUMENT = /(?<![\w./-])[\w./-]+\.(?:mdx?|rst|adoc|txt)\b/g;
const SPECIFICATION =
  /(?:^|[/._-])(?:specs?|specifications?|plans?|rfcs?|adrs?|prd|design|requirements(?!.*\.txt)|proposals?)[/._-]/i;
const MAX_TEXT = 20_000;
const MAX_REFERENCES = 12;

function findReferences(given: string, numbersAreIssues: boolean): Reference[] {
  const text = given.slice(0, MAX_TEXT);
  const found = [
    ...[...text.matchAll(ISSUE_ADDRESS)].map(([, project, number]) => ({ id: `${project}#${number}`, isSure: true })),
    ...[...text.matchAll(NUMBERED)].flatMap(([, word = '', project = '', number, spelled]) => {
      const isSure = numbersAreIssues || /^issue/i.test(word) || !!(project || spelled);
      return /^p/i.test(word) ? [] : { id: `${project}#${number ?? spelled}`, isSure };
    }),
    ...[...text.matchAll(TRACKER_KEY)].flatMap(([id, key = '']) =>
      NOT_A_TRACKER.test(key) ? [] : { id, isSure: true },
    ),
    ...(text.match(DOCUMENT) ?? []).flatMap((id) =>
      SPECIFICATION.test(id) ? { id: id.replace(/^\.\//, ''), isSure: true } : [],
    ),
  ].sort((a, b) => Number(b.isSure) - Number(a.isSure));
  return uniqueBy(found, ({ id }) => id).slice(0, MAX_REFERENCES);
}

function findBranchReference(branch: string): Reference | undefined {
  const [, word, number] = /(?:^|\/)(issues?[-_/]?|gh-)?([1-9]\d{0,4})(?:[-_][a-z]|$)/i.exec(branch) ?? [];
  if (number) return { id: `#${number}`, isSure: word !== undefined };
  const [, id, key = ''] = /(?:^|\/)(([a-z]{2,10})-[1-9]\d{0,5})(?:[-_][a-z]|$)/i.exec(branch) ?? [];
  return id && !NOT_A_TRACKER.test(key.toUpperCase())
    ? { id: id.toUpperCase(), isSure: key === key.toUpperCase() }
    : undefined;
}

function createScopeLink({ id, isSure }: Reference, to: EntityRef, source: EvidenceRef): DraftEdge {
  return {
    from: { kind: 'intent', id },
    relation: 'scopes',
    to,
    assertion: isSure ? 'declared' : 'candidate',
    basis: ['explicit-ref'],
    confidence: isSure ? 'explicit' : 'low',
    resolver: 'intent-reference',
    sources: [source],
  };
}

export function linkIntents(
  commits: readonly TracedCommit[],
  branch: string | null,
  sessions: readonly Session[],
): DraftEdge[] {
  const ofBranch = branch === null ? undefined : findBranchReference(branch);
  const ofCommits = commits.flatMap((commit) => {
    const to = { kind: 'commit', id: commit.id } as const;
    const named = findReferences(maskSecrets(commit.message.slice(0, MAX_TEXT)), true).filter(
      ({ id }) => id !== findPullRequest(commit),
    );
    const links = named.map((each) =>
      createScopeLink(
        each,
        to,
        citeSource(commit.id, `The message of ${shortenCommitId(commit.id)} mentions ${each.id}.`),
      ),
    );
    if (!ofBranch || named.some(({ id }) => id === ofBranch.id)) return links;
    const source = citeSource(branch ?? '', `The branch's name has ${ofBranch.id.replace('#', '')}.`);
    return [...links, createScopeLink(ofBranch, to, source)];
  });
  const ofTurns = sessions.flatMap(({ turns }) =>
    turns.flatMap((turn) =>
      findReferences(turn.prompt ?? '', false).map((each) =>
        createScopeLink(each, { kind: 'turn', id: turn.id }, citeRecord(turn, `The prompt mentions ${each.id}.`)),
      ),
    ),
  );
  return [...ofCommits, ...ofTurns];
}

/** Finds the number in the subject that a forge gives to a merge or a squash. */
function findPullRequest({ subject }: LoggedCommit): string | undefined {
  const [, merged, squashed] = /^Merge pull request (#\d+)|\((#\d+)\)\s*$/.exec(subject) ?? [];
  return merged ?? squashed;
}

export function createIncludedLink(commit: string, pullRequest: string): Pick<DraftEdge, 'from' | 'relation' | 'to'> {
  return {
    from: { kind: 'commit', id: commit },
    relation: 'included-in',
    to: { kind: 'pull-request', id: pullRequest },
  };
}

/** `produced` are the links from sessions to commits. */
export function linkPullRequests(
  commits: readonly LoggedCommit[],
  sessions: readonly Session[],
  produced: readonly DraftEdge[],
): DraftEdge[] {
  const common = { basis: ['explicit-ref'], resolver: 'pull-request-reference' } as const;
  const bySubject = commits.flatMap((commit): DraftEdge[] => {
    const id = findPullRequest(commit);
    const sources = [citeSource(commit.id, `The subject of ${shortenCommitId(commit.id)} names ${id}.`)];
    return id
      ? [{ ...createIncludedLink(commit.id, id), ...common, assertion: 'declared', confidence: 'explicit', sources }]
      : [];
  });
  const bySession = sessions.flatMap(({ id, pullRequests, sources: [source = id] }) =>
    produced
      .filter(({ from, assertion }) => from.id === id && assertion !== 'candidate')
      .flatMap(({ to }) =>
        pullRequests.map((number): DraftEdge => ({
          ...createIncludedLink(to.id, `#${number}`),
          ...common,
          assertion: 'candidate',
          confidence: pullRequests.length === 1 ? 'medium' : 'low',
          sources: [
            citeSource(source, `The session that produced ${shortenCommitId(to.id)} names pull request #${number}.`),
          ],
        })),
      ),
  );
  return [...bySubject, ...bySession];
}
