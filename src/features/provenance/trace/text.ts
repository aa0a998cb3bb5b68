// A trace for the terminal: each hunk with its prompts, its links and its facts.
import { groupBy } from '../../../core/common/collections.ts';
import { count, formatNumber, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { describeScope } from '../../reading/summary.ts';
import { unmappedHunks } from '../graph/decide.ts';
import type { Edge, Entity, HunkTrace, Trace } from '../trace.ts';
import type { TraceReport } from './json.ts';

const MAX_PROMPT = 300;

export function traceText({ capture, trace, attachments, searchesLocally, onlyUnmapped }: TraceReport): string {
  const { addedLines, linkedLines } = trace.coverage;
  const byKind = groupBy(trace.entities, ({ kind }) => kind);
  const unmapped = new Set(unmappedHunks(trace));
  const hunks = (byKind.get('hunk') ?? []).filter(({ id }) =>
    onlyUnmapped ? unmapped.has(id) : trace.hunks.length > 0,
  );
  const linked = `${formatNumber(linkedLines)} of ${count(addedLines, 'added line')} linked to a recorded edit; ${count(unmapped.size, 'hunk')} unmapped.`;
  const mayFind =
    !searchesLocally && capture.repository
      ? ", or let Abridge look in the agents' folders with --find-transcripts"
      : '';
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [title, ...items.map((item) => `  ${item}`)] : [];
  const labels = (kind: Entity['kind']): string[] => (byKind.get(kind) ?? []).map(({ label }) => label);
  const sections = [
    [
      describeScope(capture.scope),
      trace.hunks.length > 0
        ? linked
        : `No transcript is linked to this change. Name one with --transcript FILE${mayFind}.`,
    ],
    ...hunks.map(hunkWriter(trace)),
    list('Sessions', labels('session')),
    list('Intents', labels('intent')),
    list('Pull requests', labels('pull-request')),
    list('Tests, checks and reviews', verifications(trace, byKind.get('test-run') ?? [])),
    list(
      'Attached',
      attachments.map(({ id, label }) => `${id} ${label}`),
    ),
    list(
      'Notes',
      trace.notes.map(({ message }) => message),
    ),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.map(escapeLabel).join('\n')}\n` : [])).join('\n');
}

function verifications({ edges }: Trace, runs: readonly Entity[]): string[] {
  const labels = new Map(runs.map(({ id, label }) => [id, label]));
  return edges.flatMap((edge) =>
    edge.relation === 'verified-by' ? `${edge.id} ${labels.get(edge.to.id)}${decisionOn(edge)}` : [],
  );
}

function decisionOn({ review, note }: Edge): string {
  return `${review === 'pending' ? '' : `; ${review}`}${note === null ? '' : `; note: ${note}`}`;
}

function hunkWriter({ sessions, edges, hunks }: Trace): (hunk: Entity) => string[] {
  const traces = new Map<string, HunkTrace>(hunks.map((hunk) => [hunk.hunk, hunk]));
  const byId = new Map(edges.map((edge) => [edge.id, edge]));
  const prompts = new Map(sessions.flatMap(({ turns }) => turns.map(({ id, prompt }) => [id, prompt])));
  const calls = new Map(
    sessions.flatMap(({ agent, actions }) => actions.map(({ id, tool }) => [id, `${tool} by ${agent}`])),
  );
  const linkLine = (edge: Edge): string => {
    const who = calls.get(edge.from.id) ?? `session ${edge.from.id}`;
    const extent = edge.resolver.name === 'edit-path' ? 'same file' : count(edge.diffLines?.length ?? 0, 'line');
    return `${edge.id} ${edge.assertion}, ${edge.confidence}: ${who}, ${extent}${decisionOn(edge)}`;
  };
  return ({ id, label }) => {
    const { turns = [], edges: links = [], facts = [] } = traces.get(id) ?? {};
    const lines = [
      ...turns
        .flatMap((turn) => prompts.get(turn) ?? [])
        .map((prompt) => `> ${truncate(prompt.replace(/\s+/g, ' ').trim(), MAX_PROMPT)}`),
      ...links.flatMap((link) => byId.get(link) ?? []).map(linkLine),
      ...facts.map(({ text }) => `! ${text}`),
    ];
    return [`${id} ${label}`, ...lines.map((line) => `  ${line}`)];
  };
}
