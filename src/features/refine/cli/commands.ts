// The commands that forecast, list, replay and delete a model's runs. None of them calls a model.
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { joinLines, print } from '../../../platform/terminal/output.ts';
import { addJson, type CliCommand, type JsonOption } from '../../abridge/cli/command.ts';
import { addRules, addSelection, readLocally, type ReadingOptions } from '../../abridge/cli/selection.ts';
import { addOutput, showHtml, showReading, type OutputOptions } from '../../abridge/cli/show.ts';
import { toJson } from '../../reading/json.ts';
import { describeScope } from '../../reading/summary.ts';
import { applyReview, openReview } from '../../review/reviewing.ts';
import { buildForecast, type Forecast } from '../forecast.ts';
import type { RunList } from '../run-store.ts';
import { forgetRun, listRuns, replay, runsToJson } from '../runs.ts';
import {
  describeFiles,
  describeForecast,
  describeInabilities,
  describeLimits,
  describeRoute,
  describeRun,
  describeWithheld,
} from '../text.ts';
import { addModelOptions, prepareRun, setUpModel, type ModelOptions } from './model.ts';

export function addRunCommands(program: CliCommand): void {
  program
    .operation('plan', 'It needs no key. The backend is anthropic unless given.')
    .use(addJson, addSelection, addRules, addModelOptions)
    .handle(async (host, revision: string | undefined, options: ReadingOptions & ModelOptions) => {
      const model = setUpModel(options, host);
      const local = await readLocally(revision, options, host);
      const forecast = buildForecast(await prepareRun(local, model, host));
      await print(options.json ? toJson(forecast) : formatForecast(forecast));
      return local.receipt.outcome;
    });

  program
    .operation('runs', 'They are those of this repository and of patches, newest first.')
    .use(addJson)
    .handle(async (host, { json }: JsonOption) => {
      const runs = await listRuns(process.cwd(), host);
      await print(json ? runsToJson(runs) : formatRuns(runs));
      return 'complete';
    });

  program
    .operation('replay')
    .argument('[run]', 'its id, or the start or end of it; the latest if left out')
    .use(addOutput)
    .handle(async (host, runId: string | undefined, options: OutputOptions) => {
      const reading = await replay(process.cwd(), runId, host);
      // The text is exactly the run's. Only the HTML page takes in the comments as they are now.
      const review = options.html && (await openReview(reading, host));
      await (review
        ? showHtml(applyReview(review.reading, review.state), review.state)
        : showReading(reading, options));
      // The run was cancelled, not this command.
      return reading.receipt.outcome === 'cancelled' ? 'partial' : reading.receipt.outcome;
    });

  program
    .operation('forget', 'A snapshot that nothing else keeps is deleted with it.')
    .argument('<run>', 'its id, or the start or end of it')
    .use(addJson)
    .handle(async (host, runId: string, { json }: JsonOption) => {
      const run = await forgetRun(process.cwd(), runId, host);
      await print(json ? toJson({ schema: 'abridge.forgotten/1', run }) : `Run ${run} is deleted.\n`);
      return 'complete';
    });
}

function formatForecast(forecast: Forecast): string {
  const partitions = forecast.partitions.map(({ id, files, changedLines, cached, miss, estimatedInputTokens }) => {
    const toSend = `about ${formatNumber(estimatedInputTokens)} tokens to send, as ${escapeLabel(miss ?? '')}`;
    return `${id} ${describeFiles(files)}\n    ${count(changedLines, 'changed line')}; ${cached ? 'cached' : toSend}`;
  });
  const moves = forecast.crossingMoves.map(({ from, to, lines }) => {
    const [start, end] = [from, to].map(({ path, partition }) => `${escapeLabel(path)} (${partition ?? 'not sent'})`);
    return `A move of ${count(lines, 'line')} crosses from ${start} to ${end}.`;
  });
  return joinLines([
    describeScope(forecast.scope),
    `A forecast for ${describeRoute(forecast)}. Nothing was sent.`,
    ...partitions,
    ...moves,
    ...describeWithheld(forecast.withheld),
    describeForecast(forecast),
    ...(forecast.calls > 0
      ? [describeLimits(forecast.budget), ...describeInabilities(forecast, forecast.abilities)]
      : []),
    ...forecast.diagnostics.map(({ message }) => escapeLabel(message)),
  ]);
}

function formatRuns({ runs, unreadable }: RunList): string {
  const lines = [
    ...runs.map((run) => `${run.id}  ${escapeLabel(run.scope.title)}: ${describeRun(run)}`),
    ...unreadable.map(({ id, why }) => `${id}  its record ${why}`),
  ];
  return joinLines(lines) || 'No model has been run here yet.\n';
}
