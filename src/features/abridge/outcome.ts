// What the terminal and the HTML export both say ahead of a reading diff. Outside text is escaped here.
import { formatNumber } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { describeReason } from '../../core/reading/describe.ts';
import type { Receipt } from '../reading/receipt.ts';
import { describeResult } from '../reading/summary.ts';
import {
  describeInabilities,
  describePartitions,
  describeRoute,
  describeUsage,
  describeWithheld,
  SUMMARIES_HEADING,
} from '../refine/text.ts';

const OUTCOMES = { complete: '', partial: 'Partial: ', cancelled: 'Cancelled: ' } as const;

export function describeOutcome(receipt: Receipt): string {
  return OUTCOMES[receipt.outcome] + describeResult(receipt);
}

/** Returns no text when nothing is folded. */
export function describeFolded({ lines }: Receipt): string {
  const folded = lines.omitted.map((total) => `${formatNumber(total.lines)} ${describeReason(total)}`).join(', ');
  return folded && `Folded: ${folded}.`;
}

export function describeModelRun({ model, usage }: Receipt): string[] {
  if (!model) return [];
  const summaries = model.partitions.flatMap(({ id, summary }) =>
    summary ? `  ${id}: ${escapeLabel(summary.text)}` : [],
  );
  return [
    `Run ${model.run}, ${describeRoute(model)}. ${describePartitions(model)}`,
    describeUsage(usage),
    ...describeInabilities(model, model.abilities),
    ...describeWithheld(model.withheld),
    ...(model.question === null ? [] : [`Your question: ${escapeLabel(model.question)}`]),
    // A lone summary is in the overview, though perhaps cut too short for an answer to a question.
    ...(summaries.length > (model.partitions.length === 1 && model.question === null ? 1 : 0)
      ? [`${SUMMARIES_HEADING}:`, ...summaries]
      : []),
  ];
}
