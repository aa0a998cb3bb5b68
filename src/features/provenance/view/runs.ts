// Whole runs of an agent: side by side, and as a packet for whoever carries one on.
import { sumBy } from '../../../core/common/collections.ts';
import { count, formatNumber, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { describeScope } from '../../reading/summary.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Session } from '../activity.ts';
import { measuresOf, type Measures } from '../measures.ts';
import type { TraceLookup } from './lookup.ts';
import type { Drawer } from './messages.ts';
import {
  describeAction,
  describeDuration,
  describeOutcome,
  describeSession,
  manyLines,
  momentOf,
  TEST_RESULTS,
} from './words.ts';

const VERIFICATIONS = { ...TEST_RESULTS, 'no edit': 'no edit recorded', none: 'no test run recorded' } as const;
const MOST = { prompts: 10, actions: 10, files: 100, facts: 50 };

const MEASURES: Readonly<Record<string, (measures: Measures) => string>> = {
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

export function comparisonOf(sessions: readonly Session[]): Drawer['tables'][number] {
  const all = sessions.map(measuresOf);
  const rows = Object.entries(MEASURES).map(([name, describe]) => [name, ...all.map(describe)]);
  const onlyHere = all.map(({ filesEdited }, index) => {
    const others = new Set(all.flatMap((each, at) => (at === index ? [] : each.filesEdited)));
    return (
      escapeLabel(
        listSome(
          filesEdited.filter((path) => !others.has(path)),
          5,
        ),
      ) || 'none'
    );
  });
  return {
    caption: 'As recorded',
    rows: [
      ['Run', ...sessions.map(describeSession)],
      ...rows,
      ...(all.length > 1 ? [['Edited only here', ...onlyHere]] : []),
      ['Gaps in the record', ...sessions.map((session) => formatNumber(gapsIn(session)))],
    ],
  };
}

export function continuationPacket(lookup: TraceLookup, session: Session, { scope, snapshot }: Capture): string {
  const { filesEdited, verification } = measuresOf(session);
  const section = (title: string, items: readonly string[], most: number): string[] => [
    '',
    items.length > most ? `${title} (the last ${most} of ${formatNumber(items.length)})` : title,
    ...(items.length > 0 ? items.slice(-most) : ['  None recorded.']),
  ];
  const prompts = session.turns.map(({ at, prompt }) =>
    [`  ${momentOf(at)}`, ...manyLines(prompt ?? '').map((line) => `  > ${line}`)].join('\n'),
  );
  const actions = session.actions.map(
    (action) => `  ${[describeAction(action), describeOutcome(action)].filter(Boolean).join(': ')}`,
  );
  const facts = lookup.trace.hunks.flatMap(({ hunk, path, facts }) =>
    lookup.turnsBehind(hunk).some((behind) => behind.session === session)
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
    `The record has ${count(gapsIn(session), 'gap')}.`,
    ...section('Prompts', prompts, MOST.prompts),
    ...section(
      'Files edited',
      filesEdited.map((path) => `  ${escapeLabel(path)}`),
      MOST.files,
    ),
    ...section('Actions', actions, MOST.actions),
    ...section('Open points in its hunks', [...new Set(facts)], MOST.facts),
    '',
  ].join('\n');
}

function gapsIn({ gaps }: Session): number {
  const { unknownRecords, unreadableLines, halfWrittenEnd, callsWithoutResult } = gaps;
  return (
    sumBy(Object.values(unknownRecords), (amount) => amount) +
    unreadableLines +
    Number(halfWrittenEnd) +
    callsWithoutResult
  );
}
