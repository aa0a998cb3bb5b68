// Asks a local Ollama what its OpenAI-compatible API does not say. It cuts a request to its context without a word.
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { isLoopback } from '../../core/common/addresses.ts';
import { startRequest } from '../network.ts';

const QUICK_MS = 2000;
const LOADING_MS = 300_000;
const errorSchema = z.object({ error: z.string() });
const modelsSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().optional() })) });

/** Returns undefined if the server is not Ollama, and no size if it does not say one. */
export async function inspectOllama(
  endpoint: URL,
  model: string,
  signal?: AbortSignal,
): Promise<{ contextTokens: number | undefined; failure?: string } | undefined> {
  const url = (name: string): URL => new URL(endpoint.pathname.replace(/(?:\/v1)?\/*$/, `/api/${name}`), endpoint);
  const listLoaded = async (): Promise<z.infer<typeof modelsSchema>['models'] | undefined> =>
    modelsSchema.safeParse(await ask(url('ps'), undefined, QUICK_MS, signal)).data?.models;
  const isWanted = ({ name }: { name: string }): boolean => [model, `${model}:latest`].includes(name);
  const loaded = await listLoaded();
  if (!loaded) return undefined;
  if (loaded.some(isWanted)) return { contextTokens: loaded.find(isWanted)?.context_length };
  // The context is settled when the model is loaded, which a request with no prompt does.
  const answer = await ask(url('generate'), { model, stream: false }, LOADING_MS, signal);
  const failure = answer === undefined ? 'it gave no answer' : errorSchema.safeParse(answer).data?.error;
  return { contextTokens: (await listLoaded())?.find(isWanted)?.context_length, failure };
}

/** Lists the models of an Ollama that is running on this machine. */
export async function findLocalOllama({
  OLLAMA_HOST: named = '',
}: NodeJS.ProcessEnv): Promise<{ endpoint: string; models: string[] } | undefined> {
  const address = (named.includes('://') ? named : `http://${named || 'localhost'}`).replace('0.0.0.0', '127.0.0.1');
  if (!URL.canParse(address) || !isLoopback(address)) return undefined;
  const url = new URL('/api/tags', address);
  url.port ||= '11434';
  const models = modelsSchema.safeParse(await ask(url, undefined, QUICK_MS)).data?.models;
  return models && { endpoint: `${url.origin}/v1`, models: models.map(({ name }) => name) };
}

/** Any failure is no answer, since the server may be of another kind. No key is sent. */
async function ask(url: URL, body: object | undefined, maxMs: number, cancel?: AbortSignal): Promise<unknown> {
  const timeout = AbortSignal.timeout(maxMs);
  const options = { method: body ? 'POST' : 'GET', signal: AbortSignal.any([timeout, cancel ?? timeout]) };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      startRequest(url, options, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    return await json(response);
  } catch {
    cancel?.throwIfAborted();
    return undefined;
  }
}
