// Attached test results, checks and reviews. Each speaks for one commit, and says so where that is not the head.
import { listSome } from '../../../core/common/words.ts';
import { shortId } from '../../../platform/git/refs.ts';
import { resultOfTests, type PullRequest, type Tests } from '../attachments/attachment.ts';
import { describeResults, forCommit, isSameCommit } from '../attachments/summary.ts';
import type { Entity, EntityRef, TraceNote } from '../trace.ts';
import { atSource, type Link } from './edges.ts';
import { includedIn } from './pull-requests.ts';

export interface AttachedResults {
  readonly id: string;
  readonly file: string;
  readonly results: Tests | PullRequest;
}

export interface Contribution {
  readonly entities: readonly Entity[];
  readonly links: readonly Link[];
  readonly notes: readonly TraceNote[];
}

const DECLARED = {
  assertion: 'declared',
  basis: ['explicit-ref'],
  confidence: 'explicit',
  resolver: 'attachment',
} as const;

export function resultLinks(
  { id, file, results }: AttachedResults,
  commits: readonly string[],
  head: string | null,
): Contribution {
  const inFull = (named: string): string => commits.find((commit) => isSameCommit(named, commit)) ?? named;
  const commit = inFull(results.commit);
  const naming = atSource(
    file,
    `${results.namedBy === 'file' ? 'The file says that it is' : 'It was attached'} ${forCommit(commit, head)}.`,
  );
  const entities: Entity[] = [];
  const links: Link[] = [];
  const add = (
    from: EntityRef,
    kind: 'tests' | 'check' | 'review',
    name: string,
    of: string,
    entity: Pick<Entity, 'label' | 'at' | 'result'>,
    fact: string,
  ): void => {
    const to = { kind: 'test-run', id: `${id}:${entities.length}` } as const;
    entities.push({ ...to, ...entity, run: { kind, commit: of, isOfHead: isSameCommit(of, head) } });
    links.push({
      from,
      relation: 'verified-by',
      to,
      // Not its position, or attaching the file again would pass a decision on to another result.
      target: `${id} ${kind} ${name} ${entity.result}`,
      ...DECLARED,
      sources: [atSource(file, fact), ...(of === commit ? [naming] : [])],
    });
  };
  const summary = describeResults(results, head);
  const notes = isSameCommit(commit, head) ? [] : [{ code: 'evidence_for_other_commit', message: `${summary}.` }];

  if (results.kind === 'tests') {
    const fact = results.failures.length > 0 ? `These failed: ${listSome(results.failures, 5)}.` : `${summary}.`;
    add(
      { kind: 'commit', id: commit },
      'tests',
      results.failures.join(),
      commit,
      { label: summary, at: results.at, result: resultOfTests(results) },
      fact,
    );
    return { entities, links, notes };
  }
  const pull = { kind: 'pull-request', id: results.number === null ? id : `#${results.number}` } as const;
  for (const { name, state, result, at } of results.checks) {
    const label = `${name}: ${state}, ${forCommit(commit, head)}`;
    add(
      { kind: 'commit', id: commit },
      'check',
      name,
      commit,
      { label, at, result },
      `The check ${name} is "${state}".`,
    );
  }
  for (const { name, state, result, at, commit: seen } of results.reviews) {
    // A review that names no commit may be of any earlier one.
    const label = `Review by ${name}: ${state}, ${seen ? forCommit(seen, head) : 'for a commit that it does not name'}`;
    add(pull, 'review', `${name} ${at}`, seen ? inFull(seen) : '', { label, at, result }, `${label}.`);
  }
  for (const member of new Set([commit, ...results.commits.filter((each) => commits.includes(each))])) {
    const listed = atSource(file, `The pull request lists ${shortId(member)}.`);
    links.push({ ...includedIn(member, pull.id), ...DECLARED, sources: [member === commit ? naming : listed] });
  }
  const label = [results.number === null ? 'Pull request' : pull.id, results.title].join(' ').trim();
  return { entities: [...entities, { ...pull, label, at: null }], links, notes };
}
