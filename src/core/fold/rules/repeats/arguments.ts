// A parameter that a function gains, and the calls that only hand it on.
import type { Twins } from '../../../syntax/align.ts';
import type { Line } from '../../../syntax/model.ts';
import { isCloser, isLiteral, isOpener, type Token } from '../../../syntax/tokens.ts';
import { refersTo } from './referents.ts';
import { commentOn } from './renames.ts';

/** What one pair of brackets gained. */
interface Insertion {
  readonly callee: string;
  /** The callee's place in the line's code. */
  readonly at: number;
  readonly position: number;
  readonly words: readonly string[];
}

/** A variable or a member of the caller's own, where a constant or a call would be a value of its own choosing. */
const HANDED_ON = /^(?:(\w+) = )?(?:& (?:mut )?)?(?:(?:self|this|\$this) (?:\.|->) )?\$?([a-z_]\w*)$/;

export class ThreadedArguments {
  /** The new parameter of each function. */
  private readonly gained = new Map<string, Insertion & { readonly line: Line }>();

  constructor(pairs: readonly Twins[]) {
    for (const pair of pairs) {
      const { unit } = pair[1];
      const name = unit?.head === pair[1] && unit.declares?.kind === 'function' ? unit.declares.name : '';
      const insertion = name ? insertionIn(pair) : undefined;
      if (insertion && insertion.callee === name.split('.').at(-1))
        this.gained.set(insertion.callee, { ...insertion, line: pair[1] });
    }
  }

  /** Undefined unless the line only passes a name of the new parameter's own, in its place. */
  describe(pair: Twins): string | undefined {
    const insertion =
      this.gained.size > 0 && pair[1].unit?.declares?.kind !== 'function' ? insertionIn(pair) : undefined;
    const parameter = insertion && this.gained.get(insertion.callee);
    const [, keyword, name] = HANDED_ON.exec(insertion?.words.join(' ') ?? '') ?? [];
    if (!insertion || !parameter || !name || !parameter.words.some((word) => word.replace('$', '') === name))
      return undefined;
    const isInPlace = keyword ? keyword === name : insertion.position === parameter.position;
    return isInPlace && refersTo(pair[1], insertion.at, parameter.line, insertion.callee)
      ? `passes ${insertion.words.join('').replace('&mut', '&mut ')} on`
      : undefined;
  }
}

function insertionIn([old, current]: Twins): Insertion | undefined {
  const [was, is] = [old.code, current.code];
  if (is.length <= was.length || commentOn(old) !== commentOn(current)) return undefined;
  const gain = is.length - was.length;
  const same = was.findIndex(({ text }, index) => text !== is[index]?.text);
  // A shared first word, as in `self.a, self.b`, makes the first difference come late.
  for (let at = same; at > 0; at--) {
    if (!was.slice(at).every(({ text }, index) => text === is[at + gain + index]?.text)) return undefined;
    const inserted = is.slice(at, at + gain);
    const startsItem = /^[(,]$/.test(is[at - 1]?.text ?? '');
    const trails = inserted[0]?.text === ',' && was[at]?.text === ')';
    const leads = startsItem && inserted.at(-1)?.text === ',';
    if (!trails && !leads && !(is[at - 1]?.text === '(' && was[at]?.text === ')')) continue;
    const own = inserted.slice(trails ? 1 : 0, leads ? -1 : undefined);
    const call = callAround(is.slice(0, trails ? at + 1 : at));
    return call && !(own.length === 1 && own.some(isLiteral))
      ? { ...call, words: own.map(({ text }) => text) }
      : undefined;
  }
  return undefined;
}

/** `self` is a parameter that no call counts. */
function callAround(before: readonly Token[]): Omit<Insertion, 'words'> | undefined {
  let [depth, position] = [0, 0];
  for (let at = before.length - 1, token; (token = before[at]); at--) {
    if (depth === 0 && token.text === ',') position++;
    depth += isCloser(token) ? 1 : isOpener(token) ? -1 : 0;
    if (depth >= 0) continue;
    const first = before
      .slice(at + 1, at + 5)
      .map(({ text }) => text)
      .join(' ');
    const hasSelf = /^(?:& )?(?:mut )?(?:self|cls) ,/.test(first) && /^(?:def|fn)$/.test(before[at - 2]?.text ?? '');
    return token.text === '('
      ? { callee: before[at - 1]?.text ?? '', at: at - 1, position: position - Number(hasSelf) }
      : undefined;
  }
  return undefined;
}
