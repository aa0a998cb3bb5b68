// Finds a parameter that a function gains, and the calls that only hand it on.
import type { Line, LinePair } from '../../../syntax/model.ts';
import { headedUnit, shortName } from '../../../syntax/queries.ts';
import { countCommas, findOpenBracket, isLiteral, type Token } from '../../../syntax/tokens.ts';
import { haveSameComments, refersTo } from './renames.ts';

/** The item that one pair of brackets gained. */
export interface Insertion {
  readonly line: Line;
  readonly callee: string;
  /** The callee's position in the line's code. */
  readonly at: number;
  /** The item's position among the arguments. */
  readonly position: number;
  readonly words: readonly string[];
}

/** A variable or a member of the caller's own. A constant or a call would be a value of the caller's own choosing. */
const HANDED_ON = /^(?:(\w+) = )?(?:& (?:mut )?)?(?:(?:self|this|\$this) (?:\.|->) )?\$?([a-z_]\w*)$/;

export class ThreadedArguments {
  /** The new parameter of each function. */
  private readonly parameters = new Map<string, Insertion>();

  constructor(insertions: readonly Insertion[]) {
    for (const insertion of insertions) {
      const unit = headedUnit(insertion.line);
      if (unit?.declares?.kind === 'function' && insertion.callee === shortName(unit))
        this.parameters.set(insertion.callee, insertion);
    }
  }

  /** Returns undefined unless the call only passes a variable with the new parameter's name, in its position. */
  describe({ line, callee, at, position, words }: Insertion): string | undefined {
    const parameter = line.unit?.declares?.kind === 'function' ? undefined : this.parameters.get(callee);
    const [, keyword, name] = HANDED_ON.exec(words.join(' ')) ?? [];
    if (!name || !parameter?.words.some((word) => word.replace('$', '') === name)) return undefined;
    const isInPlace = keyword ? keyword === name : position === parameter.position;
    if (!isInPlace || !refersTo(line, at, parameter.line, callee)) return undefined;
    return `passes ${words.join('').replace('&mut', '&mut ')} on`;
  }
}

export function findInsertion([old, line]: LinePair): Insertion | undefined {
  const [was, is] = [old.code, line.code];
  if (is.length <= was.length || !haveSameComments(old, line)) return undefined;
  const gain = is.length - was.length;
  const firstDifference = was.findIndex(({ text }, index) => text !== is[index]?.text);
  // A shared first word, as in `self.a, self.b`, makes the first difference come late.
  for (let at = firstDifference; at > 0; at--) {
    if (!was.slice(at).every(({ text }, index) => text === is[at + gain + index]?.text)) return undefined;
    const inserted = is.slice(at, at + gain);
    const trails = inserted[0]?.text === ',' && was[at]?.text === ')';
    const leads = /^[(,]$/.test(is[at - 1]?.text ?? '') && inserted.at(-1)?.text === ',';
    if (!trails && !leads && !(is[at - 1]?.text === '(' && was[at]?.text === ')')) continue;
    const item = inserted.slice(trails ? 1 : 0, leads ? -1 : undefined);
    const call = findOpenCall(is.slice(0, trails ? at + 1 : at));
    if (!call || (item.length === 1 && item.some(isLiteral))) return undefined;
    return { ...call, line, words: item.map(({ text }) => text) };
  }
  return undefined;
}

function findOpenCall(tokens: readonly Token[]): Pick<Insertion, 'callee' | 'at' | 'position'> | undefined {
  const open = findOpenBracket(tokens);
  if (tokens[open]?.text !== '(') return undefined;
  const items = tokens.slice(open + 1);
  const start = items
    .slice(0, 4)
    .map(({ text }) => text)
    .join(' ');
  // `self` is a parameter that no call counts.
  const hasSelf = /^(?:& )?(?:mut )?(?:self|cls) ,/.test(start) && /^(?:def|fn)$/.test(tokens[open - 2]?.text ?? '');
  return { callee: tokens[open - 1]?.text ?? '', at: open - 1, position: countCommas(items) - Number(hasSelf) };
}
