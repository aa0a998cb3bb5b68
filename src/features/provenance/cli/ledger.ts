// The handlers of `abridge reads`.
import type { Readable } from 'node:stream';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { CommandHost, CommandOutcome, JsonOption } from '../../abridge/cli/command.ts';
import { toJson } from '../../reading/json.ts';
import { LedgerReader } from '../ledger/reader.ts';
import { comparisonOf, reportOf } from '../ledger/report.ts';
import type { SplitsRequest } from '../ledger/feedback.ts';
import { ledgerRoot } from '../ledger/store.ts';
import { forgetReads, importReads, type ReadsImportRequest } from '../reads/importing.ts';
import { bytesOf } from '../reads/input.ts';
import { feedbackPromptFor, graphOf, readsOf, splitCandidates, statusOf, type GraphRequest } from '../reads/queries.ts';
import * as view from '../reads/text.ts';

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
  for (const sentence of [...gaps.map(view.gapsSentence), ...notes]) if (sentence) host.say(escapeLabel(sentence));
  await host.print(json ? toJson(imported) : view.importText(imported));
  return 'complete';
}

export async function forget({ env, signal, print }: LedgerHost, run: string, { json }: JsonOption): Result {
  const forgotten = await forgetReads(run, env, signal);
  await print(json ? toJson(forgotten) : view.forgottenText(forgotten));
  return 'complete';
}

export function status(host: LedgerHost, options: JsonOption): Result {
  return query(host, options, view.statusText, statusOf);
}

export function report(host: LedgerHost, run: string, options: JsonOption): Result {
  return query(host, options, view.reportText, async (ledger) => reportOf(await ledger.run(run)));
}

export function events(host: LedgerHost, run: string, options: JsonOption): Result {
  return query(host, options, view.eventsText, (ledger) => readsOf(ledger, run));
}

export function compare(host: LedgerHost, before: string, after: string, options: JsonOption): Result {
  return query(host, options, view.comparisonText, async (ledger) =>
    comparisonOf(reportOf(await ledger.run(before)), reportOf(await ledger.run(after))),
  );
}

export function related(host: LedgerHost, source: string, options: JsonOption & GraphRequest): Result {
  return graph(host, { ...options, source });
}

export function graph(host: LedgerHost, options: JsonOption & GraphRequest): Result {
  return query(host, options, view.graphText, (ledger) => graphOf(ledger, options));
}

export function feedbackPrompt(
  host: LedgerHost,
  run: string,
  options: JsonOption & { agent?: string; session?: string },
): Result {
  return query(host, options, view.promptText, (ledger) => feedbackPromptFor(ledger, run, options));
}

export function splits(host: LedgerHost, file: string, { json, ...request }: JsonOption & SplitsRequest): Result {
  const feedback = { bytes: bytesOf({ ...host, file }), signal: host.signal };
  return query(host, { json }, view.splitsText, (ledger) => splitCandidates(ledger, feedback, request));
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
