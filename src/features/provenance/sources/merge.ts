import { groupBy, sumBy } from '../../../core/common/collections.ts';
import type { Action, Gaps, Session, Turn } from '../activity.ts';
import { tokensOf } from './recorder.ts';

type Copies = readonly [Session, ...Session[]];

/** Each action, turn and response once, with subagents inside their parents. The earliest session comes first. */
export function mergeSessions(sessions: readonly Session[]): Session[] {
  const whole = [...groupBy(sessions, ({ id }) => id).values()].map(joinCopies);
  return withoutCopiedHistory(withSubagents(whole));
}

const sizeOf = ({ actions, turns, usage }: Session): number => actions.length + turns.length + (usage?.length ?? 0);

/** A later copy may have the result that an earlier one was still waiting for. */
const knownOf = ({ outcome, endedAt }: Action): number => Number(outcome !== 'unknown') + Number(endedAt !== null);

function once<Item extends { readonly id: string | number }>(
  lists: readonly (readonly Item[])[],
  isBetter: (item: Item, known: Item) => boolean = () => false,
): Item[] {
  const items = new Map<string | number, Item>();
  for (const list of lists) {
    for (const item of list) {
      const known = items.get(item.id);
      if (!known || isBetter(item, known)) items.set(item.id, item);
    }
  }
  return [...items.values()];
}

/** One without a time stays after the one before it. */
function inOrder<Item extends Action | Turn>(items: Item[]): Item[] {
  let last = 0;
  const times = items.map(({ at }) => (last = at ?? last));
  const places = Array.from(items.keys()).sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
  return places.flatMap((place) => items[place] ?? []);
}

function joined(parts: Copies, isBetter: (action: Action, known: Action) => boolean): Session {
  const [first] = parts;
  const all = <Value>(pick: (part: Session) => readonly Value[]): Value[] => [...new Set(parts.flatMap(pick))];
  const turns = once(parts.map((part) => part.turns));
  const actions = once(
    parts.map((part) => part.actions),
    isBetter,
  );
  const usage = once(
    parts.map((part) => part.usage ?? []),
    (response, known) => response.output > known.output,
  );
  return {
    ...first,
    startedBy: parts.find((part) => part.startedBy)?.startedBy,
    folders: all((part) => part.folders),
    branches: all((part) => part.branches),
    startCommit: parts.find((part) => part.startCommit)?.startCommit ?? null,
    pullRequests: all((part) => part.pullRequests),
    sources: all((part) => part.sources),
    turns: turns.length > first.turns.length ? inOrder(turns) : turns,
    actions: actions.length > first.actions.length ? inOrder(actions) : actions,
    tokens: tokensOf(usage) ?? first.tokens,
    usage,
  };
}

/** The fullest copy gives the order and the gaps. */
function joinCopies(copies: Copies): Session {
  if (copies.length === 1) return copies[0];
  const [fullest = copies[0], ...others] = copies.toSorted(
    (a, b) => sizeOf(b) - sizeOf(a) || a.gaps.callsWithoutResult - b.gaps.callsWithoutResult,
  );
  return joined([fullest, ...others], (action, known) => knownOf(action) > knownOf(known));
}

function withSubagents(sessions: readonly Session[]): Session[] {
  const parentOf = ({ agent, parent }: Session): string | undefined =>
    parent === null ? undefined : `${agent}:${parent}`;
  const children = groupBy(sessions, parentOf);
  const ids = new Set(sessions.map(({ id }) => id));
  const placed = new Set<Session>();
  const gather = (session: Session): Session => {
    placed.add(session);
    const own = (children.get(session.id) ?? []).filter((child) => !placed.has(child)).map(gather);
    return own.length === 0 ? session : adopt(session, own);
  };
  const roots = sessions.filter((session) => !ids.has(parentOf(session) ?? '')).map(gather);
  // Sessions that name each other as parent have no root.
  return [...roots, ...sessions.flatMap((session) => (placed.has(session) ? [] : gather(session)))];
}

function adopt(parent: Session, children: readonly Session[]): Session {
  const delegations = [parent, ...children].flatMap(({ actions }) =>
    actions.filter(({ operation }) => operation === 'delegate'),
  );
  const adopted = children.map((child): Session => {
    const calls = delegations.filter(({ id, delegatedTo }) => id === child.startedBy || delegatedTo === child.nativeId);
    const fallback = latestBy(parent.turns, child.actions[0]?.at ?? null)?.id ?? null;
    const turnOf = ({ at }: Action): string | null => (latestBy(calls, at) ?? calls[0])?.turn ?? fallback;
    const actions = child.actions.map((action): Action => ({
      ...action,
      turn: turnOf(action),
      actor: 'sub-agent',
      subagent: action.subagent ?? child.nativeId,
    }));
    return { ...child, startCommit: null, startedBy: undefined, turns: [], actions };
  });
  // A subagent's own file says more than its parent's copy, but may itself start with a copy of the parent's calls.
  const isBetter = (action: Action, known: Action): boolean =>
    known.subagent !== null && knownOf(action) >= knownOf(known);
  return { ...joined([parent, ...adopted], isBetter), gaps: addGaps([parent, ...children].map(({ gaps }) => gaps)) };
}

function latestBy<Item extends Action | Turn>(items: readonly Item[], time: number | null): Item | undefined {
  return time === null ? undefined : items.findLast(({ at }) => at !== null && at <= time);
}

function addGaps(all: readonly Gaps[]): Gaps {
  const byType = groupBy(
    all.flatMap((gaps) => Object.entries(gaps.unknownRecords)),
    ([type]) => type,
  );
  return {
    unknownRecords: Object.fromEntries(
      [...byType].map(([type, counts]) => [type, sumBy(counts, ([, count]) => count)]),
    ),
    unreadableLines: sumBy(all, (gaps) => gaps.unreadableLines),
    halfWrittenEnd: all.some((gaps) => gaps.halfWrittenEnd),
    callsWithoutResult: sumBy(all, (gaps) => gaps.callsWithoutResult),
  };
}

const startOf = ({ turns, actions }: Session): number => turns[0]?.at ?? actions[0]?.at ?? 0;
const endOf = ({ turns, actions }: Session): number => Math.max(turns.at(-1)?.at ?? 0, actions.at(-1)?.at ?? 0);

/** Nothing says which of two forks is the original, so what they share goes to the one that stopped first. */
function withoutCopiedHistory(sessions: Session[]): Session[] {
  if (sessions.length === 1) return sessions;
  const seen = new Set<string | number>();
  const unseen = <Item extends { readonly id: string | number }>(items: readonly Item[]): Item[] =>
    items.filter(({ id }) => !seen.has(id) && seen.add(id));
  return sessions
    .sort((a, b) => startOf(a) - startOf(b) || endOf(a) - endOf(b) || (a.id < b.id ? -1 : 1))
    .map((session) => {
      const [turns, actions, usage] = [unseen(session.turns), unseen(session.actions), unseen(session.usage ?? [])];
      if (turns.length + actions.length + usage.length === sizeOf(session)) return session;
      return { ...session, turns, actions, usage, tokens: session.usage?.length ? tokensOf(usage) : session.tokens };
    });
}
