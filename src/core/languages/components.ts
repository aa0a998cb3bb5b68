// Vue, Svelte and Astro components, whose scripts are TypeScript.
import type { Span } from '../diff/model.ts';
import type { Language } from './language.ts';
import { typescript } from './typescript.ts';

/** Each tag has a line to itself, in the margin. Any other script is left as markup. */
const SCRIPT = /^(\ufeff?<script\b(?:"[^"]*"|'[^']*'|[^'">])*>[ \t]*\r?\n)([^]*?)^<\/script>/gm;
const OTHER_LANGUAGE = /\b(?:lang|type)=(?!["']?(?:[jt]s|typescript|module)\b)/;
const FRONT_MATTER = /^(\ufeff?\s*---[ \t]*\r?\n)([^]*?\n)---/g;
const MAX_SCRIPTS = 10;

export const component: Language = { ...typescript, files: /\.(?:vue|svelte|astro)$/, findScripts };

function findScripts(text: string): Span[] {
  if (text.split('\n<script').length > MAX_SCRIPTS) return [];
  const countLines = (end: number): number => text.slice(0, end).split('\n').length;
  return [...text.matchAll(FRONT_MATTER), ...text.matchAll(SCRIPT)].flatMap(
    ({ 1: tag = '', 2: script = '', index }) => {
      const start = index + tag.length;
      return OTHER_LANGUAGE.test(tag) ? [] : { start: countLines(start), end: countLines(start + script.length) - 1 };
    },
  );
}
