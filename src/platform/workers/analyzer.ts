// The work that needs the processor. Its input and output are plain data, so that the editor can run it in another process.
import path from 'node:path';
import type { Node } from '@vscode/tree-sitter-wasm';
import { SIDES, type Diff, type Sources, type Span } from '../../core/diff/model.ts';
import type { CopySource } from '../../core/fold/analyzed-diff.ts';
import { foldDiff, type FoldOptions } from '../../core/fold/fold-diff.ts';
import { findGenerated, type BaseFacts } from '../../core/fold/rules/generated.ts';
import { findFoldedWhole } from '../../core/fold/rules/index.ts';
import { detectLanguage } from '../../core/languages/index.ts';
import type { Language } from '../../core/languages/language.ts';
import type { Folds } from '../../core/reading/folds.ts';
import { keepScripts } from '../../core/syntax/components.ts';
import { highlight, type HighlightToken } from '../../core/syntax/highlight.ts';
import { parse, type LoadParser } from '../../core/syntax/parsers.ts';
import type { FileInput } from '../../core/syntax/read-syntax.ts';
import { readTree } from '../../core/syntax/tree.ts';
import { withAnalyzedFiles } from './analyze-files.ts';
import { parserLoader } from './parsers.ts';

/** What a snapshot's trees say beyond its diff. */
export interface TreeContext {
  readonly sources: Sources;
  /** The ids of blobs that `sources` lacks because of their size. */
  readonly oversized: ReadonlySet<string>;
  readonly base: BaseFacts;
  readonly copySources: ReadonlyMap<string, CopySource>;
  /** The stores in which the analyses of its files are cached. */
  readonly cacheRoots?: readonly string[];
}

export interface FoldRequest extends FoldOptions {
  readonly diff: Diff;
  readonly context: TreeContext;
  /** The indexes of the only files to fold, for a quick preview. An omission's `file` then counts among these. */
  readonly only?: readonly number[];
}

export interface Watcher {
  readonly signal?: AbortSignal;
  readonly onFile?: (done: number) => void;
}

export interface SourceRequest {
  readonly path: string;
  readonly source: string;
  readonly spans: readonly Span[];
}

/** The tokens of each line, by its number. */
export type Highlights = ReadonlyMap<number, readonly HighlightToken[]>;

export interface Analyzer {
  fold(request: FoldRequest, watcher: Watcher): Promise<Folds>;
  highlight(request: SourceRequest): Promise<Highlights>;
  /** Lists the functions and types that touch the lines, outermost first. */
  listDeclarations(request: SourceRequest): Promise<Span[]>;
}

export class LocalAnalyzer implements Analyzer {
  readonly loadParser: LoadParser;
  private readonly workerScript: string;

  constructor(wasmDir: string, beforeGrammars?: () => void) {
    this.loadParser = parserLoader(wasmDir, beforeGrammars);
    this.workerScript = path.join(wasmDir, '..', 'worker.cjs');
  }

  fold({ diff: whole, context, only, ...options }: FoldRequest, watcher: Watcher): Promise<Folds> {
    const diff = only ? { ...whole, files: only.flatMap((index) => whole.files[index] ?? []) } : whole;
    const generated = findGenerated(diff, context.sources, context.base);
    const foldedWhole = findFoldedWhole(generated, options.settings);
    const inputs = diff.files.map((file): FileInput => {
      const ids = SIDES.flatMap((side) => file[side].blob ?? []);
      const blobs = ids.flatMap((id) =>
        context.sources.has(id) ? [[id, context.sources.get(id) as Uint8Array] as const] : [],
      );
      const oversized = new Set(ids.filter((id) => context.oversized.has(id)));
      return { file, sources: new Map(blobs), oversized, skipsParsing: foldedWhole.has(file) };
    });
    const { loadParser, workerScript } = this;
    const { copySources, cacheRoots = [] } = context;
    return withAnalyzedFiles(diff, inputs, { ...watcher, cacheRoots, loadParser, workerScript }, (files) =>
      foldDiff({ diff, files, generated, copySources }, options),
    );
  }

  async highlight(request: SourceRequest): Promise<Highlights> {
    return (await this.readSource(request, highlight)) ?? new Map();
  }

  async listDeclarations(request: SourceRequest): Promise<Span[]> {
    const scopes = (await this.readSource(request, readTree))?.scopes ?? [];
    return scopes.flatMap(({ kind, name, start, end }) => (kind !== 'control' && name ? { start, end } : []));
  }

  private async readSource<T>(
    { path, source, spans }: SourceRequest,
    read: (root: Node, language: Language, spans: readonly Span[]) => T,
  ): Promise<T | undefined> {
    const language = detectLanguage(path);
    const parser = language && (await this.loadParser(language));
    return parser && parse(parser, keepScripts(source, language), (root) => read(root, language, spans));
  }
}
