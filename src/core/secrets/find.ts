// Finds and masks secrets, for everything that goes to a model or an agent and for excerpts of transcripts.
import { assignedSecrets } from './assigned.ts';
import { isConfiguration, secretValues } from './configuration.ts';
import { knownSecrets } from './known.ts';
import { labelledInCode, labelledInProse } from './labelled.ts';
import type { Secret } from './secret.ts';

export const MASK = '[redacted]';

/** The secrets come in order, and none overlaps another. With no path, the text is what a person or an agent wrote. */
export function findSecrets(text: string, path?: string): Secret[] {
  const found = [
    ...knownSecrets(text),
    ...(path === undefined ? labelledInProse(text) : [...labelledInCode(text), ...assignedSecrets(text)]),
    ...(path !== undefined && isConfiguration(path) ? secretValues(text) : []),
  ];
  const merged: Secret[] = [];
  for (const { start, end, isLikely } of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && start < last.end) {
      merged[merged.length - 1] = { ...last, end: Math.max(end, last.end), isLikely: isLikely || last.isLikely };
    } else if (end > start) merged.push({ start, end, isLikely });
  }
  return merged;
}

/** A file keeps its number of lines, so that its line numbers still hold. */
export function maskSecrets(text: string, path?: string): string {
  let [masked, from] = ['', 0];
  for (const { start, end } of findSecrets(text, path)) {
    masked += text.slice(from, start) + (path === undefined ? MASK : text.slice(start, end).replace(/[^\r\n]+/g, MASK));
    from = end;
  }
  return masked + text.slice(from);
}

/** Returns the lines, counted from 1, at which a likely secret starts. */
export function linesWithSecrets(text: string, path: string): number[] {
  let [line, from] = [1, 0];
  return findSecrets(text, path).flatMap(({ start, isLikely }) => {
    line += text.slice(from, start).split('\n').length - 1;
    from = start;
    return isLikely ? line : [];
  });
}
