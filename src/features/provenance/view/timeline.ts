// A trace as rows of one height, at one of four zoom levels, so that only those on screen need be drawn.
import { groupBy, splitRuns } from '../../../core/common/collections.ts';
import { count } from '../../../core/common/words.ts';
import type { Action, Session, Turn } from '../activity.ts';
import type { Entity, EntityRef } from '../trace.ts';
import { holds, keyOf, type TraceLookup } from './lookup.ts';
import type { TimelineQuery, TimelineRow } from './messages.ts';
import {
  clockOf,
  dayOf,
  describeAction,
  describeEntity,
  describeOutcome,
  describeSession,
  describeTurn,
  momentOf,
  oneLine,
} from './words.ts';

export interface Timeline {
  readonly rows: readonly TimelineRow[];
  /** By an entity's key, the first row that shows it or, zoomed out, stands for it. */
  readonly rowOf: ReadonlyMap<string, number>;
}

/** One turn's actions that pass the filter. Those before any prompt have no turn. */
interface Stretch {
  readonly session: Session;
  readonly turn: Turn | undefined;
  readonly actions: readonly Action[];
  readonly at: number | null;
}

const [PHASES, ACTIONS, EVIDENCE] = [1, 2, 3];
const DELIVERED: ReadonlySet<Entity['kind']> = new Set(['commit', 'pull-request', 'test-run']);

export function timelineOf(lookup: TraceLookup, query: TimelineQuery): Timeline {
  const rows: TimelineRow[] = [];
  const rowOf = new Map<string, number>();
  const add = (
    row: Partial<TimelineRow> & Pick<TimelineRow, 'depth' | 'look' | 'text'>,
    standsFor: readonly string[] = [],
  ): void => {
    for (const key of [row.key ?? '', ...standsFor]) if (key && !rowOf.has(key)) rowOf.set(key, rows.length);
    rows.push({ key: '', time: '', aside: '', failed: false, ...row });
  };
  const addStretch = ({ turn, actions }: Stretch): void => {
    if (turn) add({ key: turnKey(turn), depth: 2, look: 'turn', time: clockOf(turn.at), text: describeTurn(turn) });
    if (query.zoom < ACTIONS) {
      for (const phase of splitRuns(actions, (a, b) => a.family === b.family))
        add(phaseRow(phase), phase.map(actionKey));
      return;
    }
    for (const action of actions) {
      add(actionRow(lookup, action));
      if (query.zoom >= EVIDENCE) add(evidenceRow(action));
    }
  };

  const stretches = lookup.trace.sessions.flatMap((session) => stretchesOf(lookup, session, query));
  stretches.sort((a, b) => (a.at ?? Infinity) - (b.at ?? Infinity) || 0);
  for (const [heading, section] of sectionsOf(lookup, stretches, query.by)) {
    add({ ...heading, depth: 0, look: 'heading' });
    for (const [session, own] of groupBy(section, (stretch) => stretch.session)) {
      const actions = own.flatMap((stretch) => stretch.actions);
      const within =
        query.zoom < PHASES
          ? [...own.flatMap(({ turn }) => (turn ? turnKey(turn) : [])), ...actions.map(actionKey)]
          : [];
      const aside = [
        momentOf(own[0].at),
        count(own.filter(({ turn }) => turn).length, 'prompt'),
        tally(actions, 'action'),
      ];
      const key = keyOf({ kind: 'session', id: session.id });
      add(
        { key, depth: 1, look: 'session', text: describeSession(session), aside: aside.filter(Boolean).join(' · ') },
        within,
      );
      if (query.zoom >= PHASES) own.forEach(addStretch);
    }
  }
  const delivered = deliveredIn(lookup, query);
  if (delivered.length > 0) add({ depth: 0, look: 'heading', text: 'Commits and their evidence' });
  for (const entity of delivered) {
    const aside = [entity.kind.replace('-', ' '), entity.result, momentOf(entity.at)].filter(Boolean).join(' · ');
    add({
      key: keyOf(entity),
      depth: 1,
      look: 'deliver',
      text: oneLine(entity.label),
      aside,
      failed: entity.result === 'failed',
    });
  }
  return { rows, rowOf };
}

function stretchesOf(lookup: TraceLookup, session: Session, { filter, search }: TimelineQuery): Stretch[] {
  const known = new Set(session.turns.map(({ id }) => id));
  const byTurn = groupBy(session.actions, ({ turn }) => (turn !== null && known.has(turn) ? turn : ''));
  const passes = (action: Action): boolean =>
    filter === 'linked'
      ? hunksWrittenBy(lookup, action) > 0
      : filter === 'failed'
        ? hasFailed(action)
        : filter === 'everything' || action.family === filter;
  return [undefined, ...session.turns].flatMap((turn) => {
    const all = byTurn.get(turn?.id ?? '') ?? [];
    const isFound = matches(search, turn?.prompt ?? '');
    const actions = all.filter(
      (action) =>
        passes(action) && (isFound || matches(search, `${describeAction(action)} ${action.summary} ${action.result}`)),
    );
    const isShown = actions.length > 0 || (turn && isFound && filter === 'everything');
    return isShown ? { session, turn, actions, at: turn?.at ?? actions[0]?.at ?? null } : [];
  });
}

function sectionsOf(
  lookup: TraceLookup,
  stretches: readonly Stretch[],
  by: TimelineQuery['by'],
): [{ key?: string; text: string }, Stretch[]][] {
  if (by === 'date')
    return [...groupBy(stretches, ({ at }) => dayOf(at) || 'No recorded date')].map(([text, group]) => [
      { text },
      group,
    ]);
  const ends = (ref: EntityRef, relation: string, end: 'from' | 'to'): EntityRef[] =>
    lookup.edgesAt(ref).flatMap((edge) => (edge.relation === relation && holds(edge) ? edge[end] : []));
  const ofSessions = new Map(
    lookup.trace.sessions.map((session) => {
      const ref = { kind: 'session', id: session.id } as const;
      return [session, [ref, ...ends(ref, 'produced', 'to')].flatMap((each) => ends(each, 'scopes', 'from'))];
    }),
  );
  const scoped = stretches.flatMap((stretch) => {
    const own = stretch.turn ? ends({ kind: 'turn', id: stretch.turn.id }, 'scopes', 'from') : [];
    const ids = new Set((own.length > 0 ? own : (ofSessions.get(stretch.session) ?? [])).map(({ id }) => id));
    return [...(ids.size > 0 ? ids : [''])].map((id) => ({ id, stretch }));
  });
  return [...groupBy(scoped, ({ id }) => id)]
    .sort(([a], [b]) => Number(a === '') - Number(b === ''))
    .map(([id, group]) => {
      const ref = { kind: 'intent', id } as const;
      const heading = id ? { key: keyOf(ref), text: describeEntity(lookup, ref) } : { text: 'No recorded intent' };
      return [heading, group.map(({ stretch }) => stretch)];
    });
}

function deliveredIn({ trace, sessions }: TraceLookup, { filter, search }: TimelineQuery): Entity[] {
  return trace.entities.filter(
    ({ kind, id, label, result }) =>
      (DELIVERED.has(kind) || (kind === 'session' && !sessions.has(id))) &&
      (filter === 'everything' || filter === 'deliver' || (filter === 'failed' && result === 'failed')) &&
      matches(search, label),
  );
}

function phaseRow(phase: readonly [Action, ...Action[]]): TimelineRow {
  const [first] = phase;
  const { family } = first;
  const text = `${family.replace(/^./, (letter) => letter.toUpperCase())}: ${describeAction(first)}`;
  const aside = phase.length > 1 ? tally(phase, 'action') : describeOutcome(first);
  return {
    key: actionKey(first),
    depth: 3,
    look: family,
    time: clockOf(first.at),
    text,
    aside,
    failed: phase.some(hasFailed),
  };
}

function actionRow(lookup: TraceLookup, action: Action): TimelineRow {
  const hunks = hunksWrittenBy(lookup, action);
  const aside = [describeOutcome(action), hunks > 0 && `wrote ${count(hunks, 'hunk')}`].filter(Boolean).join(' · ');
  const [key, text] = [actionKey(action), describeAction(action)];
  return { key, depth: 3, look: action.family, time: clockOf(action.at), text, aside, failed: hasFailed(action) };
}

function evidenceRow(action: Action): TimelineRow {
  const { result, origin } = action;
  const aside = oneLine(`${origin.source.replace(/^.*[/\\]/, '')}:${origin.line}`);
  const text = oneLine(result || describeDimensions(action));
  return { key: actionKey(action), depth: 4, look: 'evidence', time: '', text, aside, failed: false };
}

export function describeDimensions({ family, operation, resource, effect, actor, outcome }: Action): string {
  return Object.entries({ family, operation, resource, effect, actor, outcome })
    .map(([name, value]) => `${name} ${value}`)
    .join(', ');
}

function tally(actions: readonly Action[], noun: string): string {
  const failed = actions.filter(hasFailed).length;
  return count(actions.length, noun) + (failed > 0 ? `, ${failed} failed` : '');
}

function hunksWrittenBy(lookup: TraceLookup, { id }: Action): number {
  return lookup.edgesAt({ kind: 'action', id }).filter((edge) => edge.relation === 'wrote' && holds(edge)).length;
}

function hasFailed({ outcome, tests }: Action): boolean {
  return outcome === 'failed' || tests === 'failed';
}

function matches(search: string, text: string): boolean {
  const lower = search === '' ? '' : text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

function actionKey({ id }: Action): string {
  return keyOf({ kind: 'action', id });
}

function turnKey({ id }: Turn): string {
  return keyOf({ kind: 'turn', id });
}
