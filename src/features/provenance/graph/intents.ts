// Issues and specifications, as commit messages, the branch's name and prompts refer to them.
import { maskSecrets } from '../../../core/secrets/find.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Session } from '../activity.ts';
import type { TracedCommit } from '../git/history.ts';
import type { EntityRef, EvidenceRef } from '../trace.ts';
import { atAction, atSource, type Link } from './edges.ts';
import { pullRequestIn } from './pull-requests.ts';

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

function referencesIn(given: string, numbersAreIssues: boolean): Reference[] {
  const text = given.slice(0, MAX_TEXT);
  const found = [
    ...[...text.matchAll(ISSUE_ADDRESS)].map(([, project, number]) => ({ id: `${project}#${number}`, isSure: true })),
    ...[...text.matchAll(NUMBERED)].flatMap(([, word = '', project = '', number, spelled]) =>
      /^p/i.test(word)
        ? []
        : {
            id: `${project}#${number ?? spelled}`,
            isSure: numbersAreIssues || /^issue/i.test(word) || !!(project || spelled),
          },
    ),
    ...[...text.matchAll(TRACKER_KEY)].flatMap(([id, key = '']) =>
      NOT_A_TRACKER.test(key) ? [] : { id, isSure: true },
    ),
    ...(text.match(DOCUMENT) ?? []).flatMap((id) =>
      SPECIFICATION.test(id) ? { id: id.replace(/^\.\//, ''), isSure: true } : [],
    ),
  ].sort((a, b) => Number(b.isSure) - Number(a.isSure));
  return found
    .filter(({ id }, index) => found.findIndex((other) => other.id === id) === index)
    .slice(0, MAX_REFERENCES);
}

function referenceInBranch(branch: string): Reference | undefined {
  const [, word, number] = /(?:^|\/)(issues?[-_/]?|gh-)?([1-9]\d{0,4})(?:[-_][a-z]|$)/i.exec(branch) ?? [];
  if (number) return { id: `#${number}`, isSure: word !== undefined };
  const [, id, key = ''] = /(?:^|\/)(([a-z]{2,10})-[1-9]\d{0,5})(?:[-_][a-z]|$)/i.exec(branch) ?? [];
  return id && !NOT_A_TRACKER.test(key.toUpperCase())
    ? { id: id.toUpperCase(), isSure: key === key.toUpperCase() }
    : undefined;
}

function scopes({ id, isSure }: Reference, to: EntityRef, source: EvidenceRef): Link {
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

export function intentLinks(
  commits: readonly TracedCommit[],
  branch: string | null,
  sessions: readonly Session[],
): Link[] {
  const ofBranch = branch === null ? undefined : referenceInBranch(branch);
  const ofCommits = commits.flatMap((commit) => {
    const to = { kind: 'commit', id: commit.id } as const;
    const named = referencesIn(maskSecrets(commit.message.slice(0, MAX_TEXT)), true).filter(
      ({ id }) => id !== pullRequestIn(commit),
    );
    const links = named.map((each) =>
      scopes(each, to, atSource(commit.id, `The message of ${shortId(commit.id)} mentions ${each.id}.`)),
    );
    if (!ofBranch || named.some(({ id }) => id === ofBranch.id)) return links;
    return [
      ...links,
      scopes(ofBranch, to, atSource(branch ?? '', `The branch's name has ${ofBranch.id.replace('#', '')}.`)),
    ];
  });
  const ofTurns = sessions.flatMap(({ turns }) =>
    turns.flatMap((turn) =>
      referencesIn(turn.prompt ?? '', false).map((each) =>
        scopes(each, { kind: 'turn', id: turn.id }, atAction(turn, `The prompt mentions ${each.id}.`)),
      ),
    ),
  );
  return [...ofCommits, ...ofTurns];
}
