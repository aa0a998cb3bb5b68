// What the Evidence Drawer says of whatever is selected, and what else that brings to light.
import { count, formatNumber, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Action, Session, Turn } from '../activity.ts';
import type { FileReads } from '../reads/of-change.ts';
import type { EntityRef } from '../trace.ts';
import { describeLink } from './link.ts';
import { holds, keyOf, type TraceLookup } from './lookup.ts';
import type { Drawer } from './messages.ts';
import { comparisonOf } from './runs.ts';
import { describeDimensions } from './timeline.ts';
import {
  describeCoverage,
  describeEntity,
  describeOutcome,
  describeSession,
  manyLines,
  momentOf,
  oneLine,
} from './words.ts';

export const EMPTY_DRAWER: Drawer = { title: '', facts: [], prompts: [], details: [], links: [], tables: [] };

const MOST = { links: 40, prompts: 3, files: 300 };

export function overviewDrawer({ trace }: TraceLookup, reads: readonly FileReads[]): Drawer {
  const unmapped = trace.hunks.filter(({ addedLines, linkedLines }) => addedLines > 0 && linkedLines === 0).length;
  return {
    ...EMPTY_DRAWER,
    title: describeCoverage(trace),
    facts: trace.notes.map(({ message }) => escapeLabel(message)),
    details: [
      `${count(trace.sessions.length, 'session')}. ${count(unmapped, 'hunk')} with added lines and no link to an edit.`,
      'Put the cursor on a hunk, or choose a row, to see its evidence.',
    ],
    tables: trace.sessions.length > 0 ? readsTable(reads) : [],
  };
}

export function drawerFor(lookup: TraceLookup, ref: EntityRef, reads: readonly FileReads[]): Drawer {
  const edges = lookup.edgesAt(ref);
  const more =
    edges.length > MOST.links ? [`"abridge trace --json" has ${count(edges.length - MOST.links, 'more link')}.`] : [];
  const about = aboutEntity(lookup, ref, reads);
  return {
    ...EMPTY_DRAWER,
    title: describeEntity(lookup, ref),
    links: edges.slice(0, MOST.links).map((edge) => describeLink(lookup, edge)),
    ...about,
    details: [...(about.details ?? []), ...more],
  };
}

/** The first is the row to bring into view. */
export function relatedTo(lookup: TraceLookup, ref: EntityRef): string[] {
  const ends = lookup.edgesAt(ref).flatMap((edge) => (holds(edge) ? [edge.from, edge.to] : []));
  const path = ref.kind === 'hunk' ? lookup.hunks.get(ref.id)?.path : undefined;
  const around = [ref, ...ends].flatMap(({ kind, id }) =>
    kind === 'action' && ref.kind !== 'turn' ? surroundings(lookup, id, path) : [],
  );
  return [ref, ...ends, ...around].map(keyOf);
}

/** An action's turn, the reads of its files before it, the next test run, and the next commit that its session made. */
function surroundings(lookup: TraceLookup, id: string, only: string | undefined): EntityRef[] {
  const found = lookup.actions.get(id);
  if (!found) return [];
  const { action, session, index } = found;
  const paths = new Set(only === undefined ? action.edits.map(({ path }) => path) : [only]);
  const [before, after] = [session.actions.slice(0, index), paths.size > 0 ? session.actions.slice(index + 1) : []];
  const actions = [
    ...before.filter(({ reads }) => reads.some(({ path }) => paths.has(path))),
    after.find(({ tests }) => tests),
    after.find(({ operation }) => operation === 'commit'),
  ];
  return [
    ...(action.turn === null ? [] : [{ kind: 'turn', id: action.turn } as const]),
    ...actions.flatMap((each) => (each ? ({ kind: 'action', id: each.id } as const) : [])),
  ];
}

function aboutEntity(lookup: TraceLookup, { kind, id }: EntityRef, reads: readonly FileReads[]): Partial<Drawer> {
  const readsOf = (paths: readonly string[]): Drawer['tables'] =>
    lookup.sessions.size > 0 ? readsTable(reads.filter(({ path }) => paths.includes(path))) : [];
  const hunk = kind === 'hunk' && lookup.hunks.get(id);
  const acted = kind === 'action' && lookup.actions.get(id);
  const turn = lookup.turns.get(acted ? (acted.action.turn ?? '') : kind === 'turn' ? id : '');
  const session = kind === 'session' && lookup.sessions.get(id);
  const prompts = turn ? promptsOf(lookup, turn) : [];
  if (hunk) {
    return {
      facts: hunk.facts.map(({ text }) => escapeLabel(text)),
      prompts: lookup
        .turnsBehind(id)
        .slice(0, MOST.prompts)
        .flatMap((each) => promptsOf(lookup, each)),
      tables: readsOf([hunk.path]),
    };
  }
  if (acted) {
    const paths = [...acted.action.edits, ...acted.action.reads].map(({ path }) => path);
    return { prompts, details: aboutAction(acted.action), tables: readsOf(paths) };
  }
  if (session) return { details: aboutSession(session), tables: [comparisonOf([session])] };
  return kind === 'file' ? { tables: readsOf([id]) } : { prompts, ...(turn && { title: 'A prompt' }) };
}

function promptsOf(lookup: TraceLookup, asked: { turn: Turn; session: Session }): Drawer['prompts'] {
  const quoted = (label: string, { at, prompt }: Turn): Drawer['prompts'][number] => ({
    heading: [label, momentOf(at)].filter(Boolean).join(' · '),
    text: manyLines(prompt ?? 'The source has no text for this prompt.').join('\n'),
  });
  const earlier = lookup.requestBefore(asked);
  return [quoted(describeSession(asked.session), asked.turn), ...(earlier ? [quoted('Before that', earlier)] : [])];
}

function aboutAction(action: Action): string[] {
  const { at, summary, result, origin } = action;
  return [
    [momentOf(at), describeOutcome(action)].filter(Boolean).join(' · '),
    describeDimensions(action),
    summary && `Input: ${oneLine(summary)}`,
    result && `Result: ${oneLine(result, 400)}`,
    `Source: ${escapeLabel(origin.source)}:${origin.line}`,
  ].filter(Boolean);
}

function aboutSession({ sources, branches }: Session): string[] {
  return [...(branches.length > 0 ? [`On ${listSome(branches)}`] : []), `Source: ${listSome(sources)}`].map(
    escapeLabel,
  );
}

function readsTable(all: readonly FileReads[]): Drawer['tables'] {
  const rows = all.slice(0, MOST.files).map(({ path, reads, inferredReads, rereads, ranges, readWith }) => {
    const lines = ranges.map(
      ({ start, end, delivered }) => `${start}–${end ?? 'end'}${delivered ? '' : ' (asked for)'}`,
    );
    const times = `${count(reads, 'read')}${inferredReads > 0 ? `, ${formatNumber(inferredReads)} inferred from commands` : ''}`;
    return [
      escapeLabel(path),
      reads === 0 ? 'no recorded read' : `${listSome(lines, 6) || 'unknown lines'}; ${times}`,
      formatNumber(rereads),
      escapeLabel(readWith.map((other) => `${other.path} (${other.support} of ${other.samples})`).join(', ')),
    ];
  });
  const caption = `Recorded reads${all.length > MOST.files ? `, of the first ${MOST.files} files` : ''}`;
  const headings = ['File', 'Lines, as the file then was', 'Identical rereads', 'Usually read with, at any revision'];
  return rows.length > 0 ? [{ caption, rows: [headings, ...rows] }] : [];
}
