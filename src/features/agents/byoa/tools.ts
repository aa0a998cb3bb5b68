// Passes a checked MCP request to whoever serves the tools.
import * as z from 'zod';
import type { AppOptions } from './api.ts';
import { jsonIn, type Answer, type Call } from './http.ts';
import { LIMITS } from './limits.ts';
import { isSessionOf } from './session.ts';
import type { Connection } from './store.ts';
import { sessionNotFound, tooMany } from './wire.ts';

const withMeta = z.object({ params: z.object({ _meta: z.record(z.string(), z.unknown()) }) });
const PASSED_IN = /^(accept|content-type|mcp-.*)$/;
const PASSED_OUT = /^(allow|content-type|mcp-.*)$/;

export class ToolGate {
  private running = 0;

  constructor(private readonly options: Pick<AppOptions, 'serveTools'>) {}

  async serve(call: Call, connection: Connection, body: string): Promise<Answer> {
    for (const message of [jsonIn(body)].flat()) {
      // Listing the tools names no session.
      const session = withMeta.safeParse(message).data?.params._meta['dev.byoa/session'];
      if (session !== undefined && !(typeof session === 'string' && isSessionOf(connection.id, session)))
        throw sessionNotFound();
    }
    if (this.running >= LIMITS.toolCalls) throw tooMany('slow_down', 'Too many tool calls are running.', 1);
    const headers = new Headers();
    for (const [name, value] of Object.entries(call.headers))
      if (PASSED_IN.test(name)) headers.set(name, String(value));
    const request = new Request(call.origin + call.path, { method: 'POST', headers, body, signal: call.hungUp });
    this.running++;
    try {
      const response = await this.options.serveTools(request, { host: connection.host });
      return {
        status: response.status,
        headers: Object.fromEntries([...response.headers].filter(([name]) => PASSED_OUT.test(name))),
        body: new Uint8Array(await response.arrayBuffer()),
      };
    } finally {
      this.running--;
    }
  }
}
