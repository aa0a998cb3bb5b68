// Lets a component be parsed as its script alone. Each other line is one opaque string, of which no rule can prove anything.
import { contains, spanLines, type Span } from '../diff/model.ts';
import type { Language } from '../languages/language.ts';
import type { Region } from './tokens.ts';
import type { TreeFacts } from './tree.ts';

/** Empties the lines that are not script, so that the others keep their numbers. */
export function keepScripts(text: string, { findScripts }: Language): string {
  const scripts = findScripts?.(text);
  if (!scripts) return text;
  const lines = text.split('\n').map((line, index) => (scripts.some((span) => contains(span, index + 1)) ? line : ''));
  return lines.join('\n');
}

export function addMarkup(
  facts: TreeFacts,
  text: string,
  { findScripts }: Language,
  spans: readonly Span[],
): TreeFacts {
  const scripts = findScripts?.(text);
  if (!scripts) return facts;
  const lines = text.split('\n');
  const markup = spans.flatMap(spanLines).filter((line) => !scripts.some((span) => contains(span, line)));
  const strings = markup.flatMap((line): Region | [] => {
    const written = lines[line - 1] ?? '';
    const startColumn = written.search(/\S/);
    return startColumn < 0
      ? []
      : { kind: 'string', startLine: line, startColumn, endLine: line, endColumn: written.length };
  });
  const regions = [...facts.regions, ...strings].sort((a, b) => a.startLine - b.startLine);
  return { ...facts, regions, markup: new Set(markup) };
}
