// Says how the fields of a type, or the value of a constant, differ.
import { listSome, truncate } from '../../common/words.ts';
import { lastName } from '../../reading/facts.ts';
import type { Declaration, Line } from '../../syntax/model.ts';
import { headedUnit, memberName } from '../../syntax/queries.ts';
import { isLiteral } from '../../syntax/tokens.ts';

export const MAX_VALUE_LENGTH = 40;
const LEAD = 12;
const MAX_LISTED = 6;

/** Returns the likes of "Receipt +currency, -cents" or "TIMEOUT 30 → 300". */
export function compareMembers(
  name: string,
  kind: Declaration['kind'],
  old: readonly Line[],
  current: readonly Line[],
): string | undefined {
  const [before, after] = [listMembers(old, name), listMembers(current, name)];
  const parts = [...new Set([...after.keys(), ...before.keys()])].flatMap((member) => {
    const [was, is] = [before.get(member), after.get(member)];
    if (!was || !is) return member === '' || kind !== 'type' ? [] : `${is ? '+' : '-'}${member}`;
    const isValue = kind === 'type' || [was, is].every(({ code }) => code.some(isLiteral));
    const edit = isValue ? describeEdit(was, is) : undefined;
    return edit ? `${member} ${edit}`.trim() : [];
  });
  return parts.length > 0 ? `${name} ${listSome(parts, MAX_LISTED)}` : undefined;
}

/** The declaration's own first line goes by the empty name. */
function listMembers(lines: readonly Line[], owner: string): Map<string, Line> {
  return new Map(
    lines.flatMap((line) => {
      const unit = headedUnit(line);
      const isOwn = unit && (!unit.parent || unit.parent.declares || unit.parent.head.indent === 0);
      if (isOwn && lastName(unit.declares?.name ?? '') === lastName(owner)) return [['', line] as const];
      const name = isOwn && line.code[0]?.kind === 'word' ? memberName(unit) : undefined;
      return name ? [[name === lastName(owner) && !unit?.parent?.declares?.name ? '' : name, line] as const] : [];
    }),
  );
}

/** Gives both values where only they differ, or else both types. */
export function describeEdit(old: Line, current: Line): string | undefined {
  const readTail = ({ code, row }: Line, mark: RegExp): string => {
    const from = code[code.findIndex(({ text }) => mark.test(text)) + 1];
    const last = code.at(-1);
    return row.text.slice(from?.at, last && last.at + last.text.length).replace(/(?: \})?[,;]$/, '');
  };
  const spell = (text: string): string => text.replace(/\s/g, '').replaceAll("'", '"');
  const edits = [/^=$/, /^:$/, /^\w+$/].flatMap((mark) => {
    if (![old, current].every(({ code }) => code.some(({ text }) => mark.test(text)))) return [];
    const [was = '', is = ''] = [old, current].map((line) => readTail(line, mark));
    return spell(was) === spell(is) ? [] : [[was, is]];
  });
  const [tails] = edits;
  return tails && !tails.some((tail) => /^$|[{[(]$/.test(tail)) ? contrast(tails[0], tails[1]) : undefined;
}

/** Long values are cut so that the place where they first differ stays in view. */
export function contrast(was = '', is = ''): string {
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  const from = same > MAX_VALUE_LENGTH - LEAD ? same - LEAD : 0;
  return [was, is].map((value) => truncate(from > 0 ? `…${value.slice(from)}` : value, MAX_VALUE_LENGTH)).join(' → ');
}
