// Reads a function's parameters, or a call's arguments, from text.
import type { Language } from '../languages/language.ts';
import type { Parameter } from '../reading/facts.ts';

export interface WrittenParameter extends Parameter {
  /** All but its name and its default. */
  readonly type: string;
  readonly value: string | undefined;
  readonly isKeywordOnly?: boolean;
}

export interface Signature {
  readonly parameters: readonly WrittenParameter[];
  readonly result: string;
}

const PIECE = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'(?!\w)|\/\/.*|# .*|\/\*[^]*?\*\/|[-=]>|[^]/gy;
const RECEIVER = /^(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b/;
const MAX_LENGTH = 4000;

/** Splits what is in the brackets that open at `start`. Returns undefined if they do not close. */
export function splitList(
  text: string,
  start: number,
  hasGenerics: boolean,
): { items: string[]; end: number } | undefined {
  const items = [''];
  let depth = 0;
  let angles = 0;
  for (const { 0: piece, index } of text.slice(start, start + MAX_LENGTH).matchAll(PIECE)) {
    if (/^(?:\/[/*]|# )/.test(piece)) continue;
    depth += Number(/^[([{]$/.test(piece)) - Number(/^[)\]}]$/.test(piece));
    if (hasGenerics) angles = Math.max(0, angles + Number(piece === '<') - Number(piece === '>'));
    if (depth === 0) {
      const tidy = items.map((item) => item.replace(/\s+/g, ' ').trim());
      return { items: tidy.filter((item) => item !== ''), end: start + index + 1 };
    }
    if (piece === ',' && depth === 1 && angles === 0) items.push('');
    else if (index > 0) items[items.length - 1] += piece;
  }
  return undefined;
}

/** `text` starts with the line that has the function's name. */
export function readSignature(text: string, name: string, language: Language): Signature | undefined {
  const at = findWord(text, name);
  const opening = /^\s*(?:[=:]\s*(?:async\s*)?(?:function\s*)?)?(?:<[^(]*>|\[[^(]*\])?\s*\(/.exec(
    text.slice(at + name.length),
  );
  const list = at >= 0 && opening && splitList(text, at + name.length + opening[0].length - 1, true);
  if (!list) return undefined;
  const result = (/^.*/.exec(text.slice(list.end))?.[0] ?? '').replace(
    /(?:\s*(?:=>|[=;]|\s\{|^\{|\bdo\b|\s#|\/\/).*|:\s*)$/,
    '',
  );
  const star = list.items.indexOf('*');
  const parameters = list.items.flatMap((item, index) =>
    /^[*/]$/.test(item) || (index === 0 && RECEIVER.test(item))
      ? []
      : { ...readParameter(item, language), isKeywordOnly: star >= 0 && index > star },
  );
  // In Go's `a, b int`, both have the type.
  const findSharedType = (index: number): string =>
    (language.fieldNameComesFirst && parameters.slice(index).find(({ type }) => type)?.type) || '';
  return {
    parameters: parameters.map((each, index) => ({ ...each, type: each.type || findSharedType(index) })),
    result: result.replace(/^\s*(?::|->)/, '').trim(),
  };
}

/** Returns -1 unless the text has the name as a whole word. */
export function findWord(text: string, word: string, from = 0): number {
  for (let at = text.indexOf(word, from); at >= 0 && word !== ''; at = text.indexOf(word, at + 1))
    if (!/[\w$]/.test((text[at - 1] ?? '') + (text[at + word.length] ?? ''))) return at;
  return -1;
}

function readParameter(item: string, { fieldNameComesFirst }: Language): WrittenParameter {
  const written = item.replace(/^(?:@\w+(?:\([^)]*\))? |\[\w+\] )+/, '');
  const pattern = /^[{[]/.test(written) ? splitList(written, 0, true) : undefined;
  const rest = written.slice(pattern?.end ?? 0);
  const [, declared = '', value] = /^(.*?)(?:\s*(?:(?<![=!<>])=(?![=>])|\\\\)\s*(.*))?$/.exec(rest) ?? [];
  const beforeType = declared.split(/(?<!:):(?!:)/)[0] ?? '';
  const words = beforeType.match(/[\w$]+/g) ?? [];
  const own = (fieldNameComesFirst ? words[0] : words.at(-1)) ?? '';
  const members = pattern?.items.map((each) => /[\w$]+(?=\s*(?:[:=]|$))/.exec(each)?.[0]);
  return {
    name: members ? `{${members.join(', ')}}` : own,
    type: declared.replace(own, '').replace(/^[\s:?]+|\s+$/g, ''),
    value,
    // In Dart, brackets hold the parameters that may be left out.
    isOptional: value !== undefined || beforeType.endsWith('?') || (!!pattern && rest === ''),
    isRest: /\.\.\.|^\*|^(?:params|vararg) /.test(declared),
  };
}

/** Returns the likes of "charge(order, +currency)", or undefined if nothing that a caller sees differs. */
export function compareSignatures(name: string, old: Signature, current: Signature): string | undefined {
  const flatten = ({ parameters }: Signature): WrittenParameter[] =>
    parameters.flatMap((each) =>
      each.name.startsWith('{')
        ? each.name
            .slice(1, -1)
            .split(', ')
            .map((member) => ({ ...each, name: member, type: '' }))
        : each,
    );
  const [before, after] = [flatten(old), flatten(current)];
  const spell = (text: string | undefined): string => text?.replace(/[\s'"]|,(?=\s*[)\]}])/g, '') ?? '';
  const describe = ({ name, type, value, isOptional, isKeywordOnly }: WrittenParameter): string => {
    const was = before.find((each) => each.name === name);
    if (!was) return `+${name}${value === undefined ? (isOptional ? '?' : '') : `=${value}`}`;
    if (spell(was.value) !== spell(value)) return `${name}: ${was.value ?? 'required'} → ${value ?? 'required'}`;
    if (was.isOptional !== isOptional) return `${name}: now ${isOptional ? 'optional' : 'required'}`;
    if (isKeywordOnly && !was.isKeywordOnly) return `${name}: now by keyword only`;
    return spell(was.type) === spell(type) ? name : `${name}: ${was.type || 'untyped'} → ${type || 'untyped'}`;
  };
  const gone = before.filter(({ name }) => !after.some((each) => each.name === name));
  const parts = [...after.map(describe), ...gone.map((each) => `-${each.name}`)];
  const isSame = (part: string, index: number): boolean => part === after[index]?.name;
  const listKept = (some: Signature, other: Signature): string =>
    some.parameters.flatMap(({ name }) => (other.parameters.some((each) => each.name === name) ? name : [])).join();
  const isReordered = listKept(old, current) !== listKept(current, old);
  const result =
    spell(old.result) === spell(current.result) ? '' : `: ${old.result || 'nothing'} → ${current.result || 'nothing'}`;
  if (parts.every(isSame) && !result && !isReordered) return undefined;
  const shown =
    parts.length > 4 && !isReordered ? parts.map((part, index) => (isSame(part, index) ? '…' : part)) : parts;
  const list = shown.filter((part, index) => part !== '…' || shown[index - 1] !== '…').join(', ');
  return `${name}(${list})${result}${isReordered ? ', in another order' : ''}`;
}
