import type { GitHost } from '../../platform/git/run.ts';
import type { Analyzer } from '../../platform/workers/analyzer.ts';
import type { CaptureScope } from '../snapshot/selection.ts';
import type { Reading } from './reading.ts';

export type Stage = 'resolve' | 'capture' | 'fetch' | 'read' | 'fold';

/** A stage has begun or moved on. The one before it is done. */
export interface Progress {
  readonly stage: Stage;
  readonly message: string;
  /** Given as soon as it is known. */
  readonly scope?: CaptureScope;
}

export const FETCHING: Progress = { stage: 'fetch', message: 'Fetching files that this partial clone lacks' };

/** What an adapter lends to an operation. */
export interface Host extends GitHost {
  readonly analyzer: Analyzer;
  readonly onProgress?: (progress: Progress) => void;
  /** Is told a diff's size in bytes before any work on it. */
  readonly onDiffSize?: (bytes: number) => void;
  /** Is given a large change as it is, to read while it is being folded. */
  readonly onUnfolded?: (reading: Reading) => void;
}
