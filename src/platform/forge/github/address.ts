// Reads GitHub's links and remotes, and says where a host's API is.
import { isLoopback } from '../../../core/common/addresses.ts';
import { refuse } from '../../../core/common/errors.ts';
import type { Project } from '../forge.ts';

export const GITHUB = 'github.com';
const NAME = '(?!\\.+(?:/|$))[\\w.-]+';
const LINK = new RegExp(`^/(${NAME})/(${NAME})/pull/([1-9]\\d{0,8})(?:$|/|\\.(?:diff|patch)$)`);
const REMOTE_PATH = new RegExp(`(?:^|[/:])(${NAME})/(${NAME}?)(?:\\.git)?/?$`);

/** Takes a link to any page of a pull request, with or without its scheme. */
export function parseLink(text: string): { project: Project; number: number } | undefined {
  const address = /^https?:\/\//i.test(text) ? text : `https://${text}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const [, owner, name, number] = LINK.exec(url?.pathname ?? '') ?? [];
  if (!url || !owner || !name) return undefined;
  return { project: { host: url.host.replace(/^www\.(?=github\.com$)/, ''), owner, name }, number: Number(number) };
}

export function formatLink({ host, owner, name }: Project, number: number): string {
  return `https://${host}/${owner}/${name}/pull/${number}`;
}

/** Returns undefined for a path. An alias from the user's SSH configuration stands for the default host. */
export function parseRemote(remote: string, env: NodeJS.ProcessEnv): Project | undefined {
  const url = remote.includes('://') && URL.canParse(remote) ? new URL(remote) : undefined;
  const isWeb = !!url?.protocol.startsWith('http');
  const named = url ? url[isWeb ? 'host' : 'hostname'] : /^(?:[^@/]+@)?([\w.-]{2,}):/.exec(remote)?.[1];
  const [, owner, name] = REMOTE_PATH.exec(url?.pathname ?? remote) ?? [];
  if (!named || !owner || !name) return undefined;
  const host = named.toLowerCase().replace(/^(?:www|ssh)\.(?=github\.com$)/, '');
  const isAlias = !isWeb && (!host.includes('.') || /^github\.com[-_]/.test(host));
  return { host: isAlias ? env.GH_HOST || GITHUB : host, owner, name };
}

export function locateApi(host: string, env: NodeJS.ProcessEnv): URL {
  const own = readConfiguredApi(env);
  // An address on this machine is a tunnel, which names no host of its own.
  const hosts = own ? [own.host, own.hostname, own.host.replace(/^api\./, ''), isLoopback(own) && GITHUB] : [];
  if (own && hosts.includes(host)) return own;
  return new URL(isHosted(host) ? `https://api.${host}` : `https://${host}/api/v3`);
}

/** Whether GitHub runs the host, which is otherwise an Enterprise Server. */
export function isHosted(host: string): boolean {
  return host === GITHUB || host.endsWith('.ghe.com');
}

export function readConfiguredApi({ GITHUB_API_URL: text }: NodeJS.ProcessEnv): URL | undefined {
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url))) return url;
  refuse('GITHUB_API_URL must be an https address, such as https://github.example.com/api/v3.');
}

/** The refs that hold a pull request's commits. They are in the base's repository, so they outlive a fork. */
export function listPullRefs(number: number, baseBranch: string): string[] {
  return [`refs/pull/${number}/head`, `refs/heads/${baseBranch}`];
}
