// What the adapters of both HTTP protocols share: one streamed attempt, the key, and tidying of the request.
import * as z from 'zod';
import { tryParseJson } from '../../core/common/json.ts';
import { ModelError, type ModelReply, type ProviderConnection, type SendOptions } from './backend.ts';
import { Exchange, MAX_TIMER_MS } from './exchange.ts';
import { cutError, describeServer, errorEventError, toSafeSentence } from './http-errors.ts';

/** Client options that leave timing, retrying and reporting to us. Both SDKs take them. */
export interface Transport {
  readonly fetch: Exchange['fetch'];
  readonly maxRetries: 0;
  readonly timeout: number;
  readonly logLevel: 'off';
}

/** Puts a reply together from the events of one protocol. */
export interface ReplyReader {
  /** Throws a `ZodError` at an event that is not of the protocol. */
  take(event: unknown): void;
  /** True once no event that matters can follow. */
  readonly isOver: boolean;
  /** Returns undefined until the reply is complete. */
  reply(): ModelReply | undefined;
}

/** Sends one streamed request through an SDK, and decides its outcome. */
export async function streamReply(
  connection: ProviderConnection,
  { signal, quietMs }: SendOptions,
  reader: ReplyReader,
  open: (transport: Transport) => Promise<AsyncIterable<unknown>>,
): Promise<ModelReply> {
  signal.throwIfAborted();
  const exchange = new Exchange(connection, quietMs);
  signal.addEventListener('abort', exchange.close);
  let hasBegun = false;
  let thrown: unknown;
  try {
    const events = await open({ fetch: exchange.fetch, maxRetries: 0, timeout: MAX_TIMER_MS, logLevel: 'off' });
    for await (const event of events) {
      exchange.noteEvent();
      reader.take(event);
      hasBegun = true;
      if (reader.isOver) break;
    }
  } catch (error) {
    thrown = error;
  } finally {
    signal.removeEventListener('abort', exchange.close);
    exchange.close();
  }
  // A complete reply has been paid for, so it is used even if an error followed it.
  const reply = reader.reply();
  if (reply) return reply;
  signal.throwIfAborted();
  throw exchange.failure ?? streamError(connection, exchange, hasBegun, thrown);
}

function streamError(
  connection: ProviderConnection,
  exchange: Exchange,
  hasBegun: boolean,
  thrown: unknown,
): ModelError {
  const server = describeServer(connection);
  if (exchange.status === undefined) {
    return new ModelError('rejected', `The request could not be made: ${toSafeSentence(String(thrown), connection)}`);
  }
  // Both SDKs throw an error event, with its body as `error`.
  if (thrown instanceof Error && 'error' in thrown) return errorEventError(thrown.error, connection);
  const isUnreadable = thrown instanceof z.ZodError || thrown instanceof SyntaxError;
  if (!hasBegun && (isUnreadable || !exchange.isEventStream)) {
    const expected = `a stream of the ${connection.route.backend} protocol`;
    const message = `${server} answered (HTTP ${exchange.status}), but not with ${expected}.`;
    return new ModelError('not_found', message);
  }
  if (isUnreadable) return new ModelError('cut', `${server} sent an answer of which a part cannot be read.`);
  return cutError(connection);
}

/** Checks the key here, because Node's error for a bad header value would quote it. */
export function validateKey(connection: ProviderConnection): string | undefined {
  const key = connection.key?.trim();
  if (!key) return undefined;
  if (/[^ -~]/.test(key)) {
    throw new ModelError('auth', 'The key has a line break or another character that cannot be sent. Enter it again.');
  }
  return key;
}

/** Each SDK's constructor reads headers from a variable, and those can replace the key. No option turns that off. */
export function withoutEnvVariable<PairingClient>(name: string, construct: () => PairingClient): PairingClient {
  const value = process.env[name];
  if (value === undefined) return construct();
  delete process.env[name];
  try {
    return construct();
  } finally {
    process.env[name] = value;
  }
}

/** A call with no arguments is streamed as no text at all. */
export function parseToolInput(text: string): unknown {
  return text.trim() === '' ? {} : tryParseJson(text);
}

/** Both protocols take only an object as the input of an earlier call. */
export function toReplayableInput(input: unknown): object {
  return typeof input === 'object' && input !== null && !Array.isArray(input) ? input : {};
}

/** Half of a surrogate pair, as is left when text is cut, makes a server refuse the whole request. */
export function fixLoneSurrogates<Body extends object>(body: Body): Body {
  const replacer = (_name: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value;
  return JSON.parse(JSON.stringify(body, replacer)) as Body;
}

/** The text that is sent where a protocol refuses empty text and the turn cannot be left out. */
export const EMPTY_PLACEHOLDER = '(empty)';

export function orPlaceholder(text: string): string {
  return text.trim() === '' ? EMPTY_PLACEHOLDER : text;
}
