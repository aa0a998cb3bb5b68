// One HTTP request and its response, offered to an SDK as its `fetch`. Node's own `fetch` will not do: it sends a
// request again after a 421, gives up after five silent minutes, and does not say whether a failed request was sent.
import type http from 'node:http';
import { count } from '../../core/common/words.ts';
import { startRequest } from '../network.ts';
import { ModelError, type ProviderConnection } from './backend.ts';
import { cutError, describeServer, statusError, toSafeSentence, type FailedResponse } from './http-errors.ts';

/** A longer delay makes a timer fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

const MAX_ANSWER_BYTES = 32 * 2 ** 20;
/** This is far lower, because an SDK's time to find the end of an event can grow with the square of its size. */
const MAX_EVENT_BYTES = 2 * 2 ** 20;
const MAX_ERROR_BODY_BYTES = 64 * 2 ** 10;

export class Exchange {
  private readonly closing = new AbortController();
  private quietTimer: NodeJS.Timeout | undefined;
  private response: http.IncomingMessage | undefined;
  private fault: ModelError | undefined;
  private readonly errorBody: Buffer[] = [];
  private bytes = 0;
  private bytesAtLastEvent = 0;

  constructor(
    private readonly connection: ProviderConnection,
    private readonly quietMs: number,
  ) {}

  /** What went wrong on the wire. The SDKs wrap or swallow what their `fetch` throws. */
  get failure(): ModelError | undefined {
    const failedResponse = this.failedResponse();
    return failedResponse ? statusError(failedResponse, this.connection) : this.fault;
  }

  get status(): number | undefined {
    return this.response?.statusCode;
  }

  get isEventStream(): boolean {
    return /^text\/event-stream\b/i.test(this.response?.headers['content-type'] ?? '');
  }

  readonly fetch = async (address: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    this.closing.signal.throwIfAborted();
    const url = new URL(address instanceof Request ? address.url : address);
    url.search = this.connection.url.search;
    this.quietTimer = setTimeout(() => this.stall(), Math.min(this.quietMs, MAX_TIMER_MS));
    this.response = await this.post(url, init);
    this.quietTimer.refresh();
    const chunks = this.read(this.response);
    if (!this.failedResponse()) return new Response(chunks);
    for await (const chunk of chunks) {
      this.errorBody.push(chunk);
      if (this.bytes > MAX_ERROR_BODY_BYTES) break;
    }
    throw new Error('The request was refused.');
  };

  noteEvent(): void {
    this.bytesAtLastEvent = this.bytes;
  }

  readonly close = (): void => {
    clearTimeout(this.quietTimer);
    this.closing.abort();
  };

  private post(url: URL, init: RequestInit): Promise<http.IncomingMessage> {
    return new Promise((resolve, reject) => {
      const headers = { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' };
      const request = startRequest(url, { method: 'POST', headers }, resolve);
      // A kept connection that the server has since dropped would look like an answer that was cut and billed.
      request.shouldKeepAlive = false;
      let wasSent = false;
      request.on('finish', () => {
        wasSent = true;
      });
      request.on('error', (error) => {
        reject(error);
        // Once there is a response, its reader meets the error after the data that came before it.
        if (!this.response) this.fail(this.connectionError(error, wasSent));
      });
      this.closing.signal.addEventListener('abort', () => request.destroy());
      request.end(init.body);
    });
  }

  private async *read(response: http.IncomingMessage): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        this.closing.signal.throwIfAborted();
        this.quietTimer?.refresh();
        this.bytes += chunk.length;
        if (this.bytes > MAX_ANSWER_BYTES || this.bytes - this.bytesAtLastEvent > MAX_EVENT_BYTES) {
          this.fail(new ModelError('cut', `${describeServer(this.connection)} sent more than any answer can hold.`));
          return;
        }
        yield chunk;
      }
    } catch (error) {
      this.fail(cutError(this.connection));
      throw error;
    }
  }

  private failedResponse(): FailedResponse | undefined {
    if (!this.response) return undefined;
    const { statusCode: status = 0, headers } = this.response;
    return status < 300 ? undefined : { status, headers, body: Buffer.concat(this.errorBody).toString() };
  }

  private connectionError(error: NodeJS.ErrnoException, wasSent: boolean): ModelError {
    const server = describeServer(this.connection);
    if (error.code?.startsWith('HPE_')) return new ModelError('not_found', `${server} does not speak HTTP.`);
    if (wasSent && error.code === 'ECONNRESET') return cutError(this.connection);
    const reason = error.code === 'EPROTO' ? 'the TLS handshake failed' : error.message || error.code;
    return new ModelError(
      'unreachable',
      `${server} could not be reached: ${toSafeSentence(reason ?? error.name, this.connection)}`,
    );
  }

  private stall(): void {
    const silence = count(this.quietMs / 1000, 'second');
    this.fail(new ModelError('stalled', `${describeServer(this.connection)} sent nothing for ${silence}.`));
  }

  private fail(fault: ModelError): void {
    if (!this.closing.signal.aborted) this.fault = fault;
    this.close();
  }
}
