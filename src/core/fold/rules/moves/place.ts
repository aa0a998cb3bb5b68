// Whether a declaration's owner, its turn or its file could decide what it does.
import { memoized } from '../../../common/collections.ts';
import { enclosingOf } from '../../../diff/enclosing.ts';
import { pathOn } from '../../../diff/model.ts';
import { folderOf } from '../../../languages/paths.ts';
import type { Line, SourceFile, Syntax } from '../../../syntax/model.ts';
import { declaredBy, linesOf, numberOf, textLinesOf } from '../../../syntax/queries.ts';
import { isInTest } from '../../../syntax/signals.ts';
import type { MovedDeclaration } from '../../moves.ts';

/** A line that governs those below it without enclosing them. */
const SECTION =
  /^\s*(?:(?:private|protected|public|module_function):?\s*(?:#.*|\/\/.*)?$|# ?(?:if|else|elif|endif)|\/\/(?:go:| \+)build |#!\[|(?:package|namespace) [\w.\\]+|['"]use \w+)/;
const NAMES_ITS_FILE = /\b(?:__(?:file|name|module|package)__|__filename|import\.meta|module|globals|super::|self::)/i;
const PLATFORM = /_(?:linux|darwin|windows|\w+bsd|android|ios|js|wasm|amd64|arm64|arm|386)\.go$/;

/** `imported` are the names on the change's new imports. */
export function placeMatters({ from, to }: MovedDeclaration, syntax: Syntax, imported: ReadonlySet<string>): boolean {
  const [before, after] = [from.head.passage, to.head.passage];
  const { language } = after;
  const sourceOf = ({ passage }: Line): SourceFile => syntax.source(passage.file, passage.side);
  if (!before.parsed || !after.parsed || from.declares?.name !== to.declares?.name) return true;
  if (surroundingsOf(from.head, sourceOf(from.head)) !== surroundingsOf(to.head, sourceOf(to.head))) return true;

  const name = to.declares?.name.split('.').at(-1) ?? '';
  if (to.declares?.kind === 'value' || name === 'init' || language?.grammar === 'bash') return true;
  const ends = [from.head, to.head];
  if (language?.runsInOrder) {
    if (to.decorators.length > 0 || ends.some((head) => isDeclaredTwice(name, head, sourceOf(head)))) return true;
    const [was, is] = ends.map((head) => statementsAbove(head, sourceOf(head)));
    // A framework finds an export by the file that it is in, so only an importer shows that it is still used.
    if (before.file === after.file ? was !== is : !imported.has(name) || is?.includes(name)) return true;
  }
  if (before.file === after.file) return false;

  const [oldPath, newPath] = [pathOn(before.file, 'old'), after.file.path];
  return (
    folderOf(oldPath) !== folderOf(newPath) ||
    PLATFORM.exec(oldPath)?.[0] !== PLATFORM.exec(newPath)?.[0] ||
    // Its file decides whether a test runs, and with what.
    ends.some(isInTest) ||
    // A member of another file's class has another owner, whatever that is called.
    to.head.indent > 0 ||
    linesOf(to).some(({ row, kind }) => kind === 'code' && NAMES_ITS_FILE.test(row.text))
  );
}

function surroundingsOf(head: Line, source: SourceFile): string {
  const above = sectionsIn(source).filter(({ line }) => line < numberOf(head));
  return [...enclosingOf(textLinesOf(source), numberOf(head)), ...above.map(({ text }) => text)].join('\n');
}

const sectionsIn = memoized((source: SourceFile) =>
  textLinesOf(source).flatMap((text, index) => (SECTION.test(text) ? { line: index + 1, text: text.trim() } : [])),
);

/** What runs before a declaration at its own depth: all but plain functions and imports. */
function statementsAbove(head: Line, source: SourceFile): string {
  const [margin] = /^\s*/.exec(head.row.text) ?? [''];
  const runs = (text: string): boolean =>
    text.startsWith(margin) &&
    /^(?!end\b)[\w$@([]/.test(text.slice(margin.length)) &&
    declaredBy(head.passage, text)?.kind !== 'function' &&
    !head.passage.language?.imports?.start.test(text);
  return textLinesOf(source)
    .slice(0, numberOf(head) - 1)
    .filter(runs)
    .join('\n');
}

/** Then the later one wins. */
function isDeclaredTwice(name: string, { passage }: Line, source: SourceFile): boolean {
  const binds = (text: string): boolean =>
    text.includes(name) &&
    (declaredBy(passage, text)?.name === name ||
      !!passage.language?.imports?.start.test(text) ||
      text.trim().startsWith(`${name} =`));
  return textLinesOf(source).filter(binds).length > 1;
}
