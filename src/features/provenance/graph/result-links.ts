// Links attached test results, checks and reviews. Each applies to one commit, and is flagged if that is not the head.
import type { Note } from '../../../core/common/errors.ts';
import { listSome } from '../../../core/common/words.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import {
  describeCommit,
  describeResults,
  describeTested,
  isSameCommit,
  summarizeTests,
  type PullRequestResults,
  type TestResults,
} from '../attachments/attachment.ts';
import type { Entity, EntityRef } from '../trace.ts';
import { citeSource, DECLARED, type DraftEdge } from './edges.ts';
import { createIncludedLink } from './reference-links.ts';

export interface AttachedResults {
  readonly id: string;
  readonly file: string;
  readonly results: TestResults | PullRequestResults;
}

interface ResultGraph {
  readonly entities: readonly Entity[];
  readonly links: readonly DraftEdge[];
  readonly notes: readonly Note[];
}

const ATTACHED = { ...DECLARED, resolver: 'attachment' } as const;

export function linkResults(
  { id, file, results }: AttachedResults,
  commits: readonly string[],
  head: string,
): ResultGraph {
  const inFull = (named: string): string => commits.find((commit) => isSameCommit(named, commit)) ?? named;
  const commit = inFull(results.commit);
  const naming = citeSource(
    file,
    `${results.namedBy === 'file' ? 'The file says that it is' : 'It was attached'} ${describeTested(results, head)}.`,
  );
  const tested = { kind: results.namedBy === 'snapshot' ? 'snapshot' : 'commit', id: commit } as const;
  const entities: Entity[] = [];
  const links: DraftEdge[] = [];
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
    // The target is not the result's position, or attaching the file again could move a decision to another result.
    const target = `${id} ${kind} ${name} ${entity.result}`;
    const sources = [citeSource(file, fact), ...(of === commit ? [naming] : [])];
    links.push({ from, relation: 'verified-by', to, target, ...ATTACHED, sources });
  };
  const summary = describeResults(results, head);
  const notes = isSameCommit(commit, head) ? [] : [{ code: 'evidence_for_other_commit', message: `${summary}.` }];

  if (results.kind === 'tests') {
    const fact = results.failures.length > 0 ? `These failed: ${listSome(results.failures, 5)}.` : `${summary}.`;
    const entity = { label: summary, at: results.at, result: summarizeTests(results) };
    add(tested, 'tests', results.failures.join(), commit, entity, fact);
    return { entities, links, notes };
  }
  const pull = { kind: 'pull-request', id: results.number === null ? id : `#${results.number}` } as const;
  for (const { name, state, result, at } of results.checks) {
    const label = `${name}: ${state}, ${describeCommit(commit, head)}`;
    add(tested, 'check', name, commit, { label, at, result }, `The check ${name} is "${state}".`);
  }
  for (const { name, state, result, at, commit: seen } of results.reviews) {
    // A review that names no commit may be of any earlier one.
    const label = `Review by ${name}: ${state}, ${seen ? describeCommit(seen, head) : 'for a commit that it does not name'}`;
    add(pull, 'review', `${name} ${at}`, seen ? inFull(seen) : '', { label, at, result }, `${label}.`);
  }
  for (const member of new Set([commit, ...results.commits.filter((each) => commits.includes(each))])) {
    const listed = citeSource(file, `The pull request lists ${shortenCommitId(member)}.`);
    links.push({ ...createIncludedLink(member, pull.id), ...ATTACHED, sources: [member === commit ? naming : listed] });
  }
  const label = [results.number === null ? 'Pull request' : pull.id, results.title].join(' ').trim();
  return { entities: [...entities, { ...pull, label, at: null }], links, notes };
}
