// Helpers for drafting links and entities. A link becomes an edge when it gets the id that decisions refer to.
import { uniqueBy } from '../../../core/common/collections.ts';
import { digest } from '../../../core/common/digest.ts';
import type { LoggedCommit } from '../../snapshot/history.ts';
import type { AgentAction } from '../activity.ts';
import type { Edge, Entity, EntityRef, EvidenceRef, Relation } from '../trace.ts';

/** Raise a version when its rule changes. */
const RESOLVERS = {
  'edit-content': '1',
  'edit-path': '1',
  'git-ai-note': '1',
  'commit-trailer': '1',
  'entire-checkpoint': '1',
  'commit-call': '1',
  'session-window': '1',
  'intent-reference': '1',
  'pull-request-reference': '1',
  attachment: '1',
  structure: '1',
} as const;

export interface DraftEdge extends Omit<Edge, 'id' | 'resolver' | 'review' | 'note'> {
  readonly resolver: keyof typeof RESOLVERS;
  /** Replaces `to` in the edge's id, where a rebase would change `to`. */
  readonly target?: string;
}

/** The fields of a link that a source states outright. */
export const DECLARED = { assertion: 'declared', basis: ['explicit-ref'], confidence: 'explicit' } as const;

export function structuralLink(from: EntityRef, relation: Relation, to: EntityRef, source: EvidenceRef): DraftEdge {
  return { from, relation, to, ...DECLARED, assertion: 'observed', resolver: 'structure', sources: [source] };
}

/** Keeps the first link between each pair of entities. */
export function uniqueLinks(links: readonly DraftEdge[]): DraftEdge[] {
  return uniqueBy(links, ({ from, to }) => `${from.id}\n${to.id}`);
}

export function createEntity(kind: Entity['kind'], id: string, label = id, at: number | null = null): Entity {
  return { kind, id, label, at };
}

export function toEdges(links: readonly DraftEdge[], commits: readonly LoggedCommit[]): Edge[] {
  // A rebase keeps a commit's subject and the time that it was authored.
  const lasting = new Map(commits.map(({ id, at, subject }) => [id, `${at} ${subject}`]));
  const getStableName = ({ kind, id }: EntityRef): string => `${kind} ${(kind === 'commit' && lasting.get(id)) || id}`;
  const seen = new Map<string, number>();
  return links.map(({ target, resolver, ...link }) => {
    const content = digest(getStableName(link.from), link.relation, target ?? getStableName(link.to));
    const twins = seen.get(content) ?? 0;
    seen.set(content, twins + 1);
    const id = `e:${(twins === 0 ? content : digest(content, String(twins))).slice(0, 16)}`;
    return { id, ...link, resolver: { name: resolver, version: RESOLVERS[resolver] }, review: 'pending', note: null };
  });
}

export function citeRecord({ origin }: Pick<AgentAction, 'origin'>, fact: string): EvidenceRef {
  return { source: origin.source, line: origin.line, fact };
}

export function citeSource(source: string, fact: string): EvidenceRef {
  return { source, line: null, fact };
}

export function formatUtc(at: number): string {
  const date = new Date(at);
  return Number.isNaN(date.getTime()) ? 'an unknown time' : date.toISOString().replace(/\.\d+Z$/, 'Z');
}
