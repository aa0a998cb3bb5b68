// HTML, and the templates of components. A line is named by the elements around it.
import type { Node } from '@vscode/tree-sitter-wasm';
import type { AtomWriter, Format, Leaf } from './atoms.ts';

/** A browser drops the whitespace beside these tags. */
const BLOCK_TAG =
  /^(?:html|head|body|title|meta|link|script|style|main|header|footer|nav|section|article|aside|div|p|h[1-6]|hr|br|[uod]l|li|d[td]|table|t(?:head|body|foot|[rdh])|caption|form|fieldset|legend|option|figure|figcaption|blockquote|details|summary|dialog)$/;
/** In these elements whitespace is content, or another language's. */
const KEEPS_WHITESPACE =
  /^<(?:pre|textarea|code|script)\b|^<(?:template|style)\b[^>]*\blang=(?!["']?(?:s?css|less|postcss))|white-?space|mermaid|markdown|\bmath|katex/i;
/** Text with one of these is a server's template, whose strings may hold spaces and whose lines may be statements. */
const TEMPLATE_TAG = /\{[{%#]|[%}]\}|^\s*[%#@]/m;
const VOID_TAG = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const LANDMARK = /^(?:head|nav|header|main|footer|aside|form|table|script|style|[A-Z].*|.+-.+)$/;
const NAMES_SHOWN = 3;

export const html: Format = {
  grammar: 'html',
  files: /\.html?$/,
  names: { element: nameElement, script_element: nameElement, style_element: nameElement },
  joinNames: (names) => names.slice(-NAMES_SHOWN).join(' › '),
  wrappers: ['element', 'start_tag', 'self_closing_tag'],
  read: readMarkup,
  spaceMatters,
};

const component = (grammar: string): Format => ({
  ...html,
  grammar,
  files: new RegExp(`\\.${grammar}$`),
  names: { element: nameElement, style_element: nameElement },
});

const vue: Format = {
  ...component('vue'),
  // Any other element at the top is a block in some other language.
  read: (node, out) =>
    node.type === 'element' && out.parent?.type === 'document' ? out.addLines(node) : readMarkup(node, out),
  // Vue keeps a space between two elements, but drops a line break.
  breakMatters: (before, after) => before.text.endsWith('>') && after.text === '<' && spaceMatters(before, after),
};

export const COMPONENT_FORMATS = [vue, component('svelte'), component('astro')];

function spaceMatters(before: Leaf, after: Leaf): boolean {
  const isInInterpolation = after.parent?.type === 'interpolation' && after.text !== '{{';
  return !isInInterpolation && !isInsideTag(after) && !isBlockEdge(before) && !isBlockEdge(after);
}

function readMarkup(node: Node, out: AtomWriter): boolean {
  const { type } = node;
  if (type.endsWith('element')) return KEEPS_WHITESPACE.test(node.firstChild?.text ?? '') && out.addLines(node);
  if (type === 'doctype') return out.addLines(node, [node.text.replace(/^<!doctype/i, '<!doctype')]);
  if (type === '/>' && VOID_TAG.test(out.parent?.firstNamedChild?.text ?? '')) return out.addLines(node, ['>']);
  // A site generator reads front matter as YAML.
  if (type === 'text' && /^\W?(?:---|\+\+\+)/.test(node.text)) return out.addLines(node);
  if (type === 'quoted_attribute_value') return out.addString(node);
  if (type === 'text' && !TEMPLATE_TAG.test(node.text)) return out.addWords(node);
  const isOneLine = type === 'raw_text' && out.parent?.type === 'interpolation' && !node.text.trim().includes('\n');
  if (type !== 'text' && out.parent?.type !== 'style_element' && !isOneLine) return false;
  // Indentation means nothing in a style sheet or around a template's tags.
  return node.childCount === 0 && out.addLines(node, node.text.split('\n').map(trimSpaces));
}

function trimSpaces(line: string): string {
  return line.slice(line.search(/[^ \t]|$/), line.search(/(?<![ \t\r])[ \t\r]*$/));
}

function nameElement({ firstChild }: Node): string | undefined {
  const tag = firstChild?.firstNamedChild?.text ?? '';
  const text = firstChild?.text ?? '';
  const id = /\sid=["']([\w-]+)["']/.exec(text)?.[1];
  const className = /\sclass=["']([\w-]+)/.exec(text)?.[1];
  if (id) return `${tag}#${id}`;
  return LANDMARK.test(tag) ? tag : className && `${tag}.${className}`;
}

function isInsideTag({ text, parent }: Leaf): boolean {
  return /_tag$|attribute$/.test(parent?.type ?? '') && !/^<\/?$/.test(text);
}

function isBlockEdge({ text, parent }: Leaf): boolean {
  if (text.startsWith('<!doctype')) return true;
  return !!parent?.type.endsWith('_tag') && BLOCK_TAG.test(parent.firstNamedChild?.text ?? '');
}
