import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { refine } from '../../../src/features/refine/refine.ts';
import { readRepo } from '../../support/reading.ts';
import { branchOf, refiners, SMALL_CONTEXT, statesOf } from '../../support/refining.ts';
import { planFor, standInModel } from '../../support/stand-in-model.ts';

describe('a refinement with a server that has quirks', () => {
  const start = refiners({ contextTokens: SMALL_CONTEXT });
  let local;
  before(
    async () =>
      (local = await readRepo(branchOf(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((name) => `${name}.ts`)))),
  );

  const send = (refiner, prepared, more = {}) => {
    const connect = () => prepared.job.request.backend.connect(refiner.server.key);
    return refine(prepared, { connect, started: performance.now(), ...more }, refiner.host);
  };

  /** It reports the same usage for every request, and never ends a response. */
  async function refineCounting(tokens, options = {}) {
    const server = http.createServer(async (request, response) => {
      const { messages } = await json(request);
      const content = JSON.stringify(planFor(messages.at(-1).content));
      const usage = { prompt_tokens: tokens, completion_tokens: 10 };
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const chunk of [{ choices: [{ delta: { content }, finish_reason: 'stop' }] }, { choices: [], usage }]) {
        response.write(`data: ${JSON.stringify(chunk)}\n\n`);
      }
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    try {
      const refiner = await start();
      const endpoint = `http://127.0.0.1:${server.address().port}`;
      const { receipt } = await send(
        refiner,
        await refiner.prepare(local, { backend: 'openai', endpoint, ...options }),
      );
      return receipt.diagnostics.map(({ code }) => code);
    } finally {
      server.closeAllConnections();
      server.close();
    }
  }

  it('uses whole answers from a stream that stays open, and warns when it counted too few tokens', async () => {
    assert.deepEqual(await refineCounting(3000), []);
    assert.deepEqual(await refineCounting(500), ['request_may_be_cut']);
  });

  it('says when a count above the estimate overran the limit', async () => {
    const codes = await refineCounting(50_000, { limits: { tokens: 10_000 } });
    assert.deepEqual(codes, ['budget_exhausted', 'tokens_overrun']);
  });

  it('goes on one at a time after a stall', async () => {
    const alongside = [];
    const refiner = await start((request, index) => {
      if (index >= 4) alongside.push(refiner.server.open);
      return index < 4 ? { fault: 'silence' } : standInModel(request);
    });
    const result = await refiner.refine(local, { quietSeconds: 1 });
    assert.deepEqual(new Set(statesOf(result)), new Set(['accepted']));
    assert.deepEqual(new Set(alongside), new Set([1]));
  });

  it('stops sending when request after request is rejected in the same words', async () => {
    const refiner = await start(() => ({ status: 400, message: 'This model does not support tools' }));
    const { receipt } = await send(refiner, await refiner.prepare(local), { parallel: 1 });
    assert.deepEqual([receipt.usage.attempts, refiner.server.requests.length, receipt.outcome], [3, 3, 'partial']);
  });

  it('lets only one of two resumes have what is left', async () => {
    const refiner = await start();
    await refiner.refine(local, { limits: { calls: 2 } });
    const options = { resume: true, limits: { calls: 8 } };
    const both = [await refiner.prepare(local, options), await refiner.prepare(local, options)];
    const outcomes = await Promise.allSettled(both.map((prepared) => send(refiner, prepared)));
    assert.deepEqual(outcomes.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
    assert.equal(refiner.server.requests.length, 8);
  });
});
