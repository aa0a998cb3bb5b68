import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { findLocalOllama } from '../../../src/platform/llm/ollama.ts';
import { speaksResponses } from '../../../src/platform/llm/openai.ts';
import { runCommand } from '../../support/command.ts';
import { startModelServer } from '../../support/model-server.ts';
import { branchOf, SMALL_CONTEXT, statesOf } from '../../support/refining.ts';
import { cleanEnv } from '../../support/scratch.ts';
import { standInModel } from '../../support/stand-in-model.ts';

const READ = { calls: [{ name: 'read_file', input: { path: 'a.ts', end_line: 3 } }] };
const readsFirst = (request) => (request.turn === 0 ? READ : standInModel(request));
const adviceIn = ({ receipt }) => receipt.diagnostics.map(({ message }) => message).join('\n');

describe('the services that people have', () => {
  const closers = [];
  let repo;
  before(() => (repo = branchOf(['a.ts', 'b.ts', 'c.ts'])));
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

  async function serve(backend, script, service?) {
    const server = await startModelServer(script, service);
    closers.push(server.close);
    const keys = server.key && { ANTHROPIC_API_KEY: server.key, OPENAI_API_KEY: server.key };
    const { HOME } = cleanEnv();
    async function run(model, flags = [], env = {}) {
      const args = ['topic', '--json', '--backend', backend, '--model', model, '--endpoint', server.endpoint(backend)];
      const options = { cwd: repo.folder, env: cleanEnv({ ...keys, ABRIDGE_HOME: HOME, ...env }) };
      const result = await runCommand([...args, '--no-cache', ...flags], options);
      assert.deepEqual(server.violations, []);
      return result;
    }
    return { server, run };
  }

  it('has the Responses API for OpenAI and Azure, but not for the path of a deployment', () => {
    const endpoints = {
      'https://api.openai.com/v1': true,
      'https://shop.openai.azure.com/openai/v1': true,
      'https://shop.openai.azure.com/openai/deployments/a': false,
      'https://api.deepseek.com': false,
    };
    for (const [endpoint, speaks] of Object.entries(endpoints))
      assert.equal(speaksResponses(new URL(endpoint)), speaks);
  });

  it('turns to the Responses API when a gateway asks for it, and sends the sealed reasoning back', async () => {
    const { server, run } = await serve('openai', readsFirst);
    const { status, json } = await run('gpt-5.6');
    assert.deepEqual(
      [status, ...server.requests.map(({ protocol }) => protocol)],
      [0, 'openai', 'responses', 'responses'],
    );
    assert.equal(server.requests[2].body.input[1].encrypted_content, 'sealed');
    assert.match(server.requests[2].answers[0], /^complete/);
    assert.deepEqual(json.receipt.usage.tokens, server.tokens);
  });

  for (const fault of ['truncated', 'refusal', 'error-event', 'cut']) {
    it(`takes no plan from a response with the fault ${fault}`, async () => {
      const { run } = await serve('openai', (request) => ({ ...standInModel(request), fault }));
      const { status, json } = await run('gpt-5.6', ['--max-attempts', '2']);
      assert.deepEqual([status, json.receipt.candidate], [3, 'fallback']);
    });
  }

  for (const model of ['gemini-3-pro', 'deepseek-v4', 'another']) {
    it(`gives ${model} its own reasoning back, and no other field`, async () => {
      const { server, run } = await serve('openai', readsFirst);
      assert.deepEqual([(await run(model)).status, server.requests.length], [0, 2]);
    });
  }

  it("says that Anthropic needs a workspace's id, and sends it when it is given", async () => {
    const { run } = await serve('anthropic', standInModel, { workspace: 'wrkspc_01' });
    assert.match(adviceIn((await run('a-model')).json), /ANTHROPIC_WORKSPACE_ID/);
    assert.equal((await run('a-model', [], { ANTHROPIC_WORKSPACE_ID: 'wrkspc_01' })).status, 0);
  });

  it('asks for low effort where a model takes it', async () => {
    const { server, run } = await serve('anthropic', standInModel);
    for (const model of ['claude-sonnet-5-6', 'claude-haiku-4-5']) assert.equal((await run(model)).status, 0);
    assert.deepEqual(
      server.requests.map(({ body }) => body.output_config?.effort),
      ['low', undefined],
    );
  });

  for (const [backend, model, requests] of [
    ['anthropic', 'a-model', 1],
    ['openai', 'deepseek-v4', 1],
    ['openai', 'gpt-5.6', 2],
  ]) {
    it(`pays once when ${model} only thinks, and does not call the result refined`, async () => {
      const { server, run } = await serve(backend, () => ({ fault: 'thinking' }));
      const { json, stderr } = await run(model, ['--parallel', '1', '--context-tokens', String(SMALL_CONTEXT)]);
      assert.deepEqual([server.requests.length, ...statesOf(json)], [requests, 'fallback', 'fallback', 'fallback']);
      assert.match(adviceIn(json), /whole output limit on thinking/);
      assert.doesNotMatch(stderr + json.text, /refined/i);
    });
  }

  for (const [status, message, advice] of [
    [400, 'This model does not support tools.', /Choose a model that takes tools/],
    [400, 'The maximum context length is 8192.', /--context-tokens/],
    [400, 'Your region is not served.', /Mend what the server names/],
    [400, 'Your credit balance is too low.', /no credit.*Add credit/],
  ]) {
    it(`gives advice that fits "${message}"`, async () => {
      const { run } = await serve('openai', () => ({ status, message }));
      assert.match(adviceIn((await run('a-model')).json), advice);
    });
  }

  it('does not say that a key was refused when none was sent', async () => {
    const { run } = await serve('openai', standInModel);
    assert.match(adviceIn((await run('a-model', [], { OPENAI_API_KEY: '' })).json), /needs a key, and none was sent/);
  });

  it('keeps the question when a run is resumed with the right name for the model', async () => {
    const script = (request) => (request.body.model === 'right' ? standInModel(request) : { status: 404 });
    const { server, run } = await serve('openai', script);
    await run('wrong', ['--question', 'Is the total rounded?', '--never-send', 'c.ts']);
    assert.equal((await run('right', ['--resume'])).status, 0);
    assert.match(server.requests.at(-1).brief, /Is the total rounded\?/);
    assert.doesNotMatch(server.requests.at(-1).brief, /c\.ts/);
  });

  it('goes through the proxy that the variables name, except to this machine', async () => {
    const { server, run } = await serve('anthropic', standInModel);
    const seen = [];
    const proxy = http.createServer((request, response) => {
      seen.push(request.url);
      const { method, headers } = request;
      const url = server.endpoint('anthropic') + new URL(request.url).pathname;
      request.pipe(
        http.request(url, { method, headers }, (answer) => answer.pipe(response.writeHead(200, answer.headers))),
      );
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    closers.push(() => proxy.close().closeAllConnections());
    const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}` };
    assert.deepEqual([(await run('a-model', [], env)).status, seen], [0, []]);
    const { status } = await run('a-model', ['--endpoint', 'http://models.invalid'], env);
    assert.deepEqual([status, seen], [0, ['http://models.invalid/v1/messages']]);
  });

  describe('Ollama', () => {
    const serveOllama = (context) =>
      serve('openai', standInModel, { key: null, ollama: { models: ['coder:latest'], context } });

    it('is sent only what fits the context that it has, whatever the flag says', async () => {
      const { server, run } = await serveOllama(SMALL_CONTEXT);
      const { status } = await run('coder', ['--context-tokens', '100000']);
      assert.deepEqual([status, server.requests.length], [0, 3]);
    });

    for (const [context, model, cause] of [
      [4096, 'coder', /context of 4,096 tokens.*OLLAMA_CONTEXT_LENGTH/],
      [undefined, 'coder', /does not say how much.*--context-tokens/],
      [32_768, 'codr', /could not load codr: not found/],
    ]) {
      it(`is sent nothing with a context of ${context} for ${model}`, async () => {
        const { server, run } = await serveOllama(context);
        const { status, json } = await run(model);
        assert.deepEqual([status, server.requests], [2, []]);
        assert.match(json.message, cause);
      });
    }

    it('is found where OLLAMA_HOST says, if that is this machine', async () => {
      const { server } = await serveOllama(4096);
      const endpoint = server.endpoint('openai');
      assert.deepEqual(await findLocalOllama({ OLLAMA_HOST: new URL(endpoint).host }), {
        endpoint,
        models: ['coder:latest'],
      });
      assert.equal(await findLocalOllama({ OLLAMA_HOST: 'elsewhere.invalid' }), undefined);
    });
  });
});
