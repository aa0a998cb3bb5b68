// An explanation's label and receipt in plain words. Outside text in them is already inert.
import { count, listSome } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Login } from './agent.ts';
import { AGENTS } from './agents.ts';
import type { ExplanationReceipt } from './explanation.ts';

const LOGINS: Readonly<Record<Login, string>> = {
  subscription: 'your subscription',
  api_key: 'the API key that it is set up with',
  other: 'its own login',
};

/** Goes above the agent's words, wherever they are shown. */
export function explanationLabel(receipt: ExplanationReceipt): string {
  const isCutShort = receipt.diagnostics.some(({ code }) => code === 'cancelled' || code === 'budget_exhausted');
  return `Written by ${describeAgent(receipt)}${isCutShort ? ', and cut short' : ''}. Abridge has not checked it.`;
}

/** One sentence or two to a line. The cause of a failure comes first. */
export function describeExplanation(receipt: ExplanationReceipt): string[] {
  const { agent, sent, withheld, leftOut, crossingMoves, notEnforced } = receipt;
  const notes = receipt.diagnostics.map(({ message }) => message);
  if (!sent) return ['No changes, so no agent was run.', ...notes].map(escapeLabel);
  const listed = (what: string, files: readonly { readonly path: string }[]): string[] =>
    files.length > 0 ? [`${what}: ${listSome(files.map(({ path }) => path))}.`] : [];
  return [
    ...notes,
    `${describeAgent(receipt)} was given ${count(sent.files, 'file')} (${count(sent.bytes, 'byte')}), read-only, on ${LOGINS[agent.login ?? 'other']}.`,
    ...listed('Withheld', withheld),
    ...listed('Not asked for', leftOut),
    ...(crossingMoves.length > 0 ? [`It was given only one end of ${count(crossingMoves.length, 'move')}.`] : []),
    'Coverage and usage were not observed: what it read, and what that cost, are unknown.',
    ...notEnforced.map((limit) => `Not enforced: ${limit}`),
  ].map(escapeLabel);
}

function describeAgent({ agent: { name, version } }: ExplanationReceipt): string {
  return [AGENTS[name].title, version].filter(Boolean).join(' ');
}
