// From flags and the environment to a model's run.
import { Refusal } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { limitsIn } from '../../../platform/llm/conversation/limits.ts';
import { describeProvider, PROTOCOLS, type Provider, type ProviderName } from '../../../platform/llm/providers.ts';
import { say, sayInPassing } from '../../../platform/terminal/output.ts';
import { neverSendAsMeant } from '../../abridge/cli/never-send.ts';
import type { Host } from '../../reading/host.ts';
import type { ModelAccount } from '../../reading/model-account.ts';
import { createReading, type Reading } from '../../reading/reading.ts';
import { describeResult } from '../../reading/summary.ts';
import { prepareRefinement, type Prepared, type RefineRequest } from '../prepare.ts';
import { refine } from '../refine.ts';
import { describeFiles, describePartitions, describeRoute, describeState } from '../text.ts';
import type { ModelOptions } from './options.ts';

export interface Asked extends RefineRequest {
  readonly backend: Provider;
  readonly quietSeconds: number | undefined;
  readonly parallel: number | undefined;
  readonly keyVariable: string;
  readonly key: string | undefined;
}

/** With no backend named, this is the default one: only a forecast may use that. */
export function askedBy(options: ModelOptions, env: NodeJS.ProcessEnv): Asked {
  const { backend = 'anthropic', model, contextTokens, question, neverSend, cache: reuse, resume } = options;
  const name = providerNamed(backend);
  const { keyVariable, endpointVariable } = PROTOCOLS[name];
  const endpoint = options.endpoint ?? (env[endpointVariable]?.trim() || undefined);
  return {
    backend: describeProvider({ backend: name, model, endpoint, contextTokens }),
    limits: limitsIn(options),
    quietSeconds: options.maxQuietSeconds,
    parallel: options.parallel,
    keyVariable,
    key: env[keyVariable]?.trim() || undefined,
    question,
    neverSend,
    reuse,
    resume,
  };
}

export function requireKey({ backend, key, keyVariable }: Asked): void {
  if (key !== undefined || !backend.needsKey) return;
  throw new Refusal(
    'auth_unconfirmed',
    `${keyVariable} is not set. Set it, or leave out --backend to read without a model.`,
  );
}

export function prepareAsAsked(local: Reading, asked: Asked, host: Host): Promise<Prepared> {
  const change = { capture: local.capture, diff: local.abridged.diff };
  const neverSend = neverSendAsMeant(asked.neverSend, change, "It still binds the model's tools.");
  return prepareRefinement(local, { ...asked, neverSend, workingFolder: process.cwd() }, host);
}

export async function refineAsAsked(local: Reading, asked: Asked, started: number, host: Host): Promise<Reading> {
  say(`Local reading: ${describeResult(local.receipt)}. Refining with ${describeRoute(asked.backend.route)}.`);
  try {
    const prepared = await prepareAsAsked(local, asked, host);
    const connect = (): ReturnType<Provider['connect']> => asked.backend.connect(asked.key);
    const { quietSeconds, parallel } = asked;
    return await refine(prepared, { connect, quietSeconds, parallel, started, onAccount: reporter() }, host);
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

function providerNamed(backend: NonNullable<ModelOptions['backend']>): ProviderName {
  if (backend !== 'vscode') return backend;
  const next = 'Run "Abridge: Refine with Model" there, or choose anthropic or openai.';
  throw new Refusal('capability_unavailable', `The vscode backend exists only in the editor. ${next}`);
}

/** A line for each partition that was sent and has ended, and for each wait. */
function reporter(): (account: ModelAccount) => void {
  const said = new Map<string, string>();
  return (account) => {
    for (const partition of account.partitions) {
      const { id, state, files, pause, attempts, miss } = partition;
      const words = describeState(partition);
      if (attempts === 0 || (state === 'running' && !pause) || said.get(id) === words) continue;
      said.set(id, words);
      say(`${id} ${describeFiles(files)}: ${words}${state === 'accepted' && miss ? ` (${escapeLabel(miss)})` : ''}`);
    }
    sayInPassing(describePartitions(account));
  };
}
