// The remarks of rules that are worth leaving one's place for. The rest stay beside their lines.
import { groupBy } from '../../common/collections.ts';
import { count, truncate } from '../../common/words.ts';
import { fileRole } from '../../languages/paths.ts';
import type { Remark } from '../../plan/plan.ts';
import type { Line } from '../../syntax/model.ts';
import { isPartOfAssertion } from '../../syntax/signals.ts';
import type { Changes } from './changes.ts';
import { MAX_IN_FILE, type Fact } from './finding.ts';

const MAX_QUOTED_LENGTH = 50;
const MAX_STRAYS = 3;
const DIFFERS = /^differs /;
const AMONG_COPIES = /^differs from the \d+ alike/;

export function oddFacts({ lines }: Changes, remarks: readonly Remark[]): Fact[] {
  const byLine = new Map(remarks.flatMap((remark) => (remark.kind === 'odd' ? [[remark.line, remark] as const] : [])));
  const odd = [...lines.values()]
    .flatMap((changed) => [...changed.old, ...changed.new].filter(({ row }) => byLine.has(row.line)))
    .flatMap((line) => {
      const remark = byLine.get(line.row.line);
      return remark && !isExpected(line, remark) ? { line, remark } : [];
    });
  // Those that stray from one example are told once. Many of them are a pattern of their own.
  const alike = groupBy(odd, ({ remark }) => `${remark.links?.[0]?.line ?? remark.line} ${remark.text}`);
  const facts = [...alike.values()].flatMap(([{ line, remark }, ...others]): Fact | [] => {
    const isGroup = others.length > 0 && DIFFERS.test(remark.text);
    if (isGroup && others.length >= MAX_STRAYS) return [];
    const quoted = truncate(line.row.text.trim().replace(/\s+/g, ' '), MAX_QUOTED_LENGTH);
    const text = isGroup
      ? remark.text.replace(DIFFERS, `${count(others.length + 1, 'line')} differ `)
      : remark.text + (AMONG_COPIES.test(remark.text) ? `: ${quoted}` : '');
    return { kind: 'odd', file: line.passage.file, row: line.row, text };
  });
  return [...groupBy(facts, ({ file }) => file).values()].flatMap((inFile) => {
    const [first, ...others] = inFile;
    const text = `${first.text}; ${count(others.length, 'more odd line')} in this file`;
    return inFile.length > MAX_IN_FILE ? { ...first, text } : inFile;
  });
}

/** Signatures, fields, imports and the setup of tests are meant to differ, and a removed copy can do no harm. */
function isExpected(line: Line, { text }: Remark): boolean {
  const role = fileRole(line.passage.file.path);
  if (role === 'docs') return true;
  if (!DIFFERS.test(text)) return false;
  if (role === 'test' && !isPartOfAssertion(line)) return true;
  const isSignature =
    line.unit?.head === line && line.unit.declares?.kind === 'function' && line.unit.last > line.index;
  const isImport = !!line.passage.language?.imports?.start.test(line.row.text.trim());
  const isField = line.scope?.kind === 'type' && !line.code.some((token) => /^[=(@]/.test(token.text));
  return AMONG_COPIES.test(text) && (isSignature || isField || isImport || line.passage.side === 'old');
}
