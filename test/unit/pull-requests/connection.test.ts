import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { locateApi, parseLink, parseRemote } from '../../../src/platform/forge/github/address.ts';
import { GitHub } from '../../../src/platform/forge/github/github.ts';
import { findToken } from '../../../src/platform/forge/github/tokens.ts';
import { TOKEN } from '../../support/github.ts';
import { withPullRequest } from '../../support/pull-request.ts';
import { scratch } from '../../support/scratch.ts';

describe("GitHub's addresses", () => {
  it('are read from every usual remote and link', () => {
    const project = { host: 'github.com', owner: 'acme', name: 'shop.js' };
    const remotes = [
      'https://github.com/acme/shop.js',
      'https://me:secret@github.com/acme/shop.js.git/',
      'git@github.com:acme/shop.js.git',
      'ssh://git@ssh.github.com:443/acme/shop.js.git',
      'work:acme/shop.js',
    ];
    for (const remote of remotes) assert.deepEqual(parseRemote(remote, {}), project, remote);
    for (const remote of ['/srv/acme/shop.git', 'C:/acme/shop', 'file:///acme/shop'])
      assert.equal(parseRemote(remote, {}), undefined);
    assert.deepEqual(parseLink('www.github.com/acme/shop.js/pull/7/commits/abc'), { project, number: 7 });
    for (const link of ['https://github.com/acme/shop/issues/7', 'https://github.com/acme/shop/pull/7x'])
      assert.equal(parseLink(link), undefined);
  });

  it("lead to each host's own API", () => {
    const env = { GITHUB_API_URL: 'https://git.example.com/custom' };
    assert.deepEqual(
      ['github.com', 'acme.ghe.com', 'git.example.com', 'other.example.com'].map((host) => locateApi(host, env).href),
      ['https://api.github.com/', 'https://api.acme.ghe.com/', env.GITHUB_API_URL, 'https://other.example.com/api/v3'],
    );
    assert.throws(
      () => locateApi('github.com', { GITHUB_API_URL: 'http://git.example.com' }),
      /must be an https address/,
    );
  });
});

describe('a token', () => {
  const bin = scratch();
  // Like the real one, it prints a variable for any host before it looks for a login.
  const script =
    'T="$GH_TOKEN$GH_ENTERPRISE_TOKEN"; [ -n "$T" ] && echo "$T" && exit; [ "$4" = known.example.com ] && echo login';
  fs.writeFileSync(path.join(bin, 'gh'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const findAll = (env) =>
    Promise.all(
      ['github.com', 'git.example.com', 'known.example.com', 'named-by-a-link.ghe.com', 'github.com.example.com'].map(
        (host) => findToken(locateApi(host, env), { PATH: bin, GH_TOKEN: 'main', GH_ENTERPRISE_TOKEN: 'own', ...env }),
      ),
    );

  it('goes only to the host that it is for', async () => {
    assert.deepEqual(await findAll({}), ['main', undefined, 'login', undefined, undefined]);
    assert.deepEqual(await findAll({ GH_HOST: 'git.example.com' }), ['main', 'own', 'login', undefined, undefined]);
    const server = { GITHUB_API_URL: 'https://git.example.com/api/v3', GH_ENTERPRISE_TOKEN: '' };
    assert.deepEqual(await findAll(server), [undefined, 'main', 'login', undefined, undefined]);
  });
});

describe('the connection to GitHub', () => {
  const scene = withPullRequest();
  const open = (env, spec = '7') => scene.run(['--pr', spec, '--json'], env);
  const assertRefused = ({ status, json }, code, message) => {
    assert.deepEqual([status, json.code], [2, code]);
    assert.match(json.message, message);
  };

  it('names the cause and the next step of each refusal', async () => {
    const { github } = scene;
    assertRefused(await open({ GH_TOKEN: 'expired' }), 'auth_unconfirmed', /does not accept the token\. Set GH_TOKEN/);
    assertRefused(await open({}, '99'), 'provider_failure', /no such pull request.*Check the number/);
    github.troubles.push({ match: /pulls/, status: 403, message: `SAML enforcement for ${TOKEN}` });
    assertRefused(await open(), 'provider_failure', /SAML enforcement for \[token\]\. Check the token's permissions/);
    const reset = String(Math.round(Date.now() / 1000) + 1790);
    github.troubles.push({
      match: /pulls/,
      status: 403,
      headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset },
    });
    assertRefused(await open(), 'provider_failure', /rate limit is used up\. Try again in \d+ minutes/);
    github.isPrivate = true;
    assertRefused(await open({ GH_TOKEN: '' }), 'auth_unconfirmed', /or it is private\. Set GH_TOKEN/);
    const asked = github.requests.length;
    assertRefused(await open({}, 'seven'), 'invalid_request', /neither a pull request's number nor its link/);
    assertRefused(
      await open({}, 'https://github.com/other/thing/pull/1'),
      'invalid_request',
      /No remote .* is other\/thing/,
    );
    assert.equal(github.requests.length, asked);
  });

  it('waits out a short rate limit, and follows a renamed repository', async () => {
    scene.github.troubles.push(
      { match: /reviews/, status: 429, headers: { 'retry-after': '1' } },
      { match: /pulls\/7$/, status: 301, headers: { location: '/repos/acme/shop/pulls/7' } },
    );
    const { status, stderr } = await open();
    assert.equal(status, 0);
    assert.match(stderr, /Waiting 1 second for GitHub's rate limit/);
  });

  it('follows no redirect to another server', async () => {
    const seen = [];
    const other = http.createServer((request, response) => response.end(String(seen.push(request.url))));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    scene.github.troubles.push({
      match: /pulls/,
      status: 301,
      headers: { location: `http://127.0.0.1:${other.address().port}/` },
    });
    const result = await open();
    other.close();
    assertRefused(result, 'provider_failure', /pointed to another server/);
    assert.deepEqual(seen, []);
  });

  it('goes through the proxy, which sees no token', async () => {
    const seen = [];
    const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
      seen.push([url, headers.authorization]);
      socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    scene.clone.git('remote', 'set-url', 'origin', 'https://git.invalid/acme/shop.git');
    const result = await open({
      GITHUB_API_URL: 'https://git.invalid/api/v3',
      HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    });
    proxy.close();
    assertRefused(result, 'provider_failure', /git\.invalid failed with status 502/);
    assert.deepEqual(seen, [['git.invalid:443', undefined]]);
  });

  it('gives up on a server that does not answer', async () => {
    scene.github.troubles.push({ match: /pulls/, onServed: () => undefined });
    const forge = new GitHub({ owner: 'acme', name: 'shop' }, { api: new URL(scene.github.url), timeoutMs: 300 });
    await assert.rejects(forge.readHead(7), { kind: 'unanswered', message: /took too long/ });
  });
});
