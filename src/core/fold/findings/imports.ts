// Names that now come from somewhere else, and imports that are run for their effect.
import { groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import { pathOn, type DiffFile, type Side } from '../../diff/model.ts';
import type { Binding } from '../../languages/language.ts';
import { folderOf } from '../../languages/paths.ts';
import type { Line } from '../../syntax/model.ts';
import { isChanged } from '../../syntax/queries.ts';
import { moduleOf, resolveModule } from '../imports/bindings.ts';
import { Modules } from '../imports/modules.ts';
import { usageIn } from '../imports/usage.ts';
import type { Changes } from './changes.ts';
import { MAX_IN_FILE, type Fact } from './finding.ts';

/** For a language with no table. */
const DOTTED_IMPORT = /^\s*(?:import|use|alias) +((?:\w+(?:\.|::))+(\w+))(?: as (\w+))?;?\s*$/;
/** Where a language imports everything by its effect, as C does, that is no news. */
const FOR_EFFECT = /^(?:import ?['"]|require\(|(?:import )?_ ")/;
const STYLE_SHEET = /\.(?:s?css|less)['"]/;

interface Imported extends Binding {
  readonly line: Line;
}

interface Swap {
  readonly name: string;
  readonly line: Line;
  /** What follows "now comes from". */
  readonly source: string;
}

export function importFacts(changes: Changes): Fact[] {
  const isSameThing = sameThingTest(changes);
  const files = [...changes.lines.keys()].filter(({ status }) => status !== 'added' && status !== 'deleted');
  const imported = files.map((file) => ({
    file,
    old: importedBy(file, 'old', changes),
    current: importedBy(file, 'new', changes),
  }));
  const swaps = imported.flatMap(({ file, old, current }) => {
    const before = groupBy(old, ({ name }) => name);
    const after = new Set(current.map(({ name, module }) => `${name} ${module}`));
    return current.flatMap((now): Swap | [] => {
      const { name, line } = now;
      const earlier = before.get(name) ?? [];
      if (name === '' || !isChanged(line) || earlier.some((was) => isSameThing(was, now))) return [];
      const was = earlier.find(({ module }) => !after.has(`${name} ${module}`));
      if (was) return { name, line, source: sourcesOf(now, was) };
      const shadows = earlier.length === 0 && takesOver(now, file, changes);
      return shadows ? { name, line, source: `${moduleOf(now)}, in unchanged code too` } : [];
    });
  });
  return [...tell(swaps), ...imported.flatMap(({ file, old, current }) => effectFacts(file, old, current))];
}

function importedBy(file: DiffFile, side: Side, { lines, input: { syntax } }: Changes): Imported[] {
  const changed = lines.get(file)?.[side] ?? [];
  if (!changed[0]?.passage.language) {
    return changed.flatMap((line): Imported | [] => {
      const [, module, own = '', alias] = DOTTED_IMPORT.exec(line.row.text) ?? [];
      return module ? { name: alias ?? own, module, kind: 'name', line } : [];
    });
  }
  return syntax.source(file, side).imports.flatMap(({ lines: own, bindings = [] }) => {
    const line = own.find(isChanged) ?? own[0];
    return line ? bindings.map((binding) => ({ ...binding, line })) : [];
  });
}

/** An import that follows a renamed file or a moved declaration still means what it did. */
function sameThingTest({ input: { diff, moves } }: Changes): (was: Imported, now: Imported) => boolean {
  const modulesOn = (side: Side): Modules => new Modules(diff.files.map((file) => pathOn(file, side)));
  const modules = { old: modulesOn('old'), new: modulesOn('new') };
  const journeys = new Set([
    ...diff.files.map((file) => `${pathOn(file, 'old')}\n${file.path}`),
    ...diff.files.flatMap(({ oldPath, path }) => (oldPath ? `${folderOf(oldPath)}\n${folderOf(path)}` : [])),
    ...moves.declarations.map(
      ({ from, to }) => `${pathOn(from.head.passage.file, 'old')}\n${to.head.passage.file.path}\n${to.declares?.name}`,
    ),
  ]);
  const importer = ({ line: { passage } }: Imported): string => pathOn(passage.file, passage.side);
  const targetOf = (each: Imported): string | undefined => {
    const known = modules[each.line.passage.side];
    return importer(each).endsWith('.go') ? known.folderOf(each.module) : known.fileOf(each.module, importer(each));
  };
  const originOf = (each: Imported): string =>
    resolveModule(each.module, importer(each)).replace(/^node:|(?:\/index)?(?:\.[cm]?[jt]sx?)?(?=#|$)/g, '');
  return (was, now) => {
    if (was.module === now.module || originOf(was) === originOf(now)) return true;
    if (isRespelled(originOf(was), originOf(now)) || isRespelled(originOf(now), originOf(was))) return true;
    const journey = `${targetOf(was)}\n${targetOf(now)}`;
    return memberOf(was) === memberOf(now) && (journeys.has(journey) || journeys.has(`${journey}\n${now.name}`));
  };
}

/** `@utils/cost` for `@/utils/cost`, or for a relative path that leads to a `utils/cost`. */
function isRespelled(origin: string, alias: string): boolean {
  const path = /^[@~]\/?([^#]+\/.+)/.exec(alias)?.[1];
  return (
    !!path && (origin.startsWith('/') ? origin.endsWith(`/${path}`) : origin.replace(/^[@~]\/?/, '@') === `@${path}`)
  );
}

function memberOf({ module }: Binding): string | undefined {
  return /(?<=.)#(.*)/.exec(module)?.[1];
}

function sourcesOf(now: Binding, was: Binding): string {
  const isSameModule = moduleOf(now) === moduleOf(was);
  const [is, before] = [now, was].map((each) => (isSameModule ? each.module.replace('#', '.') : moduleOf(each)));
  return `${is}, was ${before}`;
}

/** Unchanged code calls the name, which this file neither imported nor declared before. */
function takesOver({ name, kind, line }: Imported, file: DiffFile, { lines, input: { syntax } }: Changes): boolean {
  const source = syntax.source(file, 'new');
  if (kind === 'export' || !line.passage.language || !usageIn(source).byUnchangedCode.has(name)) return false;
  if (lines.get(file)?.old.some(({ code }) => code.some(({ text }) => text === name))) return false;
  const call = new RegExp(String.raw`(?<![\w$.]|(?:def|function|func|fn) )${name.replace(/[$.]/g, '\\$&')}\((?!.*\{$)`);
  const added = new Set(lines.get(file)?.new.map(({ row }) => row.text));
  const texts = source.text?.split('\n') ?? source.passages.flatMap((each) => each.lines.map(({ row }) => row.text));
  return texts.some((text) => !added.has(text) && call.test(text));
}

/** The same swap in many files is told once, and so are many swaps in one file. */
function tell(swaps: readonly Swap[]): Fact[] {
  const fileOf = ({ line }: Swap): DiffFile => line.passage.file;
  const told = [...groupBy(swaps, ({ source }) => source)].flatMap(([source, all]) => {
    const byFile = groupBy(all, fileOf);
    return (byFile.size > MAX_IN_FILE ? [all] : [...byFile.values()]).map((group) => {
      const names = [...new Set(group.map(({ name }) => name))];
      const where = byFile.size > MAX_IN_FILE ? ` (in ${count(byFile.size, 'file')})` : '';
      const text = `${listSome(names)} now ${names.length > 1 ? 'come' : 'comes'} from ${source}${where}`;
      return { kind: 'import', file: fileOf(group[0]), row: group[0].line.row, text } as const;
    });
  });
  return [...groupBy(told, ({ file }) => file).values()].flatMap((facts) => {
    const [first, ...others] = facts;
    const text = `${first.text}; ${count(others.length, 'more import')} swapped`;
    return facts.length > MAX_IN_FILE ? { ...first, text } : facts;
  });
}

function effectFacts(file: DiffFile, old: readonly Imported[], current: readonly Imported[]): Fact[] {
  const pathOf = ({ module }: Imported): string => /'(.*)'/.exec(module)?.[1] ?? module;
  const only = (some: readonly Imported[], others: readonly Imported[], what: string): Fact[] => {
    const known = new Set(others.map(pathOf));
    const effects = some.filter((each) => {
      const text = each.line.row.text.trim();
      return isChanged(each.line) && FOR_EFFECT.test(text) && !STYLE_SHEET.test(text) && !known.has(pathOf(each));
    });
    const text = `${what} for its effect: ${listSome(effects.map(pathOf))}`;
    return effects.slice(0, 1).map(({ line }) => ({ kind: 'import', file, row: line.row, text }));
  };
  return [...only(old, current, 'no longer imported'), ...only(current, old, 'imported')];
}
