import type { OperationName } from '../operations/capabilities.ts';
import { sinceLastLook, sinceNamed, type Comparison } from '../operations/comparison.ts';
import { forecastOf } from '../operations/forecast.ts';
import { recordLook } from '../operations/looks.ts';
import { runsToJson, toJson } from '../operations/reading-json.ts';
import type { Reading } from '../operations/reading.ts';
import { asReviewed, openReview } from '../operations/reviewing.ts';
import { forgetRun, listRuns, replay } from '../operations/runs.ts';
import { mcp, propose } from './agent-commands.ts';
import type * as auditCommands from './audit-commands.ts';
import { capabilities, evidence, file, inventory, look, packet, search } from './evidence-commands.ts';
import { explain } from './explain-command.ts';
import { readLocally, type CommandHost, type Handler } from './local.ts';
import { askedBy, prepareAsAsked, refineAsAsked, requireKey } from './model.ts';
import type { Options } from './options.ts';
import { print, readerOf, sayInPassing } from './output.ts';
import { forecastText, runsText } from './report.ts';
import { comment, comments, mark, status } from './review-commands.ts';
import { show, showAsHtml } from './show.ts';

export const COMMANDS: Readonly<Record<OperationName, Handler>> = {
  async read(options, host) {
    const asked = options.backend && askedBy(options, host.env);
    if (asked) requireKey(asked);
    const { reading: local, state } = await openReview(await readLocally(options, host), host);
    // Before the model, so that a mistyped --since costs nothing.
    const comparison = await comparisonFor(local, options, host);
    const started = performance.now() - local.receipt.elapsedMs;
    const reading = asReviewed(asked ? await refineAsAsked(local, asked, started, host) : local, state, comparison);
    await (options.html ? showAsHtml(reading, state) : show(reading, options));
    if (options.stored === undefined) await recordLook(reading, readerOf(options), host).catch(() => undefined);
    return reading.receipt.outcome;
  },

  capabilities,
  inventory,
  evidence,
  look,
  packet,
  explain,
  file,
  search,
  propose,
  mcp,
  status,
  comments,
  comment,
  mark,

  trace: async (options, host) => (await import('./trace-command.ts')).trace(options, host),

  audit: ofAudit('begin'),
  'audit resume': ofAudit('resume'),
  'audit answer': ofAudit('answer'),
  'audit show': ofAudit('show'),
  'audit list': ofAudit('list'),
  'audit forget': ofAudit('forget'),
  'audit diff': ofAudit('diff'),

  async plan(options, host) {
    const asked = askedBy(options, host.env);
    const local = await readLocally(options, host);
    const forecast = forecastOf(await prepareAsAsked(local, asked, host));
    sayInPassing('');
    await print(options.json ? toJson(forecast) : forecastText(forecast));
    return local.receipt.outcome;
  },

  async replay(options, host) {
    const reading = await replay(process.cwd(), options.argument, host);
    // The text is the run's own. Only the page takes in the comments as they are now.
    const review = options.html && (await openReview(reading, host));
    await (review ? showAsHtml(asReviewed(review.reading, review.state), review.state) : show(reading, options));
    // It is the run that was cancelled, not this command.
    return reading.receipt.outcome === 'cancelled' ? 'partial' : reading.receipt.outcome;
  },

  async runs({ json }, host) {
    const runs = await listRuns(process.cwd(), host);
    await print(json ? runsToJson(runs) : runsText(runs));
    return 'complete';
  },

  async forget({ argument = '', json }, host) {
    const run = await forgetRun(process.cwd(), argument, host);
    await print(json ? toJson({ schema: 'abridge.forgotten/1', run }) : `Run ${run} is deleted.\n`);
    return 'complete';
  },
};

function ofAudit(name: keyof typeof auditCommands): Handler {
  return async (options, host) => (await import('./audit-commands.ts'))[name](options, host);
}

async function comparisonFor(local: Reading, options: Options, host: CommandHost): Promise<Comparison | undefined> {
  if (options.since !== undefined) return sinceNamed(local, options.since, host);
  return options.sinceLast ? sinceLastLook(local, readerOf(options), host) : undefined;
}
