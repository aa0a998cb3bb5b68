// Resolvers draft links, and here each gets the id by which a decision finds it again.
import { digest } from '../../../core/common/digest.ts';
import { truncate } from '../../../core/common/words.ts';
import { maskSecrets } from '../../../core/secrets/find.ts';
import type { LoggedCommit } from '../../snapshot/commit-log.ts';
import type { Action } from '../activity.ts';
import type { Edge, EntityRef, EvidenceRef } from '../trace.ts';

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

export interface Link extends Omit<Edge, 'id' | 'resolver' | 'review' | 'note'> {
  readonly resolver: keyof typeof RESOLVERS;
  /** Stands for `to` in the id, where a rebase would change that. */
  readonly target?: string;
}

export function toEdges(links: readonly Link[], commits: readonly LoggedCommit[]): Edge[] {
  // A rebase keeps a commit's subject and the time that it was authored.
  const lasting = new Map(commits.map(({ id, at, subject }) => [id, `${at} ${subject}`]));
  const nameOf = ({ kind, id }: EntityRef): string => `${kind} ${(kind === 'commit' && lasting.get(id)) || id}`;
  const seen = new Map<string, number>();
  return links.map(({ target, resolver, ...link }) => {
    const content = digest(nameOf(link.from), link.relation, target ?? nameOf(link.to));
    const twins = seen.get(content) ?? 0;
    seen.set(content, twins + 1);
    const id = `e:${(twins === 0 ? content : digest(content, String(twins))).slice(0, 16)}`;
    return { id, ...link, resolver: { name: resolver, version: RESOLVERS[resolver] }, review: 'pending', note: null };
  });
}

export function atAction({ origin }: Pick<Action, 'origin'>, fact: string): EvidenceRef {
  return { source: origin.source, line: origin.line, fact };
}

export function atSource(source: string, fact: string): EvidenceRef {
  return { source, line: null, fact };
}

export function timeOf(at: number): string {
  const date = new Date(at);
  return Number.isNaN(date.getTime()) ? 'an unknown time' : date.toISOString().replace(/\.\d+Z$/, 'Z');
}

export function labelOf(text: string): string {
  return truncate(maskSecrets(text.slice(0, 2000)).replace(/\s+/g, ' ').trim(), 120);
}
