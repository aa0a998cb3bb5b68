// What a hunk's heading says of where it came from.
import type * as vscode from 'vscode';
import { count, keepEnd } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { HunkEntry } from '../../../core/reading/inventory.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import { codeBlock, paragraph } from '../../abridge/vscode/workbench/inert.ts';
import { edgeCounts } from '../lookup.ts';
import { describeEntity, describeSession, formatDateTime, oneLine } from '../view/words.ts';

const MAX_PROMPTS = 2;
const MAX_PROMPT_LENGTH = 500;

/** `failures` are failed tests. `gaps` say only what the record lacks, and are common. */
export function listProvenanceFacts({ provenance }: Review, { id }: HunkEntry, only?: 'failures' | 'gaps'): string[] {
  const facts = provenance?.found?.lookup.hunks.get(id)?.facts ?? [];
  return facts
    .filter(({ kind }) => !only || only === (kind === 'last_test_failed' ? 'failures' : 'gaps'))
    .map(({ text }) => escapeLabel(text));
}

/** Each prompt goes in a code block, so that no link in it can be followed. */
export function renderOrigin(review: Review, hunk: HunkEntry): vscode.MarkdownString[] {
  const lookup = review.provenance?.found?.lookup;
  if (!lookup) return [];
  const turns = lookup.getHunkTurns(hunk.id);
  const prompts = turns
    .slice(0, MAX_PROMPTS)
    .flatMap(({ session, turn: { at, prompt, proposal } }) => [
      paragraph([`Asked of ${describeSession(session)}`, formatDateTime(at)].filter(Boolean).join(' · ')),
      codeBlock([oneLine(prompt ?? 'The source has no text for this prompt.', MAX_PROMPT_LENGTH)], 'text'),
      ...(proposal
        ? [
            paragraph('The agent had proposed'),
            codeBlock([oneLine(keepEnd(proposal, MAX_PROMPT_LENGTH), Infinity)], 'text'),
          ]
        : []),
    ]);
  const writer = turns.length === 0 ? lookup.getEdges({ kind: 'hunk', id: hunk.id }).find(edgeCounts)?.from : undefined;
  return [
    ...prompts,
    ...(turns.length > MAX_PROMPTS ? [paragraph(`And ${count(turns.length - MAX_PROMPTS, 'more prompt')}.`)] : []),
    ...(writer
      ? [paragraph('Written, with no recorded prompt, by'), codeBlock([describeEntity(lookup, writer)], 'text')]
      : []),
    ...listProvenanceFacts(review, hunk).map((fact) => paragraph(`⚠ ${fact}`)),
  ];
}
