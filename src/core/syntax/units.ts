// Nests a hunk's lines by brackets first and indentation second. This needs no grammar, so it serves patches, unknown
// languages and parse errors alike.
import { CONTINUES_BLOCK, DECORATOR } from '../languages/spelling.ts';
import { MAX_DEPTH, Unit, type HunkSide, type Line } from './model.ts';
import { everyLine, firstLine, listUnits, matchDeclaration } from './queries.ts';
import { looksLikeTest } from './signals.ts';
import { bracketStep, type Token } from './tokens.ts';

/** After the first of these, or before the second, the next line goes on with the same expression. */
const LEADS_ON = new Set(['(', ',', '=', '+', '?', '=>', '??']);
const FOLLOWS_ON = new Set(['.', '?', ':', '+', '?.', '??', '->']);

interface Frame {
  readonly unit: Unit;
  /** The number of brackets that its own lines have left open. */
  open: number;
  /** The latest of its own lines. */
  branch: Line;
  /** One of its own lines opens a body. */
  hasBody: boolean;
}

/** Returns false if the lines are nested too deeply. The innermost units then hold the rest as their own lines. */
export function buildUnits(hunkSide: HunkSide, options: { useBrackets: boolean; endsFile: boolean }): boolean {
  const stack: Frame[] = [];
  let previous: Line | undefined;
  let isTooDeep = false;

  for (const line of hunkSide.lines) {
    if (line.kind === 'blank' && !line.startsIn) continue;
    const { closes, opens } = countBrackets(options.useBrackets ? line.code : []);
    const closed = closes > 0 ? closeBrackets(stack, closes) : undefined;
    let owner =
      closed?.depth ?? (previous && continuesLine(previous, line) ? stack.length - 1 : findResumed(stack, line));
    const depth = (owner ?? findHolder(stack, line.indent)) + 1;
    while (stack.length > depth) endUnit(stack.pop() as Frame, previous);
    if (owner === undefined && stack.length === MAX_DEPTH) {
      isTooDeep = true;
      owner = MAX_DEPTH - 1;
    }
    if (owner === undefined) stack.push(startUnit(line, stack.at(-1)));
    const frame = stack.at(-1);
    if (!frame) continue;
    if (owner !== undefined) addOwnLine(frame, line);
    const startsMidway = owner === undefined && (line.startsIn ?? continuesBlock(line, line.code[0]?.text === '{'));
    if (closed?.unmatched || startsMidway) frame.unit.complete = false;
    frame.open += opens;
    previous = line;
  }

  // What is still open may go on below the hunk, unless a closing bracket or the file's end says otherwise.
  for (const frame of stack) {
    endUnit(frame, previous);
    const isShut = previous?.unit === frame.unit && /[)\]};]$|^end$/.test(previous.code.at(-1)?.text ?? '');
    if (previous?.endsIn || !(options.endsFile || isShut)) frame.unit.complete = false;
  }
  for (const unit of listUnits(hunkSide.units)) describeUnit(unit);
  return !isTooDeep;
}

function countBrackets(code: readonly Token[]): { closes: number; opens: number } {
  let closes = 0;
  let opens = 0;
  for (const token of code) {
    const step = bracketStep(token);
    if (step < 0 && opens === 0) closes++;
    else opens += step;
  }
  return { closes, opens };
}

/** A line that closes brackets belongs to the outermost unit that opened one of them. */
function closeBrackets(stack: readonly Frame[], closes: number): { depth: number | undefined; unmatched: boolean } {
  let left = closes;
  let depth: number | undefined;
  for (let index = stack.length - 1; left > 0 && index >= 0; index--) {
    const frame = stack[index] as Frame;
    const closed = Math.min(left, frame.open);
    if (closed > 0) depth = index;
    frame.open -= closed;
    left -= closed;
  }
  return { depth, unmatched: left > 0 };
}

/** Returns the depth of the innermost unit that has a bracket open, or starts left of this indentation. */
function findHolder(stack: readonly Frame[], indent: number): number {
  return stack.findLastIndex(({ unit, open }) => open > 0 || unit.head.indent < indent);
}

function continuesLine(previous: Line, line: Line): boolean {
  const joins = (token: Token | undefined): boolean =>
    token?.text === '&&' || token?.text === '||' || token?.text === '\\';
  return !!line.startsIn || joins(previous.code.at(-1)) || joins(line.code[0]);
}

function continuesBlock({ row }: Line, afterBrace = false): boolean {
  return CONTINUES_BLOCK.test(afterBrace ? row.text.trim().slice(1) : row.text.trim());
}

/** Returns the depth of the unit that a line such as `else:` goes on with. */
function findResumed(stack: readonly Frame[], line: Line): number | undefined {
  if (line.kind !== 'code' || !continuesBlock(line)) return undefined;
  const depth = findHolder(stack, line.indent + 1);
  const frame = stack[depth];
  if (!frame || frame.open > 0 || frame.unit.head.indent !== line.indent || frame.unit.head.kind !== 'code')
    return undefined;
  // After a finished statement or entry, a brace starts another.
  return line.code[0]?.text === '{' && /^[,;}]$/.test(frame.branch.code.at(-1)?.text ?? '') ? undefined : depth;
}

function startUnit(head: Line, outer: Frame | undefined): Frame {
  const siblings = outer?.unit.children ?? head.hunkSide.units;
  let decorators = 0;
  for (let index = siblings.length - 1; head.kind === 'code' && index >= 0; index--) {
    const above = (siblings[index] as Unit).head;
    if (isDecorator(above) && !isDecorator(head)) decorators++;
    else if (above.kind !== 'comment') break;
  }
  head.parent = outer?.branch;
  const unit = new Unit(head);
  if (decorators > 0) unit.takeDecorators(decorators);
  return { unit, open: 0, branch: head, hasBody: opensBody(head) };
}

function endUnit({ unit, open }: Frame, last: Line | undefined): void {
  unit.last = last?.index ?? 0;
  if (open > 0) unit.complete = false;
}

function isDecorator({ kind, code, row }: Line): boolean {
  return kind === 'code' && '@#['.includes(code[0]?.text[0] ?? '') && DECORATOR.test(row.text.trim());
}

function addOwnLine(frame: Frame, line: Line): void {
  const { unit } = frame;
  const first = line.code[0]?.text ?? '';
  const endsHeader =
    opensBody(line) && ((first !== '}' && !/^\w+$/.test(first)) || line.code.some(({ text }) => text === ')'));
  // What stood between a header's brackets, such as parameters or a long condition, is part of the header.
  if (endsHeader && !frame.hasBody) {
    unit.children = [];
    unit.own = [];
    for (const each of line.hunkSide.lines.slice(unit.head.index, line.index)) if (each.unit) unit.addLine(each);
  }
  unit.addLine(line);
  frame.hasBody ||= opensBody(line);
  if (!line.startsIn) frame.branch = line;
}

function opensBody({ code }: Line): boolean {
  const last = code.at(-1)?.text;
  return last === '{' || last === ':';
}

function describeUnit(unit: Unit): void {
  const { head } = unit;
  const opener = head.parent?.code.at(-1)?.text ?? '';
  const second = head.code[1]?.text;
  unit.continuesParent = LEADS_ON.has(opener) || FOLLOWS_ON.has(head.code[0]?.text ?? '');
  unit.isEntry =
    unit.continuesParent ||
    opener === '[' ||
    head.hunkSide.lines[unit.last]?.code.at(-1)?.text === ',' ||
    (opener === '{' && (second === ':' || second === '=>'));
  if (head.source.language && head.kind === 'code' && !head.startsIn && !unit.decorates) noteDeclaration(unit);
  unit.isTest = looksLikeTest(unit);
}

function noteDeclaration(unit: Unit): void {
  const { head } = unit;
  const top = firstLine(unit).number;
  let scope;
  for (let each = head.scope; each && each.start >= top; each = each.parent) if (each.kind !== 'control') scope = each;
  if (!scope?.name || scope.kind === 'control') {
    const { language, parsed } = head.source;
    const mayDeclare = !parsed || language?.declares.value?.test(head.row.text.trim());
    const declaration = mayDeclare ? matchDeclaration(language, head.row.text) : undefined;
    if (!parsed || declaration?.kind === 'value') unit.declares = declaration;
    return;
  }
  const { kind, name, end } = scope;
  unit.declares = { kind, name };
  // The tree knows where a declaration ends, which indentation can only suggest.
  unit.complete =
    head.sure &&
    end <= (head.hunkSide.lines[unit.last]?.number ?? 0) &&
    everyLine(unit, (line) => line.index < head.index || line.kind !== 'code' || line.number <= end);
}
