// The work that needs the processor: parsing source, running rules and compiling. Its input and output are
// plain data, so that the editor can run it on another thread.
import { compile, type Compiled } from '../compiler/compile.ts';
import type { Edit } from '../compiler/plan.ts';
import type { Diff, Row, Span } from '../diff/model.ts';
import { nameHunk, type HunkSymbols } from '../inventory/inventory.ts';
import { listMoves, type Move } from '../inventory/moves.ts';
import { readingOrder } from '../inventory/order.ts';
import { survey } from '../inventory/survey.ts';
import type { CopySource } from '../rules/copied-files.ts';
import { findingsIn, type Finding } from '../rules/findings.ts';
import { findGenerated, type BaseFacts } from '../rules/generated.ts';
import { alwaysShown, runRules } from '../rules/index.ts';
import type { Settings } from '../rules/settings.ts';
import { spacingFor } from '../rules/spacing.ts';
import { highlight, type Token } from '../syntax/highlight.ts';
import { languageOf } from '../syntax/languages/index.ts';
import type { Unparsed } from '../syntax/model.ts';
import { Parsers } from '../syntax/parsers.ts';
import { symbolOf } from '../syntax/queries.ts';
import { readSyntax, type Sources } from '../syntax/read-syntax.ts';
import { pausing } from '../turns.ts';

export interface BeyondDiff {
  readonly sources: Sources;
  /** The ids of blobs that `sources` lacks because of their size. */
  readonly oversized: ReadonlySet<string>;
  readonly base: BaseFacts;
  readonly copySources: ReadonlyMap<string, CopySource>;
}

export interface AnalysisRequest {
  readonly diff: Diff;
  readonly context: BeyondDiff;
  readonly settings: Settings;
  readonly planned: readonly Edit[];
  /** The stretches of the diff that a model has planned. */
  readonly modelled?: readonly Span[];
  /** Indexes of the only files to work on, for a quick preview. An omission's `file` then counts among these. */
  readonly only?: readonly number[];
}

export interface Analysis extends Compiled {
  readonly symbols: HunkSymbols;
  readonly moves: readonly Move[];
  /** Indexes of files. */
  readonly order: readonly number[];
  readonly findings: readonly Finding[];
  readonly parsedFiles: number;
  readonly unparsed: readonly { readonly path: string; readonly why: Unparsed }[];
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

export type LineTokens = ReadonlyMap<number, readonly Token[]>;

export interface Analyst {
  analyze(request: AnalysisRequest, watcher: Watcher): Promise<Analysis>;
  highlight(request: HighlightRequest): Promise<LineTokens>;
}

export class LocalAnalyst implements Analyst {
  private readonly parsers: Parsers;

  constructor(wasmDir: string) {
    this.parsers = new Parsers(wasmDir);
  }

  async analyze(
    {
      diff: whole,
      context: { sources, oversized, base, copySources },
      settings,
      planned,
      modelled = [],
      only,
    }: AnalysisRequest,
    { signal, onFile }: Watcher,
  ): Promise<Analysis> {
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

  async highlight({ path, source, spans }: HighlightRequest): Promise<LineTokens> {
    const language = languageOf(path);
    return (
      (language && (await this.parsers.parse(language, source, (root) => highlight(root, language, spans)))) ??
      new Map()
    );
  }
}
