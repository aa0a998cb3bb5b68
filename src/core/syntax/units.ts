// Nests a passage's lines by brackets first and indentation second. It needs no grammar, so it serves
// patches, unknown languages and parse errors alike.
import { MAX_DEPTH, type HunkSide, type Line, type Unit } from './model.ts';
import { isCloser, isOpener, type Token } from './tokens.ts';
import { perWording } from './wording.ts';

/** At a unit's own indentation, these go on with it. */
const GOES_ON =
  /^(?:\{|<\/|\/?>|(?:else|elif|elsif|elseif|except|finally|catch|rescue|ensure|end|fi|done|esac|then|do|where)\b(?![ ]?[=.]))/;
const DECORATOR = /^(?:@[\w.]+(?:\(|$| @)|#\[|\[[A-Z][\w.]*(?:\(.*\))?(?:, .*)?\]$)/;
const NO_BRACKETS = { closes: 0, opens: 0 };
const NO_UNITS: readonly Unit[] = [];

interface Frame {
  readonly unit: Unit;
  /** Brackets that its own lines have left open. */
  open: number;
  /** The latest of its own lines. */
  branch: Line;
  /** One of its own lines opens a body. */
  hasBody: boolean;
}

export function buildUnits(
  passage: HunkSide,
  { useBrackets, endsFile }: { useBrackets: boolean; endsFile: boolean },
): void {
  const stack: Frame[] = [];
  let previous: Line | undefined;
  const closeTo = (depth: number): void => {
    for (let frame; stack.length > depth && (frame = stack.pop());) {
      frame.unit.last = previous?.index ?? 0;
      if (frame.open > 0) frame.unit.complete = false;
    }
  };

  for (const line of passage.lines) {
    if (line.kind === 'blank' && !line.startsIn) continue;
    const { closes, opens } = useBrackets ? bracketsOn(line) : NO_BRACKETS;
    const bracketed = closes > 0 ? closeBrackets(stack, closes) : undefined;
    let owner = bracketed?.depth ?? (previous && continues(previous, line) ? stack.length - 1 : resumed(stack, line));
    closeTo((owner ?? holderOf(stack, line.indent)) + 1);
    if (owner === undefined && stack.length === MAX_DEPTH) {
      passage.isTooDeep = true;
      owner = MAX_DEPTH - 1;
    }
    if (owner === undefined) stack.push(startUnit(passage, line, stack.at(-1)));
    const frame = stack.at(-1);
    if (!frame) continue;
    if (owner !== undefined) addOwnLine(frame, line);
    if (bracketed?.unmatched || (owner === undefined && (line.startsIn || goesOnAfterBrace(line)))) {
      frame.unit.complete = false;
    }
    frame.open += opens;
    previous = line;
  }
  // What is still open may go on below the hunk, unless a closing bracket or the file's end says otherwise.
  for (const { unit, open } of stack) {
    unit.last = previous?.index ?? 0;
    const last = passage.lines[unit.last];
    const isShut = last?.unit === unit && /[)\]};]$|^end$/.test(last.code.at(-1)?.text ?? '');
    if (open > 0 || last?.endsIn || !(endsFile || isShut)) unit.complete = false;
  }
}

const bracketsOn = perWording(({ code }: Line): { closes: number; opens: number } => {
  let closes = 0;
  let opens = 0;
  for (const token of code) {
    if (isOpener(token)) opens++;
    else if (isCloser(token) && opens > 0) opens--;
    else if (isCloser(token)) closes++;
  }
  return closes + opens > 0 ? { closes, opens } : NO_BRACKETS;
});

const goesOn = perWording(({ row }: Line) => GOES_ON.test(row.text.trim()));
const goesOnAfterBrace = perWording(({ row }: Line) => GOES_ON.test(row.text.trim().replace(/^\{/, '')));

/** A line that closes brackets belongs to the outermost unit that opened one of them. */
function closeBrackets(stack: readonly Frame[], closes: number): { depth?: number; unmatched: boolean } {
  let left = closes;
  let depth: number | undefined;
  for (let index = stack.length - 1, frame; left > 0 && (frame = stack[index]); index--) {
    const closed = Math.min(left, frame.open);
    if (closed > 0) depth = index;
    frame.open -= closed;
    left -= closed;
  }
  return { depth, unmatched: left > 0 };
}

/** The depth of the innermost unit that has a bracket open, or starts left of this indentation. */
function holderOf(stack: readonly Frame[], indent: number): number {
  return stack.findLastIndex(({ unit, open }) => open > 0 || unit.head.indent < indent);
}

function continues(previous: Line, line: Line): boolean {
  if (line.startsIn) return true;
  return joins(previous.code.at(-1)) || joins(line.code[0]);
}

function joins(token: Token | undefined): boolean {
  return token?.text === '&&' || token?.text === '||' || token?.text === '\\';
}

function resumed(stack: readonly Frame[], line: Line): number | undefined {
  if (line.kind !== 'code' || !goesOn(line)) return undefined;
  const depth = holderOf(stack, line.indent + 1);
  const frame = stack[depth];
  if (!frame || frame.open > 0 || frame.unit.head.indent !== line.indent || frame.unit.head.kind !== 'code')
    return undefined;
  // After a finished statement or entry, a brace starts another.
  return line.code[0]?.text === '{' && /^[,;}]$/.test(frame.branch.code.at(-1)?.text ?? '') ? undefined : depth;
}

function startUnit(passage: HunkSide, head: Line, outer: Frame | undefined): Frame {
  const siblings = outer?.unit.children ?? passage.units;
  const unit: Unit = {
    head,
    own: [head],
    children: [],
    parent: outer?.unit,
    decorators: head.kind === 'code' && !isDecorator(head) ? decoratorsEnding(siblings) : NO_UNITS,
    decorates: undefined,
    last: head.index,
    complete: true,
    declares: undefined,
    withinTest: undefined,
    withinAssertion: undefined,
  };
  for (const decorator of unit.decorators) decorator.decorates = unit;
  siblings.push(unit);
  head.unit = unit;
  head.parent = outer?.branch;
  return { unit, open: 0, branch: head, hasBody: opensBody(head.code.at(-1)) };
}

function decoratorsEnding(units: readonly Unit[]): readonly Unit[] {
  const start = units.findLastIndex(({ head }) => head.kind !== 'comment' && !isDecorator(head)) + 1;
  return start === units.length ? NO_UNITS : units.slice(start).filter(({ head }) => head.kind !== 'comment');
}

function isDecorator({ kind, code, row }: Line): boolean {
  return kind === 'code' && '@#['.includes(code[0]?.text[0] ?? '') && DECORATOR.test(row.text.trim());
}

function addOwnLine(frame: Frame, line: Line): void {
  const { unit } = frame;
  // What stood between a header's brackets, such as parameters or a long condition, is part of the header.
  const first = line.code[0]?.text ?? '';
  const last = line.code.at(-1);
  const endsHeader =
    opensBody(last) && ((first !== '}' && !/^\w+$/.test(first)) || line.code.some(({ text }) => text === ')'));
  if (endsHeader && !frame.hasBody) {
    unit.children.length = 0;
    unit.own.length = 0;
    for (const each of line.passage.lines.slice(unit.head.index, line.index)) if (each.unit) adopt(unit, each);
  }
  adopt(unit, line);
  frame.hasBody ||= opensBody(last);
  if (!line.startsIn) frame.branch = line;
}

function opensBody(token: Token | undefined): boolean {
  return token?.text === '{' || token?.text === ':';
}

function adopt(unit: Unit, line: Line): void {
  unit.own.push(line);
  line.unit = unit;
  line.parent = unit.head.parent;
}
