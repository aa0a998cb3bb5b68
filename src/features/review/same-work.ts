// Whether the work at hand is one that was seen before.
import type { Sighting } from './sightings.ts';
import { SAMPLE_SIZE, type PresentWork, type Work } from './work.ts';

/**
 * `same`: git says that it is the same branch. `moved`: the same commits or lines, which may have been copied and not
 * moved. `unsure`: it has something in common.
 */
export type Likeness = 'same' | 'moved' | 'unsure' | 'other';

export function likenessOf(now: PresentWork, seen: Sighting): Likeness {
  const hasSameName = seen.name !== null && now.names.includes(seen.name);
  const sharesFile = shareOf(seen.files, now.files) > 0;
  if (goesOn(now, seen)) return 'same';

  // A script can make two commits in one second with one message, so a rewritten one has to share a file too.
  const holds = (work: Work, commit: readonly string[] = []): boolean =>
    work.commits.some((each) => each[0] === commit[0] || (sharesFile && each.some((key) => commit.includes(key))));
  const isNested = holds(now, seen.commits[0]) || holds(seen, now.commits[0]);
  if (isNested && hasSameName) return 'same';
  const sharesCommit = seen.commits.some((commit) => holds(now, commit));
  const lines = shareOf(seen.lines, now.lines);
  // Two lines of work from one unmerged commit have its lines in common, and are not one for that.
  const hasItsLines = lines > 0.5 && (hasSameName || !sharesCommit);
  if (isNested || hasItsLines || (now.snapshot !== null && now.snapshot === seen.snapshot)) return 'moved';
  return sharesCommit || lines > 0.25 || (hasSameName && (sharesFile || (!!seen.past && now.isTopic)))
    ? 'unsure'
    : 'other';
}

/** Whether git's log leads from there to here, on a branch that holds one piece of work or with the same edits. */
function goesOn(now: PresentWork, seen: Sighting): boolean {
  const isSameBranch = seen.name === null ? now.name === null && !seen.past : now.names.includes(seen.name);
  if (!isSameBranch) return false;
  const isSameEdit = shareOf(seen.lines, now.lines) + shareOf(seen.places, now.places) > 0;
  // An empty change is no other work, and shows what the branch has.
  const mayBeSame = now.isTopic || isSameEdit || now.snapshot === null;
  if (!seen.past) {
    const step = now.trail.get(seen.entry ?? '');
    return !!step && (step.isReset ? isSameEdit || now.snapshot === null : mayBeSame);
  }
  const mayShareFile = seen.files.length === 0 || shareOf(seen.files, now.files) > 0;
  const wasHere = seen.past.length > 0 ? seen.past.some((id) => now.past.has(id)) : mayShareFile;
  return wasHere && (mayBeSame || (seen.places.length === 0 && mayShareFile));
}

/** It is an earlier state of what was seen, or the very same. */
export function isPartOf(now: Work, seen: Work): boolean {
  return seen.commits.some(([id]) => id === now.commits[0]?.[0]);
}

/** How much of the earlier sample is in the later. A full sample says nothing of hashes above its last. */
function shareOf(earlier: readonly number[], later: readonly number[]): number {
  const limit = later.length < SAMPLE_SIZE ? Infinity : (later.at(-1) ?? 0);
  const comparable = earlier.filter((hash) => hash <= limit);
  return comparable.filter((hash) => later.includes(hash)).length / Math.max(1, comparable.length);
}
