// Builds the Evidence Drawer for whatever is selected, and finds the rows that relate to it.
import { count, formatNumber, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { AgentAction, Session } from '../activity.ts';
import type { FileReads } from '../ledger/change-reads.ts';
import { edgeCounts, toEntityKey, type SessionTurn, type TraceLookup } from '../lookup.ts';
import type { Basis, Edge, EntityRef } from '../trace.ts';
import type { Drawer, DrawerLink } from './messages.ts';
import { compareSessions } from './runs.ts';
import { describeDimensions } from './timeline.ts';
import {
  describeCoverage,
  describeEntity,
  describeOutcome,
  describeSession,
  escapeLines,
  formatDateTime,
  oneLine,
} from './words.ts';

export const EMPTY_DRAWER: Drawer = { title: '', facts: [], prompts: [], edit: '', details: [], links: [], tables: [] };

const MAX = { links: 40, prompts: 3, files: 300 };

export function buildOverviewDrawer({ trace }: TraceLookup, reads: readonly FileReads[]): Drawer {
  const unmapped = trace.hunks.filter(({ addedLines, linkedLines }) => addedLines > 0 && linkedLines === 0).length;
  return {
    ...EMPTY_DRAWER,
    title: describeCoverage(trace),
    facts: trace.notes.map(({ message }) => escapeLabel(message)),
    details: [
      `${count(trace.sessions.length, 'session')}. ${count(unmapped, 'hunk')} with added lines and no link to an edit.`,
      'Put the cursor on a hunk, or choose a row, to see its evidence.',
    ],
    tables: trace.sessions.length > 0 ? buildReadsTable(reads) : [],
  };
}

export function buildDrawer(lookup: TraceLookup, ref: EntityRef, reads: readonly FileReads[]): Drawer {
  const edges = lookup.getEdges(ref);
  const about = buildEntityDetails(lookup, ref, reads);
  const omitted = edges.length - MAX.links;
  const more = omitted > 0 ? [`"abridge trace --json" has ${count(omitted, 'more link')}.`] : [];
  return {
    ...EMPTY_DRAWER,
    title: describeEntity(lookup, ref),
    links: edges.slice(0, MAX.links).map((edge) => describeLink(lookup, edge)),
    ...about,
    details: [...(about.details ?? []), ...more],
  };
}

/** Returns the keys of the related entities. The first is the row to scroll into view. */
export function findRelatedKeys(lookup: TraceLookup, ref: EntityRef): string[] {
  const ends = lookup.getEdges(ref).flatMap((edge) => (edgeCounts(edge) ? [edge.from, edge.to] : []));
  const path = ref.kind === 'hunk' ? lookup.hunks.get(ref.id)?.path : undefined;
  const around = [ref, ...ends].flatMap(({ kind, id }) =>
    kind === 'action' && ref.kind !== 'turn' ? findNearbyEntities(lookup, id, path) : [],
  );
  return [ref, ...ends, ...around].map(toEntityKey);
}

/** Returns an action's turn, the earlier reads of its files, and the session's next test run and commit. */
function findNearbyEntities(lookup: TraceLookup, id: string, only: string | undefined): EntityRef[] {
  const found = lookup.actions.get(id);
  if (!found) return [];
  const { action, session, index } = found;
  const paths = new Set(only === undefined ? action.edits.map(({ path }) => path) : [only]);
  const before = session.actions.slice(0, index);
  const after = paths.size > 0 ? session.actions.slice(index + 1) : [];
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

function buildEntityDetails(
  lookup: TraceLookup,
  { kind, id }: EntityRef,
  reads: readonly FileReads[],
): Partial<Drawer> {
  const findReadTables = (paths: readonly string[]): Drawer['tables'] =>
    lookup.sessions.size > 0 ? buildReadsTable(reads.filter(({ path }) => paths.includes(path))) : [];
  const hunk = kind === 'hunk' && lookup.hunks.get(id);
  const acted = kind === 'action' && lookup.actions.get(id);
  const turn = lookup.turns.get(acted ? (acted.action.turn ?? '') : kind === 'turn' ? id : '');
  const session = kind === 'session' && lookup.sessions.get(id);
  const prompts = turn ? quotePrompts(turn) : [];
  if (hunk) {
    const turns = lookup.getHunkTurns(id).slice(0, MAX.prompts);
    const facts = hunk.facts.map(({ text }) => escapeLabel(text));
    return { facts, prompts: turns.flatMap(quotePrompts), tables: findReadTables([hunk.path]) };
  }
  if (acted) {
    const paths = [...acted.action.edits, ...acted.action.reads].map(({ path }) => path);
    const edit = escapeLines(acted.action.editText ?? '').join('\n');
    return { prompts, edit, details: listActionDetails(acted.action), tables: findReadTables(paths) };
  }
  if (session) return { details: listSessionDetails(session), tables: [compareSessions([session])] };
  return kind === 'file' ? { tables: findReadTables([id]) } : { prompts, ...(turn && { title: 'A prompt' }) };
}

function quotePrompts({ session, turn: { at, prompt, proposal } }: SessionTurn): Drawer['prompts'] {
  const heading = [describeSession(session), formatDateTime(at)].filter(Boolean).join(' · ');
  return [
    { heading, text: escapeLines(prompt ?? 'The source has no text for this prompt.').join('\n') },
    ...(proposal ? [{ heading: 'The agent had proposed', text: escapeLines(proposal).join('\n') }] : []),
  ];
}

function listActionDetails(action: AgentAction): string[] {
  const { at, summary, result, origin } = action;
  return [
    [formatDateTime(at), describeOutcome(action)].filter(Boolean).join(' · '),
    describeDimensions(action),
    summary && `Input: ${oneLine(summary)}`,
    result && `Result: ${oneLine(result, 400)}`,
    `Source: ${escapeLabel(origin.source)}:${origin.line}`,
  ].filter(Boolean);
}

function listSessionDetails({ sources, branches }: Session): string[] {
  const lines = branches.length > 0 ? [`On ${listSome(branches)}`] : [];
  return [...lines, `Source: ${listSome(sources)}`].map(escapeLabel);
}

function buildReadsTable(all: readonly FileReads[]): Drawer['tables'] {
  const rows = all.slice(0, MAX.files).map(({ path, reads, inferredReads, rereads, ranges, readWith }) => {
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
  const caption = `Recorded reads${all.length > MAX.files ? `, of the first ${MAX.files} files` : ''}`;
  const headings = ['File', 'Lines, as the file then was', 'Identical rereads', 'Usually read with, at any revision'];
  return rows.length > 0 ? [{ caption, rows: [headings, ...rows] }] : [];
}

const BASES: Readonly<Record<Basis, { readonly why: string; readonly stronger: string; readonly wrong: string }>> = {
  'explicit-ref': {
    why: 'One names the other.',
    stronger: 'a second source that names the same',
    wrong: 'the name was copied from elsewhere, or means something else',
  },
  'provider-checkpoint': {
    why: 'A record that travels with git says so.',
    stronger: 'a recorded edit with the same lines',
    wrong: 'the commit was amended or squashed since that record was made',
  },
  'content-match': {
    why: 'The recorded edit has the same lines as the hunk, in the same file.',
    stronger: 'a checkpoint or a note in git that names this session',
    wrong: 'the edit was undone, and someone else wrote the same lines',
  },
  'exact-path-overlap': {
    why: 'They touch the same path, which alone proves nothing.',
    stronger: 'an edit whose lines are in the diff',
    wrong: 'someone else changed that file',
  },
  'time-window': {
    why: 'They are close in time, which alone proves nothing.',
    stronger: "a recorded command that prints the commit's id",
    wrong: 'other work went on at the same time, or a rebase changed the times',
  },
  'semantic-overlap': {
    why: 'Their words are alike, which alone proves nothing.',
    stronger: 'an explicit reference',
    wrong: 'the likeness is chance',
  },
};
const CIRCUMSTANTIAL: ReadonlySet<Basis> = new Set(['exact-path-overlap', 'time-window', 'semantic-overlap']);
const ASSERTIONS = {
  declared: 'Declared: a source says so, and Abridge has not checked it',
  observed: 'Observed in the records',
  candidate: 'Inferred: it is only a candidate',
} as const;
const VERDICTS = {
  accepted: 'Accepted.',
  rejected: 'Rejected, so it counts for nothing.',
  pending: 'Not yet.',
} as const;

const RESULTS = {
  passed: 'verified by',
  failed: 'has a failing result:',
  unknown: 'has a result that proves nothing:',
};

function describeRelation({ entities }: TraceLookup, { relation, to }: Edge): string {
  return relation === 'verified-by'
    ? RESULTS[entities.get(toEntityKey(to))?.result ?? 'unknown']
    : relation.replace('-', ' ');
}

/** Answers the six questions that the drawer asks about every link. */
function describeLink(lookup: TraceLookup, edge: Edge): DrawerLink {
  const { id, from, to, assertion, basis, confidence, resolver, review, note, sources } = edge;
  const ends = [from, to].map((end) => ({ key: toEntityKey(end), label: describeEntity(lookup, end) }));
  const strong = basis.filter((each) => !CIRCUMSTANTIAL.has(each));
  const bases = (strong.length > 0 ? strong : basis).map((each) => BASES[each]);
  const facts = sources.map(
    ({ fact, source, line }) => `${oneLine(fact, 400)} (${escapeLabel(source)}${line === null ? '' : `:${line}`})`,
  );
  return {
    id,
    title: ends.map(({ label }) => label).join(` ${describeRelation(lookup, edge)} `),
    standing: [assertion, review !== 'pending' && review].filter(Boolean).join(', '),
    verdict: review,
    ends,
    answers: [
      { question: 'Why are these linked?', lines: bases.map(({ why }) => why) },
      { question: 'Declared, observed or inferred?', lines: [`${ASSERTIONS[assertion]}. Confidence: ${confidence}.`] },
      { question: 'Which facts support it?', lines: facts },
      { question: 'Which resolver made it?', lines: [`${resolver.name}, version ${resolver.version}`] },
      {
        question: 'Has a reviewer decided?',
        lines: [VERDICTS[review], ...(note ? [`Note: ${oneLine(note, Infinity)}`] : [])],
      },
      {
        question: 'What would change it?',
        lines: bases.slice(0, 1).flatMap(({ stronger, wrong }) => [`Stronger with ${stronger}.`, `Wrong if ${wrong}.`]),
      },
    ],
  };
}
