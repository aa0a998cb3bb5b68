// Finds where a declaration is used in a snapshot's new tree. A use counts only if imports or its folder show that it can
// mean nothing else.
import { memoized } from '../../core/common/collections.ts';
import { decodeText } from '../../core/diff/text.ts';
import { Modules } from '../../core/fold/imports/modules.ts';
import { detectLanguage } from '../../core/languages/index.ts';
import type { Binding, Language } from '../../core/languages/language.ts';
import { folderName } from '../../core/languages/paths.ts';
import { lastName } from '../../core/reading/facts.ts';
import { keepScripts } from '../../core/syntax/components.ts';
import { matchDeclaration } from '../../core/syntax/queries.ts';
import { scan } from '../../core/syntax/scan.ts';
import { findWord, splitList } from '../../core/syntax/signature.ts';
import type { TreeReader } from '../snapshot/trees.ts';

/** A declaration, by its qualified name and the file that has or had it. */
export interface Sought {
  readonly name: string;
  readonly path: string;
}

export interface Use {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  /** Undefined unless it is a call whose arguments could be read. */
  readonly args: readonly string[] | undefined;
  readonly isImport: boolean;
}

export interface TreeFile {
  readonly path: string;
  readonly language: Language;
  readonly text: string;
}

const MAX_FILES = 400;
const MAX_CHARACTERS = 500_000;

export class UseFinder {
  private constructor(
    private readonly files: readonly TreeFile[],
    private readonly modules: Modules,
  ) {}

  /** Reads the files that mention any of the names. Returns undefined if the tree cannot be searched, or too many do. */
  static async open(tree: TreeReader, sought: readonly Sought[]): Promise<UseFinder | undefined> {
    const words = [...new Set(sought.map(({ name }) => lastName(name)))];
    const extensions = [...new Set(sought.flatMap(({ path }) => listKindredExtensions(path)))];
    const [found, paths] = await Promise.all([tree.findWords('new', words, extensions), tree.listPaths('new')]);
    if (!found || !paths) return undefined;
    // The files nearest to a declaration say the most about it.
    const folders = new Set(sought.map(({ path }) => folderName(path)));
    const nearest = found.toSorted((a, b) => Number(folders.has(folderName(b))) - Number(folders.has(folderName(a))));
    const blobs = await tree.readFiles('new', [
      ...new Set([...sought.map(({ path }) => path), ...nearest.slice(0, MAX_FILES)]),
    ]);
    const files = [...blobs].flatMap(([path, bytes]) => {
      const language = detectLanguage(path);
      return language && bytes && bytes.length <= MAX_CHARACTERS ? { path, language, text: decodeText(bytes) } : [];
    });
    // A deleted file comes last, so that one which takes its module's name wins.
    return new UseFinder(files, new Modules([...new Set([...paths, ...sought.map(({ path }) => path)])]));
  }

  findFile(path: string): TreeFile | undefined {
    return this.files.find((file) => file.path === path);
  }

  /** Finds the lines that declare a function, type or value of this name, in the files that could be confused with its own. */
  *findDeclarations({ name, path }: Sought): Generator<{ path: string; line: number }> {
    const own = lastName(name);
    const isRival = (file: TreeFile): boolean =>
      name !== own ||
      file.path === path ||
      (!!file.language.sharesFolder && folderName(file.path) === folderName(path));
    for (const file of this.files.filter(isRival)) {
      // Telling code from strings and comments is the slow part, and few files have a line that could be a declaration.
      if (!findLinesWith(file.text, own).some((text) => declares(file, text, own))) continue;
      for (const { line, text } of findMentions(file, own))
        if (declares(file, text, own)) yield { path: file.path, line };
    }
  }

  findUses(sought: Sought): Use[] {
    const name = lastName(sought.name);
    const isMember = name !== sought.name;
    return this.files.flatMap((file) => {
      const mentions = findMentions(file, name).filter(({ text }) => !declares(file, text, name));
      if (mentions.length === 0) return [];
      const own = listBindings(file).filter(({ module }) => this.resolves(module, file, sought.path));
      const isNeighbour = file.path === sought.path || sharesPackage(file, sought.path);
      const isBound = own.some((each) => each.name === name && each.kind === 'name');
      const isRebound = mentions.some(({ before, after }) => !/[.>:]$/.test(before) && rebinds(before, after));
      const isMeant = ({ before, after, isImport }: Mention): boolean => {
        const receiver = /([\w$]+|\))\s*(?:\??\.|->|::)$/.exec(before)?.[1];
        if (isMember)
          return after.startsWith('(') && (isNeighbour || own.length > 0) && isOwner(receiver, file, sought);
        if (isImport) return isBound;
        if (receiver)
          return (
            own.some((each) => each.name === receiver && !/#|::/.test(each.module.replace(`#${receiver}`, ''))) &&
            this.isModule(receiver, file, sought.path) &&
            !findMentions(file, receiver).some((each) => !each.isImport && rebinds(each.before, each.after))
          );
        const isImportedElsewhere = listBindings(file).some((each) => each.name === name);
        return !isRebound && (isBound || (isNeighbour && !isImportedElsewhere));
      };
      return mentions.filter(isMeant).map(({ line, at, after, isImport }) => ({
        path: file.path,
        line,
        isImport,
        text: (listLines(file)[line - 1] ?? '').trim(),
        args: after.startsWith('(') ? splitList(blankOut(file), at + name.length, false)?.items : undefined,
      }));
    });
  }

  /** Lists the sure uses, and then any other call by that name, for a reader to judge. */
  listCandidates(sought: Sought): (Pick<Use, 'path' | 'line' | 'text'> & { isSure: boolean })[] {
    const name = lastName(sought.name);
    const sure = this.findUses(sought);
    const others = this.files.flatMap((file) =>
      findMentions(file, name)
        .filter(
          ({ text, after, line }) =>
            after.startsWith('(') &&
            !declares(file, text, name) &&
            !sure.some((use) => use.path === file.path && use.line === line),
        )
        .map(({ line }) => ({ path: file.path, line, text: (listLines(file)[line - 1] ?? '').trim(), isSure: false })),
    );
    return [...sure.filter(({ isImport }) => !isImport).map((use) => ({ ...use, isSure: true })), ...others];
  }

  private resolves(module: string, { path, language }: TreeFile, target: string): boolean {
    if (language.imports?.ofFolders) return this.modules.findFolder(module) === folderName(target);
    return this.modules.findFile(module, path) === target;
  }

  /** The name stands for the whole of the target's module, and not for something in it. */
  private isModule(name: string, file: TreeFile, target: string): boolean {
    const binding = listBindings(file).find((each) => each.name === name);
    const stem = target.replace(/\/(?:index|__init__|mod)\.\w+$|\.\w+$/, '').replace(/.*\//, '');
    return (
      !!file.language.imports?.ofFolders ||
      !!binding?.form?.endsWith('true') ||
      (name === stem && !file.language.imports?.forEffect)
    );
  }
}

interface Mention {
  readonly line: number;
  /** Its offset in the file. */
  readonly at: number;
  /** Its line, and the parts of that around it, with strings and comments blanked out. */
  readonly text: string;
  readonly before: string;
  readonly after: string;
  readonly isImport: boolean;
}

function listKindredExtensions(path: string): string[] {
  const extension = path.replace(/.*\./, '');
  return /^(?:[cm]?[jt]sx?|vue|svelte|astro)$/.test(extension)
    ? ['ts', 'tsx', 'mts', 'js', 'jsx', 'mjs', 'cjs', 'vue', 'svelte', 'astro']
    : [extension];
}

/** The receiver is the member's own type, or the file declares or constructs it as one. */
function isOwner(receiver: string | undefined, file: TreeFile, { name }: Sought): boolean {
  const owner = name.split('.').at(-2) ?? '';
  if (!receiver || !/^[\w$]+$/.test(receiver + owner)) return false;
  const [variable, type] = [receiver, owner].map((word) => word.replaceAll('$', '\\$'));
  const typeAfter = String.raw`(?<![\w$])${variable}(?: ?(?::=|[:=]) ?| )(?:new |[&*](?:mut )?)?(?:\w+\.)?(?:New)?${type}\b(?![.[])`;
  const typeBefore = String.raw`\b${type}(?:<[^>]*>)? [*&]?${variable}\b`;
  return receiver === owner || new RegExp(`${typeAfter}|${typeBefore}`).test(blankOut(file));
}

/** Go's external tests are in another package, though in the same folder. */
function sharesPackage({ path, language, text }: TreeFile, target: string): boolean {
  return !!language.sharesFolder && folderName(path) === folderName(target) && !/^package \w+_test\b/m.test(text);
}

/** A member that is only listed, as in an interface, is declared too. */
function declares({ language }: TreeFile, text: string, name: string): boolean {
  const isListed = new RegExp(
    `^\\s*(?:\\w+ )*${name.replaceAll('$', '\\$')}\\??(?:\\(.*\\)(?::| [\\w(*[])|: \\(.*=>)`,
  ).test(text);
  return (
    matchDeclaration(language, text)?.name === name ||
    (isListed && !/^\s*(?:return|await|if|go|defer|new|yield|assert|not|throw|raise) /.test(text))
  );
}

/** The name is given another meaning here: it is assigned, a parameter, a key or a field. */
function rebinds(before: string, after: string): boolean {
  return (
    /^\s*(?::?=(?!=)|:(?!:)|=>)|^ +[\w*[]/.test(after.replace(/^ +(?:as|in|is|if|and|or|for|from|else)\b.*/, '')) ||
    /\b(?:for|as|lambda|let|var|const|def \w+\(.*) *$/.test(before)
  );
}

function findLinesWith(text: string, word: string): string[] {
  const lines: string[] = [];
  for (let at = findWord(text, word), end; at >= 0; at = findWord(text, word, end)) {
    end = text.indexOf('\n', at) + 1 || text.length + 1;
    lines.push(text.slice(text.lastIndexOf('\n', at) + 1, end - 1));
  }
  return lines;
}

const listLines = memoized(({ text }: TreeFile) => text.split('\n'));

/** Strings become `§` and comments become spaces, so that every offset stays. */
const blankOut = memoized((file: TreeFile): string => {
  const lines = keepScripts(file.text, file.language).split('\n');
  for (const { kind, startLine, startColumn, endLine, endColumn } of scan(lines, 1, file.language.lexicon).regions) {
    for (let line = startLine; line <= Math.min(endLine, lines.length); line++) {
      const text = lines[line - 1] ?? '';
      const [from, to] = [line === startLine ? startColumn : 0, line === endLine ? endColumn : text.length];
      lines[line - 1] =
        text.slice(0, from) + (kind === 'string' ? '§' : ' ').repeat(Math.max(0, to - from)) + text.slice(to);
    }
  }
  return lines.join('\n');
});

/** The import statements of a file, each with its lines. */
const listImports = memoized((file: TreeFile): { lines: number[]; bindings: Binding[] }[] => {
  const { imports, lexicon } = file.language;
  const code = blankOut(file).split('\n');
  const stripComment = (text = ''): string =>
    text.replace(new RegExp(`\\s(?:${lexicon.lineComment?.source}).*`), '').trim();
  const statements: number[][] = [];
  let depth = 0;
  code.forEach((text, index) => {
    if (
      depth <= 0 &&
      (text.trim() === '' || !imports?.start.test(listLines(file)[index]?.trim() ?? '') || text.trim().startsWith('§'))
    )
      return;
    if (depth <= 0) statements.push([]);
    if (text.trim() !== '') statements.at(-1)?.push(index + 1);
    depth = Math.max(0, depth) + text.split(/[({]/).length - text.split(/[)}]/).length;
  });
  return (imports?.perLine ? statements.flat().map((line) => [line]) : statements).map((lines) => {
    const statement = lines.map((line) => stripComment(listLines(file)[line - 1])).join(' ');
    return { lines, bindings: imports?.read(statement.replace(/\s+/g, ' '), 'importer') ?? [] };
  });
});

const listBindings = memoized((file: TreeFile) => listImports(file).flatMap(({ bindings }) => bindings));

const listImportLines = memoized((file: TreeFile) => new Set(listImports(file).flatMap(({ lines }) => lines)));

/** Gives the first mention on each line. */
export function findMentions(file: TreeFile, name: string): Mention[] {
  if (findWord(file.text, name) < 0) return [];
  const code = blankOut(file);
  const mentions: Mention[] = [];
  for (let at = findWord(code, name), line = 1, start = 0; at >= 0; at = findWord(code, name, start), line++) {
    const findEnd = (): number => code.indexOf('\n', start) + 1 || code.length + 1;
    for (; findEnd() <= at; line++) start = findEnd();
    const text = code.slice(start, findEnd() - 1);
    const [before, after] = [text.slice(0, at - start), text.slice(at - start + name.length)];
    mentions.push({ line, at, text, before, after, isImport: listImportLines(file).has(line) });
    start = findEnd();
  }
  return mentions;
}
