// A git-ai note's ranges are lines of one commit. Each line of the diff knows its place there, and so its author.
import { groupBy, memoized } from '../../../core/common/collections.ts';
import { count } from '../../../core/common/words.ts';
import { contains } from '../../../core/diff/spans.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Attestation } from '../git/authorship.ts';
import type { TracedCommit } from '../git/history.ts';
import type { Change, ChangedLine } from './change.ts';
import type { Link } from './edges.ts';
import { targetIn } from './edit-links.ts';
import type { Roster } from './roster.ts';

const byPath = memoized((commit: TracedCommit) => groupBy(commit.authorship?.attestations ?? [], ({ path }) => path));

function attestationOf({ origin }: ChangedLine): Attestation | undefined {
  const inFile = origin && byPath(origin.commit).get(origin.file.path);
  return origin && inFile?.findLast(({ ranges }) => ranges.some((range) => contains(range, origin.line)));
}

export function authorshipLinks(change: Change, roster: Roster): Link[] {
  return change.files.flatMap((file) =>
    file.hunks.flatMap((hunk) => {
      const attested = hunk.lines.flatMap((line) => {
        const attestation = hunk.side === 'new' ? attestationOf(line) : undefined;
        return attestation && line.origin ? { line, attestation, commit: line.origin.commit } : [];
      });
      return [...groupBy(attested, ({ attestation }) => roster.idOfAttested(attestation))].map(([id, lines]): Link => ({
        from: { kind: 'session', id },
        relation: 'wrote',
        to: { kind: 'hunk', id: hunk.id },
        assertion: 'declared',
        basis: ['explicit-ref'],
        confidence: 'explicit',
        resolver: 'git-ai-note',
        sources: [...groupBy(lines, ({ attestation }) => attestation)].map(([{ path, key, line }, each]) => ({
          source: each[0].commit.authorship?.source ?? each[0].commit.id,
          line,
          fact: `The note on ${shortId(each[0].commit.id)} gives ${key} ${count(each.length, 'line')} of this hunk, from line ${each[0].line.origin?.line} of ${path} in that commit.`,
        })),
        ...targetIn(
          file,
          lines.map(({ line }) => line),
        ),
      }));
    }),
  );
}
