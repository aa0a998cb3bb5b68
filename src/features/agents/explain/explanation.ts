// `abridge.explanation/1`: an agent's own words about a change, with a receipt that says how little was checked.
import type { Note } from '../../../core/common/errors.ts';
import { count, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { ReceiptCheck } from '../../reading/receipt.ts';
import type { Packet } from '../evidence/packet.ts';
import { AGENTS, type AgentLogin, type AgentName } from '../../../platform/agents/agents.ts';

export interface ExplanationReceipt extends Pick<Packet, 'withheld' | 'leftOut' | 'crossingMoves'> {
  /** `partial`: the answer was cut short, or a part of the change could not be read. */
  readonly outcome: 'complete' | 'partial' | 'failed' | 'cancelled';
  readonly artifact: 'explanation' | 'none';
  readonly agent: {
    readonly name: AgentName;
    readonly version: string | null;
    /** The model that was asked for. Which model answered is not observed. */
    readonly model: string | null;
    readonly login: AgentLogin | null;
  };
  /** Null when there was nothing to explain, and no agent ran. */
  readonly sent: { readonly files: number; readonly bytes: number } | null;
  readonly coverage: 'unobserved';
  readonly usage: { readonly basis: 'unknown'; readonly tokens: null; readonly cost: null };
  readonly validation: readonly ReceiptCheck[];
  readonly notEnforced: readonly string[];
  readonly diagnostics: readonly Note[];
  readonly elapsedMs: number;
}

export interface Explanation {
  readonly schema: 'abridge.explanation/1';
  readonly snapshot: { readonly id: string };
  /** The text is exactly as the agent wrote it, so a view must make it inert. */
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

const LOGINS: Readonly<Record<AgentLogin, string>> = {
  subscription: 'your subscription',
  api_key: 'the API key that it is set up with',
  other: 'its own login',
};

/** Returns the line that goes above the agent's words, wherever they are shown. */
export function explanationLabel(receipt: ExplanationReceipt): string {
  const isCutShort = receipt.diagnostics.some(({ code }) => code === 'cancelled' || code === 'budget_exhausted');
  return `Written by ${describeAgent(receipt)}${isCutShort ? ', and cut short' : ''}. Abridge has not checked it.`;
}

/** Describes the receipt in escaped lines of a sentence or two. The cause of a failure comes first. */
export function describeExplanation(receipt: ExplanationReceipt): string[] {
  const { agent, sent, withheld, leftOut, crossingMoves, notEnforced } = receipt;
  const notes = receipt.diagnostics.map(({ message }) => message);
  if (!sent) return ['No changes, so no agent was run.', ...notes].map(escapeLabel);
  const size = `${count(sent.files, 'file')} (${count(sent.bytes, 'byte')})`;
  const listPathsAs = (what: string, files: readonly { readonly path: string }[]): string[] =>
    files.length > 0 ? [`${what}: ${listSome(files.map(({ path }) => path))}.`] : [];
  return [
    ...notes,
    `${describeAgent(receipt)} was given ${size}, read-only, on ${LOGINS[agent.login ?? 'other']}.`,
    ...listPathsAs('Withheld', withheld),
    ...listPathsAs('Not asked for', leftOut),
    ...(crossingMoves.length > 0 ? [`It was given only one end of ${count(crossingMoves.length, 'move')}.`] : []),
    'Coverage and usage were not observed: what it read, and what that cost, are unknown.',
    ...notEnforced.map((limit) => `Not enforced: ${limit}`),
  ].map(escapeLabel);
}

function describeAgent({ agent: { name, version } }: ExplanationReceipt): string {
  return [AGENTS[name].title, version].filter(Boolean).join(' ');
}
