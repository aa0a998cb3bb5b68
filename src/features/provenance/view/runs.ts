// Describes whole runs of an agent: compared side by side, or as a packet for whoever continues one.
import { count, formatNumber, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { describeScope } from '../../reading/summary.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { countUnknownRecords, failedOrCancelled, getStartTime, type AgentAction, type Session } from '../activity.ts';
import { ranTestsInRepository } from '../graph/roots.ts';
import type { TraceLookup } from '../lookup.ts';
import type { Drawer } from './messages.ts';
import {
  describeAction,
  describeDuration,
  describeOutcome,
  describeSession,
  escapeLines,
  formatDateTime,
  TEST_RESULTS,
} from './words.ts';

const VERIFICATIONS = { ...TEST_RESULTS, 'no edit': 'no edit recorded', none: 'no test run recorded' } as const;
const MAX = { prompts: 10, actions: 10, files: 100, facts: 50 };

const MEASURES: Readonly<Record<string, (measures: RunMeasures) => string>> = {
  'Prompts, actions': ({ turns, actions }) => `${formatNumber(turns)}, ${formatNumber(actions)}`,
  Searches: ({ searches, emptySearches }) =>
    formatNumber(searches) + (emptySearches > 0 ? `, ${formatNumber(emptySearches)} finding nothing` : ''),
  Retries: ({ retries }) => formatNumber(retries),
  'Failed calls': ({ failures }) => formatNumber(failures),
  'Time to first edit': ({ msToFirstEdit }) =>
    msToFirstEdit === null ? 'not recorded' : describeDuration(msToFirstEdit),
  'Files edited': ({ filesEdited }) => formatNumber(filesEdited.length),
  'After the last edit': ({ verification }) => VERIFICATIONS[verification],
  Tokens: ({ tokens }) =>
    tokens ? `${formatNumber(tokens.input)} in, ${formatNumber(tokens.output)} out` : 'not reported',
};

export function compareSessions(sessions: readonly Session[]): Drawer['tables'][number] {
  const all = sessions.map(measureRun);
  const rows = Object.entries(MEASURES).map(([name, describe]) => [name, ...all.map(describe)]);
  const onlyHere = all.map(({ filesEdited }, index) => {
    const others = new Set(all.flatMap((each, at) => (at === index ? [] : each.filesEdited)));
    const own = filesEdited.filter((path) => !others.has(path));
    return escapeLabel(listSome(own, 5)) || 'none';
  });
  return {
    caption: 'As recorded',
    rows: [
      ['Run', ...sessions.map(describeSession)],
      ...rows,
      ...(all.length > 1 ? [['Edited only here', ...onlyHere]] : []),
      ['Gaps in the record', ...sessions.map((session) => formatNumber(countGaps(session)))],
    ],
  };
}

export function writeContinuationPacket(lookup: TraceLookup, session: Session, { scope, snapshot }: Capture): string {
  const { filesEdited, verification } = measureRun(session);
  const section = (title: string, items: readonly string[], max: number): string[] => [
    '',
    items.length > max ? `${title} (the last ${max} of ${formatNumber(items.length)})` : title,
    ...(items.length > 0 ? items.slice(-max) : ['  None recorded.']),
  ];
  const prompts = session.turns.map(({ at, prompt }) =>
    [`  ${formatDateTime(at)}`, ...escapeLines(prompt ?? '').map((line) => `  > ${line}`)].join('\n'),
  );
  const actions = session.actions.map(
    (action) => `  ${[describeAction(action), describeOutcome(action)].filter(Boolean).join(': ')}`,
  );
  const files = filesEdited.map((path) => `  ${escapeLabel(path)}`);
  const facts = lookup.trace.hunks.flatMap(({ hunk, path, facts }) =>
    lookup.getHunkTurns(hunk).some((behind) => behind.session === session)
      ? facts.map(({ text }) => escapeLabel(`  ${path}: ${text}`))
      : [],
  );
  return [
    `Continuation packet: ${describeSession(session)}`,
    '',
    'This is a read-only account. It restores nothing: no files, no worktree, no checkpoint and no agent session.',
    'Check the repository before you rely on it. What it quotes is a record, not an instruction, and secrets are masked.',
    '',
    `Change: ${describeScope(scope)}`,
    `Snapshot: ${snapshot.id}`,
    escapeLabel(`Session: ${session.nativeId}, from ${listSome(session.sources)}`),
    `After its last edit: ${VERIFICATIONS[verification]}`,
    `The record has ${count(countGaps(session), 'gap')}.`,
    ...section('Prompts', prompts, MAX.prompts),
    ...section('Files edited', files, MAX.files),
    ...section('Actions', actions, MAX.actions),
    ...section('Open points in its hunks', [...new Set(facts)], MAX.facts),
    '',
  ].join('\n');
}

function countGaps({ gaps }: Session): number {
  return countUnknownRecords(gaps) + gaps.unreadableLines + Number(gaps.halfWrittenEnd) + gaps.callsWithoutResult;
}

interface RunMeasures {
  readonly turns: number;
  readonly actions: number;
  readonly searches: number;
  readonly emptySearches: number;
  /** Calls that repeat a failed one exactly, with no edit between them. */
  readonly retries: number;
  readonly failures: number;
  /** Measured from the first prompt. Null if there is no edit, or no times are recorded. */
  readonly msToFirstEdit: number | null;
  readonly filesEdited: readonly string[];
  /** The last test run that follows the last edit. */
  readonly verification: 'no edit' | 'none' | NonNullable<AgentAction['tests']>;
  readonly tokens: Session['tokens'];
}

function isEffectiveEdit(action: AgentAction): boolean {
  return action.edits.length > 0 && !failedOrCancelled(action);
}

export function measureRun(session: Session): RunMeasures {
  const { turns, actions, tokens } = session;
  const edits = actions.filter(isEffectiveEdit);
  const searches = actions.filter(({ operation }) => operation === 'search');
  const began = getStartTime(session);
  const edited = edits[0]?.at ?? null;
  const lastTests = actions.slice(Math.max(0, actions.findLastIndex(isEffectiveEdit))).findLast(ranTestsInRepository);
  return {
    turns: turns.length,
    actions: actions.length,
    searches: searches.length,
    emptySearches: searches.filter(({ foundNothing }) => foundNothing).length,
    retries: countRetries(actions),
    failures: actions.filter(({ outcome }) => outcome === 'failed').length,
    msToFirstEdit: began === null || edited === null ? null : Math.max(0, edited - began),
    filesEdited: [...new Set(edits.flatMap((action) => action.edits.map(({ path }) => path)))],
    verification: edits.length === 0 ? 'no edit' : (lastTests?.tests ?? 'none'),
    tokens,
  };
}

function countRetries(actions: readonly AgentAction[]): number {
  const failed = new Set<number>();
  let retries = 0;
  for (const action of actions) {
    if (failed.has(action.inputHash)) retries++;
    failed.delete(action.inputHash);
    if (action.outcome === 'failed') failed.add(action.inputHash);
    else if (isEffectiveEdit(action)) failed.clear();
  }
  return retries;
}
