// Turns a server's error into a `ModelError`, with a message that holds no credential.
import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';
import { tryParseJson } from '../../core/common/json.ts';
import { truncate } from '../../core/common/words.ts';
import { ModelError, type ModelErrorKind, type ProviderConnection } from './backend.ts';
import { CHECK_CONTEXT } from './conversation/failure.ts';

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

const GIVE_KEY = 'Set OPENAI_API_KEY, or in the editor run "Abridge: Choose Model". Then resume.';
/** By what the server says. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/workspace[-_ ]id/i, "Give the workspace's id (ANTHROPIC_WORKSPACE_ID, abridge.workspaceId), then resume."],
  [/context|too (?:long|large|many tokens)|max(?:imum)?[_ ]\w*[_ ]?tokens/i, CHECK_CONTEXT],
  [/\btools?\b|function call/i, 'Choose a model that takes tools.'],
];

const messageSchema = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);
const errorBodySchema = z.union([z.object({ error: messageSchema }).transform(({ error }) => error), messageSchema]);

const outOfCredit = z.literal('insufficient_quota');
const outOfCreditSchema = z.object({
  error: z.union([z.object({ code: outOfCredit }), z.object({ type: outOfCredit })]),
});

export function describeServer({ route, url }: ProviderConnection): string {
  return `The server at ${route.endpoint ?? url.origin}`;
}

export function statusError({ status, headers, body }: FailedResponse, connection: ProviderConnection): ModelError {
  const server = describeServer(connection);
  if (status < 400) {
    const advice = 'Redirects are not followed, so give the endpoint that it leads to.';
    return new ModelError('not_found', `${server} answered with a redirect (HTTP ${status}). ${advice}`);
  }
  const json = tryParseJson(body);
  const isOutOfCredit =
    outOfCreditSchema.safeParse(json).success || status === 402 || /credit balance is too low/i.test(body);
  const kind = isOutOfCredit ? 'auth' : classifyStatus(status);
  const isPage = body.trimStart().startsWith('<');
  const quote = isPage ? '' : quoteErrorBody(errorBodySchema.safeParse(json).data ?? body, connection);
  const lacksKey = status === 401 && !connection.key?.trim();
  const meaning = lacksKey
    ? 'needs a key, and none was sent'
    : isOutOfCredit
      ? 'says that the account has no credit'
      : MEANINGS[kind];
  const advice = lacksKey ? GIVE_KEY : isOutOfCredit ? 'Add credit, then resume.' : findAdvice(kind, quote);
  return new ModelError(kind, `${server} ${meaning} (HTTP ${status}).${quote}`, {
    retryAfterMs: parseRetryAfter(headers),
    advice,
  });
}

function findAdvice(kind: StatusKind, said: string): string | undefined {
  return kind === 'rejected' || kind === 'auth' ? ADVICE.find(([cause]) => cause.test(said))?.[1] : undefined;
}

export function errorEventError(errorBody: unknown, connection: ProviderConnection): ModelError {
  const message = `${describeServer(connection)} failed partway through its answer.${quoteErrorBody(errorBody, connection)}`;
  return new ModelError('unavailable', message, { mayBeBilled: true });
}

export function cutError(connection: ProviderConnection): ModelError {
  return new ModelError('cut', `${describeServer(connection)} closed the connection before its answer was whole.`);
}

function classifyStatus(status: number): StatusKind {
  if ([401, 402, 403].includes(status)) return 'auth';
  if ([404, 405].includes(status)) return 'not_found';
  if (status === 429) return 'rate_limited';
  return [408, 409].includes(status) || status >= 500 ? 'unavailable' : 'rejected';
}

function quoteErrorBody(errorBody: unknown, connection: ProviderConnection): string {
  const message = toSafeSentence(errorBodySchema.safeParse(errorBody).data ?? '', connection);
  return message && ` It said: ${message}`;
}

const NUMBER = /^\d+(?:\.\d+)?$/;

/** Returns the milliseconds that the server asks us to wait, with no cap. */
export function parseRetryAfter(headers: IncomingHttpHeaders, now = Date.now()): number | undefined {
  const milliseconds = String(headers['retry-after-ms']);
  if (NUMBER.test(milliseconds)) return Math.ceil(Number(milliseconds));
  const after = headers['retry-after'] ?? '';
  if (NUMBER.test(after)) return Math.ceil(Number(after) * 1000);
  // Date.parse makes a date of nearly anything, such as "-1".
  const date = /\d\d:\d\d:\d\d/.test(after) ? Date.parse(after) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}

const REDACTED = '[redacted]';
const MAX_QUOTE_LENGTH = 300;
/** A shorter secret is hidden only where it stands alone, or `?v=1` would take a digit out of every number. */
const DISTINCTIVE_LENGTH = 8;

/** Makes one short sentence of text from a server or the network, without the key or any value of the URL's query. */
export function toSafeSentence(text: string, connection: ProviderConnection): string {
  const plain = redactCredentials(text, connection)
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    // OpenAI echoes both ends of a key around a row of stars.
    .replace(/[\w-]{1,20}\*{4,}[\w-]*/g, REDACTED)
    .trim();
  const short = truncate(plain, MAX_QUOTE_LENGTH);
  return short === '' || /[.!?…]$/.test(short) ? short : `${short}.`;
}

function redactCredentials(text: string, { key, url }: ProviderConnection): string {
  const valuesAsSent = url.search.split(/[?&]/).map((pair) => pair.slice(pair.indexOf('=') + 1));
  const patterns = [key?.trim() ?? '', ...url.searchParams.values(), ...valuesAsSent]
    .filter((secret) => secret !== '')
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length)
    .map(toSecretPattern);
  return patterns.length === 0 ? text : text.replace(new RegExp(patterns.join('|'), 'g'), REDACTED);
}

function toSecretPattern(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return secret.length < DISTINCTIVE_LENGTH ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
}
