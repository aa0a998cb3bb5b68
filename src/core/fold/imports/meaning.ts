// Says what a name stands for in a file, so that code can be shown to mean the same in another.
import { memoized } from '../../common/collections.ts';
import { folderName } from '../../languages/paths.ts';
import type { FileSyntax, Line, SourceFile } from '../../syntax/model.ts';
import { matchDeclaration, unitLines, withAncestors } from '../../syntax/queries.ts';
import { bindingsByName } from './bindings.ts';
import { Modules } from './modules.ts';

const WORD = /(?<![\w$]|[^.]\.|->)[A-Za-z_$][\w$]*/g;

export class Meanings {
  private readonly modules: Modules;

  constructor(files: readonly FileSyntax[]) {
    this.modules = new Modules([...new Set(files.flatMap((file) => [file.old.path, file.new.path]))]);
  }

  /** Says whether these lines would mean the same in another file. `brought` are the names that go there with them. */
  agree(lines: readonly Line[], there: SourceFile, brought: ReadonlySet<string> = new Set()): boolean {
    const here = lines[0]?.source ?? there;
    if (here.file === there.file) return true;
    if (!here.parsed || !there.parsed) return false;
    const names = new Set(listNames(lines.flatMap(({ kind, row }) => (kind === 'code' ? row.text : [])).join(';\n')));
    return [...names].every((name) => brought.has(name) || this.resolve(name, here) === this.resolve(name, there));
  }

  /** Finds a name on this line that both files define or import, each in its own way. */
  findClash(line: Line, there: SourceFile): string | undefined {
    if (line.source.file === there.file || line.kind !== 'code') return undefined;
    return listNames(line.row.text).find((name) => {
      const was = this.findDefinition(name, line.source);
      const is = was && this.findDefinition(name, there);
      return is && was !== is && isReference(name, line);
    });
  }

  /** A name that a file neither defines nor imports is a local, a built-in, or from a wildcard or its package. */
  private resolve(name: string, source: SourceFile): string {
    const wildcards = bindingsByName(source).get('') ?? [];
    const folder = source.language?.sharesFolder ? folderName(source.path) : '';
    return this.findDefinition(name, source) ?? ['unbound', folder, ...wildcards.map(({ origin }) => origin)].join(' ');
  }

  private findDefinition(name: string, source: SourceFile): string | undefined {
    const { path, language } = source;
    const origins = (bindingsByName(source).get(name) ?? []).map(({ module, origin, kind }) => {
      const file = kind === 'name' ? this.modules.findFile(module, path) : undefined;
      if (file) return `${name} in ${file}`;
      return /^(?:\.|super::|self::)/.test(origin) ? `${origin} from ${folderName(path)}` : origin;
    });
    if (!language?.sharesFolder && findDefinedNames(source).has(name)) origins.push(`${name} in ${path}`);
    return origins.join() || undefined;
  }
}

/** A field, a key or a local of that name has nothing to do with what the file defines. */
function isReference(name: string, line: Line): boolean {
  const bindsName = ({ code }: Line): boolean =>
    code.some(({ text }, at) => {
      const [before = '', after = '', next = ''] = [at - 1, at + 1, at + 2].map((index) => code[index]?.text);
      return (
        text === name &&
        (/^(?::|:?=)$/.test(after) || after + next === '?:' || /^(?:let|const|va[rl]|mut|for)$/.test(before))
      );
    });
  const owner = withAncestors(line.unit).find(({ declares }) => declares?.kind === 'function');
  return line.code.some(({ text }) => text === name) && !(owner ? unitLines(owner) : [line]).some(bindsName);
}

/** Words in strings count too, because a string may interpolate them. `os.path` is also imported by its whole name. */
function listNames(text: string): string[] {
  const dotted = [...new Set(text.match(/\b\w+(?:\.\w+)+/g))].flatMap((name) => {
    const parts = name.split('.');
    return parts.slice(1).map((_, index) => parts.slice(0, index + 2).join('.'));
  });
  return [...(text.match(WORD) ?? []), ...dotted];
}

/** Errs towards more names: any that is declared or assigned outside a function or type. */
const findDefinedNames = memoized(({ language, textLines }: SourceFile): ReadonlySet<string> => {
  const names = new Set<string>();
  let isInside = false;
  for (const text of language ? textLines : []) {
    const isOuter = /^[^\s)\]}{]/.test(text);
    if (!isOuter && isInside) continue;
    const declared = matchDeclaration(language, text);
    if (isOuter) isInside = !!declared && declared.kind !== 'value';
    if (language?.imports?.start.test(text.trim())) continue;
    const assigned = /^[^=(]*(?==(?!=)|;)|^# ?define \w+/.exec(text)?.[0].replace(/:.*/, '').match(WORD) ?? [];
    for (const name of declared ? [declared.name] : assigned) names.add(name);
  }
  return names;
});
