// Derives everything that depends on the reviewer's decisions, from the edges alone.
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import { formatNumber } from '../../../core/common/words.ts';
import { failedOrCancelled, type AgentAction, type Session } from '../activity.ts';
import { edgeCounts } from '../lookup.ts';
import { lacksSource, type Decisions, type Edge, type HunkFact, type HunkTrace, type Trace } from '../trace.ts';
import { createFact } from './facts.ts';

const ASSERTIONS: readonly Edge['assertion'][] = ['declared', 'observed', 'candidate'];
/** Fewer unlinked lines than this are reported only if they are at least half of the hunk. */
const MIN_UNLINKED_LINES = 3;

export function applyDecisions(trace: Trace, decisions: Decisions): Trace {
  const edges = trace.edges.map((edge): Edge => {
    const { review = 'pending', note = null } = decisions.get(edge.id) ?? {};
    return edge.review === review && edge.note === note ? edge : { ...edge, review, note };
  });
  const byHunk = groupBy(edges, ({ to }) => (to.kind === 'hunk' ? to.id : undefined));
  const edits = trace.sessions.flatMap(({ actions }) => actions.filter((action) => action.edits.length > 0));
  const paths = [...new Set(trace.hunks.map(({ path }) => path))];
  const context: HunkContext = {
    edits: new Map(edits.map((action, order) => [action.id, { action, order }])),
    isRecordWhole:
      trace.sessions.length > 0 && !lacksSource(trace) && trace.sessions.every((each) => isWhole(each, paths)),
    headTests: getHeadTestResult(trace, edges),
  };
  const hunks = trace.hunks.map((hunk) => deriveHunk(hunk, byHunk.get(hunk.hunk) ?? [], context));
  const linkedLines = sumBy(hunks, (hunk) => hunk.linkedLines);
  return { ...trace, edges, hunks, coverage: { ...trace.coverage, linkedLines } };
}

/** Returns the ids of the hunks that have no link that counts. */
export function findUnmappedHunks({ entities, edges }: Trace): string[] {
  const mapped = new Set(edges.flatMap((edge) => (edge.relation === 'wrote' && edgeCounts(edge) ? edge.to.id : [])));
  return entities.flatMap(({ kind, id }) => (kind === 'hunk' && !mapped.has(id) ? id : []));
}

interface HunkContext {
  readonly edits: ReadonlyMap<string, { readonly action: AgentAction; readonly order: number }>;
  /** Only then can it be said that no recorded edit made a line. */
  readonly isRecordWhole: boolean;
  readonly headTests: 'passed' | 'failed' | undefined;
}

/** An edit may be in a line that cannot be read, in a subagent's transcript that was not kept, or in a call to an unknown tool. */
function isWhole({ gaps, actions }: Session, paths: readonly string[]): boolean {
  const done = actions.filter((action) => !failedOrCancelled(action));
  const subagents = new Set(actions.flatMap(({ subagent }) => subagent ?? []));
  return (
    gaps.unreadableLines === 0 &&
    !gaps.halfWrittenEnd &&
    done.filter(({ operation }) => operation === 'delegate').length <= subagents.size &&
    !done.some(({ family, summary }) => family === 'other' && paths.some((path) => summary.endsWith(path)))
  );
}

function getHeadTestResult({ entities }: Trace, edges: readonly Edge[]): HunkContext['headTests'] {
  const counted = new Set(
    edges.flatMap((edge) => (edge.relation === 'verified-by' && edgeCounts(edge) ? edge.to.id : [])),
  );
  const runs = entities.filter(({ id, run }) => run?.kind === 'tests' && run.isOfHead && counted.has(id));
  return (['failed', 'passed'] as const).find((result) => runs.some((run) => run.result === result));
}

const countLines = (edge: Edge): number => edge.diffLines?.length ?? 0;
const rankEdge = (edge: Edge): number => (edge.review === 'rejected' ? 2 : edgeCounts(edge) ? 0 : 1);
const collectLines = (edges: readonly Edge[]): Set<number> => new Set(edges.flatMap(({ diffLines = [] }) => diffLines));

function deriveHunk(hunk: HunkTrace, edges: readonly Edge[], context: HunkContext): HunkTrace {
  const ordered = edges.toSorted(
    (a, b) =>
      rankEdge(a) - rankEdge(b) ||
      ASSERTIONS.indexOf(a.assertion) - ASSERTIONS.indexOf(b.assertion) ||
      countLines(b) - countLines(a),
  );
  const counted = ordered.filter(edgeCounts);
  const byTurn = groupBy(counted, ({ from }) => context.edits.get(from.id)?.action.turn ?? undefined);
  const linked = collectLines(counted.filter(({ assertion }) => assertion !== 'candidate'));
  return {
    ...hunk,
    edges: ordered.map(({ id }) => id),
    turns: [...byTurn].sort(([, a], [, b]) => sumBy(b, countLines) - sumBy(a, countLines)).map(([turn]) => turn),
    facts: [...findEditFacts(counted, context), ...(context.isRecordWhole ? findUnlinkedFacts(hunk, ordered) : [])],
    linkedLines: hunk.countedLines.filter((line) => linked.has(line)).length,
  };
}

/** Tests are judged from the hunk's latest edit. Results attached for the head take precedence, since they are later. */
function findEditFacts(counted: readonly Edge[], { edits, headTests }: HunkContext): HunkFact[] {
  const made = counted.flatMap(({ from, facts = [] }) => {
    const edit = from.kind === 'action' ? edits.get(from.id) : undefined;
    return edit ? { ...edit, facts } : [];
  });
  const latest = made.sort((a, b) => (a.action.at ?? 0) - (b.action.at ?? 0) || a.order - b.order).at(-1);
  if (!latest) return [];
  const unread = made.flatMap(({ facts }) => facts).find(({ kind }) => kind === 'no_read');
  const attached = headTests === 'failed' ? [createFact('last_test_failed', null)] : [];
  return [
    ...(headTests ? attached : latest.facts.filter(({ kind }) => kind !== 'no_read')),
    ...(unread ? [unread] : []),
  ];
}

/** Nothing is denied of lines that a candidate or any other edit may have made, unless the reviewer rejected that. */
function findUnlinkedFacts({ countedLines, recordedLines, isBlank }: HunkTrace, edges: readonly Edge[]): HunkFact[] {
  const fact = createFact('no_edit', null);
  const open = edges.filter(({ review }) => review !== 'rejected');
  const rejected = collectLines(edges.filter(({ review }) => review === 'rejected'));
  const explained = new Set([...collectLines(open), ...recordedLines.filter((line) => !rejected.has(line))]);
  if (open.length + explained.size === 0) return isBlank ? [] : [fact];
  if (!open.every(edgeCounts)) return [];
  const rest = countedLines.filter((line) => !explained.has(line)).length;
  const isRealPart = rest >= MIN_UNLINKED_LINES || (rest > 0 && 2 * rest >= countedLines.length);
  return isRealPart ? [{ ...fact, text: `no recorded edit made ${formatNumber(rest)} of these lines` }] : [];
}
