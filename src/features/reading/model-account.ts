// The part of a receipt that describes a model's run. It is public, as JSON.
import type { Withheld } from '../../core/secrets/withheld.ts';
import type { Abilities, ModelRoute, TokenCounts } from '../../platform/llm/backend.ts';
import type { Effort } from '../../platform/llm/conversation/caller.ts';
import type { RunFailure } from '../../platform/llm/conversation/failure.ts';
import type { BudgetAmounts } from '../../platform/llm/conversation/limits.ts';
import type { Cost } from '../../platform/llm/rates.ts';

export interface PartitionAccount extends Effort {
  readonly id: string;
  readonly changedLines: number;
  readonly state: 'waiting' | 'running' | 'accepted' | 'fallback' | 'unfinished';
  readonly delivery: 'fresh' | 'cache' | 'resumed';
  /** Why no earlier plan could be used. */
  readonly miss: string | null;
  readonly failure: RunFailure | null;
  readonly files: readonly string[];
  readonly summary: { readonly text: string; readonly by: 'model'; readonly checked: false } | null;
}

export interface ModelAccount extends ModelRoute {
  readonly run: string;
  readonly resumes: string | null;
  readonly abilities: Abilities;
  readonly policy: string;
  readonly question: string | null;
  readonly withheld: readonly Withheld[];
  readonly budget: { readonly limits: BudgetAmounts; readonly spent: BudgetAmounts };
  readonly partitions: readonly PartitionAccount[];
}

export interface Usage {
  readonly calls: number;
  readonly attempts: number;
  readonly toolCalls?: number;
  readonly toolBytes?: number;
  /** `historic`: spent when the run was made, not now. */
  readonly period?: 'current' | 'historic';
  /** `estimated`: reported for some attempts, and estimated from sizes for the others. Absent with no attempts. */
  readonly basis?: 'reported' | 'estimated' | 'unknown';
  readonly tokens?: TokenCounts | null;
  readonly cost?: Cost | null;
}
