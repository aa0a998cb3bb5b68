// What anyone may read: where the routes are, and the page that sends the person to the editor.
import type { AppOptions } from './api.ts';
import type { Answer } from './http.ts';
import { secondsOf, type Timing } from './limits.ts';

export const DISCOVERY_PATH = '/.well-known/byoa';
export const ENDPOINTS = {
  pair_start: '/byoa/pair/start',
  pair_poll: '/byoa/pair/poll',
  verification_uri: '/byoa/connect',
  revoke: '/byoa/revoke',
  sessions: '/byoa/sessions',
  mcp: '/mcp',
} as const;

export function discovery(options: AppOptions, timing: Timing, origin: string): Record<string, unknown> {
  return {
    byoa: '0.1',
    app: { id: options.app.id, name: options.app.name, origin },
    endpoints: { ...ENDPOINTS, verification_uri: origin + ENDPOINTS.verification_uri },
    poll_hold_seconds: secondsOf(timing.holdMs),
    ...(timing.holdMs === 0 && { poll_interval_seconds: 5 }),
    accepts: { interrupt: true, stream: true, settings: options.acceptedSettings ?? [] },
  };
}

/** It repeats nothing from the request, and can approve nothing. */
export const VERIFICATION_PAGE: Answer = {
  status: 200,
  headers: {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
  },
  body: `<!doctype html>
<html lang="en">
<meta name="color-scheme" content="light dark">
<title>Confirm in your editor</title>
<h1>Confirm in your editor</h1>
<p>Abridge is asking in its editor window whether to connect your agent.
Connect only if the code there is the one that your agent shows.</p>
<p>Nothing is approved here, so you can close this page.</p>
</html>
`,
};
