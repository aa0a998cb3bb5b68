// A trace as the `abridge.trace/1` document.
import { pick, uniqueBy } from '../../../core/common/collections.ts';
import { toSpans, type Diff } from '../../../core/diff/model.ts';
import { buildInventory } from '../../../core/reading/inventory.ts';
import { describeCapture, toJson } from '../../reading/json.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { AgentAction, Session } from '../activity.ts';
import { findUnmappedHunks } from '../graph/decide.ts';
import { citeRecord, createEntity, structuralLink, toEdges, uniqueLinks, type DraftEdge } from '../graph/edges.ts';
import { toEntityKey } from '../lookup.ts';
import { labelExcerpt } from '../sources/excerpts.ts';
import type { Edge, Entity, Trace } from '../trace.ts';
import type { ListedAttachment } from './store.ts';

export interface TraceReport {
  readonly capture: Capture;
  readonly diff: Diff;
  readonly trace: Trace;
  readonly attachments: readonly ListedAttachment[];
  readonly searchesLocally: boolean;
  /** Lists only the hunks that are unmapped. The graph stays whole. */
  readonly onlyUnmapped: boolean;
}

export function traceToJson({ capture, diff, trace, attachments, searchesLocally, onlyUnmapped }: TraceReport): string {
  const { entities, edges } = expandGraph(trace, diff);
  const unmapped = new Set(findUnmappedHunks(trace));
  return toJson({
    schema: 'abridge.trace/1',
    ...describeCapture(capture),
    coverage: trace.coverage,
    hunks: trace.hunks.flatMap(({ countedLines, recordedLines, isBlank, ...hunk }) =>
      onlyUnmapped && !unmapped.has(hunk.hunk) ? [] : hunk,
    ),
    unmapped: [...unmapped],
    entities,
    edges: edges.map(toPublicEdge),
    sessions: trace.sessions.map(toPublicSession),
    attachments,
    searchesLocally,
    notes: trace.notes,
  });
}

function toPublicEdge({ facts, diffLines, ...edge }: Edge): object {
  return { ...edge, diffLines: diffLines && toSpans(diffLines).map(({ start, end }) => [start, end]) };
}

/** Fields are picked by name, so that the activity model can grow without changing the public format. */
function toPublicSession(session: Session): object {
  return {
    ...pick(session, 'id', 'agent', 'nativeId', 'folders', 'branches', 'sources', 'tokens', 'gaps'),
    turns: session.turns.map((turn) => pick(turn, 'id', 'at', 'prompt', 'proposal', 'origin')),
    actions: session.actions.map((action) => ({
      ...pick(action, 'id', 'turn', 'at', 'tool', 'family', 'operation', 'resource', 'effect', 'actor', 'outcome'),
      tests: action.tests ?? null,
      ...pick(action, 'summary', 'origin'),
    })),
  };
}

function linkSessionParts({ id, turns, actions }: Session): DraftEdge[] {
  const session = { kind: 'session', id } as const;
  return [
    ...turns.map((turn) =>
      structuralLink(session, 'contains', { kind: 'turn', id: turn.id }, citeRecord(turn, 'The turn starts here.')),
    ),
    ...actions.flatMap((action) => {
      const to = { kind: 'action', id: action.id } as const;
      const recorded = citeRecord(action, `The ${action.tool} call is recorded here.`);
      const held =
        action.turn === null
          ? structuralLink(session, 'contains', to, recorded)
          : structuralLink({ kind: 'turn', id: action.turn }, 'invokes', to, recorded);
      return [held, ...linkTouchedFiles(action)];
    }),
  ];
}

function linkTouchedFiles(action: AgentAction): DraftEdge[] {
  const touch = (path: string, fact: string): DraftEdge =>
    structuralLink({ kind: 'action', id: action.id }, 'touches', { kind: 'file', id: path }, citeRecord(action, fact));
  return [
    ...action.edits.map(({ path }) =>
      touch(path, `It is a call to edit ${path}, and its outcome is "${action.outcome}".`),
    ),
    ...action.reads.map(({ path, inferred }): DraftEdge =>
      inferred
        ? { ...touch(path, `Its command appears to read ${path}.`), confidence: 'medium' }
        : touch(path, `It is a call to read ${path}.`),
    ),
  ];
}

/** Adds the turns, actions and edges that a trace leaves out because they follow from its sessions and the diff. */
function expandGraph(trace: Trace, diff: Diff): { entities: Entity[]; edges: Edge[] } {
  const inFiles = buildInventory(diff).flatMap(({ file: { path }, hunks }) =>
    hunks.map(({ id, hunk }) => {
      const source = { source: 'diff', line: hunk.span.start, fact: `This hunk is in the section for ${path}.` };
      return structuralLink({ kind: 'file', id: path }, 'contains', { kind: 'hunk', id }, source);
    }),
  );
  const links = uniqueLinks([...trace.sessions.flatMap(linkSessionParts), ...inFiles]);
  const entities = [
    ...trace.entities,
    ...trace.sessions.flatMap(({ turns, actions }) => [
      ...turns.map(({ id, at, prompt }) =>
        createEntity('turn', id, labelExcerpt(prompt ?? 'No prompt is recorded'), at),
      ),
      ...actions.map(({ id, at, tool, summary }) => createEntity('action', id, `${tool} ${summary}`.trim(), at)),
    ]),
    ...links.flatMap(({ to }) => (to.kind === 'file' ? createEntity('file', to.id) : [])),
  ];
  return { entities: uniqueBy(entities, toEntityKey), edges: [...trace.edges, ...toEdges(links, [])] };
}
