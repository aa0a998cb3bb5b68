// A trace for the terminal: first what is missing, then each prompt with the hunks that it led to.
import { groupBy } from '../../../core/common/collections.ts';
import { count, formatNumber, keepEnd, toOneLine } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { describeScope } from '../../reading/summary.ts';
import type { Turn } from '../activity.ts';
import { findUnmappedHunks } from '../graph/decide.ts';
import { toEntityKey, TraceLookup } from '../lookup.ts';
import type { Edge, Entity } from '../trace.ts';
import type { TraceReport } from './json.ts';

const MAX_PROMPT = 300;

/** `order` has the hunks' ids in reading order. */
export function formatTrace(report: TraceReport, order: readonly string[]): string {
  const { capture, trace, attachments, onlyUnmapped } = report;
  const lookup = new TraceLookup(trace);
  const byKind = groupBy(trace.entities, ({ kind }) => kind);
  const unmapped = new Set(findUnmappedHunks(trace));
  const positions = new Map(order.map((id, index) => [id, index]));
  const hunks = (trace.hunks.length > 0 || onlyUnmapped ? (byKind.get('hunk') ?? []) : []).toSorted(
    (a, b) => (positions.get(a.id) ?? order.length) - (positions.get(b.id) ?? order.length),
  );
  const describe = (some: readonly Entity[]): string[] => some.flatMap((hunk) => describeHunk(lookup, hunk));
  const mapped = onlyUnmapped ? [] : hunks.filter(({ id }) => !unmapped.has(id));
  const byTurn = groupBy(mapped, ({ id }) => lookup.getHunkTurns(id)[0]?.turn ?? null);
  const labels = (kind: Entity['kind']): string[] => (byKind.get(kind) ?? []).map(({ label }) => label);
  const sections = [
    [describeScope(capture.scope), summarize(report, unmapped.size)],
    list(
      ['Notes'],
      trace.notes.map(({ message }) => message),
    ),
    list(['Unmapped'], describe(hunks.filter(({ id }) => unmapped.has(id)))),
    ...[...byTurn].map(([turn, own]) => list(quote(turn), describe(own))),
    list(['Sessions'], labels('session')),
    list(['Intents'], labels('intent')),
    list(['Pull requests'], labels('pull-request')),
    list(['Tests, checks and reviews'], listResults(lookup)),
    list(
      ['Attached'],
      attachments.map(({ id, label }) => `${id} ${label}`),
    ),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.map(escapeLabel).join('\n')}\n` : [])).join('\n');
}

function list(heading: readonly string[], items: readonly string[]): string[] {
  return items.length > 0 ? [...heading, ...items.map((item) => `  ${item}`)] : [];
}

function summarize({ capture, trace, searchesLocally }: TraceReport, unmapped: number): string {
  if (trace.hunks.length === 0) {
    const mayFind = !searchesLocally && capture.repository;
    const or = mayFind ? ", or let Abridge look in the agents' folders with --find-transcripts" : '';
    return `No transcript is linked to this change. Name one with --transcript FILE${or}.`;
  }
  const { addedLines, linkedLines } = trace.coverage;
  const share = `${formatNumber(linkedLines)} of ${count(addedLines, 'added line')}`;
  return `${share} linked to a recorded edit; ${count(unmapped, 'hunk')} unmapped.`;
}

function quote(turn: Turn | null): string[] {
  if (!turn?.prompt) return ['With no recorded prompt'];
  const proposal = turn.proposal && `  in answer to: ${keepEnd(turn.proposal.replace(/\s+/g, ' '), MAX_PROMPT)}`;
  return [`> ${toOneLine(turn.prompt, MAX_PROMPT)}`, ...(proposal ? [proposal] : [])];
}

function listResults({ trace, entities }: TraceLookup): string[] {
  return trace.edges.flatMap((edge) =>
    edge.relation === 'verified-by'
      ? `${edge.id} ${entities.get(toEntityKey(edge.to))?.label}${describeDecision(edge)}`
      : [],
  );
}

function describeDecision({ review, note }: Edge): string {
  return `${review === 'pending' ? '' : `; ${review}`}${note === null ? '' : `; note: ${note}`}`;
}

/** A hunk stands under the prompt that led to most of it, and names the others. */
function describeHunk(lookup: TraceLookup, hunk: Entity): string[] {
  const others = lookup
    .getHunkTurns(hunk.id)
    .slice(1)
    .flatMap(({ turn }) => turn.prompt ?? []);
  const links = lookup.getEdges(hunk).map((edge) => {
    const call = lookup.actions.get(edge.from.id);
    const who = call ? `${call.action.tool} by ${call.session.agent}` : `session ${edge.from.id}`;
    const extent = edge.resolver.name === 'edit-path' ? 'same file' : count(edge.diffLines?.length ?? 0, 'line');
    return `${edge.id} ${edge.assertion}, ${edge.confidence}: ${who}, ${extent}${describeDecision(edge)}`;
  });
  const facts = (lookup.hunks.get(hunk.id)?.facts ?? []).map(({ text }) => `! ${text}`);
  const details = [...facts, ...links, ...others.map((prompt) => `also > ${toOneLine(prompt, MAX_PROMPT / 3)}`)];
  return [`${hunk.id} ${hunk.label}`, ...details.map((line) => `  ${line}`)];
}
