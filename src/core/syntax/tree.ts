// Reads the strings, comments, scopes, imports and errors out of a parse tree.
import type { Node } from '@vscode/tree-sitter-wasm';
import { memoized, partitionPoint } from '../common/collections.ts';
import { truncate } from '../common/words.ts';
import type { Span } from '../diff/model.ts';
import type { Language } from '../languages/language.ts';
import { MAX_DEPTH, type CodeScope } from './model.ts';
import type { Region } from './tokens.ts';

export interface TreeFacts {
  readonly regions: readonly Region[];
  /** Outer ones come first. */
  readonly scopes: readonly CodeScope[];
  readonly errors: readonly Span[];
  /** The lines of a component that are not its script. */
  readonly markup?: ReadonlySet<number>;
  /** These come from the whole file, and the rest only from the lines that were asked for. */
  readonly imports: readonly Span[];
}

/** Each walk passes over all that comes before its lines, so a file with many hunks shares its walks among them. */
const MAX_WALKS = 16;
const MAX_NAME_LENGTH = 80;
const END_OF_LINE = 2 ** 29;

const nodeRoles = memoized(({ nodes }: Language) => {
  const roles = ['import', 'function', 'type', 'control', 'string', 'comment'] as const;
  return new Map(roles.flatMap((role) => nodes[role].map((type) => [type, role] as const)));
});

/** `spans` are in order. Returns undefined if they are nested too deeply. */
export function readTree(root: Node, language: Language, spans: readonly Span[]): TreeFacts | undefined {
  const roles = nodeRoles(language);
  const regions: Region[] = [];
  const scopes: CodeScope[] = [];
  const imports = root.namedChildren.filter((node): node is Node => !!node && roles.get(node.type) === 'import');
  const open: { scope: CodeScope; endIndex: number }[] = [];
  let regionEnd = -1;

  for (const node of findNodes(root, [...roles.keys()], spans)) {
    const { type } = node;
    const role = roles.get(type);
    if (role === 'import') imports.push(node);
    if (!role || role === 'import' || node.startIndex < regionEnd || !node.isNamed) continue;
    if (role === 'string' || role === 'comment') {
      if (type === language.nodes.markupText) regions.push(...readMarkupText(node));
      else regions.push(readRegion(node, role, language));
      regionEnd = node.endIndex;
    } else {
      while ((open.at(-1)?.endIndex ?? Infinity) <= node.startIndex) open.pop();
      if (open.length === MAX_DEPTH) return undefined;
      const scope = readScope(node, role, language, open.at(-1)?.scope);
      if (!scope) continue;
      open.push({ scope, endIndex: node.endIndex });
      scopes.push(scope);
    }
  }
  const errors = findErrors(root).filter((error) => touches(spans, error));
  const importsByLine = new Map(imports.map((node) => [node.startPosition.row, nodeSpan(node)]));
  return { regions, scopes, errors, imports: [...importsByLine.values()].sort((a, b) => a.start - b.start) };
}

function touches(spans: readonly Span[], { start, end }: Span): boolean {
  const next = spans[partitionPoint(spans, (span) => span.end < start)];
  return !!next && next.start <= end;
}

/** Returns the nodes of these types that touch a span, outer ones first. */
export function findNodes(root: Node, types: string[], spans: readonly Span[]): Node[] {
  const nodes: Node[] = [];
  const step = Math.ceil(spans.length / MAX_WALKS);
  let walked = 0;
  for (let index = 0; index < spans.length; index += step) {
    const some = spans.slice(index, index + step);
    const [from, to] = [some[0]?.start ?? 1, some.at(-1)?.end ?? 0];
    for (const node of root.descendantsOfType(types, { row: from - 1, column: 0 }, { row: to, column: 0 })) {
      if (!node || node.startPosition.row < walked) continue;
      if (step === 1 || touches(some, nodeSpan(node))) nodes.push(node);
    }
    walked = to;
  }
  return nodes;
}

/** A missing token casts doubt on all that it should have closed, and a stray quote on all that follows. */
function findErrors(root: Node): Span[] {
  const errors: Span[] = [];
  const waiting = root.hasError ? [root] : [];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    const children = node.children.flatMap((child) => child ?? []);
    const opensString = node.isError && children.some(({ type }) => /^["'`]|string_start|heredoc/.test(type));
    if (node.isError || children.some((child) => child.isMissing))
      errors.push({ ...nodeSpan(node), ...(opensString && { end: Infinity }) });
    else for (const child of children) if (child.hasError) waiting.push(child);
  }
  return errors;
}

export function nodeSpan({ startPosition, endPosition }: Node): Span {
  const endsAtLineStart = endPosition.column === 0 && endPosition.row > startPosition.row;
  return { start: startPosition.row + 1, end: endPosition.row + (endsAtLineStart ? 0 : 1) };
}

function readRegion(node: Node, role: 'string' | 'comment', { docstrings }: Language): Region {
  const [start, end] = [node.startPosition, node.endPosition];
  const isDocstring =
    role === 'string' &&
    docstrings &&
    /^[rR]?(?:"""|''')/.test(node.text) &&
    node.parent?.type === 'expression_statement';
  // Some grammars count the line end as part of a line comment.
  const overruns = role === 'comment' && end.column === 0 && end.row > start.row;
  return {
    kind: isDocstring ? 'docstring' : role,
    startLine: start.row + 1,
    startColumn: start.column,
    endLine: overruns ? end.row : end.row + 1,
    endColumn: overruns ? END_OF_LINE : end.column,
  };
}

/** Markup drops the whitespace around each line break, so only the words between are data. */
function readMarkupText({ text, startPosition: { row, column } }: Node): Region[] {
  return text.split('\n').flatMap((part, index, parts) => {
    const from = index === 0 ? 0 : part.search(/[^ \t]|$/);
    const to = index === parts.length - 1 ? part.length : part.search(/(?<![ \t\r])[ \t\r]*$/);
    const line = row + 1 + index;
    const margin = index === 0 ? column : 0;
    const region = { startLine: line, startColumn: margin + from, endLine: line, endColumn: margin + to };
    return from < to ? { kind: 'string', ...region } : [];
  });
}

function readScope(
  node: Node,
  role: CodeScope['kind'],
  language: Language,
  parent: CodeScope | undefined,
): CodeScope | undefined {
  const { nodes } = language;
  const own = role === 'function' ? language.readScope?.(node) : undefined;
  if (own === null) return undefined;
  const kind = own?.kind ?? role;
  const span = nodeSpan(node);
  const start = own?.from ? own.from.startPosition.row + 1 : span.start;
  const body = node.childForFieldName('body') ?? node.childForFieldName('consequence') ?? findChild(node, nodes.body);
  // Finding a sibling takes a walk from the root, so it is done only for a body that starts on a later line.
  const beforeBody = body && body.startPosition.row >= span.start ? body.previousSibling?.endPosition.row : undefined;
  const header = { start, end: beforeBody === undefined ? span.start : beforeBody + 1 };
  const readName = (): string | undefined =>
    own ? own.name : (findChild(node, nodes.name)?.text ?? readOwnName(node) ?? readGivenName(node));
  const name = kind === 'control' ? undefined : readName()?.replace(/\s+/g, ' ');
  return { start, end: span.end, kind, name: name && truncate(name, MAX_NAME_LENGTH), header, parent };
}

function findChild(node: Node, types: readonly string[] | undefined): Node | undefined {
  return (types && node.namedChildren.find((child) => child && types.includes(child.type))) ?? undefined;
}

function readOwnName(node: Node): string | undefined {
  const name = node.childForFieldName('name')?.text;
  const receiver = node.childForFieldName('receiver')?.descendantsOfType('type_identifier')[0]?.text;
  if (name) return receiver ? `${receiver}.${name}` : name;
  let declarator = node.childForFieldName('declarator');
  for (let inner = declarator; inner; inner = inner.childForFieldName('declarator')) declarator = inner;
  return declarator?.text.replace(/\(.*/s, '') ?? node.childForFieldName('type')?.text.replace(/(?<=\w)[(<].*/s, '');
}

/** An anonymous function takes the name that it is assigned to, or the title of the call that it is passed to. */
function readGivenName({ parent }: Node): string | undefined {
  if (!parent) return undefined;
  if (!parent.type.startsWith('argument')) {
    const isBinding = /declarator$|^pair$|field_definition$|^assignment/.test(parent.type);
    const fields = isBinding ? ['name', 'key', 'property', 'left'] : [];
    return fields.map((field) => parent.childForFieldName(field)?.text).find((text) => text !== undefined);
  }
  const title = parent.firstNamedChild;
  const callee = parent.parent?.childForFieldName('function')?.text;
  return title?.type.includes('string') && callee && callee.length < 30 ? `${callee}(${title.text})` : undefined;
}
