// Runs tree-sitter. A tree lives in WebAssembly memory, so it is lent to a callback and then freed.
import type { Node, Parser, Tree } from '@vscode/tree-sitter-wasm';
import type { Language } from '../languages/language.ts';

/** Larger files are not parsed, and so are shown unfolded. */
export const MAX_SOURCE_BYTES = 2 * 2 ** 20;
/** Error recovery can be far slower than parsing. It is limited by steps, so that a result never depends on load. */
const MAX_PROGRESS_REPORTS = 60_000;
/** With more edits than this, parsing afresh is quicker. */
const MAX_EDITS = 200;

export type LoadParser = (language: Pick<Language, 'grammar'>) => Promise<Parser>;

/** Another version of a text. */
export interface Revision {
  readonly text: string;
  /** In order. From the 0-based `line` of the first text, `removed` lines give way to `added`. */
  readonly changes: readonly { readonly line: number; readonly removed: number; readonly added: number }[];
}

/** Returns undefined if the parser gave up. */
export function parse<T>(parser: Parser, text: string, read: (root: Node) => T): T | undefined {
  return lendTree(buildTree(parser, text), read);
}

/** The revision reuses the first tree where the two texts agree, unless either has an error to recover from. */
export function parseBoth<T>(
  parser: Parser,
  text: string,
  revision: Revision,
  read: (root: Node, isRevision: boolean) => T,
): [T | undefined, T | undefined] {
  const tree = buildTree(parser, text);
  let revised: Tree | undefined;
  const first = lendTree(tree, (root) => {
    const facts = read(root, false);
    if (tree && !root.hasError && editTree(tree, text, revision)) revised = buildTree(parser, revision.text, tree);
    return facts;
  });
  if (!revised || revised.rootNode.hasError) {
    revised?.delete();
    revised = buildTree(parser, revision.text);
  }
  return [first, lendTree(revised, (root) => read(root, true))];
}

function buildTree(parser: Parser, text: string, earlier?: Tree): Tree | undefined {
  let reports = 0;
  try {
    const tree = parser.parse(text, earlier, { progressCallback: () => ++reports > MAX_PROGRESS_REPORTS });
    if (tree) return tree;
  } catch {
    // Some grammars abort on input that is nested too deeply for them.
  }
  parser.reset();
  return undefined;
}

function lendTree<T>(tree: Tree | undefined, read: (root: Node) => T): T | undefined {
  try {
    return tree && read(tree.rootNode);
  } finally {
    tree?.delete();
  }
}

/** Returns false unless the changes are whole lines and all that differs, because the parser takes the rest on trust. */
function editTree(tree: Tree, text: string, { text: revised, changes }: Revision): boolean {
  if (changes.length > MAX_EDITS) return false;
  const [starts, revisedStarts] = [findLineStarts(text), findLineStarts(revised)];
  let [done, revisedDone, shift] = [0, 0, 0];
  for (const { line, removed, added } of changes) {
    const row = line + shift;
    const [from, to] = [starts[line], starts[line + removed]];
    const [start, end] = [revisedStarts[row], revisedStarts[row + added]];
    if (from === undefined || to === undefined || start === undefined || end === undefined) return false;
    if (text.slice(done, from) !== revised.slice(revisedDone, start)) return false;
    tree.edit({
      startIndex: start,
      oldEndIndex: start + to - from,
      newEndIndex: end,
      startPosition: { row, column: 0 },
      oldEndPosition: { row: row + removed, column: 0 },
      newEndPosition: { row: row + added, column: 0 },
    });
    done = to;
    revisedDone = end;
    shift += added - removed;
  }
  return text.slice(done) === revised.slice(revisedDone);
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}
