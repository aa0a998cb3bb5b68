// A writing as a link, with the facts that a reviewer can check.
import { count } from '../../../core/common/words.ts';
import { shortId } from '../../../platform/git/refs.ts';
import type { Basis, Edge, EvidenceRef, Fact } from '../trace.ts';
import type { ChangedFile, ChangedLine } from './change.ts';
import { timingOf } from './claims.ts';
import { atAction, atSource, timeOf, type Link } from './edges.ts';
import { isObserved, type Writing } from './writings.ts';

/** A link knows its hunk again by the text of its lines. */
export function targetIn(file: ChangedFile, lines: readonly ChangedLine[]): Pick<Link, 'target' | 'diffLines'> {
  const ordered = lines.toSorted((a, b) => a.row.line - b.row.line);
  const prints = ordered.map(({ print }) => print);
  return { target: `${file.path} ${prints.join()}`, diffLines: ordered.map(({ row }) => row.line) };
}

export function linkOf(writing: Writing, facts: readonly Fact[]): Link {
  const { action, edit, file, hunk, lines, ground } = writing;
  const late =
    lines.find((line) => timingOf(action, line) === 'after') ??
    lines.find((line) => timingOf(action, line) === 'amended');
  const byContent = ground !== 'path' && ground !== 'deletion';
  const basis: Basis[] = byContent ? ['content-match'] : [];
  if (file.names.has(edit.path)) basis.push('exact-path-overlap');
  if (ground === 'deletion' || basis.length === 0) basis.push('explicit-ref');
  return {
    from: { kind: 'action', id: action.id },
    relation: 'wrote',
    to: { kind: 'hunk', id: hunk.id },
    assertion: isObserved(writing) ? 'observed' : 'candidate',
    basis,
    confidence: confidenceIn(writing, late),
    resolver: byContent ? 'edit-content' : 'edit-path',
    sources: [atAction(action, whatItDid(writing)), ...caveatsOn(writing, late)],
    ...targetIn(file, lines),
    facts,
  };
}

function confidenceIn(writing: Writing, late: ChangedLine | undefined): Edge['confidence'] {
  const { action, edit, file, ground } = writing;
  if (!isObserved(writing) || (late && timingOf(action, late) === 'after')) return 'low';
  const isPlain = ground === 'distinctive' && action.outcome === 'success' && file.names.has(edit.path);
  return isPlain && !late ? 'high' : 'medium';
}

function whatItDid({ action, edit, hunk, lines, ground }: Writing): string {
  const call = `This ${action.tool} call`;
  if (ground === 'deletion') return `${call} deleted ${edit.path}.`;
  if (ground === 'path') return `${call} changed ${edit.path}, but its recorded text does not account for this hunk.`;
  const [did, kind] = hunk.side === 'new' ? ['wrote', 'added'] : ['removed', 'removed'];
  const first = lines.reduce((least, { row }) => Math.min(least, row[hunk.side]), Infinity);
  const which = `${lines.length} of the hunk's ${count(hunk.lines.length, `${kind} line`)}`;
  return `${call} on ${edit.path} ${did} the text of ${which}, from line ${first}, whitespace aside.`;
}

function caveatsOn({ action, edit, file, ground }: Writing, late: ChangedLine | undefined): EvidenceRef[] {
  const caveats = [
    ground === 'corroborated' && 'That would not be enough alone, but other evidence ties its session to this change.',
    ground === 'commonplace' && !late && 'Too little that is distinctive agrees to show that it is their source.',
    edit.path !== file.path && `The file is now ${file.path}.`,
    action.outcome !== 'success' && 'It is not recorded to have succeeded in full.',
  ].flatMap((fact) => (fact ? atAction(action, fact) : []));
  const commit = late?.origin?.commit;
  if (!commit || action.at === null) return caveats;
  const [made, at, how] =
    timingOf(action, late) === 'after'
      ? ['committed', commit.committedAt, 'Unless a clock was wrong, the edit only repeats these lines']
      : ['authored', commit.at, 'It holds the edit only if it was amended'];
  const fact = `${shortId(commit.id)} was ${made} at ${timeOf(at)}, before the edit at ${timeOf(action.at)}. ${how}.`;
  return [...caveats, atSource(commit.id, fact)];
}
