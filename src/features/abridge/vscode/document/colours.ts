// Syntax colours from each side's whole file, laid over the grammar's row-by-row guess.
import * as vscode from 'vscode';
import { isOnSide, pathOn, sideOf, type DiffFile, type Side } from '../../../../core/diff/model.ts';
import { toSpans } from '../../../../core/diff/spans.ts';
import { decodeText } from '../../../../core/diff/text.ts';
import { TOKEN_KINDS, type Token } from '../../../../core/syntax/highlight.ts';
import { MAX_SOURCE_BYTES } from '../../../../core/syntax/parsers.ts';
import { languageOn } from '../../../../core/syntax/read-syntax.ts';
import type { Highlights } from '../../../../platform/workers/analyzer.ts';
import { capturedFile } from '../../../snapshot/captured-file.ts';
import type { Hosts } from '../hosts.ts';
import type { Review } from '../review.ts';
import { READING_DOCUMENTS } from '../uris.ts';
import type { Editors } from './editors.ts';

const LEGEND = new vscode.SemanticTokensLegend([...TOKEN_KINDS]);
const NO_TOKENS: Highlights = new Map();

export function registerColours(editors: Editors, hosts: Hosts): vscode.Disposable {
  const cache = {
    old: new WeakMap<DiffFile, Promise<Highlights>>(),
    new: new WeakMap<DiffFile, Promise<Highlights>>(),
  };
  const tokensOf = (review: Review, file: DiffFile, side: Side): Promise<Highlights> => {
    // Without them the grammar's colours still stand.
    const tokens = cache[side].get(file) ?? highlightSide(hosts, review, file, side).catch(() => NO_TOKENS);
    cache[side].set(file, tokens);
    return tokens;
  };

  const provider: vscode.DocumentRangeSemanticTokensProvider = {
    async provideDocumentRangeSemanticTokens(document, range, cancel) {
      const open = editors.lookUp(document);
      const builder = new vscode.SemanticTokensBuilder(LEGEND);
      for (let index = range.start.line; open && index <= range.end.line && !cancel.isCancellationRequested; index++) {
        const row = open.rendered.rows[index];
        if (row?.kind !== 'line' || editors.lookUp(document)?.rendered !== open.rendered) continue;
        const shown = document.lineAt(index).text.slice(1);
        // Offsets do not hold in a row that was shortened or has characters spelled out.
        if (shown !== row.row.text.replace(/\r$/, '')) continue;
        const side = sideOf(row.row);
        const tokens = (await tokensOf(open.review, row.entry.file, side)).get(row.row[side]) ?? [];
        for (const { start, end, kind } of flatten(tokens, shown.length)) {
          builder.push(index, start + 1, end - start, TOKEN_KINDS.indexOf(kind), 0);
        }
      }
      return builder.build();
    },
  };
  return vscode.languages.registerDocumentRangeSemanticTokensProvider(READING_DOCUMENTS, provider, LEGEND);
}

async function highlightSide(hosts: Hosts, review: Review, file: DiffFile, side: Side): Promise<Highlights> {
  if (!languageOn(file, side)) return NO_TOKENS;
  const host = hosts.for(review.folder);
  const { bytes, whole } = await capturedFile(review.reading.capture, file, side, host);
  if (!whole || bytes.length > MAX_SOURCE_BYTES) return NO_TOKENS;
  const spans = toSpans(
    file.hunks.flatMap(({ rows }) => rows.flatMap((row) => (isOnSide(row, side) ? row[side] : []))),
  );
  return host.analyzer.highlight({ path: pathOn(file, side), source: decodeText(bytes), spans });
}

/** The editor takes no overlaps, so a string is cut around the code inside it. */
function flatten(tokens: readonly Token[], length: number): Token[] {
  const flat: Token[] = [];
  const beneath: Token[] = [];
  let at = 0;
  const fillTo = (limit: number): void => {
    for (let top = beneath.at(-1); top && at < limit; top = beneath.at(-1)) {
      const end = Math.min(top.end, limit);
      if (end > at) flat.push({ start: at, end, kind: top.kind });
      at = Math.max(at, end);
      if (top.end <= limit) beneath.pop();
    }
    at = limit;
  };
  for (const token of tokens) {
    fillTo(Math.min(token.start, length));
    beneath.push(token);
  }
  fillTo(length);
  return flat;
}
