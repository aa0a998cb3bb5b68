// Finds the lines of a file in a known format whose atoms are the same before and after.
import { diffArrays } from 'diff';
import { groupBy } from '../../../common/collections.ts';
import { isChange, isOnSide, SIDES, type Hunk, type Row, type Side } from '../../../diff/model.ts';
import { isProsePath } from '../../../languages/paths.ts';
import type { FileSyntax, Line } from '../../../syntax/model.ts';
import type { Atom } from '../../../syntax/outline.ts';

/** Whole lines of both sides, which are the same or else hold an edit. */
export interface Passage {
  readonly lines: readonly Line[];
  readonly isSame: boolean;
  /** For a paragraph that was both edited and wrapped again, the words that changed. */
  readonly words?: string;
}

type AtomsByLine = Readonly<Record<Side, ReadonlyMap<number, readonly Atom[]>>>;

/** Where a passage ends in each side's atoms. */
interface Cut extends Record<Side, number> {
  readonly edits: readonly (readonly [from: string, to: string])[];
}

const MAX_ATOM_EDITS = 2000;
const MAX_QUOTED_LENGTH = 120;

/** Finds nothing if a line that git calls unchanged now means something else, since any changed line could be the cause. */
export function findPassages(syntax: FileSyntax): Passage[] {
  const { old, new: current } = syntax.outlines;
  if (!old?.atoms || !current?.atoms) return [];
  const atoms = { old: groupBy(old.atoms, ({ line }) => line), new: groupBy(current.atoms, ({ line }) => line) };
  const cores = syntax.file.hunks.map(trimContext);
  const isSameOutside = spellOutside(old.atoms, cores, 'old') === spellOutside(current.atoms, cores, 'new');
  const passages = isSameOutside ? cores.flatMap((rows) => splitAtPins(rows, atoms)) : [];
  const aligned = passages.flatMap((rows) => alignRows(rows, atoms, syntax));
  const hidesChange = ({ lines, isSame }: Passage): boolean =>
    !isSame && lines.some((line) => !line.isChanged && atoms[line.source.side].has(line.number) && !line.isTrivial);
  return aligned.some(hidesChange) ? [] : aligned;
}

function trimContext({ rows }: Hunk): Row[] {
  return rows.slice(rows.findIndex(isChange), rows.findLastIndex(isChange) + 1);
}

function spellOutside(atoms: readonly Atom[], cores: readonly Row[][], side: Side): string {
  const inside = new Set(cores.flat().flatMap((row) => (isOnSide(row, side) ? row[side] : [])));
  return atoms.flatMap(({ line, text }) => (inside.has(line) ? [] : text)).join('\0');
}

function spell({ text, place }: Atom): string {
  return `${place}\0${text}`;
}

/** Git also pairs lines that only look alike, so an unchanged line pins the alignment only if it means the same. */
function splitAtPins(rows: readonly Row[], atoms: AtomsByLine): Row[][] {
  const parts: Row[][] = [[]];
  for (const row of rows) {
    const [old, current] = SIDES.map((side) =>
      isChange(row) ? undefined : atoms[side].get(row[side])?.map(spell).join(),
    );
    if (old !== undefined && old === current) parts.push([]);
    else parts.at(-1)?.push(row);
  }
  return parts.filter((part) => part.length > 0);
}

function alignRows(rows: readonly Row[], byLine: AtomsByLine, syntax: FileSyntax): Passage[] {
  const own = (side: Side): Row[] => rows.filter((row) => isOnSide(row, side));
  const sideRows = { old: own('old'), new: own('new') };
  const listAtoms = (side: Side): Atom[] => sideRows[side].flatMap((row) => byLine[side].get(row[side]) ?? []);
  const atoms = { old: listAtoms('old'), new: listAtoms('new') };
  const taken = { old: 0, new: 0 };
  return findCuts(atoms).map((cut, index, cuts) => {
    const lines = SIDES.flatMap((side) => {
      const lastLine = index === cuts.length - 1 ? Infinity : (atoms[side][cut[side] - 1]?.line ?? 0);
      const from = taken[side];
      while ((sideRows[side][taken[side]]?.[side] ?? NaN) <= lastLine) taken[side]++;
      return sideRows[side].slice(from, taken[side]).flatMap((row) => syntax.lineAt(row, side) ?? []);
    });
    // In some values a last line's end is data.
    const isSame = cut.edits.length === 0 && !lines.some(({ row, isChanged }) => isChanged && row.noNewline);
    return { lines, isSame, words: isProsePath(syntax.file.path) ? describeEdits(cut, lines) : undefined };
  });
}

/** Cuts wherever both sides start a line, and neither is in the middle of a value or a paragraph. */
function findCuts(atoms: Readonly<Record<Side, readonly Atom[]>>): Cut[] {
  const parts = diffArrays(atoms.old.map(spell), atoms.new.map(spell), { maxEditLength: MAX_ATOM_EDITS });
  if (!parts) return [{ old: atoms.old.length, new: atoms.new.length, edits: [['', '']] }];
  const cuts: Cut[] = [];
  const at = { old: 0, new: 0 };
  let edits: [string, string][] = [];
  const startsLine = (side: Side): boolean => {
    const atom = atoms[side][at[side]];
    return !atom || (!atom.continues && atom.line !== atoms[side][at[side] - 1]?.line);
  };
  const cutHere = (): void => {
    if (!SIDES.every(startsLine)) return;
    cuts.push({ ...at, edits });
    edits = [];
  };
  parts.forEach(({ added, removed, count }, index) => {
    if (!added && !removed) {
      for (let step = 0; step < count; step++) {
        at.old++;
        at.new++;
        cutHere();
      }
      return;
    }
    const side = added ? 'new' : 'old';
    const words = atoms[side].slice(at[side], (at[side] += count)).map(({ text }) => text);
    const replaced = added && parts[index - 1]?.removed ? edits.pop()?.[0] : undefined;
    edits.push(added ? [replaced ?? '', words.join(' ')] : [words.join(' '), '']);
    if (!parts[index + 1]?.added) cutHere();
  });
  return cuts.length > 0 ? cuts : [{ ...at, edits }];
}

/** Where each edit has a line to itself, the lines already say it. */
function describeEdits({ edits }: Cut, lines: readonly Line[]): string | undefined {
  const text = edits.map(([from, to]) => (from && to ? `${from} → ${to}` : from ? `-${from}` : `+${to}`)).join('; ');
  const isReadable = edits.length > 0 && /\w/.test(text) && !text.includes('\n') && text.length <= MAX_QUOTED_LENGTH;
  const isRewrapped = SIDES.every((side) => lines.some(({ source }) => source.side === side));
  return isReadable && isRewrapped && lines.length > 2 * edits.length + 1 ? text : undefined;
}
