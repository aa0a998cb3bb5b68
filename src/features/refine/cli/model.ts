// The flags that choose a model and limit what it may spend, and the run that they ask for.
import { InvalidArgumentError, Option, type Command } from 'commander';
import type * as z from 'zod';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { formatNumber } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { createAgentBackend, isAgentName } from '../../../platform/llm/agent-backend.ts';
import { BACKEND_NAMES, type Backend, type BackendName } from '../../../platform/llm/backend.ts';
import {
  contextTokensSchema,
  DEFAULT_LIMITS,
  DEFAULT_PARALLEL,
  DEFAULT_QUIET_SECONDS,
  LIMIT_KEYS,
  LIMIT_NAMES,
  limitSchema,
  parallelSchema,
  pickLimits,
  secondsSchema,
} from '../../../platform/llm/conversation/limits.ts';
import {
  createProvider,
  inspectProvider,
  PROTOCOLS,
  type Provider,
  type ProviderChoice,
  type ProviderName,
} from '../../../platform/llm/providers.ts';
import { say, showProgress } from '../../../platform/terminal/output.ts';
import { collect, textParser } from '../../abridge/cli/command.ts';
import { expandNeverSend } from '../../abridge/cli/selection.ts';
import type { Host } from '../../reading/host.ts';
import type { ModelAccount } from '../../reading/model-account.ts';
import { createReading, type Reading } from '../../reading/reading.ts';
import { describeResult } from '../../reading/summary.ts';
import { MAX_QUESTION_LENGTH, prepareRefinement, type PreparedRefinement, type RefineRequest } from '../prepare.ts';
import { refine } from '../refine.ts';
import { describeFiles, describePartitions, describeRoute, describeState } from '../text.ts';

type LimitOptions = Parameters<typeof pickLimits>[0];

export interface BackendOptions extends LimitOptions {
  readonly backend?: BackendName;
  readonly model?: string;
  readonly endpoint?: string;
  readonly contextTokens?: number;
  readonly maxQuietSeconds?: number;
}

export interface ModelOptions extends BackendOptions {
  readonly question?: string;
  readonly neverSend?: string[];
  readonly parallel?: number;
  readonly cache?: boolean;
  readonly resume?: boolean;
}

export interface ModelSetup extends RefineRequest {
  readonly connect: () => Promise<Backend>;
  readonly quietSeconds: number | undefined;
  readonly parallel: number | undefined;
}

const MODEL_GROUP = 'With a model:';
const LIMIT_GROUP = "A model's limits:";

export const parseModelName = textParser(200);
export const parseQuestion = textParser(MAX_QUESTION_LENGTH);
export const parseSeconds = numberParser(secondsSchema, 'a number of seconds above 0, up to a day');
const parseLimit = numberParser(limitSchema, 'a whole number, 0 or more');
const parseContextTokens = numberParser(contextTokensSchema, 'a whole number, 4000 or more');
const parseParallel = numberParser(parallelSchema, 'a whole number from 1 to 16');

function numberParser(schema: z.ZodNumber, expected: string): (value: string) => number {
  return (value) => {
    const result = schema.safeParse(value.trim() === '' ? NaN : Number(value));
    if (!result.success) throw new InvalidArgumentError(`Give ${expected}.`);
    return result.data;
  };
}

/** Options that are added next are a model's too. */
export function addBackendOptions(command: Command, purpose: string): Command {
  command
    .optionsGroup(MODEL_GROUP)
    .addOption(new Option('--backend <name>', purpose).choices(BACKEND_NAMES))
    .option('--model <name>', `the model; anthropic's default is ${PROTOCOLS.anthropic.model}`, parseModelName)
    .option('--endpoint <url>', "another server that speaks the backend's protocol")
    .optionsGroup(LIMIT_GROUP);
  for (const dimension of LIMIT_KEYS) {
    const { flag, label } = LIMIT_NAMES[dimension];
    const description = `${label} for the whole request (${formatNumber(DEFAULT_LIMITS[dimension])})`;
    command.option(`${flag} <n>`, description, dimension === 'seconds' ? parseSeconds : parseLimit);
  }
  return command
    .option('--max-quiet-seconds <n>', `how long an answer may stall (${DEFAULT_QUIET_SECONDS})`, parseSeconds)
    .option('--context-tokens <n>', "the size of the model's context", parseContextTokens)
    .optionsGroup(MODEL_GROUP);
}

export function addModelOptions(command: Command): void {
  addBackendOptions(command, 'let a model guide the review, and fold further')
    .option('--question <text>', 'what you want to know; the model is asked to show what bears on it', parseQuestion)
    .option('--never-send <glob>', 'keep these files from the model and its tools', collect)
    .option('--parallel <n>', `partitions sent at once (${DEFAULT_PARALLEL})`, parseParallel)
    .option('--no-cache', 'reuse no earlier plan')
    .option('--resume', "continue this change's stopped run, on what is left of its budget");
}

/** Makes the command refuse a model's flag that is given without `--backend`. */
export function requireBackend(command: Command): void {
  command.hook('preAction', () => {
    const given = command.options
      .filter(({ helpGroupHeading }) => helpGroupHeading === MODEL_GROUP || helpGroupHeading === LIMIT_GROUP)
      .find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
    if (given && !command.getOptionValue('backend'))
      refuse(`${given.long} needs --backend, without which nothing is sent to a model.`);
  });
}

/** Falls back on the default backend, and needs no key and no network, as a forecast does. */
export function setUpModel(options: ModelOptions, host: Host, provider?: Provider): ModelSetup {
  const { backend: name = 'anthropic', question, parallel, neverSend = [] } = options;
  if (name === 'vscode') {
    const next = 'Run "Abridge: Refine with Model" there, or choose another backend.';
    throw new Refusal('capability_unavailable', `The vscode backend exists only in the editor. ${next}`);
  }
  if (isAgentName(name) && options.endpoint !== undefined)
    refuse(`The ${name} backend uses its own login, and takes no --endpoint.`);
  const backend = isAgentName(name)
    ? createAgentBackend({ ...options, backend: name, workingFolder: process.cwd() }, host)
    : (provider ?? createProvider(toProviderChoice(name, options, host.env)));
  return {
    backend,
    connect: () => backend.connect(isAgentName(name) ? undefined : readKey(name, host.env)),
    limits: pickLimits(options),
    quietSeconds: options.maxQuietSeconds,
    parallel,
    question,
    neverSend,
    reuse: options.cache ?? true,
    resume: options.resume ?? false,
  };
}

/** Returns the model to call, or undefined without `--backend`. */
export async function chooseModel(options: ModelOptions, host: Host): Promise<ModelSetup | undefined> {
  const { backend } = options;
  if (backend !== 'anthropic' && backend !== 'openai') return backend && setUpModel(options, host);
  showProgress('Reaching the model. A local one may have to be loaded first…');
  const provider = await inspectProvider(toProviderChoice(backend, options, host.env), host.signal);
  if (!provider.needsKey || readKey(backend, host.env)) return setUpModel(options, host, provider);
  const next = 'Set it, use your own agent with --backend claude or codex, or leave out --backend.';
  throw new Refusal('auth_unconfirmed', `${PROTOCOLS[backend].keyVariable} is not set. ${next}`);
}

function toProviderChoice(backend: ProviderName, options: ModelOptions, env: NodeJS.ProcessEnv): ProviderChoice {
  const endpoint = options.endpoint ?? (env[PROTOCOLS[backend].endpointVariable]?.trim() || undefined);
  return { ...options, backend, endpoint, workspaceId: env.ANTHROPIC_WORKSPACE_ID?.trim() };
}

function readKey(backend: ProviderName, env: NodeJS.ProcessEnv): string | undefined {
  return env[PROTOCOLS[backend].keyVariable]?.trim() || undefined;
}

export function prepareRun(local: Reading, model: ModelSetup, host: Host): Promise<PreparedRefinement> {
  const change = { capture: local.capture, diff: local.abridged.diff };
  const neverSend = expandNeverSend(model.neverSend, change, "It still binds the model's tools.");
  return prepareRefinement(local, { ...model, neverSend, workingFolder: process.cwd() }, host);
}

export async function refineReading(local: Reading, model: ModelSetup, host: Host): Promise<Reading> {
  const started = performance.now() - local.receipt.elapsedMs;
  const { backend, connect, quietSeconds, parallel } = model;
  say(`Local reading: ${describeResult(local.receipt)}. Refining with ${describeRoute(backend.route)}.`);
  try {
    const prepared = await prepareRun(local, model, host);
    const onAccount = createProgressReporter();
    return await refine(prepared, { connect, quietSeconds, parallel, started, onAccount }, host);
  } catch (error) {
    if (!host.signal?.aborted) throw error;
    const note = { code: 'cancelled', message: 'Cancelled before anything was sent. This is the local reading.' };
    return createReading({
      ...local,
      notes: [note, ...local.notes],
      amendReceipt: (receipt) => ({ ...receipt, outcome: 'cancelled', candidate: 'fallback' }),
    });
  }
}

/** Returns a listener that prints a line whenever a partition that was sent ends, or waits for a retry. */
function createProgressReporter(): (account: ModelAccount) => void {
  const printed = new Map<string, string>();
  return (account) => {
    for (const partition of account.partitions) {
      const { id, state, files, pause, attempts, miss } = partition;
      const text = describeState(partition);
      if (attempts === 0 || (state === 'running' && !pause) || printed.get(id) === text) continue;
      printed.set(id, text);
      say(`${id} ${describeFiles(files)}: ${text}${state === 'accepted' && miss ? ` (${escapeLabel(miss)})` : ''}`);
    }
    showProgress(describePartitions(account));
  };
}
