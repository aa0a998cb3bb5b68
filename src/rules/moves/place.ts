// Whether a declaration's owner, its turn or its file could decide what it does.
import { memoized } from '../../collections.ts';
import { pathOn } from '../../diff/model.ts';
import type { MovedDeclaration } from '../../inventory/moves.ts';
import { enclosingOf } from '../../diff/enclosing.ts';
import type { Line, SourceFile, Syntax } from '../../syntax/model.ts';
import { folderOf } from '../../syntax/paths.ts';
import { declaredBy, linesOf, numberOf, textLinesOf } from '../../syntax/queries.ts';
import { isInTest } from '../../syntax/signals.ts';

/** A line that governs those below it without enclosing them. */
const SECTION =
  /^\s*(?:(?:private|protected|public|module_function):?\s*$|# ?(?:if|else|elif|endif)|\/\/go:build |#!\[|(?:package|namespace) [\w.\\]+|['"]use \w+)/;
const NAMES_ITS_FILE = /\b(?:__(?:file|name|module|package)__|__filename|import\.meta|module|globals|super::|self::)/i;
const PLATFORM = /_(?:linux|darwin|windows|\w+bsd|android|ios|js|wasm|amd64|arm64|arm|386)\.go$/;

export function placeMatters({ from, to }: MovedDeclaration, syntax: Syntax): boolean {
  const [before, after] = [from.head.passage, to.head.passage];
  const { language } = after;
  const sourceOf = ({ passage }: Line): SourceFile => syntax.source(passage.file, passage.side);
  if (!before.parsed || !after.parsed || from.declares?.name !== to.declares?.name) return true;
  if (surroundingsOf(from.head, sourceOf(from.head)) !== surroundingsOf(to.head, sourceOf(to.head))) return true;

  const name = to.declares?.name.split('.').at(-1) ?? '';
  const runsInItsTurn =
    to.declares?.kind === 'value' ||
    name === 'init' ||
    language?.grammar === 'bash' ||
    (language?.runsInOrder &&
      (to.decorators.length > 0 || [from, to].some(({ head }) => isDeclaredTwice(name, head, sourceOf(head)))));
  if (runsInItsTurn) return true;
  if (before.file === after.file) return false;

  const [oldPath, newPath] = [pathOn(before.file, 'old'), after.file.path];
  return (
    folderOf(oldPath) !== folderOf(newPath) ||
    PLATFORM.exec(oldPath)?.[0] !== PLATFORM.exec(newPath)?.[0] ||
    // Its file decides whether a test runs, and with what.
    [from.head, to.head].some(isInTest) ||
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

/** Then the later one wins. */
function isDeclaredTwice(name: string, { passage }: Line, source: SourceFile): boolean {
  const binds = (text: string): boolean =>
    text.includes(name) &&
    (declaredBy(passage, text)?.name === name ||
      !!passage.language?.imports?.start.test(text) ||
      text.trim().startsWith(`${name} =`));
  return textLinesOf(source).filter(binds).length > 1;
}
