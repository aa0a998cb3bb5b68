// Picks the remarks of rules that are worth leaving one's place for. The rest stay beside their lines.
import { groupBy } from '../../common/collections.ts';
import { count } from '../../common/words.ts';
import { fileRole } from '../../languages/paths.ts';
import type { Remark } from '../../plan/plan.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import { isPartOfAssertion } from '../../syntax/signals.ts';
import { changedCode, MAX_IN_FILE, type FindingsByFile } from './finding.ts';

const MAX_STRAYS = 3;
const DIFFERS = /^differs /;

export function reportOddLines(files: readonly FileSyntax[], remarks: readonly Remark[]): FindingsByFile {
  const byLine = new Map(remarks.filter(({ kind }) => kind === 'odd').map((remark) => [remark.line, remark]));
  const odd = (byLine.size > 0 ? files : []).flatMap((file) =>
    changedCode(file.new)
      .filter(({ row }) => byLine.has(row.line))
      .map((line) => ({ file, line, remark: byLine.get(line.row.line) as Remark }))
      .filter(({ line, remark }) => !isExpected(line, remark)),
  );
  // Lines that stray from one example are told once. Many of them are a pattern of their own.
  const alike = groupBy(odd, ({ remark }) => `${remark.links?.[0]?.line ?? remark.line} ${remark.text}`);
  const told = [...alike.values()].flatMap(([{ file, line, remark }, ...others]) => {
    const isGroup = others.length > 0 && DIFFERS.test(remark.text);
    if (isGroup && others.length >= MAX_STRAYS) return [];
    const text = isGroup ? remark.text.replace(DIFFERS, `${count(others.length + 1, 'line')} differ `) : remark.text;
    return { kind: 'odd', file, line, text } as const;
  });
  return [...groupBy(told, ({ file }) => file)].map(([file, all]) => {
    const text = `${all[0].text}; ${count(all.length - 1, 'more odd line')} in this file`;
    return [file, all.length > MAX_IN_FILE ? [{ ...all[0], text }] : all];
  });
}

/** The setup of tests is meant to differ. */
function isExpected(line: Line, { text }: Remark): boolean {
  const role = fileRole(line.source.file.path);
  return role === 'docs' || (role === 'test' && DIFFERS.test(text) && !isPartOfAssertion(line));
}
