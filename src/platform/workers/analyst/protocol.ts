// Between the extension and its own worker thread, which are built together.
import type { Folds } from '../../../core/reading/folds.ts';
import type { FoldRequest, HighlightRequest, Highlights } from '../analyzer.ts';

export type Job =
  /** Text crosses threads far faster than parsed rows do, so the worker parses it again. */
  | (Omit<FoldRequest, 'diff'> & { readonly kind: 'analyze'; readonly text: string })
  | (HighlightRequest & { readonly kind: 'highlight' });

export interface Results {
  readonly analyze: Folds;
  readonly highlight: Highlights;
}

export interface Question {
  readonly id: number;
  readonly job: Job;
}

export type Answer = { readonly id: number } & (
  | { readonly kind: 'progress'; readonly done: number }
  | { readonly kind: 'result'; readonly result: Results[keyof Results] }
  | { readonly kind: 'error'; readonly message: string }
);
