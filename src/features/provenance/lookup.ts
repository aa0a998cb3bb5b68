// Finds things in a trace by their ids.
import { groupBy } from '../../core/common/collections.ts';
import type { AgentAction, Session, Turn } from './activity.ts';
import { ENTITY_KINDS, type Edge, type Entity, type EntityRef, type HunkTrace, type Trace } from './trace.ts';

export interface SessionTurn {
  readonly turn: Turn;
  readonly session: Session;
}

export function toEntityKey({ kind, id }: EntityRef): string {
  return `${kind} ${id}`;
}

export function parseEntityKey(key: string): EntityRef | undefined {
  const kind = ENTITY_KINDS.find((each) => key.startsWith(`${each} `));
  return kind && { kind, id: key.slice(kind.length + 1) };
}

/** A link counts unless it is rejected, but a candidate counts only once it is accepted. */
export function edgeCounts({ review, assertion }: Edge): boolean {
  return review === 'accepted' || (review === 'pending' && assertion !== 'candidate');
}

export class TraceLookup {
  readonly sessions: ReadonlyMap<string, Session>;
  readonly turns = new Map<string, SessionTurn>();
  readonly actions = new Map<
    string,
    { readonly action: AgentAction; readonly session: Session; readonly index: number }
  >();
  readonly entities: ReadonlyMap<string, Entity>;
  readonly edges: ReadonlyMap<string, Edge>;
  readonly hunks: ReadonlyMap<string, HunkTrace>;
  private readonly byEnd: ReadonlyMap<string, readonly { readonly edge: Edge }[]>;

  constructor(readonly trace: Trace) {
    this.sessions = new Map(trace.sessions.map((session) => [session.id, session]));
    for (const session of trace.sessions) {
      for (const turn of session.turns) this.turns.set(turn.id, { turn, session });
      session.actions.forEach((action, index) => this.actions.set(action.id, { action, session, index }));
    }
    this.entities = new Map(trace.entities.map((entity) => [toEntityKey(entity), entity]));
    this.edges = new Map(trace.edges.map((edge) => [edge.id, edge]));
    this.hunks = new Map(trace.hunks.map((hunk) => [hunk.hunk, hunk]));
    const ends = trace.edges.flatMap((edge) => [edge.from, edge.to].map((end) => ({ end, edge })));
    this.byEnd = groupBy(ends, ({ end }) => toEntityKey(end));
  }

  /** A hunk's edges come strongest first. A turn's edges include those of its actions. */
  getEdges(ref: EntityRef): Edge[] {
    if (ref.kind === 'hunk') return this.hunks.get(ref.id)?.edges.flatMap((id) => this.edges.get(id) ?? []) ?? [];
    const own = this.byEnd.get(toEntityKey(ref))?.map(({ edge }) => edge) ?? [];
    const actions = ref.kind === 'turn' ? this.turns.get(ref.id)?.session.actions : undefined;
    const within = actions?.flatMap(({ id, turn }) => (turn === ref.id ? this.getEdges({ kind: 'action', id }) : []));
    return [...own, ...(within ?? [])];
  }

  /** Returns the turns that led to a hunk, the one with the most lines first. */
  getHunkTurns(hunk: string): SessionTurn[] {
    return this.hunks.get(hunk)?.turns.flatMap((id) => this.turns.get(id) ?? []) ?? [];
  }
}
