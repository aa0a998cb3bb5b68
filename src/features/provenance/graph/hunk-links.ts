// Links hunks to the edits and sessions that wrote them, with facts that a reviewer can check.
import { groupBy, memoized } from '../../../core/common/collections.ts';
import { count } from '../../../core/common/words.ts';
import { contains } from '../../../core/diff/model.ts';
import { shortenCommitId } from '../../../platform/git/refs.ts';
import type { Attestation } from '../git/authorship.ts';
import type { TracedCommit } from '../git/history.ts';
import type { Basis, Edge, EvidenceRef, HunkFact } from '../trace.ts';
import { getTiming, isObserved, type Attribution } from './attribution.ts';
import type { ChangedFile, ChangedLine, TracedChange } from './change.ts';
import type { SessionResolver } from './commit-links.ts';
import { citeRecord, citeSource, DECLARED, formatUtc, type DraftEdge } from './edges.ts';

/** Identifies a link's hunk by the text of its lines, which a rebase keeps. */
function identifyLines(file: ChangedFile, lines: readonly ChangedLine[]): Pick<DraftEdge, 'target' | 'diffLines'> {
  const ordered = lines.toSorted((a, b) => a.row.line - b.row.line);
  const hashes = ordered.map(({ hash }) => hash);
  return { target: `${file.path} ${hashes.join()}`, diffLines: ordered.map(({ row }) => row.line) };
}

export function linkAttribution(attribution: Attribution, facts: readonly HunkFact[]): DraftEdge {
  const { action, edit, file, hunk, lines, reason } = attribution;
  const late =
    lines.find((line) => getTiming(action, line) === 'after') ??
    lines.find((line) => getTiming(action, line) === 'amended');
  const byContent = reason !== 'path' && reason !== 'deletion';
  const basis: Basis[] = byContent ? ['content-match'] : [];
  if (file.names.has(edit.path)) basis.push('exact-path-overlap');
  if (reason === 'deletion' || basis.length === 0) basis.push('explicit-ref');
  return {
    from: { kind: 'action', id: action.id },
    relation: 'wrote',
    to: { kind: 'hunk', id: hunk.id },
    assertion: isObserved(attribution) ? 'observed' : 'candidate',
    basis,
    confidence: rateConfidence(attribution, late),
    resolver: byContent ? 'edit-content' : 'edit-path',
    sources: [citeRecord(action, describeEdit(attribution)), ...listCaveats(attribution, late)],
    ...identifyLines(file, lines),
    facts,
  };
}

function rateConfidence(attribution: Attribution, late: ChangedLine | undefined): Edge['confidence'] {
  const { action, edit, file, reason } = attribution;
  if (!isObserved(attribution) || (late && getTiming(action, late) === 'after')) return 'low';
  const isPlain = reason === 'distinctive' && action.outcome === 'success' && file.names.has(edit.path);
  return isPlain && !late ? 'high' : 'medium';
}

function describeEdit({ action, edit, hunk, lines, reason }: Attribution): string {
  const call = `This ${action.tool} call`;
  if (reason === 'deletion') return `${call} deleted ${edit.path}.`;
  if (reason === 'path') return `${call} changed ${edit.path}, but its recorded text does not account for this hunk.`;
  const did = hunk.side === 'new' ? 'wrote' : 'removed';
  const kind = hunk.side === 'new' ? 'added' : 'removed';
  const first = lines.reduce((least, { row }) => Math.min(least, row[hunk.side]), Infinity);
  const which = `${lines.length} of the hunk's ${count(hunk.lines.length, `${kind} line`)}`;
  return `${call} on ${edit.path} ${did} the text of ${which}, from line ${first}, whitespace aside.`;
}

function listCaveats({ action, edit, file, reason }: Attribution, late: ChangedLine | undefined): EvidenceRef[] {
  const caveats = [
    reason === 'corroborated' && 'That would not be enough alone, but other evidence ties its session to this change.',
    reason === 'commonplace' && !late && 'Too little that is distinctive agrees to show that it is their source.',
    edit.path !== file.path && `The file is now ${file.path}.`,
    action.outcome !== 'success' && 'It is not recorded to have succeeded in full.',
  ].flatMap((fact) => (fact ? citeRecord(action, fact) : []));
  const commit = late?.origin?.commit;
  if (!commit || action.at === null) return caveats;
  const before = `before the edit at ${formatUtc(action.at)}`;
  const fact =
    getTiming(action, late) === 'after'
      ? `was committed at ${formatUtc(commit.committedAt)}, ${before}. Unless a clock was wrong, the edit only repeats these lines.`
      : `was authored at ${formatUtc(commit.at)}, ${before}. It holds the edit only if it was amended.`;
  return [...caveats, citeSource(commit.id, `${shortenCommitId(commit.id)} ${fact}`)];
}

const groupAttestations = memoized((commit: TracedCommit) =>
  groupBy(commit.authorship?.attestations ?? [], ({ path }) => path),
);

/** A git-ai note's ranges are lines of one commit, so a line of the diff is looked up by its position in that commit. */
function findAttestation({ origin }: ChangedLine): Attestation | undefined {
  const inFile = origin && groupAttestations(origin.commit).get(origin.file.path);
  return origin && inFile?.findLast(({ ranges }) => ranges.some((range) => contains(range, origin.line)));
}

export function linkAuthorshipNotes(change: TracedChange, resolver: SessionResolver): DraftEdge[] {
  const hunks = change.files.flatMap((file) => file.hunks.map((hunk) => ({ file, hunk })));
  return hunks.flatMap(({ file, hunk }) => {
    const bySession = groupBy(hunk.side === 'new' ? hunk.lines : [], (line) => {
      const attestation = findAttestation(line);
      return attestation && resolver.resolveAttestation(attestation);
    });
    return [...bySession].map(([id, lines]): DraftEdge => ({
      from: { kind: 'session', id },
      relation: 'wrote',
      to: { kind: 'hunk', id: hunk.id },
      ...DECLARED,
      resolver: 'git-ai-note',
      sources: [...groupBy(lines, findAttestation)].flatMap(([{ path, key, line }, own]) => {
        const [{ origin }] = own;
        if (!origin) return [];
        const extent = `${count(own.length, 'line')} of this hunk, from line ${origin.line} of ${path} in that commit`;
        const { id: commit, authorship } = origin.commit;
        return {
          source: authorship?.source ?? commit,
          line,
          fact: `The note on ${shortenCommitId(commit)} gives ${key} ${extent}.`,
        };
      }),
      ...identifyLines(file, lines),
    }));
  });
}
