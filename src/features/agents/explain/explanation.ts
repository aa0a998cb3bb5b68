// `abridge.explanation/1`: an agent's own words about a change, and an account of how little is known of them.
import type { Note } from '../../../core/common/note.ts';
import type { Check } from '../../reading/receipt.ts';
import type { Packet } from '../evidence/packet.ts';
import type { AgentName, Login } from './agent.ts';

export interface ExplanationReceipt extends Pick<Packet, 'withheld' | 'leftOut' | 'crossingMoves'> {
  /** `partial`: the answer was cut short, or a part of the change could not be read. */
  readonly outcome: 'complete' | 'partial' | 'failed' | 'cancelled';
  readonly artifact: 'explanation' | 'none';
  readonly agent: {
    readonly name: AgentName;
    readonly version: string | null;
    /** As it was asked for. Which model answered is not observed. */
    readonly model: string | null;
    readonly login: Login | null;
  };
  /** Null when there was nothing to explain, and no agent ran. */
  readonly sent: { readonly files: number; readonly bytes: number } | null;
  readonly coverage: 'unobserved';
  readonly usage: { readonly basis: 'unknown'; readonly tokens: null; readonly cost: null };
  readonly validation: readonly Check[];
  readonly notEnforced: readonly string[];
  readonly diagnostics: readonly Note[];
  readonly elapsedMs: number;
}

export interface Explanation {
  readonly schema: 'abridge.explanation/1';
  readonly snapshot: { readonly id: string };
  /** Exactly as the agent wrote it, so a view must make it inert. */
  readonly text: string;
  readonly receipt: ExplanationReceipt;
}

export const UNOBSERVED: Pick<ExplanationReceipt, 'coverage' | 'usage' | 'validation'> = {
  coverage: 'unobserved',
  usage: { basis: 'unknown', tokens: null, cost: null },
  validation: [
    { check: 'explanation', state: 'not_performed', detail: "Whether the agent's words are true or complete." },
    {
      check: 'behaviour',
      state: 'not_performed',
      detail: 'Whether the change builds, passes its tests or is correct.',
    },
  ],
};
