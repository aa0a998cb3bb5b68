// Turns the edits of rules and plans into omissions. Guards put back whatever would mislead.
import { flatMap, groupBy } from '../common/collections.ts';
import { count } from '../common/words.ts';
import { fileRows } from '../diff/model.ts';
import type { Edit, Remark } from '../plan/plan.ts';
import type { Folds } from '../reading/folds.ts';
import { toOmission } from '../reading/omission.ts';
import type { FileSyntax } from '../syntax/model.ts';
import type { AnalyzedDiff } from './analyzed-diff.ts';
import { EditMap } from './edit-map.ts';
import { Guards } from './guards/index.ts';
import { placeMarkers, type Markers } from './markers.ts';
import { alwaysShown } from './rules/index.ts';
import type { Settings } from './settings.ts';
import { findSpacing } from './spacing.ts';

export type Compiled = Pick<Folds, 'omissions' | 'restored' | 'remarks'>;

interface CompileInput {
  /** From rules and settings. Where two edits claim a row, the earlier has it. */
  readonly edits: readonly Edit[];
  /** From a plan, which gets the rows that the rules end up showing. */
  readonly planned: readonly Edit[];
  readonly remarks: readonly Remark[];
  readonly settings: Settings;
}

export function compile(analyzed: AnalyzedDiff, { edits, planned, remarks, settings }: CompileInput): Compiled {
  const { diff, files } = analyzed;
  const hidden = new EditMap(diff);
  const shownWhole = new Set(diff.files.filter(alwaysShown(settings)));
  const remarked = new Set(remarks.map(({ line }) => line));
  const markers = new Map<FileSyntax, Markers>();
  const updateMarkers = (syntax: FileSyntax): Markers => {
    // Which blank lines and context are surplus depends on which changes stay visible.
    const spacing = shownWhole.has(syntax.file) ? [] : findSpacing(syntax, hidden, settings, remarked);
    const placed = placeMarkers(syntax, hidden, spacing);
    markers.set(syntax, placed);
    return placed;
  };

  const restored = (planned.length > 0 ? [edits, planned] : [edits]).flatMap((batch) => {
    for (const edit of batch) hidden.apply(edit);
    const guards = new Guards(analyzed, hidden);
    guards.apply([...edits, ...batch], shownWhole, remarked);
    // Showing a fold that is too small can leave another too small.
    for (let unsettled = files; unsettled.length > 0;)
      unsettled = guards.show(flatMap(unsettled, (syntax) => updateMarkers(syntax).tooSmall));
    return guards.restored;
  });

  const omissions = files.flatMap((syntax, index) => {
    const { spacing, merged } = markers.get(syntax) as Markers;
    for (const edit of spacing) hidden.apply(edit);
    const byEdit = groupBy(fileRows(syntax.file), (row) => {
      const edit = hidden.get(row);
      return edit && (merged.get(edit) ?? edit);
    });
    return [...byEdit].map(([edit, rows]) => toOmission(edit, rows, index));
  });
  const standing = files.flatMap((syntax) => [...(markers.get(syntax)?.merged.keys() ?? [])]);
  return {
    omissions,
    restored: restored.sort((a, b) => a.line - b.line),
    remarks: [...remarks, ...remarkOnExamples(standing)],
  };
}

/** Only after the guards is it known how many sites of a repeat stay folded. */
function remarkOnExamples(edits: readonly Edit[]): Remark[] {
  return [...groupBy(edits, ({ site, examples }) => site && examples?.at(-1))].map(([line, sites]) => ({
    line,
    kind: 'example',
    text: `the same edit is folded at ${count(sites.length, 'other site')}`,
    links: sites.flatMap(({ site }) => site ?? []),
  }));
}
