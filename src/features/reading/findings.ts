// Puts what is worth a look in order of weight, and merges the entries of a kind until the list is short.
import { groupBy, memoized } from '../../core/common/collections.ts';
import { count } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { fileRows, rowSide, type Side } from '../../core/diff/model.ts';
import type { Finding } from '../../core/reading/folds.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import type { Reading } from './reading.ts';

export interface LocatedFinding extends Pick<Finding, 'text'> {
  readonly kind: Finding['kind'] | 'stale_reference';
  /** For a stale reference, these two are the declaration's, and the rest says where it is used. */
  readonly entry: FileEntry;
  readonly diffLine: number | null;
  readonly path: string;
  /** Both are null for a fact about the whole file. */
  readonly side: Side | null;
  readonly line: number | null;
}

export interface MergedFinding extends LocatedFinding {
  /** All that it stands for, itself included. */
  readonly parts: readonly LocatedFinding[];
}

/** The weightiest come first. */
const KINDS: readonly LocatedFinding['kind'][] = [
  'secret',
  'stale_reference',
  'addressed',
  'invisible',
  'skipped_test',
  'removed_check',
  'assertion',
  'swallowed',
  'workflow',
  'silenced',
  'note',
  'empty_test',
  'import',
  'dependency',
  'directive',
  'odd',
  'unfinished',
  'executable',
];
const MAX_ENTRIES = 10;
const MIN_ALIKE = 3;

const rowsByLine = memoized(({ file }: FileEntry) => new Map(fileRows(file).map((row) => [row.line, row])));

/** Lists every finding, in reading order. */
export function locateFindings({ whole, folds, staleReferences = [] }: Reading): LocatedFinding[] {
  const ranks = new Map(whole.order.map((entry, rank) => [entry, rank]));
  const inDiff = folds.findings.flatMap(({ kind, text, file, line: diffLine }) => {
    const entry = whole.files[file];
    if (!entry) return [];
    const row = diffLine === null ? undefined : rowsByLine(entry).get(diffLine);
    const side = row ? rowSide(row) : null;
    return { kind, text, entry, diffLine, path: entry.file.path, side, line: row ? row[rowSide(row)] : null };
  });
  const outside = staleReferences.flatMap(({ cause, ...use }): LocatedFinding | [] => {
    const entry = whole.files[cause.file];
    return entry ? { ...use, kind: 'stale_reference', entry, diffLine: cause.line, side: 'new' } : [];
  });
  return [...outside, ...inDiff].sort((a, b) => (ranks.get(a.entry) ?? 0) - (ranks.get(b.entry) ?? 0));
}

/** Leaves out the findings on lines that a narrowed reading folds as seen. */
export function visibleFindings(reading: Reading): LocatedFinding[] {
  const isVisible = visibilityTest(reading);
  return locateFindings(reading).filter(({ entry, diffLine }) => isVisible(entry, diffLine));
}

export function visibilityTest({ abridged, since }: Reading): (entry: FileEntry, line: number | null) => boolean {
  const shown = new Set(abridged.order);
  return (entry, line) => {
    const omission = since && line !== null ? abridged.omissionAt({ line }) : undefined;
    return shown.has(entry) && !(omission?.by === 'rule' && omission.reason === 'seen');
  };
}

/** Entries that say the same are always merged. Then the kinds with the most entries are, the lightest of them first. */
export function mergeFindings(findings: readonly LocatedFinding[]): MergedFinding[] {
  const byKind = groupBy(findings, ({ kind }) => kind);
  const kinds = KINDS.flatMap((kind) => {
    const all = byKind.get(kind);
    // What becomes of one file's tests is mostly one story.
    const alike = [
      ...groupBy(all ?? [], ({ text, path }) =>
        kind === 'assertion' ? path : text.replace(/ in [\d,]+ places/, ''),
      ).values(),
    ];
    const groups = alike.flatMap((same) =>
      same.length >= (kind === 'dependency' || kind === 'assertion' ? 2 : MIN_ALIKE)
        ? [same]
        : same.map((each): [LocatedFinding] => [each]),
    );
    return all ? { all, groups } : [];
  });
  // A plan's notes have only their author in common, so each keeps its entry.
  const ofRules = kinds.filter(({ all }) => all[0].kind !== 'note');
  for (const kind of ofRules.toReversed().sort((a, b) => b.groups.length - a.groups.length)) {
    if (ofRules.flatMap(({ groups }) => groups).length > MAX_ENTRIES) kind.groups = [kind.all];
  }
  return kinds.flatMap(({ groups }) => groups.map(joinFindings));
}

function joinFindings(parts: readonly [LocatedFinding, ...LocatedFinding[]]): MergedFinding {
  // A deleted test weighs more than an altered assertion.
  const first = parts.find(({ text }) => / deleted\b/.test(text)) ?? parts[0];
  const files = new Set(parts.map(({ path }) => path)).size;
  const more = `; ${parts.length - 1} more like it${files > 1 ? `, in ${count(files, 'file')}` : ''}`;
  return { ...first, text: first.text + (parts.length > 1 ? more : ''), parts };
}

export function describeFindingPlace({ path, side, line }: Pick<LocatedFinding, 'path' | 'side' | 'line'>): string {
  return `${escapeLabel(path)}${line === null ? '' : `:${line}`}${side === 'old' ? ' (old)' : ''}`;
}
