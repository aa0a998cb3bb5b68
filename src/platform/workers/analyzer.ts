// The work that needs the processor: parsing source, running rules and compiling. Its input and output are
// plain data, so that the editor can run it on another thread.
import { pausing } from '../../core/common/async.ts';
import type { Diff, Row, Sources, Span } from '../../core/diff/model.ts';
import { compile } from '../../core/fold/compile.ts';
import { findingsIn } from '../../core/fold/findings/index.ts';
import { listMoves } from '../../core/fold/moves.ts';
import { readingOrder } from '../../core/fold/order/order.ts';
import type { CopySource } from '../../core/fold/rules/copied-files.ts';
import { findGenerated, type BaseFacts } from '../../core/fold/rules/generated.ts';
import { alwaysShown, runRules } from '../../core/fold/rules/index.ts';
import { spacingFor } from '../../core/fold/rules/spacing.ts';
import type { Settings } from '../../core/fold/settings.ts';
import { survey } from '../../core/fold/survey.ts';
import { detectLanguage } from '../../core/languages/index.ts';
import type { Edit } from '../../core/plan/plan.ts';
import type { Folds } from '../../core/reading/folds.ts';
import { nameHunk } from '../../core/reading/inventory.ts';
import { highlight, type Token } from '../../core/syntax/highlight.ts';
import { Parsers } from '../../core/syntax/parsers.ts';
import { symbolOf } from '../../core/syntax/queries.ts';
import { readSyntax } from '../../core/syntax/read-syntax.ts';

export interface TreeContext {
  readonly sources: Sources;
  /** The ids of blobs that `sources` lacks because of their size. */
  readonly oversized: ReadonlySet<string>;
  readonly base: BaseFacts;
  readonly copySources: ReadonlyMap<string, CopySource>;
}

export interface FoldRequest {
  readonly diff: Diff;
  readonly context: TreeContext;
  readonly settings: Settings;
  readonly planned: readonly Edit[];
  /** The stretches of the diff that a model has planned. */
  readonly modelled?: readonly Span[];
  /** Indexes of the only files to work on, for a quick preview. An omission's `file` then counts among these. */
  readonly only?: readonly number[];
}

export interface Watcher {
  readonly signal?: AbortSignal;
  readonly onFile?: (done: number) => void;
}

export interface HighlightRequest {
  readonly path: string;
  readonly source: string;
  readonly spans: readonly Span[];
}

export type Highlights = ReadonlyMap<number, readonly Token[]>;

export interface Analyzer {
  fold(request: FoldRequest, watcher: Watcher): Promise<Folds>;
  highlight(request: HighlightRequest): Promise<Highlights>;
}

export class LocalAnalyzer implements Analyzer {
  private readonly parsers: Parsers;

  constructor(wasmDir: string) {
    this.parsers = new Parsers(wasmDir);
  }

  async fold(
    {
      diff: whole,
      context: { sources, oversized, base, copySources },
      settings,
      planned,
      modelled = [],
      only,
    }: FoldRequest,
    { signal, onFile }: Watcher,
  ): Promise<Folds> {
    const diff = only ? { ...whole, files: only.flatMap((index) => whole.files[index] ?? []) } : whole;
    const pause = pausing();
    const syntax = await readSyntax(diff, sources, oversized, this.parsers, async (done) => {
      if (!(await pause())) return;
      signal?.throwIfAborted();
      onFile?.(done);
    });
    const surveyed = survey(diff, syntax);
    const input = { ...surveyed, sources, copySources, generated: findGenerated(diff, sources, base) };
    const { edits, remarks } = runRules(input, settings, modelled);
    const compiled = compile({
      survey: surveyed,
      edits,
      planned,
      alwaysShown: diff.files.filter(alwaysShown(settings)),
      remarks,
      spacingIn: spacingFor(syntax, settings, remarks),
    });
    const symbolAt = (row: Row): string | undefined => {
      const line = syntax.of(row);
      return line && symbolOf(line);
    };
    const parsedHunks = [...syntax.parsed].flatMap((file) => file.hunks);
    return {
      ...compiled,
      symbols: new Map(parsedHunks.map((hunk) => [hunk.span.start, nameHunk(hunk, symbolAt)])),
      moves: listMoves(surveyed.moves),
      order: readingOrder(surveyed),
      findings: findingsIn(input, remarks),
      parsedFiles: [...syntax.parsed].filter((file) => !syntax.unparsed.has(file)).length,
      unparsed: [...syntax.unparsed].map(([{ path }, why]) => ({ path, why })),
    };
  }

  async highlight({ path, source, spans }: HighlightRequest): Promise<Highlights> {
    const language = detectLanguage(path);
    return (
      (language && (await this.parsers.parse(language, source, (root) => highlight(root, language, spans)))) ??
      new Map()
    );
  }
}
