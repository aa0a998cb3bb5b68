// Finds the token that is meant for an API. A link or a remote can name any host, so neither decides where one goes.
import { execFile } from 'node:child_process';
import os from 'node:os';
import { promisify } from 'node:util';
import which from 'which';
import { GITHUB, isHosted, readConfiguredApi } from './address.ts';

const MAX_WAIT_MS = 10_000;
const TOKEN_VARIABLE = /^(?:GH|GITHUB)_(?:ENTERPRISE_)?TOKEN$/i;

export async function findToken(api: URL, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const host = toHost(api);
  const configured = readConfiguredApi(env);
  const home = configured ? toHost(configured) : env.GH_HOST && isHosted(env.GH_HOST) ? env.GH_HOST : GITHUB;
  const isOwnServer = !isHosted(host) && (host === home || host === env.GH_HOST);
  const variables = [
    ...(isOwnServer ? [env.GH_ENTERPRISE_TOKEN, env.GITHUB_ENTERPRISE_TOKEN] : []),
    ...(host === home ? [env.GH_TOKEN, env.GITHUB_TOKEN] : []),
  ];
  return variables.map((token) => token?.trim()).find(Boolean) ?? askGh(host, env);
}

export function toHost({ host }: URL): string {
  const bare = host.replace(/^api\./, '');
  return isHosted(bare) ? bare : host;
}

/** Given those variables, `gh` would print them for any host at all. Without them it prints only that host's login. */
async function askGh(host: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const program = await which('gh', { path: env.PATH ?? '', nothrow: true });
  if (!program) return undefined;
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !TOKEN_VARIABLE.test(name)));
  const options = { env: kept, cwd: os.tmpdir(), timeout: MAX_WAIT_MS, windowsHide: true };
  const answer = await promisify(execFile)(program, ['auth', 'token', '--hostname', host], options).catch(() => null);
  return /^\S+$/.exec(answer?.stdout.trim() ?? '')?.[0];
}
