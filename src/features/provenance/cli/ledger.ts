// The handlers of `abridge reads`.
import type { Readable } from 'node:stream';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { CommandHost, CommandOutcome, JsonOption } from '../../abridge/cli/command.ts';
import { toJson } from '../../reading/json.ts';
import type { SplitsRequest } from '../ledger/feedback.ts';
import { forgetReads, importReads, type ReadsImportRequest } from '../ledger/import.ts';
import { streamInput } from '../ledger/input.ts';
import {
  buildAssociationGraph,
  findSplitCandidates,
  getFeedbackPrompt,
  getLedgerStatus,
  listRunEvents,
  type GraphRequest,
} from '../ledger/queries.ts';
import { buildRunReport, compareReports } from '../ledger/report.ts';
import { LedgerReader, ledgerRoot } from '../ledger/store.ts';
import * as view from '../ledger/text.ts';

export interface LedgerStreams {
  readonly stdin: () => Readable;
  readonly print: (text: string) => Promise<void>;
  readonly say: (line: string) => void;
}

export type LedgerHost = LedgerStreams & Pick<CommandHost, 'env' | 'signal'>;
type Result = Promise<CommandOutcome>;

export async function importRun(
  host: LedgerHost,
  file: string,
  { json, ...request }: JsonOption & ReadsImportRequest,
): Result {
  const { imported, gaps, notes } = await importReads({ ...host, file }, request, host.env);
  for (const sentence of [...gaps.map(view.describeGaps), ...notes]) if (sentence) host.say(escapeLabel(sentence));
  await host.print(json ? toJson(imported) : view.formatImport(imported));
  return 'complete';
}

export async function forget({ env, signal, print }: LedgerHost, run: string, { json }: JsonOption): Result {
  const forgotten = await forgetReads(run, env, signal);
  await print(json ? toJson(forgotten) : view.formatForgotten(forgotten));
  return 'complete';
}

export function status(host: LedgerHost, options: JsonOption): Result {
  return query(host, options, view.formatStatus, getLedgerStatus);
}

export function report(host: LedgerHost, run: string, options: JsonOption): Result {
  return query(host, options, view.formatReport, async (ledger) => buildRunReport(await ledger.run(run)));
}

export function events(host: LedgerHost, run: string, options: JsonOption): Result {
  return query(host, options, view.formatEvents, (ledger) => listRunEvents(ledger, run));
}

export function compare(host: LedgerHost, before: string, after: string, options: JsonOption): Result {
  return query(host, options, view.formatComparison, async (ledger) =>
    compareReports(buildRunReport(await ledger.run(before)), buildRunReport(await ledger.run(after))),
  );
}

export function related(host: LedgerHost, source: string, options: JsonOption & GraphRequest): Result {
  return graph(host, { ...options, source });
}

export function graph(host: LedgerHost, options: JsonOption & GraphRequest): Result {
  return query(host, options, view.formatGraph, (ledger) => buildAssociationGraph(ledger, options));
}

export function feedbackPrompt(
  host: LedgerHost,
  run: string,
  options: JsonOption & { agent?: string; session?: string },
): Result {
  return query(host, options, view.formatPrompt, (ledger) => getFeedbackPrompt(ledger, run, options));
}

export function splits(host: LedgerHost, file: string, { json, ...request }: JsonOption & SplitsRequest): Result {
  const feedback = { bytes: streamInput({ ...host, file }), signal: host.signal };
  return query(host, { json }, view.formatSplits, (ledger) => findSplitCandidates(ledger, feedback, request));
}

/** Prints the ledger's answer to a question. The outcome is partial if some of the ledger could not be read. */
async function query<T extends object>(
  { env, signal, print, say }: LedgerHost,
  { json }: JsonOption,
  format: (answer: T) => string,
  ask: (ledger: LedgerReader) => Promise<T>,
): Result {
  const ledger = await LedgerReader.open(ledgerRoot(env));
  const answer = await ask(ledger);
  signal.throwIfAborted();
  for (const problem of ledger.problems) say(escapeLabel(problem));
  await print(json ? toJson(answer) : format(answer));
  return ledger.problems.length > 0 ? 'partial' : 'complete';
}
