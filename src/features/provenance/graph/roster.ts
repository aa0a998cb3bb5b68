// The sessions that commits name, tied to the transcripts at hand where there are any.
import { groupBy } from '../../../core/common/collections.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Session } from '../activity.ts';
import { authorshipKeysOf, type Attestation } from '../git/authorship.ts';
import type { TracedCommit } from '../git/history.ts';
import { checkpointsNamedBy, sessionsNamedBy } from '../git/trailers.ts';
import { atSource, type Link } from './edges.ts';

export interface CheckpointSession {
  readonly checkpoint: string;
  readonly source: string;
  /** `AGENT:NATIVE_ID`. */
  readonly session: string;
}

/** Every name by which a trailer or a note may mean this session. */
export function namesOf(session: Pick<Session, 'id' | 'agent' | 'nativeId'>): string[] {
  return [session.id, session.nativeId, ...authorshipKeysOf(session)];
}

export function namesIn(commits: readonly TracedCommit[]): Set<string> {
  const attested = commits.flatMap(({ authorship }) => authorship?.attestations ?? []);
  return new Set([
    ...commits.flatMap(sessionsNamedBy),
    ...attested.flatMap(({ key, session }) => [key, session?.nativeId ?? key]),
  ]);
}

export class Roster {
  private readonly byName: ReadonlyMap<string, Session>;
  private readonly byCheckpoint: ReadonlyMap<string, readonly CheckpointSession[]>;

  constructor(sessions: readonly Session[], checkpointed: readonly CheckpointSession[]) {
    this.byName = new Map(sessions.flatMap((session) => namesOf(session).map((name) => [name, session])));
    this.byCheckpoint = groupBy(checkpointed, ({ checkpoint }) => checkpoint);
  }

  idOfAttested({ key, session }: Attestation): string {
    const known = this.byName.get(key) ?? (session && this.byName.get(session.nativeId));
    return known?.id ?? (session ? `${session.agent}:${session.nativeId}` : `agent:${key}`);
  }

  /** One link for each session that the commit names, however many times it does. */
  linksTo(commit: TracedCommit): Link[] {
    const short = shortId(commit.id);
    const declared = (id: string, rest: Pick<Link, 'basis' | 'resolver' | 'sources'>): Link => ({
      from: { kind: 'session', id },
      relation: 'produced',
      to: { kind: 'commit', id: commit.id },
      assertion: 'declared',
      confidence: 'explicit',
      ...rest,
    });
    const byCheckpoint = checkpointsNamedBy(commit).flatMap((id) =>
      (this.byCheckpoint.get(id) ?? []).map(({ session, source }) =>
        declared(this.byName.get(session.slice(session.indexOf(':') + 1))?.id ?? session, {
          basis: ['provider-checkpoint'],
          resolver: 'entire-checkpoint',
          sources: [
            atSource(commit.id, `The message of ${short} has "Entire-Checkpoint: ${id}".`),
            atSource(source, 'That checkpoint holds this session.'),
          ],
        }),
      ),
    );
    const byTrailer = sessionsNamedBy(commit).map((name) =>
      declared(this.byName.get(name)?.id ?? (name.includes(':') ? name : `agent:${name}`), {
        basis: ['explicit-ref'],
        resolver: 'commit-trailer',
        sources: [atSource(commit.id, `The message of ${short} has "Harness-Session: ${name}".`)],
      }),
    );
    const { source = '', attestations = [] } = commit.authorship ?? {};
    const byNote = attestations.map((attestation) =>
      declared(this.idOfAttested(attestation), {
        basis: ['explicit-ref'],
        resolver: 'git-ai-note',
        sources: [{ source, line: attestation.line, fact: `The note on ${short} gives lines to ${attestation.key}.` }],
      }),
    );
    return [...groupBy([...byCheckpoint, ...byTrailer, ...byNote], ({ from }) => from.id).values()].map(
      ([first]) => first,
    );
  }
}
