import type { GitHost } from '../../platform/git/run.ts';
import type { Analyzer } from '../../platform/workers/analyzer.ts';
import type { CaptureScope } from '../snapshot/selection.ts';
import type { Reading } from './reading.ts';

export type Stage = 'resolve' | 'capture' | 'fetch' | 'read' | 'fold';

/** A stage has begun or moved on, so the one before it is done. */
export interface Progress {
  readonly stage: Stage;
  readonly message: string;
  /** This is given as soon as it is known. */
  readonly scope?: CaptureScope;
}

export const FETCHING: Progress = { stage: 'fetch', message: 'Fetching files that this partial clone lacks' };

/** What the command or the editor provides for making a reading. */
export interface Host extends GitHost {
  readonly analyzer: Analyzer;
  readonly onProgress?: (progress: Progress) => void;
  /** Returns the editor's own token for a forge's host. */
  readonly signIn?: (host: string, how: 'silently' | 'asking') => Promise<string | undefined>;
  /** Receives a diff's size in bytes before any work on it. */
  readonly onDiffSize?: (bytes: number) => void;
  /** Receives a large change unfolded, to show while it is being folded. */
  readonly onUnfolded?: (reading: Reading) => void;
}
