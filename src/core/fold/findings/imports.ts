// Finds names that now come from somewhere else, and imports that are run for their effect.
import { groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import type { Binding } from '../../languages/language.ts';
import { folderName } from '../../languages/paths.ts';
import { DOTTED_IMPORT } from '../../languages/spelling.ts';
import type { FileSyntax, Line, SourceFile } from '../../syntax/model.ts';
import { isChanged } from '../../syntax/queries.ts';
import { findWord } from '../../syntax/signature.ts';
import type { AnalyzedDiff } from '../analyzed-diff.ts';
import { findUsedNames, moduleName } from '../imports/bindings.ts';
import { Modules, resolveModule } from '../imports/modules.ts';
import { changedCode, MAX_IN_FILE, type FileFinding, type FindingsByFile } from './finding.ts';

interface Imported extends Binding {
  readonly line: Line;
}

interface ImportSwap {
  readonly now: Imported;
  /** How the file imported that name before. */
  readonly earlier: readonly Imported[];
  /** What follows "now comes from". */
  readonly source: string;
}

const STYLE_SHEET = /\.(?:s?css|less)['"]/;

/** The same swap in many files is told once, and so are many swaps in one file. */
export function reportImportSwaps(files: readonly FileSyntax[], analyzed: AnalyzedDiff): FindingsByFile {
  const candidates = files.flatMap((file) => file.found(findImportSwaps).map((swap) => ({ ...swap, file })));
  if (candidates.length === 0) return [];
  const isSameThing = sameThingMatcher(analyzed);
  const swaps = candidates.filter(({ now, earlier }) => !earlier.some((was) => isSameThing(was, now)));
  const told = [...groupBy(swaps, ({ source }) => source)].flatMap(([source, all]) => {
    const byFile = groupBy(all, ({ file }) => file);
    return (byFile.size > MAX_IN_FILE ? [all] : [...byFile.values()]).map((group) => {
      const names = [...new Set(group.map(({ now }) => now.name))];
      const where = byFile.size > MAX_IN_FILE ? ` (in ${count(byFile.size, 'file')})` : '';
      const text = `${listSome(names)} now ${names.length > 1 ? 'come' : 'comes'} from ${source}${where}`;
      return { kind: 'import', file: group[0].file, line: group[0].now.line, text } as const;
    });
  });
  return [...groupBy(told, ({ file }) => file)].map(([file, all]) => {
    const text = `${all[0].text}; ${count(all.length - 1, 'more import')} swapped`;
    return [file, all.length > MAX_IN_FILE ? [{ ...all[0], text }] : all];
  });
}

export function findImportSwaps(syntax: FileSyntax): ImportSwap[] {
  const current = listImported(syntax.new);
  const before = groupBy(listImported(syntax.old), ({ name }) => name);
  const after = new Set(current.map(({ name, module }) => `${name} ${module}`));
  return current.flatMap((now): ImportSwap | [] => {
    if (now.name === '' || !now.line.isChanged) return [];
    const earlier = before.get(now.name) ?? [];
    const was = earlier.find(({ module }) => !after.has(`${now.name} ${module}`));
    if (was) return { now, earlier, source: describeSources(now, was) };
    const shadows = earlier.length === 0 && takesOverName(now, syntax);
    return shadows ? { now, earlier, source: `${moduleName(now)}, in unchanged code too` } : [];
  });
}

export function findEffectImports(syntax: FileSyntax): FileFinding[] {
  const importedPath = ({ module }: Imported): string => /'(.*)'/.exec(module)?.[1] ?? module;
  const report = (some: readonly Imported[], others: readonly Imported[], what: string): FileFinding[] => {
    const known = new Set(others.map(importedPath));
    const effects = some.filter((each) => {
      const text = each.line.row.text.trim();
      const isForEffect = each.line.isChanged && each.line.source.language?.imports?.forEffect?.test(text);
      return isForEffect && !STYLE_SHEET.test(text) && !known.has(importedPath(each));
    });
    const text = `${what} for its effect: ${listSome(effects.map(importedPath))}`;
    return effects.slice(0, 1).map(({ line }) => ({ kind: 'import', line, text }));
  };
  const [old, current] = [listImported(syntax.old), listImported(syntax.new)];
  return [...report(old, current, 'no longer imported'), ...report(current, old, 'imported')];
}

/** The imports of a file that is added or deleted whole are no news. */
function listImported(source: SourceFile): Imported[] {
  const changed = ['added', 'deleted'].includes(source.file.status) ? [] : changedCode(source);
  if (changed.length === 0 || !source.language) {
    return changed.flatMap((line): Imported | [] => {
      const [, module, own = '', alias] = DOTTED_IMPORT.exec(line.row.text) ?? [];
      return module ? { name: alias ?? own, module, kind: 'name', line } : [];
    });
  }
  return source.imports.flatMap(({ lines, bindings = [] }) => {
    const line = lines.find(isChanged) ?? lines[0];
    return line ? bindings.map((binding) => ({ ...binding, line })) : [];
  });
}

/** An import that follows a renamed file or a moved declaration still means what it did. */
function sameThingMatcher({ files, moves }: AnalyzedDiff): (was: Imported, now: Imported) => boolean {
  const modules = {
    old: new Modules(files.map(({ old }) => old.path)),
    new: new Modules(files.map(({ file }) => file.path)),
  };
  const routes = new Set([
    ...files.map(({ old, file }) => `${old.path}\n${file.path}`),
    ...files.flatMap(({ file: { oldPath, path } }) => (oldPath ? `${folderName(oldPath)}\n${folderName(path)}` : [])),
    ...moves.declarations.map(
      ({ from, to }) => `${from.head.source.path}\n${to.head.source.path}\n${to.declares?.name}`,
    ),
  ]);
  const findTarget = ({ module, line: { source } }: Imported): string | undefined =>
    source.language?.imports?.ofFolders
      ? modules[source.side].findFolder(module)
      : modules[source.side].findFile(module, source.path);
  const findOrigin = ({ module, line }: Imported): string =>
    resolveModule(module, line.source.path).replace(/^node:|(?:\/index)?(?:\.[cm]?[jt]sx?)?(?=#|$)/g, '');
  const findMember = ({ module }: Binding): string | undefined => /(?<=.)#(.*)/.exec(module)?.[1];
  return (was, now) => {
    const [before, after] = [findOrigin(was), findOrigin(now)];
    if (was.module === now.module || before === after || isRespelled(before, after) || isRespelled(after, before))
      return true;
    const route = `${findTarget(was)}\n${findTarget(now)}`;
    return findMember(was) === findMember(now) && (routes.has(route) || routes.has(`${route}\n${now.name}`));
  };
}

/** `@utils/cost` may stand for `@/utils/cost`, or for a relative path that leads to a `utils/cost`. */
function isRespelled(origin: string, alias: string): boolean {
  const path = /^[@~]\/?([^#]+\/.+)/.exec(alias)?.[1];
  if (!path) return false;
  return origin.startsWith('/') ? origin.endsWith(`/${path}`) : origin.replace(/^[@~]\/?/, '@') === `@${path}`;
}

function describeSources(now: Binding, was: Binding): string {
  const isSameModule = moduleName(now) === moduleName(was);
  const [is, before] = [now, was].map((each) => (isSameModule ? each.module.replace('#', '.') : moduleName(each)));
  return `${is}, was ${before}`;
}

/** Unchanged code calls the name, which this file neither imported nor declared before. */
function takesOverName({ name, kind, module, line }: Imported, { old, new: source }: FileSyntax): boolean {
  if (kind === 'export' || !source.language || !findUsedNames(source).byUnchangedCode.has(name)) return false;
  const statement = source.imports.find(({ lines }) => lines.includes(line))?.lines ?? [line];
  const isNewName = statement.some((each) => each.isChanged && findWord(each.row.text, name) >= 0);
  if (!isNewName || /^super\b/.test(module)) return false;
  if (changedCode(old).some(({ code }) => code.some(({ text }) => text === name))) return false;
  const call = new RegExp(String.raw`(?<![\w$.]|(?:def|function|func|fn) )${name.replace(/[$.]/g, '\\$&')}\((?!.*\{$)`);
  const added = new Set(source.changedLines.map(({ row }) => row.text));
  const texts = source.text === undefined ? source.lines.map(({ row }) => row.text) : source.textLines;
  return texts.some((text) => !added.has(text) && call.test(text));
}
