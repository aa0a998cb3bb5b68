// All text enters the page through this file. A string is always escaped, so no caller has to remember to.
import { escapeLine } from '../../../core/diff/escape.ts';

export interface Markup {
  readonly html: string;
}

export type HtmlContent = Markup | string | false | undefined | readonly HtmlContent[];
type Attributes = Readonly<Record<string, string | boolean | undefined>>;

/** `name` is a tag with any classes after it, as in `div.row.added`. */
export function tag(name: string, content: HtmlContent = '', attributes: Attributes = {}): Markup {
  const [element, ...classes] = name.split('.');
  const all: Attributes = { class: classes.join(' '), ...attributes };
  const written = Object.entries(all).map(([key, value]) =>
    value === true ? ` ${key}` : value ? ` ${key}="${escapeHtml(value)}"` : '',
  );
  return { html: `<${element}${written.join('')}>${toHtml(content)}</${element}>` };
}

export function toHtml(content: HtmlContent): string {
  if (!content) return '';
  if (typeof content === 'string') return escapeHtml(content);
  return 'html' in content ? content.html : content.map(toHtml).join('');
}

function escapeHtml(text: string): string {
  return escapeLine(text).text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
