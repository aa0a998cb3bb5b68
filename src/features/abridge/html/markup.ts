// The only way that text gets into the page. A string is always text, so nothing has to remember to escape.
import { escapeLine } from '../../../core/diff/escape.ts';

export interface Markup {
  readonly html: string;
}

export type Content = Markup | string | false | undefined | readonly Content[];
type Attributes = Readonly<Record<string, string | boolean | undefined>>;

/** `name` is a tag with any classes after it, as in `div.row.added`. */
export function tag(name: string, content: Content = '', attributes: Attributes = {}): Markup {
  const [element, ...classes] = name.split('.');
  const all: Attributes = { class: classes.join(' '), ...attributes };
  const written = Object.entries(all).map(([key, value]) =>
    value === true ? ` ${key}` : value ? ` ${key}="${inert(value)}"` : '',
  );
  return { html: `<${element}${written.join('')}>${toHtml(content)}</${element}>` };
}

export function toHtml(content: Content): string {
  if (!content) return '';
  if (typeof content === 'string') return inert(content);
  return 'html' in content ? content.html : content.map(toHtml).join('');
}

function inert(text: string): string {
  return escapeLine(text).text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
