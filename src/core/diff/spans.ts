import type { Span } from './model.ts';

/** Joins ascending line numbers into spans. */
export function toSpans(lines: Iterable<number>): Span[] {
  const spans: { start: number; end: number }[] = [];
  for (const line of lines) {
    const last = spans.at(-1);
    if (last?.end === line - 1) last.end = line;
    else spans.push({ start: line, end: line });
  }
  return spans;
}

export function contains(span: Span, line: number): boolean {
  return span.start <= line && line <= span.end;
}

export function spanLines({ start, end }: Span): number[] {
  return Array.from({ length: end - start + 1 }, (_, offset) => start + offset);
}
