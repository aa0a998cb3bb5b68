// What a name stands for in a file, so that code can be told to mean the same in another.
import { memoized } from '../../common/collections.ts';
import { pathOn, SIDES, type Diff } from '../../diff/model.ts';
import { folderOf } from '../../languages/paths.ts';
import type { HunkSide, Line, SourceFile, Syntax } from '../../syntax/model.ts';
import { declaredBy, textLinesOf } from '../../syntax/queries.ts';
import { importsByName } from './bindings.ts';
import { Modules } from './modules.ts';

const WORD = /(?<![\w$]|[^.]\.|->)[A-Za-z_$][\w$]*/g;

export class Meanings {
  private readonly modules: Modules;

  constructor(
    diff: Diff,
    private readonly syntax: Syntax,
  ) {
    this.modules = new Modules([...new Set(diff.files.flatMap((file) => SIDES.map((side) => pathOn(file, side))))]);
  }

  /** Whether these lines would mean the same in another passage. `brought` are the names that go there with them. */
  agree(lines: readonly Line[], there: HunkSide, brought: ReadonlySet<string> = new Set()): boolean {
    const here = lines[0]?.passage ?? there;
    if (here.file === there.file) return true;
    if (!here.parsed || !there.parsed) return false;
    const names = new Set(lines.flatMap(namesOn));
    return [...names].every((name) => brought.has(name) || this.of(name, here) === this.of(name, there));
  }

  /** A name on this line that both files define or import, each in its own way. */
  clashOn(line: Line, there: HunkSide): string | undefined {
    if (line.passage.file === there.file) return undefined;
    return namesOn(line)
      .filter((name) => line.code.some(({ text }) => text === name))
      .find((name) => {
        const [was, is] = [this.bound(name, line.passage), this.bound(name, there)];
        return was && is && was !== is;
      });
  }

  /** A name that a file neither defines nor imports is a local, a built-in, or from a wildcard or its package. */
  private of(name: string, passage: HunkSide): string {
    const { file, side, language } = passage;
    const wildcards = importsByName(file, side, this.syntax).get('') ?? [];
    const folder = language?.sharesFolder ? folderOf(pathOn(file, side)) : '';
    return this.bound(name, passage) ?? ['unbound', folder, ...wildcards.map(({ origin }) => origin)].join(' ');
  }

  private bound(name: string, { file, side, language }: HunkSide): string | undefined {
    const path = pathOn(file, side);
    const imported = importsByName(file, side, this.syntax).get(name) ?? [];
    const origins = imported.map(({ module, origin, kind }) => {
      const source = kind === 'name' ? this.modules.fileOf(module, path) : undefined;
      if (source) return `${name} in ${source}`;
      return /^(?:\.|super::|self::)/.test(origin) ? `${origin} from ${folderOf(path)}` : origin;
    });
    const isOwn = !language?.sharesFolder && definedIn(this.syntax.source(file, side)).has(name);
    return [...origins, ...(isOwn ? [`${name} in ${path}`] : [])].join() || undefined;
  }
}

/** Words in strings count too, since a string may interpolate them. `os.path` is also imported by its whole name. */
function namesOn({ row, kind }: Line): string[] {
  return kind === 'code'
    ? [...(row.text.match(WORD) ?? []), ...(row.text.match(/\b\w+(?:\.\w+)+/g) ?? []).flatMap(stemsOf)]
    : [];
}

function stemsOf(dotted: string): string[] {
  const parts = dotted.split('.');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 2).join('.'));
}

/** Errs towards more names: any that is declared or assigned outside a function or type. */
const definedIn = memoized((source: SourceFile): ReadonlySet<string> => {
  const language = source.passages[0]?.language;
  const names = new Set<string>();
  let isInside = false;
  for (const text of textLinesOf(source)) {
    const isOuter = /^[^\s)\]}{]/.test(text);
    if (!isOuter && isInside) continue;
    const declared = declaredBy({ language }, text);
    if (isOuter) isInside = !!declared && declared.kind !== 'value';
    if (language?.imports?.start.test(text.trim())) continue;
    const assigned = /^[^=(]*(?==(?!=)|;)|^# ?define \w+/.exec(text)?.[0].replace(/:.*/, '').match(WORD) ?? [];
    for (const name of declared ? [declared.name] : assigned) names.add(name);
  }
  return names;
});
