// The graph in full, with the turns, the actions and the edges that a trace leaves to its sessions and the diff.
import { groupBy } from '../../../core/common/collections.ts';
import type { Diff } from '../../../core/diff/model.ts';
import { buildInventory } from '../../../core/reading/inventory.ts';
import type { Action, Session } from '../activity.ts';
import type { Edge, Entity, EntityRef, EvidenceRef, Relation, Trace } from '../trace.ts';
import { atAction, labelOf, toEdges, type Link } from './edges.ts';

function structural(from: EntityRef, relation: Relation, to: EntityRef, source: EvidenceRef): Link {
  return {
    from,
    relation,
    to,
    assertion: 'observed',
    basis: ['explicit-ref'],
    confidence: 'explicit',
    resolver: 'structure',
    sources: [source],
  };
}

function linksWithin({ id, turns, actions }: Session): Link[] {
  const session = { kind: 'session', id } as const;
  return [
    ...turns.map((turn) =>
      structural(session, 'contains', { kind: 'turn', id: turn.id }, atAction(turn, 'The turn starts here.')),
    ),
    ...actions.flatMap((action) => {
      const to = { kind: 'action', id: action.id } as const;
      const recorded = atAction(action, `The ${action.tool} call is recorded here.`);
      const held =
        action.turn === null
          ? structural(session, 'contains', to, recorded)
          : structural({ kind: 'turn', id: action.turn }, 'invokes', to, recorded);
      return [held, ...touchesOf(action)];
    }),
  ];
}

function touchesOf(action: Action): Link[] {
  const touch = (path: string, fact: string): Link =>
    structural({ kind: 'action', id: action.id }, 'touches', { kind: 'file', id: path }, atAction(action, fact));
  return [
    ...action.edits.map(({ path }) =>
      touch(path, `It is a call to edit ${path}, and its outcome is "${action.outcome}".`),
    ),
    ...action.reads.map(({ path, inferred }): Link =>
      inferred
        ? { ...touch(path, `Its command appears to read ${path}.`), confidence: 'medium' }
        : touch(path, `It is a call to read ${path}.`),
    ),
  ];
}

export function wholeGraph(trace: Trace, diff: Diff): { entities: Entity[]; edges: Edge[] } {
  const inFiles = buildInventory(diff, new Map()).flatMap(({ file: { path }, hunks }) =>
    hunks.map(({ id, hunk }) =>
      structural(
        { kind: 'file', id: path },
        'contains',
        { kind: 'hunk', id },
        { source: 'diff', line: hunk.span.start, fact: `This hunk is in the section for ${path}.` },
      ),
    ),
  );
  const once = <T>(items: readonly T[], keyOf: (item: T) => string): T[] =>
    [...groupBy(items, keyOf).values()].map(([first]) => first);
  const links = once([...trace.sessions.flatMap(linksWithin), ...inFiles], ({ from, to }) => `${from.id}\n${to.id}`);
  const entities = [
    ...trace.entities,
    ...trace.sessions.flatMap(({ turns, actions }) => [
      ...turns.map(({ id, at, prompt }): Entity => ({
        kind: 'turn',
        id,
        label: labelOf(prompt ?? 'No prompt is recorded'),
        at,
      })),
      ...actions.map(({ id, at, tool, summary }): Entity => ({
        kind: 'action',
        id,
        label: `${tool} ${summary}`.trim(),
        at,
      })),
    ]),
    ...links.flatMap(({ to }): Entity[] => (to.kind === 'file' ? [{ ...to, label: to.id, at: null }] : [])),
  ];
  return {
    entities: once(entities, ({ kind, id }) => `${kind} ${id}`),
    edges: [...trace.edges, ...toEdges(links, [])],
  };
}
