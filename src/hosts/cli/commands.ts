import { readerOf, readLocally, type CommandHost, type Handler } from '../../features/abridge/cli/local.ts';
import { forecastText, runsText } from '../../features/abridge/cli/report.ts';
import { show, showAsHtml } from '../../features/abridge/cli/show.ts';
import type { OperationName } from '../../features/agents/capabilities.ts';
import { mcp, propose } from '../../features/agents/cli/agent-commands.ts';
import {
  capabilities,
  evidence,
  file,
  inventory,
  look,
  packet,
  search,
} from '../../features/agents/cli/evidence-commands.ts';
import { explain } from '../../features/agents/cli/explain-command.ts';
import type * as auditCommands from '../../features/audit/cli/commands.ts';
import { toJson } from '../../features/reading/json.ts';
import type { Reading } from '../../features/reading/reading.ts';
import { askedBy, prepareAsAsked, refineAsAsked, requireKey } from '../../features/refine/cli/model.ts';
import { forecastOf } from '../../features/refine/forecast.ts';
import { forgetRun, listRuns, replay, runsToJson } from '../../features/refine/runs.ts';
import { comment, comments, mark, status } from '../../features/review/cli/commands.ts';
import { sinceLastLook, sinceNamed, type Comparison } from '../../features/review/comparison.ts';
import { asReviewed, openReview } from '../../features/review/reviewing.ts';
import { recordLook } from '../../features/review/visits.ts';
import { print, sayInPassing } from '../../platform/terminal/output.ts';
import type { Options } from './options.ts';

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

  trace: async (options, host) => (await import('../../features/provenance/cli/trace-command.ts')).trace(options, host),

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
  return async (options, host) => (await import('../../features/audit/cli/commands.ts'))[name](options, host);
}

async function comparisonFor(local: Reading, options: Options, host: CommandHost): Promise<Comparison | undefined> {
  if (options.since !== undefined) return sinceNamed(local, options.since, host);
  return options.sinceLast ? sinceLastLook(local, readerOf(options), host) : undefined;
}
