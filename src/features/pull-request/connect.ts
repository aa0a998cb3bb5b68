// Connects to a project's forge, as whoever is signed in.
import type { Forge, Project } from '../../platform/forge/forge.ts';
import { locateApi } from '../../platform/forge/github/address.ts';
import { GitHub } from '../../platform/forge/github/github.ts';
import { findToken, toHost } from '../../platform/forge/github/tokens.ts';
import type { Host } from '../reading/host.ts';

/** With `mayAsk`, the editor offers to sign in if there is no token. */
export async function connect(project: Project, host: Host, { mayAsk = false } = {}): Promise<Forge> {
  const api = locateApi(project.host, host.env);
  const server = toHost(api);
  const token =
    (await host.signIn?.(server, 'silently')) ??
    (await findToken(api, host.env)) ??
    (mayAsk ? await host.signIn?.(server, 'asking') : undefined);
  const onWait = (message: string): void => host.onProgress?.({ stage: 'fetch', message });
  return new GitHub(project, { api, token, signInAdvice: adviseSignIn(project, host), signal: host.signal, onWait });
}

export function adviseSignIn({ host: server }: Project, { signIn }: Host): string {
  const isEnterprise = server !== 'github.com';
  if (signIn) {
    const setting = isEnterprise
      ? `If ${server} is your GitHub Enterprise, set github-enterprise.uri to https://${server}, run`
      : 'Run';
    return `${setting} "Abridge: Pull Request…" and sign in.`;
  }
  return isEnterprise
    ? `If ${server} is your GitHub Enterprise, run "gh auth login --hostname ${server}".`
    : 'Set GH_TOKEN, or run "gh auth login".';
}
