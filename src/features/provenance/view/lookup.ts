// Finds things in a trace by their ids.
import { groupBy } from '../../../core/common/collections.ts';
import type { Action, Session, Turn } from '../activity.ts';
import type { Edge, Entity, EntityRef, HunkTrace, Trace } from '../trace.ts';

const KINDS = ['intent', 'session', 'turn', 'action', 'file', 'hunk', 'commit', 'pull-request', 'test-run'] as const;

const MAX_WORDS_OF_ASSENT = 6;

export function keyOf({ kind, id }: EntityRef): string {
  return `${kind} ${id}`;
}

export function refOfKey(key: string): EntityRef | undefined {
  const kind = KINDS.find((each) => key.startsWith(`${each} `));
  return kind && { kind, id: key.slice(kind.length + 1) };
}

/** A link that the reviewer may rely on: not rejected, and a candidate only once it is accepted. */
export function holds({ review, assertion }: Edge): boolean {
  return review === 'accepted' || (review === 'pending' && assertion !== 'candidate');
}

export class TraceLookup {
  readonly sessions: ReadonlyMap<string, Session>;
  readonly turns = new Map<string, { readonly turn: Turn; readonly session: Session }>();
  readonly actions = new Map<string, { readonly action: Action; readonly session: Session; readonly index: number }>();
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
    this.entities = new Map(trace.entities.map((entity) => [keyOf(entity), entity]));
    this.edges = new Map(trace.edges.map((edge) => [edge.id, edge]));
    this.hunks = new Map(trace.hunks.map((hunk) => [hunk.hunk, hunk]));
    const ends = trace.edges.flatMap((edge) => [edge.from, edge.to].map((end) => ({ end, edge })));
    this.byEnd = groupBy(ends, ({ end }) => keyOf(end));
  }

  /** A hunk's come strongest first. A turn has those of its actions too. */
  edgesAt(ref: EntityRef): Edge[] {
    if (ref.kind === 'hunk') return this.hunks.get(ref.id)?.edges.flatMap((id) => this.edges.get(id) ?? []) ?? [];
    const own = this.byEnd.get(keyOf(ref))?.map(({ edge }) => edge) ?? [];
    const actions = ref.kind === 'turn' ? this.turns.get(ref.id)?.session.actions : undefined;
    const within = actions?.flatMap(({ id, turn }) => (turn === ref.id ? this.edgesAt({ kind: 'action', id }) : []));
    return [...own, ...(within ?? [])];
  }

  /** For a prompt such as "yes, do it", the last one before it that says more. */
  requestBefore({ turn, session }: { readonly turn: Turn; readonly session: Session }): Turn | undefined {
    const saysMuch = ({ prompt }: Turn): boolean => (prompt?.trim().split(/\s+/).length ?? 0) > MAX_WORDS_OF_ASSENT;
    return saysMuch(turn) ? undefined : session.turns.slice(0, session.turns.indexOf(turn)).findLast(saysMuch);
  }

  /** The prompts behind a hunk, the one with the most lines first. */
  turnsBehind(hunk: string): { readonly turn: Turn; readonly session: Session }[] {
    return this.hunks.get(hunk)?.turns.flatMap((id) => this.turns.get(id) ?? []) ?? [];
  }
}
