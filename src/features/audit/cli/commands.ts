import fs from 'node:fs/promises';
import { refuse } from '../../../core/common/errors.ts';
import type { Options } from '../../../hosts/cli/options.ts';
import { readInput } from '../../../platform/terminal/input.ts';
import { print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import { captureSelection } from '../../abridge/abridge.ts';
import type { CommandHost, Handler } from '../../abridge/cli/local.ts';
import { neverSendAsMeant } from '../../abridge/cli/never-send.ts';
import { selectionFrom } from '../../abridge/cli/selection.ts';
import { toJson } from '../../reading/json.ts';
import { readDiff } from '../../reading/reading.ts';
import { askedBy, requireKey, type Asked } from '../../refine/cli/model.ts';
import { describeRoute } from '../../refine/text.ts';
import { parseSaved } from '../answers.ts';
import { beginAudit, projectAt, type Description, type Target } from '../begin.ts';
import { answerStep, claimsOf, editClaims, nextPacket, withClaims } from '../by-hand.ts';
import { countFindings, outcomeOf } from '../compare.ts';
import { FINDINGS } from '../findings.ts';
import { auditsToJson, auditToJson } from '../json.ts';
import { forgetAudit, keepAudit, listAudits, openAudit, saveAudit, staleness, type OpenAudit } from '../kept.ts';
import { nextStep, type Audit, type StepName } from '../record.ts';
import { diffReports, isFinding, readReport, reportOf } from '../resection.ts';
import { runAudit } from '../run.ts';
import { auditState, describeSources, STEP_LABELS } from '../view/state.ts';
import { auditsText, auditText, reportDiffText } from '../view/text.ts';

type Ending = ReturnType<Handler>;

const here = { workingFolder: process.cwd() };

export const begin: Handler = async (options, host) => {
  const asked = modelIn(options, host);
  const readsInput = [options.patch, options.claims, ...options.description].filter((file) => file === '-');
  if (readsInput.length > 1) refuse('Only one file can be read from standard input.');
  const descriptions: Description[] = [];
  for (const file of options.description) descriptions.push(await descriptionIn(file, host));
  const list = await listIn(options, host);
  const target = await targetOf(options, readsInput.length > 0, host);
  const request = { ...here, descriptions, documents: options.documents, neverSend: neverSent(options, target) };
  const begun = await beginAudit(target, request, host);
  const audit = list ? withClaims(begun, list.json, list.name) : begun;
  return goOn(await keepAudit({ audit, capture: target.capture }, host), asked, options, host);
};

export const resume: Handler = async (options, host) => {
  const asked = modelIn(options, host);
  const list = await listIn(options, host);
  const found = await openAudit(here.workingFolder, options.argument, host);
  const neverSend = [...new Set([...found.audit.neverSend, ...neverSent(options, found)])];
  const open = { ...found, audit: { ...found.audit, neverSend } };
  const edited = list
    ? await editClaims(open, list.json, list.name, host)
    : options.neverSend.length > 0
      ? await saveAudit(open, host)
      : open;
  if (edited.audit.id !== found.audit.id)
    say(`Audit ${found.audit.id} has scores, so it is kept, and ${edited.audit.id} takes the new list.`);
  return goOn(edited, asked, options, host);
};

export const answer: Handler = async (options, host) => {
  const name = options.secondArgument ?? '';
  const bytes = await readInput(name, 'answer', host.signal);
  const open = await openAudit(here.workingFolder, options.argument, host);
  return goOn(await answerStep(open, { name: nameOf(name), bytes }, here, host), undefined, options, host);
};

export const show: Handler = async (options, host) => {
  const open = await openAudit(here.workingFolder, options.argument, host);
  const { part } = options;
  if (!part) return report(open, options, host).then((ending) => (ending === 'cancelled' ? 'partial' : ending));
  await print(toJson(part === 'claims' ? { claims: claimsOf(open.audit) } : reportOf(open.audit, part), 2));
  return 'complete';
};

export const list: Handler = async ({ json }, host) => {
  const audits = await listAudits(here.workingFolder, host);
  await print(json ? auditsToJson(audits) : auditsText(audits));
  return 'complete';
};

export const forget: Handler = async ({ argument = '', json }, host) => {
  const audit = await forgetAudit(here.workingFolder, argument, host);
  await print(json ? toJson({ schema: 'abridge.audit-forgotten/1', audit }) : `Audit ${audit} is deleted.\n`);
  return 'complete';
};

export const diff: Handler = async (
  { argument: vision = '', secondArgument: code = '', json, failOnFindings },
  { signal },
) => {
  const compared = diffReports(
    readReport(await readInput(vision, 'report', signal), 'vision', nameOf(vision)),
    readReport(await readInput(code, 'report', signal), 'implementation', nameOf(code)),
    Date.now(),
  );
  await print(json ? toJson(compared) : reportDiffText(compared));
  return failOnFindings && compared.rows.some(isFinding) ? 'findings' : 'complete';
};

function modelIn(options: Options, { env }: CommandHost): Asked | undefined {
  const asked = options.backend && askedBy(options, env);
  if (asked) requireKey(asked);
  return asked;
}

function nameOf(file: string): string {
  return file === '-' ? 'standard input' : file;
}

async function descriptionIn(name: string, { signal }: CommandHost): Promise<Description> {
  const bytes = await readInput(name, 'description', signal);
  return { name: nameOf(name), bytes, file: name === '-' ? undefined : await fs.realpath(name).catch(() => undefined) };
}

async function listIn(
  { claims }: Options,
  { signal }: CommandHost,
): Promise<{ name: string; json: unknown } | undefined> {
  if (claims === undefined) return undefined;
  return { name: nameOf(claims), json: parseSaved(await readInput(claims, 'list of claims', signal), nameOf(claims)) };
}

async function targetOf(options: Options, isInputTaken: boolean, host: CommandHost): Promise<Target> {
  if (options.project) return projectAt(here.workingFolder, options.argument ?? 'HEAD', host);
  const selection = await selectionFrom(options, host.signal, say, isInputTaken);
  const capture = await captureSelection(here.workingFolder, selection, host);
  return {
    subject: 'change',
    capture,
    selection: selection.kind === 'patch' || selection.kind === 'stored' ? null : selection,
  };
}

function neverSent({ neverSend }: Options, { capture }: Pick<Target, 'capture'>): string[] {
  return neverSendAsMeant(
    neverSend,
    { capture, diff: readDiff(capture.snapshot).diff },
    'It still binds documents and tools.',
  );
}

/** With a model to its end, and otherwise to the next packet. */
async function goOn(open: OpenAudit, asked: Asked | undefined, options: Options, host: CommandHost): Ending {
  const { id } = open.audit;
  if (!nextStep(open.audit)) return report(open, options, host);
  if (!asked) return offerPacket(open, options, host);
  const { backend, key, limits, quietSeconds } = asked;
  const { claimsOnly } = options;
  say(`Audit ${id}, of ${describeSources(open.audit)}, with ${describeRoute(backend.route)}.`);
  const onChange = (_: Audit, step: StepName): void => sayInPassing(`${STEP_LABELS[step]}…`);
  const connect = (): ReturnType<Asked['backend']['connect']> => backend.connect(key);
  const ended = await runAudit(open, { ...here, backend, connect, limits, quietSeconds, claimsOnly, onChange }, host);
  const ending = await report(ended, options, { ...host, signal: new AbortController().signal });
  const next = nextStep(ended.audit);
  const isPaused = !!next && ended.audit.steps[next].state === 'waiting';
  if (isPaused) say(`To edit the list: abridge audit show ${id} --part claims > claims.json`);
  if (next)
    say(
      `To go on: abridge audit resume ${id} --backend ${options.backend}${isPaused ? ' [--claims claims.json]' : ''}, with the same model flags.`,
    );
  return ending;
}

async function offerPacket(begun: OpenAudit, options: Options, host: CommandHost): Ending {
  const { open, packet } = await nextPacket(begun, here, host);
  if (packet === undefined) return report(open, options, host);
  const stale = await staleness(open, host);
  sayInPassing('');
  await print(options.json ? auditToJson(open.audit, stale, packet) : packet);
  const { outcome, notes } = auditState(open.audit, stale);
  for (const line of [...notes, outcome.summary]) say(line);
  say(`Give this packet to an agent, then run: abridge audit answer ${open.audit.id} FILE`);
  return 'partial';
}

async function report(open: OpenAudit, { json, failOnFindings, allow }: Options, host: CommandHost): Ending {
  const { audit } = open;
  const stale = await staleness(open, host);
  sayInPassing('');
  await print(json ? auditToJson(audit, stale) : auditText(auditState(audit, stale)));
  const [outcome, counts] = [outcomeOf(audit), countFindings(audit)];
  const fails = failOnFindings && FINDINGS.some((kind) => counts[kind] > 0 && !allow.includes(kind));
  return fails && outcome !== 'cancelled' ? 'findings' : outcome;
}
