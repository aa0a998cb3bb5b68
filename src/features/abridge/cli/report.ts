// What the command says beside a reading diff, or in place of one.
import { count, formatNumber, listSome, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { toSpans } from '../../../core/diff/spans.ts';
import { visibleFindings } from '../../reading/findings.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeUnparsed, type Receipt } from '../../reading/receipt.ts';
import { describeNotes, describeScope, describeSettings, describeTime } from '../../reading/summary.ts';
import type { Forecast } from '../../refine/forecast.ts';
import type { Runs } from '../../refine/run-store.ts';
import {
  describeFiles,
  describeForecast,
  describeLimits,
  describeRoute,
  describeRun,
  describeWithheld,
} from '../../refine/text.ts';
import { describeSince } from '../../review/text/progress.ts';
import { describeFindingPlace, describeFolded, describeModelRun, describeOutcome } from '../overview.ts';
import { commandFor } from './selection.ts';

const MAX_FINDINGS = 8;
const MAX_RANGES = 20;

export function summarise(reading: Reading): string {
  const { capture, receipt, since, folds } = reading;
  return [
    describeScope(capture.scope),
    ...(since ? [describeSince(since)] : []),
    `${describeOutcome(receipt)} (${describeTime(receipt.elapsedMs)}). ${describeFolded(receipt)}`.trimEnd(),
    ...describeSettings(receipt.settings),
    ...describeNotes(receipt),
    ...describeUnparsed(folds.unparsed.filter(({ why }) => why === 'too complex')).map(escapeLabel),
    ...putBackFromPlan(receipt),
    ...describeModelRun(receipt),
    ...howToResume(receipt),
    ...worthALook(reading),
    ...capture.scope.offers.map(({ label, selection }) => `${label}: ${commandFor(selection)}`),
  ].join('\n');
}

/** In the plan's own numbers, so that its author can correct it. */
function putBackFromPlan({ guards }: Receipt): string[] {
  return guards.flatMap(({ by, guard, diffLines }) => {
    const ranges = toSpans(diffLines).map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`));
    return by === 'plan' ? `  Diff lines ${listSome(ranges, MAX_RANGES)}: ${guard}` : [];
  });
}

function howToResume({ model, usage }: Receipt): string[] {
  const codes = model?.partitions.flatMap(({ failure }) => failure?.code ?? []) ?? [];
  const raised = codes.includes('budget_exhausted') ? ' and a higher limit' : '';
  return codes.length > 0 && usage.period === 'current'
    ? [`To resume, run the same command with --resume${raised}.`]
    : [];
}

function worthALook(reading: Reading): string[] {
  const findings = visibleFindings(reading);
  const listed = findings
    .slice(0, MAX_FINDINGS)
    .map((finding) => `  ${describeFindingPlace(finding)}: ${escapeLabel(truncate(finding.text, 100))}`);
  const more = findings.length - listed.length;
  if (more > 0) listed.push(`  and ${formatNumber(more)} more, which --json and --html list`);
  return listed.length > 0 ? ['Worth a look:', ...listed] : [];
}

export function forecastText(forecast: Forecast): string {
  const partitions = forecast.partitions.map(({ id, files, changedLines, cached, miss, estimatedInputTokens }) => {
    const fate = cached
      ? 'cached'
      : `about ${formatNumber(estimatedInputTokens)} tokens to send, as ${escapeLabel(miss ?? '')}`;
    return `${id} ${describeFiles(files)}\n    ${count(changedLines, 'changed line')}; ${fate}`;
  });
  const moves = forecast.crossingMoves.map(({ from, to, lines }) => {
    const [start, end] = [from, to].map(({ path, partition }) => `${escapeLabel(path)} (${partition ?? 'not sent'})`);
    return `A move of ${count(lines, 'line')} crosses from ${start} to ${end}.`;
  });
  const lines = [
    describeScope(forecast.scope),
    `A forecast for ${describeRoute(forecast)}. Nothing was sent.`,
    ...partitions,
    ...moves,
    ...describeWithheld(forecast.withheld),
    describeForecast(forecast),
    ...(forecast.calls > 0 ? [describeLimits(forecast.budget)] : []),
    ...forecast.diagnostics.map(({ message }) => escapeLabel(message)),
  ];
  return `${lines.join('\n')}\n`;
}

export function runsText({ runs, unreadable }: Runs): string {
  const lines = [
    ...runs.map((run) => `${run.id}  ${escapeLabel(run.scope.title)}: ${describeRun(run)}`),
    ...unreadable.map(({ id, why }) => `${id}  its record ${why}`),
  ];
  return `${lines.join('\n') || 'No model has been run here yet.'}\n`;
}
