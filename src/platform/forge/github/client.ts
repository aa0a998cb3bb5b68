// Octokit, kept to one origin and within GitHub's rate limits, with its failures put into plain words.
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import * as z from 'zod';
import { version } from '../../../../package.json';
import { errorMessage } from '../../../core/common/errors.ts';
import { count, truncate } from '../../../core/common/words.ts';
import { startRequest } from '../../network.ts';
import { ForgeError } from '../forge.ts';

export interface Connection {
  readonly api: URL;
  readonly token: string | undefined;
  /** How to sign in, as a sentence. */
  readonly signInAdvice: string;
  readonly signal?: AbortSignal;
  readonly onWait?: (message: string) => void;
  readonly timeoutMs?: number;
}

export const PAGE_SIZE = 100;
const TIMEOUT_MS = 60_000;
const MAX_WAIT_SECONDS = 60;
const MAX_WAITS = 2;
const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 307, 308];

const failureSchema = z.object({
  response: z.object({
    status: z.int(),
    headers: z.record(z.string(), z.string()),
    data: z
      .object({
        message: z.string(),
        errors: z.array(z.string().or(z.object({ message: z.string() }).transform(({ message }) => message))).catch([]),
      })
      .catch({ message: '', errors: [] }),
  }),
});
const graphqlFailureSchema = z.object({ errors: z.array(z.object({ message: z.string() })).min(1) });

export class GitHubClient {
  private readonly octokit: Octokit;

  constructor(private readonly connection: Connection) {
    const ignore = (): void => undefined;
    this.octokit = new Octokit({
      auth: connection.token,
      baseUrl: connection.api.href.replace(/\/+$/, ''),
      userAgent: `abridge/${version}`,
      log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
      request: { fetch: (address: string, init: RequestInit) => this.fetch(new URL(address), init) },
    });
  }

  request<T>(route: string, parameters: Record<string, unknown>, schema: z.ZodType<T>): Promise<T> {
    return this.check(schema, async () => (await this.octokit.request(route, parameters)).data as unknown);
  }

  list<T>(route: string, parameters: Record<string, unknown>, schema: z.ZodType<T>): Promise<T[]> {
    return this.check(z.array(schema), () =>
      composePaginateRest(this.octokit, route, { ...parameters, per_page: PAGE_SIZE }),
    );
  }

  graphql<T>(query: string, variables: Record<string, unknown>, schema: z.ZodType<T>): Promise<T> {
    return this.check(schema, () => this.octokit.graphql(query, variables));
  }

  private async check<T>(schema: z.ZodType<T>, ask: () => Promise<unknown>): Promise<T> {
    const answer = await ask().catch((error: unknown) => {
      this.connection.signal?.throwIfAborted();
      throw this.explain(error);
    });
    const parsed = schema.safeParse(answer);
    if (parsed.success) return parsed.data;
    throw new ForgeError('unanswered', `${this.connection.api.host} did not answer as GitHub's API does.`);
  }

  /** Only a request that GitHub has turned away is sent again. A redirect or a next page may not lead the token elsewhere. */
  private async fetch(url: URL, init: RequestInit, { waits = 0, redirects = 0 } = {}): Promise<Response> {
    const { api, signal, onWait } = this.connection;
    if (url.origin !== api.origin) throw new Error(`it pointed to another server, ${url.host}`);
    const response = await this.send(url, init);
    const location = response.headers.get('location');
    if (location && REDIRECTS.includes(response.status) && redirects < MAX_REDIRECTS)
      return this.fetch(new URL(location, url), init, { waits, redirects: redirects + 1 });
    const seconds = findWait(response.status, Object.fromEntries(response.headers));
    if (seconds === undefined || seconds > MAX_WAIT_SECONDS || waits === MAX_WAITS) return response;
    onWait?.(`Waiting ${count(seconds, 'second')} for GitHub's rate limit`);
    await delay(seconds * 1000, undefined, { signal });
    return this.fetch(url, init, { waits: waits + 1, redirects });
  }

  /** The whole answer is read here, because Octokit takes one that was cut short for an empty one. */
  private async send(url: URL, { method, headers, body }: RequestInit): Promise<Response> {
    const timeout = AbortSignal.timeout(this.connection.timeoutMs ?? TIMEOUT_MS);
    const signal = AbortSignal.any([timeout, this.connection.signal ?? timeout]);
    const options = { method, signal, headers: Object.fromEntries(new Headers(headers)) };
    try {
      const answer = await new Promise<IncomingMessage>((resolve, reject) => {
        startRequest(url, options, resolve).on('error', reject).end(body);
      });
      const bytes = await buffer(answer);
      const pairs = Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]);
      const response = new Response(bytes.length > 0 ? bytes : null, { status: answer.statusCode, headers: pairs });
      // Octokit's paging reads the address, which no constructor sets.
      return Object.defineProperty(response, 'url', { value: url.href });
    } catch (error) {
      throw timeout.aborted ? new Error('it took too long', { cause: error }) : error;
    }
  }

  private explain(error: unknown): ForgeError {
    const { api, token, signInAdvice } = this.connection;
    const quote = (...texts: string[]): string => {
      const text = texts.filter(Boolean).join(': ').replace(/\s+/g, ' ');
      return truncate(token ? text.replaceAll(token, '[token]') : text, 300).replace(/\.$/, '');
    };
    const graphql = graphqlFailureSchema.safeParse(error).data?.errors[0];
    if (graphql) return new ForgeError('refused', `GitHub refused: ${quote(graphql.message)}.`);
    const response = failureSchema.safeParse(error).data?.response;
    if (!response) return new ForgeError('unanswered', `${api.host} gave no answer: ${quote(errorMessage(error))}.`);

    const { status, headers, data } = response;
    const said = quote(data.message, ...data.errors) || `status ${status}`;
    if (status >= 500) return new ForgeError('unanswered', `${api.host} failed with status ${status}.`);
    if (status === 401)
      return new ForgeError(
        'sign-in',
        `GitHub ${token ? 'does not accept the token' : 'needs a token'}. ${signInAdvice}`,
      );
    const seconds = findWait(status, headers) ?? (/rate limit/i.test(said) ? MAX_WAIT_SECONDS : undefined);
    if (seconds !== undefined) {
      const next = `Try again in ${count(Math.ceil(seconds / 60) || 1, 'minute')}.`;
      return new ForgeError('refused', `GitHub's rate limit is used up. ${next}${token ? '' : ` ${signInAdvice}`}`);
    }
    if (status === 404) {
      const problem = 'GitHub has no such pull request or repository, or it is private';
      return token
        ? new ForgeError(
            'refused',
            `${problem} and the token may not read it. Check the number and the token's access.`,
          )
        : new ForgeError('sign-in', `${problem}. ${signInAdvice}`);
    }
    const advice = status === 403 ? " Check the token's permissions, and that the organisation has authorised it." : '';
    return new ForgeError('refused', `GitHub refused: ${said}.${advice}`);
  }
}

/** Returns the seconds that a rate limit asks for, or undefined if the answer is not one. */
function findWait(status: number, headers: Readonly<Record<string, string>>): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const untilReset = Number(headers['x-ratelimit-reset']) - Date.now() / 1000;
  const seconds = Number(headers['retry-after'] ?? (headers['x-ratelimit-remaining'] === '0' ? untilReset : NaN));
  return Number.isNaN(seconds) ? undefined : Math.max(1, Math.ceil(seconds));
}
