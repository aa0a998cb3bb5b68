// Folds code that is gone with nothing in its place. Code that has a successor is read against it, so it stays.
import { flatMap, groupBy } from '../../common/collections.ts';
import { findChanges } from '../../diff/pairs.ts';
import { fileRole, instructsAgents, isProsePath } from '../../languages/paths.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import type { FileSyntax, HunkSide, Line, Unit } from '../../syntax/model.ts';
import {
  commentsAbove,
  countChangedLines,
  findUnits,
  headedUnit,
  isChanged,
  isWhollyChanged,
  memberName,
  shortName,
  startsImport,
  unitLines,
} from '../../syntax/queries.ts';
import { isInTest } from '../../syntax/signals.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import type { Draft, Fold } from './draft.ts';

/** A function or type, with the names in it that a rewrite would keep. */
interface Signature {
  readonly name: string;
  readonly uses: readonly string[];
}

interface Deletion {
  /** Undefined for a whole file in a language that has no table. */
  readonly signature?: Signature;
  /** The hashes of its lines of code, apart from the very short ones. */
  readonly hashes: readonly number[];
  readonly folds: readonly Fold[];
}

const OPENING_LINES = 3;
/** With more of its lines, or of the names that it uses, in new code, it has a successor. */
const [MAX_SHARE_OF_LINES, MAX_SHARE_OF_NAMES] = [0.25, 0.5];
const KEYWORD = /^(?:if|for|while|switch|catch|None|True|False)$/;

export function foldDeletions({ files }: AnalyzedDiff, draft: Draft): void {
  if (!files.some((file) => file.found(findDeletions).length > 0)) return;
  const additions = files.map((file) => file.found(findAdditions));
  const added = additions.flatMap(({ signatures }) => signatures);
  const takenNames = new Set([...added.map(({ name }) => name), ...additions.flatMap(({ replaced }) => replaced)]);
  const addedHashes = new Set<number>();
  for (const file of files) for (const { hash } of file.new.changedLines) addedHashes.add(hash);
  const newFileKinds = new Set(
    files.flatMap(({ file, new: source }) =>
      file.status !== 'modified' && source.hunks[0] ? fileKind(file.path) : [],
    ),
  );
  const users = new Map<string, Signature[]>();
  for (const file of files)
    for (const { signature } of file.found(findDeletions))
      for (const name of signature?.uses ?? []) users.set(name, []);
  for (const signature of added) for (const name of signature.uses) users.get(name)?.push(signature);

  const hasSuccessor = ({ name, uses }: Signature): boolean => {
    const sharers = flatMap(uses, (each) => users.get(each) ?? []);
    const isAlike = ([other, shared]: [Signature, Signature[]]): boolean =>
      shared.length > 1 && shared.length >= MAX_SHARE_OF_NAMES * Math.max(other.uses.length, uses.length / 2);
    return takenNames.has(name) || [...groupBy(sharers, (sharer) => sharer)].some(isAlike);
  };
  for (const file of files) {
    for (const { signature, hashes, folds } of file.found(findDeletions)) {
      const livesOn = hashes.filter((hash) => addedHashes.has(hash)).length > MAX_SHARE_OF_LINES * hashes.length;
      if (livesOn || (signature ? hasSuccessor(signature) : newFileKinds.has(fileKind(file.file.path)))) continue;
      for (const fold of folds) draft.fold(fold);
    }
  }
}

export function findDeletions(syntax: FileSyntax): Deletion[] {
  const { old: source, file } = syntax;
  if (source.isCopySource || fileRole(file.path) === 'test' || instructsAgents(file.path)) return [];
  if (!source.language) return file.status === 'deleted' ? source.hunks.flatMap(describeDeletedFile) : [];
  const isDeleted = (unit: Unit): boolean => (unit.declares?.kind ?? 'value') !== 'value' && isWhollyChanged(unit);
  return source.hunks
    .flatMap(({ units }) => findUnits(units, isDeleted))
    .filter((unit) => !unitLines(unit).some(isInTest) && !isOverwritten(unit, syntax))
    .map((unit) => ({ signature: readSignature(unit), hashes: listHashes(unitLines(unit)), folds: foldBody(unit) }))
    .filter(({ folds }) => folds.length > 0);
}

/** Finds what could have taken deleted code's place. `replaced` are names that an edited line gave up for another. */
export function findAdditions({ new: source }: FileSyntax): { signatures: Signature[]; replaced: string[] } {
  const signatures: Signature[] = [];
  const replaced = new Set<string>();
  for (const line of source.changedLines.filter(({ isTrivial }) => !isTrivial)) {
    const unit = headedUnit(line);
    if (unit?.declares && unit.declares.kind !== 'value' && !isInTest(line)) signatures.push(readSignature(unit));
    if (!line.similarLine || startsImport(line)) continue;
    const was = new Set(line.similarLine.code.map(({ text }) => text));
    if (!line.code.some(({ kind, text }) => kind === 'word' && !was.has(text))) continue;
    for (const { text } of line.code) was.delete(text);
    for (const word of was) replaced.add(word);
  }
  return { signatures, replaced: [...replaced] };
}

function foldBody(unit: Unit): Fold[] {
  const own = new Set([...unit.decorators.flatMap(unitLines), ...unit.own]);
  const body = unitLines(unit).filter((line) => !own.has(line));
  if (countChangedLines(body) < MIN_FOLDED_LINES) return [];
  const { name, kind } = unit.declares ?? {};
  const members = [...new Set(kind === 'type' ? unit.children.flatMap((child) => memberName(child) ?? []) : [])].join(
    ', ',
  );
  const comments = commentsAbove(unit);
  const foldsComments = comments.length >= MIN_FOLDED_LINES && comments.every(isChanged);
  return [
    { lines: body, detail: `the body of ${name}${members && `, with ${members}`}` },
    ...(foldsComments ? [{ lines: comments, detail: `the comment on ${name}` }] : []),
  ];
}

/** A file in another language keeps its opening, and the marker names a document's headings. */
function describeDeletedFile({ lines }: HunkSide): Deletion[] {
  const rest = lines.slice(OPENING_LINES);
  if (countChangedLines(rest) <= MIN_FOLDED_LINES) return [];
  const isProse = isProsePath(rest[0]?.source.file.path ?? '');
  const headings = isProse ? rest.flatMap(({ row }) => /^#{1,2} (.+)/.exec(row.text)?.[1] ?? []) : [];
  const detail = `the rest of the file${headings.length > 0 ? `, on ${headings.join('; ')}` : ''}`;
  return [{ hashes: listHashes(lines), folds: [{ lines: rest, detail }] }];
}

/** New code stands where the unit stood. */
function isOverwritten({ head, last }: Unit, syntax: FileSyntax): boolean {
  const { hunk, lines } = head.hunkSide;
  return findChanges(hunk).some(
    ({ removed, added }) =>
      (removed[0]?.line ?? Infinity) <= (lines[last]?.row.line ?? 0) &&
      (removed.at(-1)?.line ?? 0) >= head.row.line &&
      added.some((row) => syntax.lineAt(row)?.kind === 'code'),
  );
}

function listHashes(lines: readonly Line[]): number[] {
  return lines
    .filter((line) => line.kind === 'code' && line.code.length > 2 && !line.isTrivial)
    .map(({ hash }) => hash);
}

function fileKind(path: string): string {
  return path.replace(/^.*[./]/, '').replace('yaml', 'yml');
}

/** A rewrite would keep what a unit calls, the members and types that it uses, and its strings. */
function readSignature(unit: Unit): Signature {
  const uses = new Set<string>();
  for (const { code } of unitLines(unit)) {
    code.forEach(({ kind, text }, at) => {
      const isTelling =
        kind === 'word' && (code[at - 1]?.text === '.' || code[at + 1]?.text === '(' || /^[A-Z]/.test(text));
      if (kind === 'string' || (isTelling && !KEYWORD.test(text))) uses.add(text);
    });
  }
  return { name: shortName(unit), uses: [...uses] };
}
