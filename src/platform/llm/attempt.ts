// One streamed request through an SDK, and the one place where its outcome is decided.
import * as z from 'zod';
import type { Reply, SendOptions } from './backend.ts';
import { cutError, Exchange, LONGEST_TIMER_MS } from './exchange.ts';
import { errorEventError, serverName } from './http-errors.ts';
import { ModelError } from './model-error.ts';
import type { Connection } from './providers.ts';
import { quotable } from './redaction.ts';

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
  /** No event that matters can follow. */
  readonly isOver: boolean;
  /** Undefined until the answer is whole. */
  reply(): Reply | undefined;
}

export async function attempt(
  connection: Connection,
  { signal, quietMs }: SendOptions,
  reader: ReplyReader,
  open: (transport: Transport) => Promise<AsyncIterable<unknown>>,
): Promise<Reply> {
  signal.throwIfAborted();
  const exchange = new Exchange(connection, quietMs);
  signal.addEventListener('abort', exchange.close);
  let hasBegun = false;
  let thrown: unknown;
  try {
    const events = await open({ fetch: exchange.fetch, maxRetries: 0, timeout: LONGEST_TIMER_MS, logLevel: 'off' });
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
  // A whole answer is paid for, whatever came after it.
  const reply = reader.reply();
  if (reply) return reply;
  signal.throwIfAborted();
  throw exchange.failure ?? streamError(connection, exchange, hasBegun, thrown);
}

function streamError(connection: Connection, exchange: Exchange, hasBegun: boolean, thrown: unknown): ModelError {
  const server = serverName(connection);
  if (exchange.status === undefined) {
    return new ModelError('rejected', `The request could not be made: ${quotable(String(thrown), connection)}`);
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
