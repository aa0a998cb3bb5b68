// Style sheets. A line is named by its selectors.
import type { Node } from '@vscode/tree-sitter-wasm';
import type { Format, Leaf } from './atoms.ts';

const MAX_SELECTOR_LENGTH = 500;

export const css: Format = {
  grammar: 'css',
  files: /\.(?:css|scss|less|pcss)$/,
  names: Object.fromEntries(
    ['rule_set', 'media_statement', 'supports_statement', 'keyframes_statement', 'at_rule'].map((type) => [
      type,
      nameRule,
    ]),
  ),
  joinNames: (names) => names.join(' › '),
  read(node, out) {
    // A block's last declaration needs no semicolon, so `finish` gives each one its own.
    if (node.type === ';' && out.parent?.type === 'declaration') return true;
    return node.type === 'string_value' && out.addString(node);
  },
  finish(node, out) {
    if (node.type === 'declaration') out.addMark(';');
  },
  // `a b` differs from `ab`, `a :hover` from `a:hover`, and `calc(1px + 2px)` from `calc(1px+2px)`.
  spaceMatters: (before, after) =>
    !/^[{};,(]$/.test(before.text) &&
    !/^(?:[{};,)]|!important)$/.test(after.text) &&
    !isSeparator(before) &&
    !isSeparator(after),
};

/** The name is spaced in one way, so that it stays the same when the rule is reformatted. */
function nameRule({ text }: Node): string {
  const selector = text
    .slice(0, MAX_SELECTOR_LENGTH)
    .replace(/[{;].*/s, '')
    .replace(/\s+/g, ' ');
  const spaced = selector.replace(/ ?([>+~]) ?/g, ' $1 ').replace(/ ?, ?/g, ', ');
  return spaced
    .replace(/(\([\w-]+): ?/g, '$1: ')
    .replaceAll("'", '"')
    .trim();
}

function isSeparator({ text, parent }: Leaf): boolean {
  if (text === ':') return parent?.type === 'declaration' || parent?.type === 'feature_query';
  return /^[>+~]$/.test(text) && !!parent?.type.endsWith('_selector');
}
