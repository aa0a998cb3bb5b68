import fs from 'node:fs/promises';
import { refuse } from '../../../core/common/errors.ts';
import { describeInput, readInput } from '../../../platform/terminal/input.ts';
import { print, say, showProgress } from '../../../platform/terminal/output.ts';
import { captureSelection } from '../../abridge/abridge.ts';
import type { CommandHost, CommandOutcome, JsonOption } from '../../abridge/cli/command.ts';
import { expandNeverSend, readSelection, type SelectionOptions } from '../../abridge/cli/selection.ts';
import { toJson } from '../../reading/json.ts';
import { readDiff } from '../../reading/reading.ts';
import { chooseModel, type BackendOptions, type ModelSetup } from '../../refine/cli/model.ts';
import { describeRoute } from '../../refine/text.ts';
import { parseSavedJson } from '../answers.ts';
import { beginAudit, captureProject, type AuditDescription, type AuditTarget } from '../begin.ts';
import { answerStep, editClaims, nextPacket, replaceClaims, toEditableClaims } from '../by-hand.ts';
import { countFindings, FINDINGS, getAuditOutcome } from '../findings.ts';
import { nextStep, type Audit, type StepName } from '../record.ts';
import { buildReport, diffReports, isFinding, readReport } from '../resection.ts';
import { runAudit } from '../run.ts';
import {
  checkAuditStaleness,
  forgetAudit,
  listAudits,
  openAudit,
  saveAudit,
  storeNewAudit,
  type OpenAudit,
} from '../store.ts';
import { auditsToJson, auditToJson, formatAudit, formatAuditList, formatReportDiff } from '../view/output.ts';
import { buildAuditState, describeSources, STEP_LABELS } from '../view/state.ts';

interface ReportOptions extends JsonOption {
  readonly failOnFindings?: boolean;
  readonly allow?: string[];
}

interface StepOptions extends ReportOptions, BackendOptions {
  readonly claims?: string;
  readonly claimsOnly?: boolean;
  readonly neverSend?: string[];
}

interface BeginOptions extends StepOptions, SelectionOptions {
  readonly project?: boolean;
  readonly description?: string[];
  readonly documents?: string[];
}

type ShowOptions = ReportOptions & { readonly part?: 'claims' | 'vision' | 'implementation' };

const workingFolder = process.cwd();

export async function begin(
  host: CommandHost,
  revision: string | undefined,
  options: BeginOptions,
): Promise<CommandOutcome> {
  const { description: files = [], documents } = options;
  const model = await chooseModel(options, host);
  const stdinReaders = [options.patch, options.claims, ...files].filter((file) => file === '-').length;
  if (stdinReaders > 1) refuse('Only one file can be read from standard input.');
  const descriptions: AuditDescription[] = [];
  for (const file of files) descriptions.push(await readDescription(file, host));
  const claims = await readClaims(options, host);
  const target = await selectTarget(revision, options, stdinReaders > 0, host);
  const neverSend = listNeverSend(options, target);
  const begun = await beginAudit(target, { workingFolder, descriptions, documents, neverSend }, host);
  const audit = claims ? replaceClaims(begun, claims.json, claims.name) : begun;
  return advance(await storeNewAudit({ audit, capture: target.capture }, host), model, options, host);
}

export async function resume(host: CommandHost, id: string | undefined, options: StepOptions): Promise<CommandOutcome> {
  const model = await chooseModel(options, host);
  const claims = await readClaims(options, host);
  const found = await openAudit(workingFolder, id, host);
  const neverSend = [...new Set([...found.audit.neverSend, ...listNeverSend(options, found)])];
  let open: OpenAudit = { ...found, audit: { ...found.audit, neverSend } };
  if (claims) open = await editClaims(open, claims.json, claims.name, host);
  else if (options.neverSend) open = await saveAudit(open, host);
  if (open.audit.id !== found.audit.id)
    say(`Audit ${found.audit.id} has scores, so it is kept, and ${open.audit.id} takes the new list.`);
  return advance(open, model, options, host);
}

export async function answer(
  host: CommandHost,
  id: string,
  file: string,
  options: ReportOptions,
): Promise<CommandOutcome> {
  const input = { name: describeInput(file), bytes: await readInput(file, 'answer', host.signal) };
  const open = await openAudit(workingFolder, id, host);
  return advance(await answerStep(open, input, { workingFolder }, host), undefined, options, host);
}

export async function show(host: CommandHost, id: string | undefined, options: ShowOptions): Promise<CommandOutcome> {
  const open = await openAudit(workingFolder, id, host);
  const { part } = options;
  if (part) {
    await print(
      toJson(part === 'claims' ? { claims: toEditableClaims(open.audit) } : buildReport(open.audit, part), 2),
    );
    return 'complete';
  }
  const outcome = await printReport(open, options, host);
  return outcome === 'cancelled' ? 'partial' : outcome;
}

export async function list(host: CommandHost, { json }: JsonOption): Promise<CommandOutcome> {
  const audits = await listAudits(workingFolder, host);
  await print(json ? auditsToJson(audits) : formatAuditList(audits));
  return 'complete';
}

export async function forget(host: CommandHost, id: string, { json }: JsonOption): Promise<CommandOutcome> {
  const audit = await forgetAudit(workingFolder, id, host);
  await print(json ? toJson({ schema: 'abridge.audit-forgotten/1', audit }) : `Audit ${audit} is deleted.\n`);
  return 'complete';
}

export async function diff(
  host: CommandHost,
  vision: string,
  code: string,
  options: ReportOptions,
): Promise<CommandOutcome> {
  const compared = diffReports(
    readReport(await readInput(vision, 'report', host.signal), 'vision', describeInput(vision)),
    readReport(await readInput(code, 'report', host.signal), 'implementation', describeInput(code)),
    Date.now(),
  );
  await print(options.json ? toJson(compared) : formatReportDiff(compared));
  return options.failOnFindings && compared.rows.some(isFinding) ? 'findings' : 'complete';
}

async function readDescription(name: string, { signal }: CommandHost): Promise<AuditDescription> {
  const bytes = await readInput(name, 'description', signal);
  const file = name === '-' ? undefined : await fs.realpath(name).catch(() => undefined);
  return { name: describeInput(name), bytes, file };
}

async function readClaims({ claims }: StepOptions, host: CommandHost): Promise<{ name: string; json: unknown } | null> {
  if (claims === undefined) return null;
  const name = describeInput(claims);
  return { name, json: parseSavedJson(await readInput(claims, 'list of claims', host.signal), name) };
}

async function selectTarget(
  revision: string | undefined,
  options: BeginOptions,
  isStdinTaken: boolean,
  host: CommandHost,
): Promise<AuditTarget> {
  if (options.project) return captureProject(workingFolder, revision ?? 'HEAD', host);
  const selection = await readSelection(revision, options, host.signal, isStdinTaken);
  const capture = await captureSelection(workingFolder, selection, host);
  return { subject: 'change', capture, selection: selection.kind === 'patch' ? null : selection };
}

function listNeverSend({ neverSend }: StepOptions, { capture }: Pick<AuditTarget, 'capture'>): string[] {
  const change = { capture, diff: readDiff(capture.snapshot).diff };
  return expandNeverSend(neverSend, change, 'It still binds documents and tools.');
}

/** Runs the audit to its end with a model, and otherwise prints its next packet. */
async function advance(
  open: OpenAudit,
  model: ModelSetup | undefined,
  options: StepOptions,
  host: CommandHost,
): Promise<CommandOutcome> {
  if (!nextStep(open.audit)) return printReport(open, options, host);
  if (!model) return printPacket(open, options, host);
  const { id } = open.audit;
  const { backend, connect, limits, quietSeconds } = model;
  say(`Audit ${id}, of ${describeSources(open.audit)}, with ${describeRoute(backend.route)}.`);
  const onChange = (_: Audit, step: StepName): void => showProgress(`${STEP_LABELS[step]}…`);
  const request = { workingFolder, backend, limits, quietSeconds, claimsOnly: options.claimsOnly, onChange };
  const ended = await runAudit(open, { ...request, connect }, host);
  // The report has a signal of its own, so that a cancelled audit still prints what it has.
  const outcome = await printReport(ended, options, { ...host, signal: new AbortController().signal });
  const next = nextStep(ended.audit);
  if (!next) return outcome;
  const isPaused = ended.audit.steps[next].state === 'waiting';
  if (isPaused) say(`To edit the list: abridge audit show ${id} --part claims > claims.json`);
  const flags = `--backend ${options.backend}${isPaused ? ' [--claims claims.json]' : ''}`;
  say(`To go on: abridge audit resume ${id} ${flags}, with the same model flags.`);
  return outcome;
}

async function printPacket(begun: OpenAudit, options: ReportOptions, host: CommandHost): Promise<CommandOutcome> {
  const { open, packet } = await nextPacket(begun, { workingFolder }, host);
  if (packet === undefined) return printReport(open, options, host);
  const stale = await checkAuditStaleness(open, host);
  await print(options.json ? auditToJson(open.audit, stale, packet) : packet);
  const { outcome, notes } = buildAuditState(open.audit, stale);
  for (const line of [...notes, outcome.summary]) say(line);
  say(`Give this packet to an agent, then run: abridge audit answer ${open.audit.id} FILE`);
  return 'partial';
}

async function printReport(open: OpenAudit, options: ReportOptions, host: CommandHost): Promise<CommandOutcome> {
  const { audit } = open;
  const stale = await checkAuditStaleness(open, host);
  await print(options.json ? auditToJson(audit, stale) : formatAudit(buildAuditState(audit, stale)));
  const outcome = getAuditOutcome(audit);
  const counts = countFindings(audit);
  const fails = options.failOnFindings && FINDINGS.some((kind) => counts[kind] > 0 && !options.allow?.includes(kind));
  return fails && outcome !== 'cancelled' ? 'findings' : outcome;
}
