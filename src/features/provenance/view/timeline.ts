// Lays a trace out as rows at one of four zoom levels. Rows have one height, so that only the visible ones need drawing.
import { groupBy, splitRuns } from '../../../core/common/collections.ts';
import { count } from '../../../core/common/words.ts';
import type { AgentAction, Session, Turn } from '../activity.ts';
import { edgeCounts, toEntityKey, type TraceLookup } from '../lookup.ts';
import type { Entity, EntityRef } from '../trace.ts';
import type { TimelineQuery, TimelineRow } from './messages.ts';
import {
  describeAction,
  describeEntity,
  describeOutcome,
  describeSession,
  describeTurn,
  formatClock,
  formatDateTime,
  formatDay,
  oneLine,
} from './words.ts';

export interface Timeline {
  readonly rows: readonly TimelineRow[];
  /** For each entity's key, the first row that shows the entity or, when zoomed out, summarizes it. */
  readonly rowOf: ReadonlyMap<string, number>;
}

/** The actions of one turn that pass the filter. Actions before the first prompt have no turn. */
interface TurnGroup {
  readonly session: Session;
  readonly turn: Turn | undefined;
  readonly actions: readonly AgentAction[];
  readonly at: number | null;
}

const ZOOM = { phases: 1, actions: 2, evidence: 3 };
const DELIVERED: ReadonlySet<Entity['kind']> = new Set(['commit', 'pull-request', 'test-run']);

export function buildTimeline(lookup: TraceLookup, query: TimelineQuery): Timeline {
  const rows: TimelineRow[] = [];
  const rowOf = new Map<string, number>();
  const add = (
    row: Partial<TimelineRow> & Pick<TimelineRow, 'depth' | 'look' | 'text'>,
    standsFor: readonly string[] = [],
  ): void => {
    for (const key of [row.key ?? '', ...standsFor]) if (key && !rowOf.has(key)) rowOf.set(key, rows.length);
    rows.push({ key: '', time: '', aside: '', failed: false, ...row });
  };
  const addTurnGroup = ({ turn, actions }: TurnGroup): void => {
    if (turn) add({ key: turnKey(turn), depth: 2, look: 'turn', time: formatClock(turn.at), text: describeTurn(turn) });
    if (query.zoom < ZOOM.actions) {
      for (const phase of splitRuns(actions, (a, b) => a.family === b.family))
        add(phaseRow(phase), phase.map(actionKey));
      return;
    }
    for (const action of actions) {
      add(actionRow(lookup, action));
      if (query.zoom >= ZOOM.evidence) add(evidenceRow(action));
    }
  };

  const turnGroups = lookup.trace.sessions.flatMap((session) => groupByTurn(lookup, session, query));
  turnGroups.sort((a, b) => (a.at ?? Infinity) - (b.at ?? Infinity) || 0);
  for (const [heading, section] of groupIntoSections(lookup, turnGroups, query.by)) {
    add({ ...heading, depth: 0, look: 'heading' });
    for (const [session, own] of groupBy(section, (turnGroup) => turnGroup.session)) {
      const actions = own.flatMap((turnGroup) => turnGroup.actions);
      const turns = own.flatMap(({ turn }) => turn ?? []);
      const parts = [formatDateTime(own[0].at), count(turns.length, 'prompt'), describeActionCount(actions)];
      const key = toEntityKey({ kind: 'session', id: session.id });
      add(
        { key, depth: 1, look: 'session', text: describeSession(session), aside: parts.filter(Boolean).join(' · ') },
        query.zoom < ZOOM.phases ? [...turns.map(turnKey), ...actions.map(actionKey)] : [],
      );
      if (query.zoom >= ZOOM.phases) own.forEach(addTurnGroup);
    }
  }
  const delivered = findDeliveredEntities(lookup, query);
  if (delivered.length > 0) add({ depth: 0, look: 'heading', text: 'Commits and their evidence' });
  for (const entity of delivered) {
    const aside = [entity.kind.replace('-', ' '), entity.result, formatDateTime(entity.at)].filter(Boolean).join(' · ');
    const failed = entity.result === 'failed';
    add({ key: toEntityKey(entity), depth: 1, look: 'deliver', text: oneLine(entity.label), aside, failed });
  }
  return { rows, rowOf };
}

function groupByTurn(lookup: TraceLookup, session: Session, { filter, search }: TimelineQuery): TurnGroup[] {
  const known = new Set(session.turns.map(({ id }) => id));
  const byTurn = groupBy(session.actions, ({ turn }) => (turn !== null && known.has(turn) ? turn : ''));
  const passes = (action: AgentAction): boolean => {
    if (filter === 'linked') return countWrittenHunks(lookup, action) > 0;
    return filter === 'failed' ? hasFailed(action) : filter === 'everything' || action.family === filter;
  };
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

function groupIntoSections(
  lookup: TraceLookup,
  turnGroups: readonly TurnGroup[],
  by: TimelineQuery['by'],
): [{ key?: string; text: string }, TurnGroup[]][] {
  if (by === 'date') {
    const byDay = groupBy(turnGroups, ({ at }) => formatDay(at) || 'No recorded date');
    return [...byDay].map(([text, group]) => [{ text }, group]);
  }
  const ends = (ref: EntityRef, relation: string, end: 'from' | 'to'): EntityRef[] =>
    lookup.getEdges(ref).flatMap((edge) => (edge.relation === relation && edgeCounts(edge) ? edge[end] : []));
  const ofSessions = new Map(
    lookup.trace.sessions.map((session) => {
      const ref = { kind: 'session', id: session.id } as const;
      return [session, [ref, ...ends(ref, 'produced', 'to')].flatMap((each) => ends(each, 'scopes', 'from'))];
    }),
  );
  const scoped = turnGroups.flatMap((turnGroup) => {
    const own = turnGroup.turn ? ends({ kind: 'turn', id: turnGroup.turn.id }, 'scopes', 'from') : [];
    const ids = new Set((own.length > 0 ? own : (ofSessions.get(turnGroup.session) ?? [])).map(({ id }) => id));
    return [...(ids.size > 0 ? ids : [''])].map((id) => ({ id, turnGroup }));
  });
  return [...groupBy(scoped, ({ id }) => id)]
    .sort(([a], [b]) => Number(a === '') - Number(b === ''))
    .map(([id, group]) => {
      const ref = { kind: 'intent', id } as const;
      const heading = id
        ? { key: toEntityKey(ref), text: describeEntity(lookup, ref) }
        : { text: 'No recorded intent' };
      return [heading, group.map(({ turnGroup }) => turnGroup)];
    });
}

function findDeliveredEntities({ trace, sessions }: TraceLookup, { filter, search }: TimelineQuery): Entity[] {
  return trace.entities.filter(
    ({ kind, id, label, result }) =>
      (DELIVERED.has(kind) || (kind === 'session' && !sessions.has(id))) &&
      (filter === 'everything' || filter === 'deliver' || (filter === 'failed' && result === 'failed')) &&
      matches(search, label),
  );
}

function phaseRow(phase: readonly [AgentAction, ...AgentAction[]]): TimelineRow {
  const [first] = phase;
  const { family } = first;
  const text = `${family.replace(/^./, (letter) => letter.toUpperCase())}: ${describeAction(first)}`;
  const aside = phase.length > 1 ? describeActionCount(phase) : describeOutcome(first);
  const failed = phase.some(hasFailed);
  return { key: actionKey(first), depth: 3, look: family, time: formatClock(first.at), text, aside, failed };
}

function actionRow(lookup: TraceLookup, action: AgentAction): TimelineRow {
  const hunks = countWrittenHunks(lookup, action);
  const aside = [describeOutcome(action), hunks > 0 && `wrote ${count(hunks, 'hunk')}`].filter(Boolean).join(' · ');
  const key = actionKey(action);
  const text = describeAction(action);
  return { key, depth: 3, look: action.family, time: formatClock(action.at), text, aside, failed: hasFailed(action) };
}

function evidenceRow(action: AgentAction): TimelineRow {
  const { result, origin } = action;
  const aside = oneLine(`${origin.source.replace(/^.*[/\\]/, '')}:${origin.line}`);
  const text = oneLine(result || describeDimensions(action));
  return { key: actionKey(action), depth: 4, look: 'evidence', time: '', text, aside, failed: false };
}

export function describeDimensions({ family, operation, resource, effect, actor, outcome }: AgentAction): string {
  return Object.entries({ family, operation, resource, effect, actor, outcome })
    .map(([name, value]) => `${name} ${value}`)
    .join(', ');
}

function describeActionCount(actions: readonly AgentAction[]): string {
  const failed = actions.filter(hasFailed).length;
  return count(actions.length, 'action') + (failed > 0 ? `, ${failed} failed` : '');
}

function countWrittenHunks(lookup: TraceLookup, { id }: AgentAction): number {
  return lookup.getEdges({ kind: 'action', id }).filter((edge) => edge.relation === 'wrote' && edgeCounts(edge)).length;
}

function hasFailed({ outcome, tests }: AgentAction): boolean {
  return outcome === 'failed' || tests === 'failed';
}

function matches(search: string, text: string): boolean {
  const lower = search === '' ? '' : text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

const actionKey = ({ id }: AgentAction): string => toEntityKey({ kind: 'action', id });
const turnKey = ({ id }: Turn): string => toEntityKey({ kind: 'turn', id });
