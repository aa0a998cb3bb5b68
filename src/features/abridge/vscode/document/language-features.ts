// What the editor asks of any language, answered for the reading diff: outline, colours, hover and definitions.
import * as vscode from 'vscode';
import { getOrCreate, memoized } from '../../../../core/common/collections.ts';
import {
  fileRows,
  isOnSide,
  rowSide,
  sidePath,
  spanLines,
  toSpans,
  type DiffFile,
  type Row,
  type Side,
  type Span,
} from '../../../../core/diff/model.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import type { AbridgedDiff } from '../../../../core/reading/abridged-diff.ts';
import { headingName, shownOfTotal } from '../../../../core/reading/display.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { ReadingRow } from '../../../../core/reading/layout.ts';
import { TOKEN_KINDS, type HighlightToken } from '../../../../core/syntax/highlight.ts';
import { MAX_SOURCE_BYTES } from '../../../../core/syntax/parsers.ts';
import { sideLanguage } from '../../../../core/syntax/read-syntax.ts';
import type { Highlights } from '../../../../platform/workers/analyzer.ts';
import { readCapturedFile, type CapturedFile } from '../../../snapshot/trees.ts';
import type { Editors, ReviewDocument } from '../reviews/editors.ts';
import type { Review } from '../reviews/review.ts';
import { matchesCaptured, READING_DOCUMENTS, toWorkTreeUri } from '../workbench/documents.ts';
import type { Hosts } from '../workbench/git.ts';
import { inertLabel } from '../workbench/inert.ts';
import { findCodeColumn, type ReadingDocument } from './reading-document.ts';

/** The rows from a heading to the last row under it. */
interface Section {
  readonly heading: Extract<ReadingRow, { kind: 'file' | 'hunk' }>;
  readonly start: number;
  end: number;
  readonly hunks: Section[];
}

const NO_TOKENS: Highlights = new Map();

/** Provides native folding and the outline, which also feeds breadcrumbs and sticky scroll. */
export function registerOutline(editors: Editors): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.languages.registerDocumentSymbolProvider(READING_DOCUMENTS, {
      provideDocumentSymbols(document) {
        const open = editors.lookUp(document);
        return open ? listSections(open.rendered).map((file) => toSymbol(file, open.review.abridged, document)) : [];
      },
    }),
    vscode.languages.registerFoldingRangeProvider(READING_DOCUMENTS, {
      provideFoldingRanges(document) {
        const open = editors.lookUp(document);
        const sections = open ? listSections(open.rendered).flatMap((file) => [file, ...file.hunks]) : [];
        return sections.map(({ start, end }) => new vscode.FoldingRange(start, end));
      },
    }),
  );
}

function listSections({ rows }: ReadingDocument): Section[] {
  const files: Section[] = [];
  rows.forEach((row, index) => {
    if (!row || row.kind === 'envelope') return;
    if (row.kind === 'file') files.push({ heading: row, start: index, end: index, hunks: [] });
    const file = files.at(-1);
    if (!file) return;
    if (row.kind === 'hunk' && !row.continues) file.hunks.push({ heading: row, start: index, end: index, hunks: [] });
    file.end = index;
    const hunk = file.hunks.at(-1);
    if (hunk) hunk.end = index;
  });
  return files;
}

function toSymbol(section: Section, abridged: AbridgedDiff, document: vscode.TextDocument): vscode.DocumentSymbol {
  const { heading, start, end, hunks } = section;
  const isFile = heading.kind === 'file';
  const name = isFile ? heading.entry.file.path : headingName(heading);
  const counts = shownOfTotal(abridged, isFile ? heading.part : heading.hunk);
  const { range } = document.lineAt(start);
  const whole = range.with({ end: document.lineAt(end).range.end });
  // Go to Symbol shows the name in a quick pick.
  const label = inertLabel(name).trim() || '(no name)';
  const symbol = new vscode.DocumentSymbol(
    label,
    counts,
    vscode.SymbolKind[isFile ? 'File' : 'Function'],
    whole,
    range,
  );
  symbol.children = hunks.map((hunk) => toSymbol(hunk, abridged, document));
  return symbol;
}

/** Lays syntax colours from each side's whole file over the grammar's row-by-row guess. */
export function registerColours(editors: Editors, hosts: Hosts): vscode.Disposable {
  const legend = new vscode.SemanticTokensLegend([...TOKEN_KINDS]);
  const cacheOf = memoized<DiffFile, Map<string, Promise<Highlights>>>(() => new Map());
  const loadTokens = (review: Review, { file, index }: FileEntry, side: Side): Promise<Highlights> => {
    const context = review.folding.context.filter((each) => each.file === index && side === 'new');
    // If highlighting fails, the grammar's colours still stand.
    return getOrCreate(cacheOf(file), JSON.stringify([side, context]), () =>
      highlightSide(hosts, review, file, side, context).catch(() => NO_TOKENS),
    );
  };

  const provider: vscode.DocumentRangeSemanticTokensProvider = {
    async provideDocumentRangeSemanticTokens(document, range, cancel) {
      const open = editors.lookUp(document);
      const builder = new vscode.SemanticTokensBuilder(legend);
      for (let index = range.start.line; index <= range.end.line; index++) {
        if (!open || cancel.isCancellationRequested) break;
        const row = open.rendered.rows[index];
        if (row?.kind !== 'line' || editors.lookUp(document)?.rendered !== open.rendered) continue;
        const { text } = document.lineAt(index);
        const column = findCodeColumn(open.rendered);
        if (!isVerbatim(text.slice(column), row.row)) continue;
        const side = rowSide(row.row);
        const tokens = (await loadTokens(open.review, row.entry, side)).get(row.row[side]) ?? [];
        for (const { start, end, kind } of flattenTokens(tokens, text.length - column)) {
          builder.push(index, start + column, end - start, TOKEN_KINDS.indexOf(kind), 0);
        }
      }
      return builder.build();
    },
  };
  return vscode.languages.registerDocumentRangeSemanticTokensProvider(READING_DOCUMENTS, provider, legend);
}

async function highlightSide(
  hosts: Hosts,
  review: Review,
  file: DiffFile,
  side: Side,
  context: readonly Span[],
): Promise<Highlights> {
  if (!sideLanguage(file, side)) return NO_TOKENS;
  const host = hosts.for(review.folder);
  const { bytes, whole } = await readCapturedFile(review.reading.capture, file, side, host);
  if (!whole || bytes.length > MAX_SOURCE_BYTES) return NO_TOKENS;
  const lines = fileRows(file).flatMap((row) => (isOnSide(row, side) ? row[side] : []));
  const spans = toSpans([...new Set([...lines, ...context.flatMap(spanLines)])].sort((a, b) => a - b));
  return host.analyzer.highlight({ path: sidePath(file, side), source: decodeText(bytes), spans });
}

/** The editor takes no overlapping tokens, so a string is cut around the code inside it. */
function flattenTokens(tokens: readonly HighlightToken[], length: number): HighlightToken[] {
  const flat: HighlightToken[] = [];
  const open: HighlightToken[] = [];
  let offset = 0;
  const fill = (limit: number): void => {
    while (offset < limit) {
      const top = open.at(-1);
      if (!top) break;
      const end = Math.min(top.end, limit);
      if (end > offset) flat.push({ start: offset, end, kind: top.kind });
      offset = Math.max(offset, end);
      if (top.end <= limit) open.pop();
    }
    offset = limit;
  };
  for (const token of tokens) {
    fill(Math.min(token.start, length));
    open.push(token);
  }
  fill(length);
  return flat;
}

/** Passes Hover and Go to Definition on to the real file, unless that has changed and would answer about other code. */
export function registerIntelligence(editors: Editors, hosts: Hosts): vscode.Disposable {
  const loadCaptured = memoized((review: Review) =>
    memoized((file: DiffFile): Promise<CapturedFile | undefined> =>
      readCapturedFile(review.reading.capture, file, 'new', hosts.for(review.folder)).catch(() => undefined),
    ),
  );
  const askRealFile = async <T>(command: string, document: vscode.TextDocument, at: vscode.Position): Promise<T[]> => {
    const open = editors.lookUp(document);
    const row = open?.rendered.rows[at.line];
    if (!open || row?.kind !== 'line' || row.row.kind === 'removed') return [];
    const column = findCodeColumn(open.rendered);
    const uri = toWorkTreeUri(open.review.reading.capture, row.entry.file.path);
    if (!uri || at.character < column || !isVerbatim(document.lineAt(at.line).text.slice(column), row.row)) return [];
    const captured = await loadCaptured(open.review)(row.entry.file);
    if (!captured?.whole || !(await matchesCaptured(uri, captured.bytes, row.entry.file.new.encoding))) return [];
    // Opening the file starts its language's extension.
    await vscode.workspace.openTextDocument(uri);
    const position = new vscode.Position(row.row.new - 1, at.character - column);
    return vscode.commands.executeCommand<T[]>(command, uri, position);
  };

  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(READING_DOCUMENTS, {
      async provideHover(document, position) {
        const hovers = await askRealFile<vscode.Hover>('vscode.executeHoverProvider', document, position);
        const contents = hovers.flatMap((hover) => hover.contents);
        return contents.length > 0
          ? new vscode.Hover(contents, toDiffRange(hovers[0]?.range, position, editors.lookUp(document)))
          : undefined;
      },
    }),
    vscode.languages.registerDefinitionProvider(READING_DOCUMENTS, {
      async provideDefinition(document, position) {
        const command = 'vscode.executeDefinitionProvider';
        const found = await askRealFile<vscode.Location | vscode.LocationLink>(command, document, position);
        return found.map((each) =>
          'targetUri' in each
            ? {
                ...each,
                originSelectionRange: toDiffRange(each.originSelectionRange, position, editors.lookUp(document)),
              }
            : { targetUri: each.uri, targetRange: each.range },
        );
      },
    }),
  );
}

/** Moves a range of the real file's line to the reading diff's row. */
function toDiffRange(
  range: vscode.Range | undefined,
  { line }: vscode.Position,
  open?: ReviewDocument,
): vscode.Range | undefined {
  if (!range?.isSingleLine || !open) return undefined;
  const column = findCodeColumn(open.rendered);
  return new vscode.Range(line, range.start.character + column, line, range.end.character + column);
}

/** The file's columns do not hold in a row that was shortened or has characters spelled out. */
function isVerbatim(shown: string, row: Row): boolean {
  return shown === row.text.replace(/\r$/, '');
}
