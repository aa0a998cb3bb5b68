// `abridge.trace/1`.
import type { Diff } from '../../../core/diff/model.ts';
import { toSpans } from '../../../core/diff/spans.ts';
import { describeCapture, toJson } from '../../reading/json.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Action, Session } from '../activity.ts';
import { unmappedHunks } from '../graph/decide.ts';
import { wholeGraph } from '../graph/whole.ts';
import type { Edge, Trace } from '../trace.ts';
import type { ListedAttachment } from './attached.ts';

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
  const { entities, edges } = wholeGraph(trace, diff);
  const unmapped = new Set(unmappedHunks(trace));
  return toJson({
    schema: 'abridge.trace/1',
    ...describeCapture(capture),
    coverage: trace.coverage,
    hunks: trace.hunks.flatMap(({ countedLines, isBlank, ...hunk }) =>
      onlyUnmapped && !unmapped.has(hunk.hunk) ? [] : hunk,
    ),
    unmapped: [...unmapped],
    entities,
    edges: edges.map(publicEdge),
    sessions: trace.sessions.map(publicSession),
    attachments,
    searchesLocally,
    notes: trace.notes,
  });
}

function publicEdge({ facts, diffLines, ...edge }: Edge): object {
  return { ...edge, diffLines: diffLines && toSpans(diffLines).map(({ start, end }) => [start, end]) };
}

/** Field by field, so that the activity model can grow without the format doing so. */
function publicSession({
  id,
  agent,
  nativeId,
  folders,
  branches,
  sources,
  tokens,
  gaps,
  turns,
  actions,
}: Session): object {
  return {
    ...{ id, agent, nativeId, folders, branches, sources, tokens, gaps },
    turns: turns.map(({ id, at, prompt, origin }) => ({ id, at, prompt, origin })),
    actions: actions.map(publicAction),
  };
}

function publicAction(action: Action): object {
  const {
    id,
    turn,
    at,
    tool,
    family,
    operation,
    resource,
    effect,
    actor,
    outcome,
    tests = null,
    summary,
    origin,
  } = action;
  return { id, turn, at, tool, family, operation, resource, effect, actor, outcome, tests, summary, origin };
}
