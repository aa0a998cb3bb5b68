import { Refusal } from '../../core/common/errors.ts';
import { fileRows, isOnSide, type DiffFile, type Side } from '../../core/diff/model.ts';
import { encodeText } from '../../core/diff/text.ts';
import { sourceOf } from '../../core/syntax/read-syntax.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { OpenSnapshot } from './snapshot-store.ts';
import { readSide } from './sources.ts';

export interface CapturedFile {
  readonly bytes: Uint8Array;
  /** False when only the hunks are known. They then stand at their own lines, with empty lines between. */
  readonly whole: boolean;
}

const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_PADDED_LINES = 2_000_000;

/** One side of a changed file, as it was when captured. */
export async function capturedFile(
  open: OpenSnapshot,
  file: DiffFile,
  side: Side,
  host: GitHost,
): Promise<CapturedFile> {
  if (file.status === (side === 'old' ? 'added' : 'deleted')) return { bytes: new Uint8Array(), whole: true };
  const blob = await readSide(open, host, file, side, MAX_FILE_BYTES);
  if (blob) return { bytes: blob, whole: true };
  const source = file.content === 'text' ? sourceOf(file, side, new Map()) : undefined;
  if (source !== undefined) return { bytes: encodeText(source), whole: true };

  const rows = fileRows(file).filter((row) => isOnSide(row, side));
  if (file.hunks.length === 0 || rows.some((row) => row[side] > MAX_PADDED_LINES)) {
    throw new Refusal('context_unavailable', `The snapshot does not hold the content of ${file.path}.`);
  }
  const lines: string[] = [];
  for (const row of rows) lines[row[side] - 1] = row.text;
  return { bytes: encodeText(`${lines.join('\n')}\n`), whole: false };
}
