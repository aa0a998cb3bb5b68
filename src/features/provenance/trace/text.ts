// A trace for the terminal: each hunk with its prompts, its links and its facts.
import { groupBy } from '../../../core/common/collections.ts';
import { count, formatNumber, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { describeScope } from '../../reading/summary.ts';
import { findUnmappedHunks } from '../graph/decide.ts';
import { toEntityKey, TraceLookup } from '../lookup.ts';
import type { Edge, Entity } from '../trace.ts';
import type { TraceReport } from './json.ts';

const MAX_PROMPT = 300;

export function formatTrace({ capture, trace, attachments, searchesLocally, onlyUnmapped }: TraceReport): string {
  const { addedLines, linkedLines } = trace.coverage;
  const lookup = new TraceLookup(trace);
  const byKind = groupBy(trace.entities, ({ kind }) => kind);
  const unmapped = new Set(findUnmappedHunks(trace));
  const hunks = (byKind.get('hunk') ?? []).filter(({ id }) =>
    onlyUnmapped ? unmapped.has(id) : trace.hunks.length > 0,
  );
  const share = `${formatNumber(linkedLines)} of ${count(addedLines, 'added line')}`;
  const linked = `${share} linked to a recorded edit; ${count(unmapped.size, 'hunk')} unmapped.`;
  const mayFind =
    !searchesLocally && capture.repository
      ? ", or let Abridge look in the agents' folders with --find-transcripts"
      : '';
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [title, ...items.map((item) => `  ${item}`)] : [];
  const labels = (kind: Entity['kind']): string[] => (byKind.get(kind) ?? []).map(({ label }) => label);
  const attached = attachments.map(({ id, label }) => `${id} ${label}`);
  const notes = trace.notes.map(({ message }) => message);
  const sections = [
    [
      describeScope(capture.scope),
      trace.hunks.length > 0
        ? linked
        : `No transcript is linked to this change. Name one with --transcript FILE${mayFind}.`,
    ],
    ...hunks.map((hunk) => describeHunk(lookup, hunk)),
    list('Sessions', labels('session')),
    list('Intents', labels('intent')),
    list('Pull requests', labels('pull-request')),
    list('Tests, checks and reviews', listVerifications(lookup)),
    list('Attached', attached),
    list('Notes', notes),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.map(escapeLabel).join('\n')}\n` : [])).join('\n');
}

function listVerifications({ trace, entities }: TraceLookup): string[] {
  return trace.edges.flatMap((edge) =>
    edge.relation === 'verified-by'
      ? `${edge.id} ${entities.get(toEntityKey(edge.to))?.label}${describeDecision(edge)}`
      : [],
  );
}

function describeDecision({ review, note }: Edge): string {
  return `${review === 'pending' ? '' : `; ${review}`}${note === null ? '' : `; note: ${note}`}`;
}

function describeHunk(lookup: TraceLookup, hunk: Entity): string[] {
  const prompts = lookup.getHunkTurns(hunk.id).flatMap(({ turn }) => turn.prompt ?? []);
  const links = lookup.getEdges(hunk).map((edge) => {
    const call = lookup.actions.get(edge.from.id);
    const who = call ? `${call.action.tool} by ${call.session.agent}` : `session ${edge.from.id}`;
    const extent = edge.resolver.name === 'edit-path' ? 'same file' : count(edge.diffLines?.length ?? 0, 'line');
    return `  ${edge.id} ${edge.assertion}, ${edge.confidence}: ${who}, ${extent}${describeDecision(edge)}`;
  });
  return [
    `${hunk.id} ${hunk.label}`,
    ...prompts.map((prompt) => `  > ${truncate(prompt.replace(/\s+/g, ' ').trim(), MAX_PROMPT)}`),
    ...links,
    ...(lookup.hunks.get(hunk.id)?.facts ?? []).map(({ text }) => `  ! ${text}`),
  ];
}
