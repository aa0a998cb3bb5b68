// What an export is about to write that should not leave the machine.
import { listSome } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { sideOf, SIDES } from '../../core/diff/model.ts';
import { linesWithSecrets } from '../../core/secrets/find.ts';
import { rowsWithSecrets } from '../../core/secrets/in-diff.ts';
import { locateFindings } from '../reading/findings.ts';
import type { Reading } from '../reading/reading.ts';
import type { ReviewState } from './review-store.ts';

/** A sentence, if there is any. The page holds every row of the diff and every comment. */
export function secretsInPage(reading: Reading, state: ReviewState): string | undefined {
  const added = locateFindings(reading).filter(({ kind }) => kind === 'secret');
  const others = reading.whole.diff.files.flatMap((file) =>
    SIDES.flatMap((side) => rowsWithSecrets(file, side, new Map())).map((row) => `${file.path}:${row[sideOf(row)]}`),
  );
  return warning([
    ...added.map(({ entry, line }) => `${entry.file.path}:${line}`),
    ...others,
    ...inThreads(reading, state.threads),
  ]);
}

export function secretsInComments(reading: Reading, { threads }: ReviewState): string | undefined {
  return warning(
    inThreads(
      reading,
      threads.filter(({ resolved }) => !resolved),
    ),
  );
}

function inThreads(reading: Reading, threads: ReviewState['threads']): string[] {
  const found = new Set(locateFindings(reading).flatMap(({ kind, diffLine }) => (kind === 'secret' ? diffLine : [])));
  return threads.flatMap(({ topic: { path, quote }, place, comments }) => {
    const text = [...quote.map((row) => row.slice(1)), ...comments.map(({ body }) => body)].join('\n');
    const holdsOne = place.rows.some(({ line }) => found.has(line)) || linesWithSecrets(text, path ?? '').length > 0;
    return holdsOne ? `a comment on ${path ?? 'the whole change'}` : [];
  });
}

function warning(places: readonly string[]): string | undefined {
  if (places.length === 0) return undefined;
  return `This export holds what looks like a secret, unmasked: ${escapeLabel(listSome([...new Set(places)]))}.`;
}
