// Merges the copies, forks and subagents of sessions.
import { groupBy, Multiset, sumBy } from '../../../core/common/collections.ts';
import { getStartTime, type AgentAction, type Gaps, type Session, type Turn } from '../activity.ts';
import { sumTokens } from './recorder.ts';

type Copies = readonly [Session, ...Session[]];

/** Keeps each action, turn and response once, and puts subagents inside their parents. The earliest session comes first. */
export function mergeSessions(sessions: readonly Session[]): Session[] {
  const whole = [...groupBy(sessions, ({ id }) => id).values()].map(joinCopies);
  return dropCopiedHistory(nestSubagents(whole));
}

const countItems = ({ actions, turns, usage }: Session): number => actions.length + turns.length + (usage?.length ?? 0);

/** A later copy may have the result that an earlier one was still waiting for. */
const rankCompleteness = ({ outcome, endedAt }: AgentAction): number =>
  Number(outcome !== 'unknown') + Number(endedAt !== null);

function dedupeById<Item extends { readonly id: string | number }>(
  all: readonly Item[],
  isBetter?: (item: Item, known: Item) => boolean,
): Item[] {
  const items = new Map<string | number, Item>();
  for (const item of all) {
    const known = items.get(item.id);
    if (!known || isBetter?.(item, known)) items.set(item.id, item);
  }
  return [...items.values()];
}

/** An item without a time stays after the item before it. */
function sortByTime<Item extends AgentAction | Turn>(items: Item[]): Item[] {
  const times: number[] = [];
  for (const { at } of items) times.push(at ?? times.at(-1) ?? 0);
  const indexes = Array.from(items.keys()).sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0));
  return indexes.flatMap((index) => items[index] ?? []);
}

function joinSessions(parts: Copies, isBetter: (action: AgentAction, known: AgentAction) => boolean): Session {
  const [first] = parts;
  const all = <Value>(pick: (part: Session) => readonly Value[]): Value[] => [...new Set(parts.flatMap(pick))];
  const allActions = parts.flatMap((part) => part.actions);
  const allUsage = parts.flatMap((part) => part.usage ?? []);
  const turns = dedupeById(parts.flatMap((part) => part.turns));
  const actions = dedupeById(allActions, isBetter);
  const usage = dedupeById(allUsage, (response, known) => response.output > known.output);
  return {
    ...first,
    startedBy: parts.find((part) => part.startedBy)?.startedBy,
    folders: all((part) => part.folders),
    branches: all((part) => part.branches),
    startCommit: parts.find((part) => part.startCommit)?.startCommit ?? null,
    pullRequests: all((part) => part.pullRequests),
    sources: all((part) => part.sources),
    turns: turns.length > first.turns.length ? sortByTime(turns) : turns,
    actions: actions.length > first.actions.length ? sortByTime(actions) : actions,
    tokens: sumTokens(usage) ?? first.tokens,
    usage,
  };
}

/** The fullest copy gives the order and the gaps. */
function joinCopies(copies: Copies): Session {
  if (copies.length === 1) return copies[0];
  const [fullest = copies[0], ...others] = copies.toSorted(
    (a, b) => countItems(b) - countItems(a) || a.gaps.callsWithoutResult - b.gaps.callsWithoutResult,
  );
  return joinSessions([fullest, ...others], (action, known) => rankCompleteness(action) > rankCompleteness(known));
}

function nestSubagents(sessions: readonly Session[]): Session[] {
  const getParentId = ({ agent, parent }: Session): string | undefined =>
    parent === null ? undefined : `${agent}:${parent}`;
  const children = groupBy(sessions, getParentId);
  const ids = new Set(sessions.map(({ id }) => id));
  const placed = new Set<Session>();
  const nest = (session: Session): Session => {
    placed.add(session);
    const own = (children.get(session.id) ?? []).filter((child) => !placed.has(child)).map(nest);
    return own.length === 0 ? session : adoptSubagents(session, own);
  };
  const roots = sessions.filter((session) => !ids.has(getParentId(session) ?? '')).map(nest);
  // Sessions that name each other as parent have no root.
  return [...roots, ...sessions.flatMap((session) => (placed.has(session) ? [] : nest(session)))];
}

function adoptSubagents(parent: Session, children: readonly Session[]): Session {
  const delegations = [parent, ...children].flatMap(({ actions }) =>
    actions.filter(({ operation }) => operation === 'delegate'),
  );
  const adopted = children.map((child): Session => {
    const calls = delegations.filter(({ id, delegatedTo }) => id === child.startedBy || delegatedTo === child.nativeId);
    const fallback = findLatest(parent.turns, child.actions[0]?.at ?? null)?.id ?? null;
    const findTurn = ({ at }: AgentAction): string | null => (findLatest(calls, at) ?? calls[0])?.turn ?? fallback;
    const actions = child.actions.map((action): AgentAction => ({
      ...action,
      turn: findTurn(action),
      actor: 'sub-agent',
      subagent: action.subagent ?? child.nativeId,
    }));
    return { ...child, startCommit: null, startedBy: undefined, turns: [], actions };
  });
  // A subagent's own file says more than its parent's copy, but may itself start with a copy of the parent's calls.
  const isBetter = (action: AgentAction, known: AgentAction): boolean =>
    known.subagent !== null && rankCompleteness(action) >= rankCompleteness(known);
  return {
    ...joinSessions([parent, ...adopted], isBetter),
    gaps: addGaps([parent, ...children].map(({ gaps }) => gaps)),
  };
}

function findLatest<Item extends AgentAction | Turn>(items: readonly Item[], time: number | null): Item | undefined {
  return time === null ? undefined : items.findLast(({ at }) => at !== null && at <= time);
}

function addGaps(all: readonly Gaps[]): Gaps {
  const unknown = new Multiset<string>();
  for (const [type, times] of all.flatMap((gaps) => Object.entries(gaps.unknownRecords))) unknown.add(type, times);
  return {
    unknownRecords: Object.fromEntries(unknown.counts),
    unreadableLines: sumBy(all, (gaps) => gaps.unreadableLines),
    halfWrittenEnd: all.some((gaps) => gaps.halfWrittenEnd),
    callsWithoutResult: sumBy(all, (gaps) => gaps.callsWithoutResult),
  };
}

const getEndTime = ({ turns, actions }: Session): number => Math.max(turns.at(-1)?.at ?? 0, actions.at(-1)?.at ?? 0);

/** Nothing says which of two forks is the original, so what they share goes to the one that stopped first. */
function dropCopiedHistory(sessions: Session[]): Session[] {
  if (sessions.length === 1) return sessions;
  const seen = new Set<string | number>();
  const unseen = <Item extends { readonly id: string | number }>(items: readonly Item[]): Item[] => {
    const fresh = items.filter(({ id }) => !seen.has(id));
    for (const { id } of fresh) seen.add(id);
    return fresh;
  };
  return sessions
    .sort(
      (a, b) =>
        (getStartTime(a) ?? 0) - (getStartTime(b) ?? 0) || getEndTime(a) - getEndTime(b) || (a.id < b.id ? -1 : 1),
    )
    .map((session) => {
      const turns = unseen(session.turns);
      const actions = unseen(session.actions);
      const usage = unseen(session.usage ?? []);
      if (turns.length + actions.length + usage.length === countItems(session)) return session;
      return { ...session, turns, actions, usage, tokens: session.usage?.length ? sumTokens(usage) : session.tokens };
    });
}
