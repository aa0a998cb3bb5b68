// How a request leaves this machine. Node 20 ignores the proxy variables, so every request asks here for its agent.
import http from 'node:http';
import https from 'node:https';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { isLoopback } from '../core/common/addresses.ts';
import { refuse } from '../core/common/errors.ts';

export function startRequest(
  url: URL,
  options: http.RequestOptions,
  onResponse: (response: http.IncomingMessage) => void,
): http.ClientRequest {
  const client = url.protocol === 'https:' ? https : http;
  return client.request(url, { ...options, agent: findProxyAgent(url) }, onResponse);
}

function findProxyAgent(url: URL): http.Agent | undefined {
  const proxy = isLoopback(url) ? '' : getProxyForUrl(url.href);
  if (proxy === '') return undefined;
  // The address is not repeated, since it may hold a password.
  if (!/^https?:/.test(proxy) || !URL.canParse(proxy))
    refuse('The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY must be an http or https address.');
  return url.protocol === 'https:' ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
}
