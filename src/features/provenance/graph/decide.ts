// All that depends on the reviewer's decisions, derived from the edges alone.
import { groupBy, sumBy } from '../../../core/common/collections.ts';
import { formatNumber } from '../../../core/common/words.ts';
import type { Action } from '../activity.ts';
import type { Decisions, Edge, Fact, HunkTrace, Trace } from '../trace.ts';
import { factOf } from './fact-words.ts';

const ASSERTIONS: readonly Edge['assertion'][] = ['declared', 'observed', 'candidate'];
/** Fewer unlinked lines than this are worth a word only when they are half of the hunk. */
const REAL_PART = 3;

function counts({ assertion, review }: Edge): boolean {
  return review === 'accepted' || (review === 'pending' && assertion !== 'candidate');
}

export function decided(trace: Trace, decisions: Decisions): Trace {
  const edges = trace.edges.map((edge): Edge => {
    const { review = 'pending', note = null } = decisions.get(edge.id) ?? {};
    return edge.review === review && edge.note === note ? edge : { ...edge, review, note };
  });
  const ending = groupBy(edges, ({ to }) => (to.kind === 'hunk' ? to.id : undefined));
  const edits = trace.sessions.flatMap(({ actions }) => actions.filter((action) => action.edits.length > 0));
  const context: Context = {
    edits: new Map(edits.map((action, order) => [action.id, { action, order }])),
    hasTranscripts: trace.sessions.length > 0,
    headTests: testsOfHead(trace, edges),
  };
  const hunks = trace.hunks.map((hunk) => derive(hunk, ending.get(hunk.hunk) ?? [], context));
  const linkedLines = sumBy(hunks, (hunk) => hunk.linkedLines);
  return { ...trace, edges, hunks, coverage: { ...trace.coverage, linkedLines } };
}

/** The hunks that no link which counts leads to. */
export function unmappedHunks({ entities, edges }: Trace): string[] {
  const mapped = new Set(edges.flatMap((edge) => (edge.relation === 'wrote' && counts(edge) ? edge.to.id : [])));
  return entities.flatMap(({ kind, id }) => (kind === 'hunk' && !mapped.has(id) ? id : []));
}

interface Context {
  readonly edits: ReadonlyMap<string, { readonly action: Action; readonly order: number }>;
  readonly hasTranscripts: boolean;
  readonly headTests: 'passed' | 'failed' | undefined;
}

function testsOfHead({ entities }: Trace, edges: readonly Edge[]): Context['headTests'] {
  const standing = new Set(
    edges.flatMap((edge) => (edge.relation === 'verified-by' && counts(edge) ? edge.to.id : [])),
  );
  const runs = entities.filter(({ id, run }) => run?.kind === 'tests' && run.isOfHead && standing.has(id));
  return (['failed', 'passed'] as const).find((result) => runs.some((run) => run.result === result));
}

const sizeOf = (edge: Edge): number => edge.diffLines?.length ?? 0;
const rankOf = (edge: Edge): number => (edge.review === 'rejected' ? 2 : counts(edge) ? 0 : 1);
const linesOf = (edges: readonly Edge[]): Set<number> => new Set(edges.flatMap(({ diffLines = [] }) => diffLines));

function derive(hunk: HunkTrace, edges: readonly Edge[], context: Context): HunkTrace {
  const ordered = edges.toSorted(
    (a, b) =>
      rankOf(a) - rankOf(b) ||
      ASSERTIONS.indexOf(a.assertion) - ASSERTIONS.indexOf(b.assertion) ||
      sizeOf(b) - sizeOf(a),
  );
  const standing = ordered.filter(counts);
  const byTurn = groupBy(standing, ({ from }) => context.edits.get(from.id)?.action.turn ?? undefined);
  const linked = linesOf(standing.filter(({ assertion }) => assertion !== 'candidate'));
  return {
    ...hunk,
    edges: ordered.map(({ id }) => id),
    turns: [...byTurn].sort(([, a], [, b]) => sumBy(b, sizeOf) - sumBy(a, sizeOf)).map(([turn]) => turn),
    facts: [...aboutEdits(standing, context), ...(context.hasTranscripts ? aboutUnlinked(hunk, standing) : [])],
    linkedLines: hunk.countedLines.filter((line) => linked.has(line)).length,
  };
}

/** Tests are judged from the hunk's latest edit. Results that were attached for the head come later still. */
function aboutEdits(standing: readonly Edge[], { edits, headTests }: Context): Fact[] {
  const made = standing.flatMap(({ from, facts = [] }) => {
    const edit = from.kind === 'action' ? edits.get(from.id) : undefined;
    return edit ? { ...edit, facts } : [];
  });
  const latest = made.sort((a, b) => (a.action.at ?? 0) - (b.action.at ?? 0) || a.order - b.order).at(-1);
  if (!latest) return [];
  const unread = made.flatMap(({ facts }) => facts).find(({ kind }) => kind === 'no_read');
  const attached = headTests === 'failed' ? [factOf('last_test_failed', null)] : [];
  return [
    ...(headTests ? attached : latest.facts.filter(({ kind }) => kind !== 'no_read')),
    ...(unread ? [unread] : []),
  ];
}

function aboutUnlinked({ countedLines, isBlank }: HunkTrace, standing: readonly Edge[]): Fact[] {
  const fact = factOf('no_edit', null);
  if (standing.length === 0) return isBlank ? [] : [fact];
  const explained = linesOf(standing);
  const rest = countedLines.filter((line) => !explained.has(line)).length;
  const isRealPart = rest >= REAL_PART || (rest > 0 && 2 * rest >= countedLines.length);
  return isRealPart ? [{ ...fact, text: `no recorded edit made ${formatNumber(rest)} of these lines` }] : [];
}
