// Colours from the shape of the tree. Grammars name their nodes alike, so one reading serves them all.
import type { Node, TreeCursor } from '@vscode/tree-sitter-wasm';
import type { Span } from '../diff/model.ts';
import type { Language } from '../languages/language.ts';

export const TOKEN_KINDS = [
  ...(['comment', 'string', 'number', 'keyword', 'type', 'function', 'variable', 'property', 'operator'] as const),
  ...(['storageKeyword', 'languageConstant', 'markupTag'] as const),
];
export type TokenKind = (typeof TOKEN_KINDS)[number];

/** A stretch of one line, in UTF-16 units. */
export interface HighlightToken {
  readonly start: number;
  readonly end: number;
  readonly kind: TokenKind;
}

const CONTROL_WORD =
  /^#|^(?:if|else|elif|elsif|elseif|unless|then|fi|for|foreach|while|until|do|done|loop|switch|case|esac|when|match|default|select|break|continue|goto|return|yield|await|try|catch|except|finally|rescue|ensure|begin|end|throw|raise|with|as|pass|assert|defer|go|range|import|export|from|package|using|use)$/;
const CONSTANT_NODE = /^(?:true|false|null|nil|none|undefined|this|self|super|iota|(?:boolean|null)(?:_literal)?)$/;
const NUMBER_NODE = /number|integer|^(?:int|float|real|imaginary)(?:_literal)?$|floating_point_literal/;
const TYPE_NODE =
  /^(?:(?:primitive|predefined|integral|floating_point|void|boolean)_type|(?:type|namespace|package)_identifier|constant)$/;
const NAME_NODE =
  /identifier|^(?:name|variable_name|command_name|(?:instance|class|global)_variable|simple_symbol|hash_key_symbol)/;
const EMBEDDED_CODE = /^(?:template_substitution|interpolation|command_substitution)$/;
const CALL_NODE = /call|invocation/;
/** Text that keeps the editor's plain colour. */
const PLAIN_NODE = /^(?:jsx_text|text|text_interpolation|uninterpreted|heredoc_redirect)$/;

interface Frame {
  readonly type: string;
  readonly field: string | null;
}

/** Tokens for the lines in `spans`, by 1-based line. Later tokens of a line lie on top of earlier ones. */
export function highlight(root: Node, language: Language, spans: readonly Span[]): Map<number, HighlightToken[]> {
  const tokens = new Map<number, HighlightToken[]>();
  const cursor = root.walk();
  const ancestors: Frame[] = [];
  let next = 0;

  const visit = (): boolean => {
    const { startPosition: start, endPosition: end } = cursor;
    while ((spans[next]?.end ?? Infinity) < start.row + 1) next++;
    if ((spans[next]?.start ?? Infinity) > end.row + 1) return false;
    const inString = ancestors.findLast((frame) => EMBEDDED_CODE.test(frame.type) || isString(language, frame.type));
    const kind = inString && !EMBEDDED_CODE.test(inString.type) ? undefined : classify(cursor, language, ancestors);
    for (let row = start.row; kind && row <= end.row; row++) {
      const line = tokens.get(row + 1) ?? [];
      line.push({ start: row === start.row ? start.column : 0, end: row === end.row ? end.column : Infinity, kind });
      tokens.set(row + 1, line);
    }
    return kind === undefined || kind === 'string';
  };

  for (let more = true; more;) {
    const frame = { type: cursor.nodeType, field: cursor.currentFieldName };
    if (visit() && cursor.gotoFirstChild()) ancestors.push(frame);
    else while (!cursor.gotoNextSibling() && (more = cursor.gotoParent())) ancestors.pop();
  }
  cursor.delete();
  return tokens;
}

function isString(language: Language, type: string): boolean {
  return type === 'heredoc_body' || (language.nodes.string.includes(type) && !PLAIN_NODE.test(type));
}

function classify(cursor: TreeCursor, language: Language, ancestors: readonly Frame[]): TokenKind | undefined {
  const type = cursor.nodeType;
  if (!cursor.nodeIsNamed) {
    if (CONTROL_WORD.test(type)) return 'keyword';
    if (/^\w/.test(type)) return 'storageKeyword';
    return /^[-+*/%=!&|^~?]+$|^[<>]=$|^:=$/.test(type) ? 'operator' : undefined;
  }
  if (language.nodes.comment.includes(type)) return 'comment';
  if (isString(language, type)) return 'string';
  if (CONSTANT_NODE.test(type)) return 'languageConstant';
  if (TYPE_NODE.test(type)) return 'type';
  if (NUMBER_NODE.test(type)) return 'number';
  if (!NAME_NODE.test(type) || /^(?:scoped|qualified|nested)_/.test(type)) return undefined;
  return classifyName(cursor, language, ancestors);
}

function classifyName(cursor: TreeCursor, language: Language, ancestors: readonly Frame[]): TokenKind {
  const field = cursor.currentFieldName;
  const text = cursor.nodeText;
  const [parent, grandparent] = [ancestors.at(-1), ancestors.at(-2)];
  const parentType = parent?.type ?? '';
  if (/^(?:self|cls|\$this)$/.test(text)) return 'languageConstant';
  if (field === 'name' && parentType.startsWith('jsx_')) return /^[A-Z]/.test(text) ? 'type' : 'markupTag';
  if (field === 'name' && language.nodes.function.includes(parentType)) return 'function';
  if (field === 'name' && language.nodes.type.includes(parentType)) return 'type';
  if (parentType === 'function_declarator' || parentType === 'decorator' || cursor.nodeType === 'command_name') {
    return 'function';
  }
  const isMember = /^(?:property|attribute|field|name)$/.test(field ?? '');
  const isCallee = CALL_NODE.test(parentType) && /^(?:function|method|name|macro)$/.test(field ?? '');
  if (isCallee || (isMember && parent?.field === 'function' && CALL_NODE.test(grandparent?.type ?? '')))
    return 'function';
  if (field === 'type' || field === 'constructor' || parentType === 'type') return 'type';
  if (/property|field/.test(cursor.nodeType) || (isMember && field !== 'name')) return 'property';
  return /^[A-Z]+[a-z]/.test(text) ? 'type' : 'variable';
}
