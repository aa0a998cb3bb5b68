import assert from 'node:assert/strict';
import { abridgeCommand } from '../../support/command.ts';
import { added, assertUsable, branchOf, SMALL_CONTEXT, statesOf } from '../../support/refining.ts';
import { scratch } from '../../support/scratch.ts';
import { standInAgents } from '../../support/stand-in-agent.ts';
import { findingsIn } from '../audit/auditor.ts';
import { ANSWERS, sampleBranch } from '../audit/sample.ts';

const SMALL = ['--context-tokens', String(SMALL_CONTEXT - 1000), '--parallel', '1'];
const FAILURES = {
  claude: (result) => ({
    stdout: JSON.stringify({ type: 'result', is_error: true, result, usage: { input_tokens: 5 } }),
    exit: 1,
  }),
  codex: (message) => ({ stdout: JSON.stringify({ type: 'turn.failed', error: { message } }), exit: 1 }),
};

for (const backend of ['claude', 'codex']) {
  describe(`${backend} as a backend`, () => {
    let repo;
    before(() => (repo = branchOf(['a.ts', 'b.ts'], added({ '.env': 'TOKEN=unsent\n' }))));

    function setUp(script?, home = scratch()) {
      const agents = standInAgents(script);
      const env = { ...agents.env, ABRIDGE_HOME: home, ANTHROPIC_API_KEY: 'sk-dummy', OPENAI_API_KEY: 'sk-dummy' };
      const command = (args, { folder } = repo) => abridgeCommand([...args, '--json'], { cwd: folder, env });
      const asked = () => agents.calls().filter((call) => 'prompt' in call);
      return { agents, home, asked, command, run: (...flags) => command(['topic', '--backend', backend, ...flags]) };
    }

    it('guides the review on its own login, in an empty folder and with no tools', () => {
      const { agents, asked, run } = setUp();
      const { status, json } = run();
      assertUsable(json);
      const chapters = json.overview.chapters.map(({ title, by }) => `${title}, by ${by}`);
      assert.deepEqual(
        [status, ...chapters],
        [0, 'About b.ts, by model', 'About a.ts, by model', 'Other changes, by rule'],
      );
      assert.match(json.text, /model, unchecked: This is worth a second look/);

      const [{ args, env, files, prompt }, ...more] = asked();
      assert.deepEqual([more, files.filter((name) => name !== 'schema.json'), agents.leftovers()], [[], [], []]);
      assert.equal(env[{ claude: 'ANTHROPIC_API_KEY', codex: 'OPENAI_API_KEY' }[backend]], undefined);
      assert.match(
        args.join(' '),
        backend === 'claude' ? /--safe-mode .*--tools {2}--/ : /read-only .*--disable shell_tool/,
      );
      assert.doesNotMatch(prompt, /unsent|\.env/);
      const { calls, tokens, cost } = json.receipt.usage;
      assert.deepEqual([calls, tokens.cacheRead, tokens.output, cost], [1, 900, 80, null]);
    });

    it('is never started unless it is chosen, and its forecast says what it cannot enforce', () => {
      const { agents, command } = setUp();
      assert.equal(command(['topic']).status, 0);
      const { stdout } = abridgeCommand(['plan', 'topic', '--backend', backend], { cwd: repo.folder, env: agents.env });
      assert.match(stdout, /cannot cap an answer's length/);
      assert.deepEqual(agents.calls(), []);
    });

    it('keeps to the budget, resumes, joins the chapters of its parts, and reuses it all', () => {
      const { asked, run } = setUp();
      assert.deepEqual(statesOf(run(...SMALL, '--max-calls', '1').json), ['accepted', 'fallback']);
      const resumed = run(...SMALL, '--resume', '--max-calls', '5');
      assert.deepEqual([resumed.status, asked().length], [0, 3]);
      assert.deepEqual(
        resumed.json.overview.chapters.map(({ title }) => title),
        ['All of it', 'Other changes'],
      );
      assert.equal(resumed.json.overview.summary.text, 'The parts do one thing.');
      assert.deepEqual([run(...SMALL).json.overview, asked().length], [resumed.json.overview, 3]);
    });

    it('is told the faults of its answer, and a success with no answer is one', () => {
      const far = { fold: [{ start_line: 9000, end_line: 9005, reason: 'far' }], summary: '' };
      const { asked, run } = setUp({ values: [null, far, { fold: [], summary: 'At last.' }] });
      assert.equal(run().json.overview.summary.text, 'At last.');
      assert.match(asked()[1].prompt, /not whole JSON/);
      assert.match(asked()[2].prompt, /"start_line":9000[^]*Refused[^]*fold\[0\]/);
    });

    for (const [said, advice] of [
      ["You've hit your usage limit", /usage limit.*later/],
      ['Not logged in. Please run /login', /login", then resume/],
    ]) {
      it(`is asked once when it says "${said}"`, () => {
        const { asked, run } = setUp({ answer: FAILURES[backend](said) });
        const { status, json } = run(...SMALL);
        assert.deepEqual([status, asked().length, json.receipt.candidate], [3, 1, 'fallback']);
        assert.match(json.receipt.diagnostics[0].message, advice);
        assert.equal(json.receipt.usage.tokens?.input, backend === 'claude' ? 5 : undefined);
      });
    }

    it('is sent nothing when it is logged out', () => {
      const { asked, run } = setUp({ loggedOut: true });
      const { status, json } = run();
      assert.deepEqual([status, json.code, asked()], [2, 'auth_unconfirmed', []]);
    });

    it('is ended when the time is up', () => {
      const { asked, run } = setUp({ hangs: true });
      assert.deepEqual(statesOf(run('--max-seconds', '6').json), ['fallback']);
      for (const { pids } of asked()) assert.throws(() => process.kill(pids[0], 0), { code: 'ESRCH' });
    });

    it('audits, with a fresh start for each step', () => {
      const { asked, command } = setUp({ values: Object.values(ANSWERS) });
      const { status, json } = command(['audit', '--backend', backend], sampleBranch());
      assert.deepEqual(
        [status, asked().length, findingsIn(json)['claim-01']],
        [0, 4, ['disagreement', 'contradicted']],
      );
      assert.equal(json.steps.implementation.isolation, backend === 'codex' ? 'unobserved' : 'enforced');
      assert.doesNotMatch(asked()[2].prompt, /said the heron/);
    });
  });
}
