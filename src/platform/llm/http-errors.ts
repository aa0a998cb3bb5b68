// What a server's complaint means to the engine, and how it is put to the user.
import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { parseJson } from './json.ts';
import { ModelError, type ModelErrorKind } from './model-error.ts';
import type { Connection } from './providers.ts';
import { quotable } from './redaction.ts';
import { retryAfterMs } from './retry-after.ts';

export interface FailedResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

type StatusKind = Exclude<ModelErrorKind, 'unreachable' | 'cut' | 'stalled'>;

const MEANINGS: Readonly<Record<StatusKind, string>> = {
  auth: 'did not accept the key or the account',
  not_found: 'has no such model or path',
  rate_limited: 'is limiting the rate of requests',
  unavailable: 'is overloaded or at fault',
  rejected: 'refused the request',
};

const wordsSchema = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);
const complaintSchema = z.union([z.object({ error: wordsSchema }).transform(({ error }) => error), wordsSchema]);

const outOfCredit = z.literal('insufficient_quota');
const outOfCreditSchema = z.object({
  error: z.union([z.object({ code: outOfCredit }), z.object({ type: outOfCredit })]),
});

export function serverName({ route, url }: Connection): string {
  return `The server at ${route.endpoint ?? url.origin}`;
}

export function statusError({ status, headers, body }: FailedResponse, connection: Connection): ModelError {
  const server = serverName(connection);
  if (status < 400) {
    const advice = 'Redirects are not followed, so give the endpoint that it leads to.';
    return new ModelError('not_found', `${server} answered with a redirect (HTTP ${status}). ${advice}`);
  }
  const json = parseJson(body);
  const kind = outOfCreditSchema.safeParse(json).success ? 'auth' : kindOf(status);
  const isPage = body.trimStart().startsWith('<');
  const quote = isPage ? '' : quoted(complaintSchema.safeParse(json).data ?? body, connection);
  return new ModelError(kind, `${server} ${MEANINGS[kind]} (HTTP ${status}).${quote}`, {
    retryAfterMs: retryAfterMs(headers),
  });
}

export function errorEventError(complaint: unknown, connection: Connection): ModelError {
  const message = `${serverName(connection)} failed partway through its answer.${quoted(complaint, connection)}`;
  return new ModelError('unavailable', message, { mayBeBilled: true });
}

function kindOf(status: number): StatusKind {
  if ([401, 402, 403].includes(status)) return 'auth';
  if ([404, 405].includes(status)) return 'not_found';
  if (status === 429) return 'rate_limited';
  return [408, 409].includes(status) || status >= 500 ? 'unavailable' : 'rejected';
}

function quoted(complaint: unknown, connection: Connection): string {
  const words = quotable(complaintSchema.safeParse(complaint).data ?? '', connection);
  return words && ` It said: ${words}`;
}
