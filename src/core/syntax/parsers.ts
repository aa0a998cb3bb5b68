import path from 'node:path';
import type { Node, Parser, Tree } from '@vscode/tree-sitter-wasm';
import type { Language } from '../languages/language.ts';

/** Larger files are not parsed, and so are shown unfolded. */
export const MAX_SOURCE_BYTES = 2 * 2 ** 20;

/** Error recovery can be far slower than parsing. Counted in the parser's own steps, so a result never depends on load. */
const MAX_PROGRESS_REPORTS = 60_000;

/** Past this, parsing afresh is quicker. */
const MAX_EDITS = 200;

type Runtime = typeof import('@vscode/tree-sitter-wasm');

/** Another version of a text. */
export interface Revision {
  readonly source: string;
  /** In order. From the 0-based `line` of the first text, `removed` lines give way to `added`. */
  readonly changes: readonly { readonly line: number; readonly removed: number; readonly added: number }[];
}

/** Loads tree-sitter, and each grammar, on first use. */
export class Parsers {
  readonly wasmDir: string;
  private readonly parsers = new Map<string, Promise<Parser>>();
  private runtime: Promise<Runtime> | undefined;

  constructor(wasmDir: string) {
    this.wasmDir = wasmDir;
  }

  /** A tree lives in WebAssembly memory, so it is lent to `read` and then freed. Undefined if parsing gave up. */
  async parse<T>(language: Language, source: string, read: (root: Node) => T): Promise<T | undefined> {
    return lend(build(await this.parserFor(language.grammar), source), read);
  }

  /** The revision reuses the first tree where the two texts agree, unless either has an error to recover from. */
  async parseBoth<T>(
    language: Language,
    source: string,
    revision: Revision,
    read: (root: Node, isRevision: boolean) => T,
  ): Promise<[T | undefined, T | undefined]> {
    const parser = await this.parserFor(language.grammar);
    const tree = build(parser, source);
    let revised: Tree | undefined;
    const first = lend(tree, (root) => {
      const facts = read(root, false);
      if (tree && !root.hasError && edit(tree, source, revision)) revised = build(parser, revision.source, tree);
      return facts;
    });
    if (!revised || revised.rootNode.hasError) {
      revised?.delete();
      revised = build(parser, revision.source);
    }
    return [first, lend(revised, (root) => read(root, true))];
  }

  private parserFor(grammar: string): Promise<Parser> {
    const parser = this.parsers.get(grammar) ?? this.load(grammar);
    this.parsers.set(grammar, parser);
    return parser;
  }

  private async load(grammar: string): Promise<Parser> {
    const runtime = await (this.runtime ??= this.start());
    const language = await runtime.Language.load(path.join(this.wasmDir, `tree-sitter-${grammar}.wasm`));
    return new runtime.Parser().setLanguage(language);
  }

  private async start(): Promise<Runtime> {
    const { default: runtime } = await import('@vscode/tree-sitter-wasm');
    await runtime.Parser.init({ locateFile: (file) => path.join(this.wasmDir, file) });
    return runtime;
  }
}

function build(parser: Parser, source: string, earlier?: Tree): Tree | undefined {
  let reports = 0;
  const tree = parser.parse(source, earlier, { progressCallback: () => ++reports > MAX_PROGRESS_REPORTS });
  if (!tree) parser.reset();
  return tree ?? undefined;
}

function lend<T>(tree: Tree | undefined, read: (root: Node) => T): T | undefined {
  try {
    return tree && read(tree.rootNode);
  } finally {
    tree?.delete();
  }
}

/** False unless the changes are whole lines and all that differs, since the parser takes the rest on trust. */
function edit(tree: Tree, source: string, { source: revised, changes }: Revision): boolean {
  if (changes.length > MAX_EDITS) return false;
  const [starts, revisedStarts] = [lineStarts(source), lineStarts(revised)];
  let [done, revisedDone, shift] = [0, 0, 0];
  for (const { line, removed, added } of changes) {
    const row = line + shift;
    const [from, to, start, end] = [
      starts[line],
      starts[line + removed],
      revisedStarts[row],
      revisedStarts[row + added],
    ];
    if (from === undefined || to === undefined || start === undefined || end === undefined) return false;
    if (source.slice(done, from) !== revised.slice(revisedDone, start)) return false;
    tree.edit({
      startIndex: start,
      oldEndIndex: start + to - from,
      newEndIndex: end,
      startPosition: { row, column: 0 },
      oldEndPosition: { row: row + removed, column: 0 },
      newEndPosition: { row: row + added, column: 0 },
    });
    [done, revisedDone, shift] = [to, end, shift + added - removed];
  }
  return source.slice(done) === revised.slice(revisedDone);
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = 0; (at = text.indexOf('\n', at) + 1) > 0;) starts.push(at);
  return starts;
}
