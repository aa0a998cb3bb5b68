// What several languages' tables share.
import type { Binding, ImportSyntax, Lexicon } from './language.ts';

export const QUOTED = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/;
export const HASH_COMMENT = /(?<![^\s;])#/;
export const C_LEXICON: Lexicon = { lineComment: /\/\//, blockComments: true, short: QUOTED };

/** A return type, a name and an opening bracket, where the first word does not start a statement. */
export const C_FUNCTION =
  /^(?!(?:if|else|for|foreach|while|switch|catch|return|new|throw|await|case|using|lock|yield)\b)(?:[\w<>[\],.?:*&]+ +){1,8}[*&]*([\w:~]+)(?:<[^>]*>)?\((?!.*;$)/;

export function effect(module: string): Binding[] {
  return [{ name: '', module, kind: 'effect' }];
}

export function namespace(module: string): Binding[] {
  return [{ name: '', module, kind: 'namespace' }];
}

/** For imports that never say which names they bring. */
export function opaqueImports(start: RegExp): ImportSyntax {
  return { start, read: effect };
}

/** Reads "a, b as c". Undefined if any item is something else. */
export function readNames(
  list: string,
  moduleOf: (name: string) => string,
  separator = /\.|::|\\/,
): Binding[] | undefined {
  const bindings: Binding[] = [];
  for (const item of list.split(',').map((each) => each.trim())) {
    const [, original, alias] = /^([\w$.:\\]*[\w$*])(?: as ([\w$]+))?$/.exec(item) ?? [];
    if (original === undefined && item !== '') return undefined;
    if (original === undefined) continue;
    const own = original.split(separator).at(-1) ?? '';
    const name = alias ?? own;
    const kind = own === '*' || name === '_' ? 'effect' : name === own ? 'name' : 'alias';
    bindings.push({ name: kind === 'effect' ? '' : name, module: moduleOf(original), kind });
  }
  return bindings;
}

export function asExports(bindings: readonly Binding[] | undefined): Binding[] | undefined {
  return bindings?.map((binding) => ({ ...binding, kind: 'export' }));
}
