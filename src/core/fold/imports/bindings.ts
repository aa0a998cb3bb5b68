// Judges what a change does to the names that its files import.
import { flatMap, groupBy, memoized } from '../../common/collections.ts';
import { SIDES, type Side } from '../../diff/model.ts';
import type { Binding } from '../../languages/language.ts';
import type { FileSyntax, Import, Line, SourceFile } from '../../syntax/model.ts';
import { isChanged, withAncestors } from '../../syntax/queries.ts';
import { resolveModule } from './modules.ts';

/**
 * `routine`: the import only binds names that the change starts or stops using.
 * `risky`: it has an effect, hands a name on, gives a name another meaning, or changes what runs first.
 * `unexplained`: neither can be shown.
 */
type Verdict = 'routine' | 'unexplained' | 'risky';

export interface ImportChange {
  readonly side: Side;
  readonly lines: readonly Line[];
  readonly bindings: readonly Binding[];
  readonly verdict: Verdict;
  /** The names that only this side imports from that origin. */
  readonly net: readonly Pick<ResolvedBinding, 'name' | 'origin'>[];
}

export interface ResolvedBinding extends Binding {
  /** The module, with a relative path resolved. */
  readonly origin: string;
  readonly key: string;
  readonly isChanged: boolean;
}

/** A name that is not a member of something else, though it may be spread. */
const NAME = /(?<![\w$]|(?<!\.\.)\.)[\w$]+(?:\.[\w$]+){0,5}/g;
const NOT_A_USE = /^\s*(?:\/\/|#|\/?\*|import\b|from\b|use\b|package\b)/;
/** Looking for more names than this is slower than reading every line. */
const MAX_SOUGHT = 100;

/** Adds what only the whole change can show: a name that another file takes from another module. */
export function judgeImports(files: readonly FileSyntax[]): ImportChange[] {
  const all = files.flatMap((file) => file.found(findImportChanges));
  const indexOrigins = (side: Side): Map<string, Set<string>> => {
    const bindings = all.flatMap((change) => (change.side === side ? change.net : []));
    const byName = groupBy(bindings, ({ name }) => name);
    return new Map([...byName].map(([name, same]) => [name, new Set(same.map(({ origin }) => origin))]));
  };
  const opposite = { old: indexOrigins('new'), new: indexOrigins('old') };
  const hasRival = ({ side, net }: ImportChange): boolean =>
    net.some(({ name, origin }) => {
      const origins = opposite[side].get(name);
      return !!origins && origins.size > Number(origins.has(origin));
    });
  return files.flatMap((file) => {
    const judged = file
      .found(findImportChanges)
      .map((change): ImportChange => (hasRival(change) ? { ...change, verdict: 'risky' } : change));
    // Showing one version of a statement without the other would make all its names look new.
    const shown = new Set(
      judged.flatMap(({ verdict, bindings }) => (verdict === 'routine' ? [] : bindings.map(moduleName))),
    );
    return judged.map((change): ImportChange =>
      change.verdict === 'routine' && change.bindings.some((binding) => shown.has(moduleName(binding)))
        ? { ...change, verdict: 'unexplained' }
        : change,
    );
  });
}

export function findImportChanges(syntax: FileSyntax): ImportChange[] {
  const net = { old: findNetBindings(syntax.old, syntax.new), new: findNetBindings(syntax.new, syntax.old) };
  return SIDES.flatMap((side) => {
    const source = syntax[side];
    const opposite = side === 'old' ? 'new' : 'old';
    if (changedImports(source).length === 0) return [];
    const netKeys = new Set(net[side].map(({ key }) => key));
    const rivals = groupBy([...net[opposite], ...allBindings(source)], ({ name }) => name);
    const ordered = findOrderedKeys(source, syntax[opposite]);

    const judge = ({ key, kind, name }: ResolvedBinding): Verdict => {
      const isNet = netKeys.has(key);
      if (kind === 'effect' || (kind === 'export' && isNet) || ordered.has(key)) return 'risky';
      if (kind === 'namespace') return isNet ? judgeNamespace(source, net[opposite]) : 'routine';
      if (rivals.get(name)?.some((rival) => rival.key !== key)) return 'risky';
      if (!isNet) return 'routine';
      const { byChange, byUnchangedCode } = findUsedNames(source);
      // Code that used the name before it was imported, or still does after, has a new meaning and no changed line.
      if (byUnchangedCode.has(name)) return 'risky';
      return kind === 'name' && byChange.has(name) ? 'routine' : 'unexplained';
    };

    return changedImports(source).map((statement): ImportChange => {
      const resolved = resolveBindings(statement, source);
      const verdicts = statement.bindings ? resolved.map(judge) : ['risky'];
      if (statement.lines.some(isGoverned)) verdicts.push('unexplained');
      return {
        side,
        lines: statement.lines,
        bindings: statement.bindings ?? [],
        verdict: (['risky', 'unexplained'] as const).find((each) => verdicts.includes(each)) ?? 'routine',
        net: resolved.filter(({ key }) => netKeys.has(key)).map(({ name, origin }) => ({ name, origin })),
      };
    });
  });
}

/** Which names a namespace brings is unknown, so one that takes another's place may give old code a new meaning. */
function judgeNamespace({ changedLines, imports }: SourceFile, opposite: readonly ResolvedBinding[]): Verdict {
  if (opposite.length > 0) return 'risky';
  const inImports = new Set(flatMap(imports, ({ lines }) => lines));
  return changedLines.some((line) => line.kind === 'code' && !inImports.has(line)) ? 'routine' : 'unexplained';
}

/** An import inside a function is part of what that function does, and an attribute above one decides whether it counts. */
function isGoverned({ unit, scope }: Line): boolean {
  return !!unit?.decorators.length || withAncestors(scope).some(({ kind }) => kind === 'function');
}

export function moduleName({ module }: Binding): string {
  return module.replace(/#.*|::\w+$/, '');
}

const changedImports = memoized(({ imports }: SourceFile) => imports.filter(({ lines }) => lines.some(isChanged)));

const allBindings = memoized((source: SourceFile) => source.imports.flatMap((each) => resolveBindings(each, source)));

/** The nameless bindings are wildcards, or are there for their effect. */
export const bindingsByName = memoized((source: SourceFile) => groupBy(allBindings(source), ({ name }) => name));

function resolveBindings({ bindings = [], place, lines }: Import, { path }: SourceFile): ResolvedBinding[] {
  return bindings.map(({ name, module, kind, form }) => {
    const origin = resolveModule(module, path);
    const key = [name, origin, kind, form, place].join(' ');
    return { name, module, kind, form, origin, key, isChanged: lines.some(isChanged) };
  });
}

/** Finds the imports whose place among the others could decide which name wins, or what runs first. */
function findOrderedKeys(source: SourceFile, opposite: SourceFile): Set<string> {
  if (!source.language?.runsInOrder) return new Set();
  const loads = ({ origin }: ResolvedBinding): string => origin.replace(/#.*/, '');
  const listShared = (some: readonly ResolvedBinding[], others: readonly ResolvedBinding[]): string[] => {
    const shared = new Set(others.map(loads));
    return [...new Set(some.map(loads))].filter((module) => shared.has(module));
  };
  const [own, other] = [allBindings(source), allBindings(opposite)];
  const otherOrder = listShared(other, own);
  const reordered = new Set(listShared(own, other).filter((module, index) => module !== otherOrder[index]));
  // The old side of a file that only gains lines is not read.
  const known = new Set([...other, ...own.filter((binding) => !binding.isChanged)].map(loads));
  const lastEffect =
    source.side === 'new' ? own.findLastIndex((binding) => binding.kind === 'effect' && known.has(loads(binding))) : -1;
  const decides = (binding: ResolvedBinding, index: number): boolean =>
    reordered.has(loads(binding)) || (index < lastEffect && !known.has(loads(binding)));
  return new Set(own.filter(decides).map(({ key }) => key));
}

/** Finds the bindings that only one side has. A statement that only gained lines is unchanged on the old side. */
function findNetBindings(source: SourceFile, opposite: SourceFile): ResolvedBinding[] {
  const statements = changedImports(source);
  if (statements.length === 0) return [];
  const others = new Set(allBindings(opposite).map(({ key }) => key));
  const changed = statements.flatMap(({ lines }) => lines.filter((line) => line.isChanged && line.kind === 'code'));
  const texts = changed.map(({ row }) => row.text);
  const names = new Set(texts.flatMap((text) => [...listNames(text), ...text.split(/[^\w$]+/)]));
  const changesModule = texts.some((text) => /["']|\bfrom\b|::\{|\\\{/.test(text));
  return statements
    .flatMap((statement) => resolveBindings(statement, source))
    .filter(({ key, name }) => !others.has(key) && (changesModule || (name ? names.has(name) : texts.length > 0)));
}

/** The answer is complete only for the names that a changed import binds. */
export const findUsedNames = memoized((source: SourceFile): Record<'byChange' | 'byUnchangedCode', Set<string>> => {
  const sought = changedImports(source).flatMap(({ bindings = [] }) =>
    bindings.map(({ name }) => /\w+/.exec(name)?.[0] ?? ''),
  );
  const mentions = new RegExp(sought.length > MAX_SOUGHT ? '' : sought.join('|'));
  const inImports = new Set(flatMap(source.imports, ({ lines }) => lines));
  const code = source.lines.filter(
    (line) => line.kind === 'code' && !inImports.has(line) && mentions.test(line.row.text),
  );
  const beyondDiff = [...source.textLines];
  for (const { number } of source.lines) beyondDiff[number - 1] = '';
  const unchanged = [
    ...code.filter((line) => !line.isChanged).map(({ row }) => row.text),
    ...beyondDiff.filter((text) => text !== '' && mentions.test(text)),
  ];
  // A string can use a name only by interpolating it.
  const dropPlainStrings = (text: string): string =>
    text.replace(/"[^"]*"|'[^']*'/g, (quoted) => (/[{(]/.test(quoted) ? quoted : ''));
  // A component's template has code in quotes, and Svelte puts a dollar sign before a store's name.
  const noUse = source.language?.findScripts ? /(?<![\w$])\$|'[^']*'/g : /"[^"]*"|'[^']*'|\s(?:\/\/|#) .*/g;
  const listUses = (text: string): string[] => (NOT_A_USE.test(text) ? [] : listNames(text.replace(noUse, '')));
  return {
    byChange: new Set(flatMap(code.filter(isChanged), ({ row }) => listNames(dropPlainStrings(row.text)))),
    byUnchangedCode: new Set(flatMap(unchanged, listUses)),
  };
});

/** For `a.b`, lists both `a` and `a.b`. */
function listNames(text: string): string[] {
  const names: string[] = [];
  for (const name of text.match(NAME) ?? []) {
    for (let dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) names.push(name.slice(0, dot));
    names.push(name);
  }
  return names;
}
