import type { IncomingHttpHeaders } from 'node:http';

const NUMBER = /^\d+(?:\.\d+)?$/;

/** How long the server asks to be left alone. It is not capped. */
export function retryAfterMs(headers: IncomingHttpHeaders, now = Date.now()): number | undefined {
  const milliseconds = String(headers['retry-after-ms']);
  if (NUMBER.test(milliseconds)) return Math.ceil(Number(milliseconds));
  const after = headers['retry-after'] ?? '';
  if (NUMBER.test(after)) return Math.ceil(Number(after) * 1000);
  // Date.parse makes a date of nearly anything, such as "-1".
  const date = /\d\d:\d\d:\d\d/.test(after) ? Date.parse(after) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}
