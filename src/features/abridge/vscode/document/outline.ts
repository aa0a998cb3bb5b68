// The outline, which also feeds breadcrumbs and sticky scroll, and native folding.
import * as vscode from 'vscode';
import type { AbridgedDiff } from '../../../../core/reading/abridged-diff.ts';
import { hunkName, shownOfTotal } from '../../../../core/reading/display.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import { inertLabel } from '../inert.ts';
import { READING_DOCUMENTS } from '../uris.ts';
import type { Editors } from './editors.ts';
import type { ReadingDocument } from './reading-document.ts';

/** From a heading to the last row under it. */
interface Section {
  readonly heading: Extract<ReadingRow, { kind: 'file' | 'hunk' }>;
  readonly start: number;
  end: number;
  readonly hunks: Section[];
}

export function registerOutline(editors: Editors): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerDocumentSymbolProvider(READING_DOCUMENTS, {
      provideDocumentSymbols(document) {
        const open = editors.lookUp(document);
        return open ? filesIn(open.rendered).map((file) => symbolOf(file, open.review.abridged, document)) : [];
      },
    }),
    vscode.languages.registerFoldingRangeProvider(READING_DOCUMENTS, {
      provideFoldingRanges(document) {
        const open = editors.lookUp(document);
        const sections = open ? filesIn(open.rendered).flatMap((file) => [file, ...file.hunks]) : [];
        return sections.map(({ start, end }) => new vscode.FoldingRange(start, end));
      },
    }),
  );
}

function filesIn({ rows }: ReadingDocument): Section[] {
  const files: Section[] = [];
  rows.forEach((row, index) => {
    if (!row || row.kind === 'envelope') return;
    if (row.kind === 'file') files.push({ heading: row, start: index, end: index, hunks: [] });
    const file = files.at(-1);
    if (!file) return;
    if (row.kind === 'hunk') file.hunks.push({ heading: row, start: index, end: index, hunks: [] });
    file.end = index;
    const hunk = file.hunks.at(-1);
    if (hunk) hunk.end = index;
  });
  return files;
}

function symbolOf(section: Section, abridged: AbridgedDiff, document: vscode.TextDocument): vscode.DocumentSymbol {
  const { heading, start, end, hunks } = section;
  const [name, part, kind] =
    heading.kind === 'file'
      ? [heading.entry.file.path, heading.entry, vscode.SymbolKind.File]
      : [hunkName(heading.hunk, heading.rows[0]), heading.hunk, vscode.SymbolKind.Function];
  const { range } = document.lineAt(start);
  const whole = range.with({ end: document.lineAt(end).range.end });
  // Go to Symbol is a quick pick.
  const label = inertLabel(name).trim() || '(no name)';
  const symbol = new vscode.DocumentSymbol(label, shownOfTotal(abridged, part), kind, whole, range);
  symbol.children = hunks.map((hunk) => symbolOf(hunk, abridged, document));
  return symbol;
}
