import * as z from 'zod';
import { digest } from '../../core/common/digest.ts';
import type { Utf16 } from '../../core/diff/decode.ts';
import { encodeText } from '../../core/diff/text.ts';
import type { Trees } from '../../platform/git/objects.ts';

export const snapshotIdSchema = z.string().regex(/^[0-9a-f]{64}$/);

export interface SnapshotContent {
  /** The diff, exactly as git wrote it or as the patch came. */
  readonly bytes: Uint8Array;
  /** Null for a patch, which is never bound to a repository. */
  readonly trees: Trees | null;
  readonly conflicted: readonly string[];
  /** The changed paths that a filter left out of the diff. */
  readonly excluded: readonly string[];
  /** How many renames have both of their paths among those. */
  readonly excludedRenames?: number;
  /** Set for a patch in UTF-16 with no byte order mark, which version 0.1.0 took and stored. */
  readonly encoding?: Utf16;
}

export interface Snapshot extends SnapshotContent {
  readonly id: string;
}

export function toSnapshot(content: SnapshotContent): Snapshot {
  const { bytes, trees, conflicted, excluded, excludedRenames, encoding } = content;
  // No path is empty, so the two lists cannot be mistaken for each other.
  const paths = [...conflicted, ...(excluded.length > 0 ? ['', excluded.join('\0')] : [])];
  const id = digest('abridge.snapshot/1', bytes, trees?.old ?? '', trees?.new ?? '', ...paths.map(encodeText));
  return { id, bytes, trees, conflicted, excluded, excludedRenames, encoding };
}

export function countExcludedFiles({ excluded, excludedRenames = 0 }: Snapshot): number {
  return excluded.length - excludedRenames;
}
