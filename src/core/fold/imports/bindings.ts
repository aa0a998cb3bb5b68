// What a change does to the names that its files import.
import { groupBy, memoized } from '../../common/collections.ts';
import { pathOn, SIDES, type Diff, type DiffFile, type Side } from '../../diff/model.ts';
import type { Binding } from '../../languages/language.ts';
import type { Import, Line, SourceFile, Syntax } from '../../syntax/model.ts';
import { isChanged, scopesAround } from '../../syntax/queries.ts';
import { changedImportsIn, namesIn, usageIn } from './usage.ts';

export interface ImportChange {
  readonly lines: readonly Line[];
  readonly bindings: readonly Binding[];
  /**
   * `routine`: it only binds names that the change starts or stops using.
   * `risky`: it has an effect, hands a name on, gives a name another meaning, or changes what runs first.
   * `unexplained`: neither can be shown.
   */
  readonly verdict: 'routine' | 'unexplained' | 'risky';
}

export interface Bound extends Binding {
  /** The module, with a relative path resolved. */
  readonly origin: string;
  readonly key: string;
  readonly isChanged: boolean;
}

export function judgeImports(diff: Diff, syntax: Syntax): ImportChange[] {
  const changes = diff.files
    .filter((file) => SIDES.some((side) => changedImportsIn(syntax.source(file, side)).length > 0))
    .map((file) => ({ file, ...netChange(file, syntax) }));
  const removedAnywhere = originsByName(changes.flatMap(({ old }) => old));
  const addedAnywhere = originsByName(changes.flatMap((change) => change.new));

  return changes.flatMap(({ file, ...net }) => {
    const netKeys = { old: new Set(net.old.map(({ key }) => key)), new: new Set(net.new.map(({ key }) => key)) };
    const rivals = {
      old: groupBy([...net.new, ...boundIn(file, 'old', syntax)], ({ name }) => name),
      new: groupBy([...net.old, ...boundIn(file, 'new', syntax)], ({ name }) => name),
    };
    const ordered = { old: orderedIn(file, 'old', syntax), new: orderedIn(file, 'new', syntax) };
    const verdictOn = (bound: Bound, side: Side): ImportChange['verdict'] => {
      const isNet = netKeys[side].has(bound.key);
      if (bound.kind === 'effect' || (bound.kind === 'export' && isNet)) return 'risky';
      if (ordered[side].has(bound.key)) return 'risky';
      if (rivals[side].get(bound.name)?.some(({ key }) => key !== bound.key)) return 'risky';
      if (!isNet) return 'routine';
      const elsewhere = (side === 'old' ? addedAnywhere : removedAnywhere).get(bound.name) ?? [];
      if (elsewhere.some((origin) => origin !== bound.origin)) return 'risky';
      const { byChange, byUnchangedCode } = usageIn(syntax.source(file, side));
      // Code that used the name before it was imported, or still does after, has a new meaning and no changed line.
      if (byUnchangedCode.has(bound.name)) return 'risky';
      return bound.kind === 'name' && byChange.has(bound.name) ? 'routine' : 'unexplained';
    };
    const judged = SIDES.flatMap((side) =>
      changedImportsIn(syntax.source(file, side)).map((statement) => {
        const verdicts = statement.bindings
          ? bind(statement, file, side).map((bound) => verdictOn(bound, side))
          : ['risky'];
        if (statement.lines.some(isGoverned)) verdicts.push('unexplained');
        const verdict = (['risky', 'unexplained'] as const).find((each) => verdicts.includes(each)) ?? 'routine';
        return { lines: statement.lines, bindings: statement.bindings ?? [], verdict } satisfies ImportChange;
      }),
    );
    // Showing one version of a statement without the other would make all its names look new.
    const shownModules = new Set(
      judged.flatMap(({ verdict, bindings }) => (verdict === 'routine' ? [] : bindings.map(moduleOf))),
    );
    return judged.map((change): ImportChange =>
      change.verdict === 'routine' && change.bindings.some((binding) => shownModules.has(moduleOf(binding)))
        ? { ...change, verdict: 'unexplained' }
        : change,
    );
  });
}

/** One inside a function is part of what that function does, and an attribute above one decides whether it counts. */
function isGoverned(line: Line): boolean {
  return !!line.unit?.decorators.length || scopesAround(line).some(({ kind }) => kind === 'function');
}

function originsByName(bounds: readonly Bound[]): Map<string, string[]> {
  return new Map([...byName(bounds)].map(([name, same]) => [name, [...new Set(same.map(({ origin }) => origin))]]));
}

export function moduleOf({ module }: Binding): string {
  return module.replace(/#.*|::\w+$/, '');
}

const byName = memoized((bounds: readonly Bound[]) => groupBy(bounds, ({ name }) => name));

/** How a side of a file imports each name. The nameless ones are wildcards, or there for their effect. */
export function importsByName(file: DiffFile, side: Side, syntax: Syntax): ReadonlyMap<string, readonly Bound[]> {
  return byName(boundIn(file, side, syntax));
}

/** The keys of the imports whose place among the others could decide which name wins, or what runs first. */
function orderedIn(file: DiffFile, side: Side, syntax: Syntax): Set<string> {
  if (!syntax.source(file, side).passages[0]?.language?.runsInOrder) return new Set();
  const [own, other] = [boundIn(file, side, syntax), boundIn(file, side === 'old' ? 'new' : 'old', syntax)];
  const [ownOrder, otherOrder] = [modulesInBoth(own, other), modulesInBoth(other, own)];
  const reordered = new Set(ownOrder.filter((module, index) => module !== otherOrder[index]));
  // The old side of a file that only gains lines is not read.
  const known = new Set([...other, ...own.filter((bound) => !bound.isChanged)].map(loadedBy));
  const lastEffect =
    side === 'new' ? own.findLastIndex((bound) => bound.kind === 'effect' && known.has(loadedBy(bound))) : -1;
  const decides = (bound: Bound, index: number): boolean =>
    reordered.has(loadedBy(bound)) || (index < lastEffect && !known.has(loadedBy(bound)));
  return new Set(own.filter(decides).map(({ key }) => key));
}

function modulesInBoth(own: readonly Bound[], other: readonly Bound[]): string[] {
  const shared = new Set(other.map(loadedBy));
  return [...new Set(own.map(loadedBy))].filter((module) => shared.has(module));
}

function loadedBy({ origin }: Bound): string {
  return origin.replace(/#.*/, '');
}

const bounds = new WeakMap<SourceFile, Bound[]>();

function boundIn(file: DiffFile, side: Side, syntax: Syntax): Bound[] {
  const source = syntax.source(file, side);
  const all = bounds.get(source) ?? source.imports.flatMap((statement) => bind(statement, file, side));
  bounds.set(source, all);
  return all;
}

function bind({ bindings = [], place, lines }: Import, file: DiffFile, side: Side): Bound[] {
  return bindings.map(({ name, module, kind, form }) => {
    const origin = resolveModule(module, pathOn(file, side));
    return {
      name,
      module,
      kind,
      form,
      origin,
      key: [name, origin, kind, form, place].join(' '),
      isChanged: lines.some(isChanged),
    };
  });
}

export function resolveModule(module: string, path: string): string {
  if (!/^\.\.?\//.test(module)) return module;
  const parts = path.split('/').slice(0, -1);
  for (const part of module.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return `/${parts.join('/')}`;
}

/** The bindings that only one side has. A statement that only gained lines is unchanged on the old side, and unread. */
function netChange(file: DiffFile, syntax: Syntax): Record<Side, Bound[]> {
  const own = (side: Side): Bound[] =>
    changedImportsIn(syntax.source(file, side)).flatMap((statement) => bind(statement, file, side));
  const changedText = (side: Side): string[] =>
    changedImportsIn(syntax.source(file, side)).flatMap(({ lines }) =>
      lines.flatMap((line) => (isChanged(line) && line.kind === 'code' ? line.row.text : [])),
    );
  const only = (side: Side, opposite: Side): Bound[] => {
    const others = new Set(boundIn(file, opposite, syntax).map(({ key }) => key));
    const texts = changedText(side);
    const names = new Set(texts.flatMap((text) => [...namesIn(text), ...text.split(/[^\w$]+/)]));
    const changesModule = texts.some((text) => /["']|\bfrom\b|::\{|\\\{/.test(text));
    const isOnChangedLine = ({ name }: Bound): boolean => changesModule || (name ? names.has(name) : texts.length > 0);
    return own(side).filter((bound) => !others.has(bound.key) && isOnChangedLine(bound));
  };
  return { old: only('old', 'new'), new: only('new', 'old') };
}
