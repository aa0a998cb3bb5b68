// An audit from end to end: a real SDK, a strict loopback server, and a store of its own.
import assert from 'node:assert/strict';
import { captureSelection } from '../../../src/features/abridge/abridge.ts';
import { beginAudit, captureProject } from '../../../src/features/audit/begin.ts';
import { runAudit } from '../../../src/features/audit/run.ts';
import { storeNewAudit } from '../../../src/features/audit/store.ts';
import { auditToJson, formatAudit } from '../../../src/features/audit/view/output.ts';
import { buildAuditState } from '../../../src/features/audit/view/state.ts';
import { createProvider } from '../../../src/platform/llm/providers.ts';
import { runCommand } from '../../support/command.ts';
import { startModelServer } from '../../support/model-server.ts';
import { host } from '../../support/reading.ts';
import { scratch } from '../../support/scratch.ts';

const STEP_OF = {
  claims: /List up to \d+ claims/,
  vision: /by what these texts alone/,
  implementation: /by its code alone/,
  adjudication: /You rule on the rows/,
};

export const stepOf = ({ system }) => Object.keys(STEP_OF).find((step) => STEP_OF[step].test(system));
export const submit = (input) => ({ calls: [{ name: 'submit', input }] });
export const findingsIn = ({ claims }) => Object.fromEntries(claims.map(({ id, findings }) => [id, findings]));
export const unclaimedIn = ({ unclaimed }) => unclaimed.map(({ path, why }) => `${path}: ${why}`).sort();
export const hunkOf = ({ brief }, path) => new RegExp(`^@@ (h\\S+) ${path} `, 'm').exec(brief)[1];

export class Auditor {
  /** For each step, what it submits, or a script. They may be replaced between runs. */
  static async start(answers) {
    const auditor = Object.assign(new Auditor(), { answers, home: scratch() });
    auditor.host = { ...host, env: { ...host.env, ABRIDGE_HOME: auditor.home } };
    auditor.server = await startModelServer((request) => {
      const answer = auditor.answers[stepOf(request)];
      return typeof answer === 'function' ? answer(request) : submit(answer);
    });
    return auditor;
  }

  requests(step) {
    return this.server.requests.filter((request) => stepOf(request) === step);
  }

  sent(...steps) {
    return steps.flatMap((step) => this.requests(step).map(({ raw }) => raw)).join('\n');
  }

  async begin({ folder }, { project, selection = { kind: 'branch' }, ...request } = {}) {
    const target = project
      ? await captureProject(folder, project, this.host)
      : { subject: 'change', capture: await captureSelection(folder, selection, this.host), selection };
    const audit = await beginAudit(target, { descriptions: [], ...request }, this.host);
    return storeNewAudit({ audit, capture: target.capture }, this.host);
  }

  /** Returns the audit's JSON, with its text. */
  async run(begun, { contextTokens, ...running } = {}) {
    const { server } = this;
    const backend = createProvider({ backend: 'anthropic', endpoint: server.endpoint('anthropic'), contextTokens });
    const connect = () => backend.connect(server.key);
    const open = await runAudit(begun, { backend, connect, limits: {}, ...running }, this.host);
    assert.deepEqual(server.violations, []);
    return { ...JSON.parse(auditToJson(open.audit, null)), open, text: formatAudit(buildAuditState(open.audit, null)) };
  }

  async audit(repo, request, running) {
    return this.run(await this.begin(repo, request), running);
  }

  /** The built command, which has a key only where it has a backend. */
  command({ folder }, ...args) {
    const { key } = this.server;
    const backend = args.includes('--backend') && args[args.indexOf('--backend') + 1];
    const flags = backend ? ['--model', 'a-model', '--endpoint', this.server.endpoint(backend)] : [];
    const env = { ...this.host.env, ...(backend && { ANTHROPIC_API_KEY: key, OPENAI_API_KEY: key }) };
    return runCommand([...args, ...flags], { cwd: folder, env });
  }
}

/** Call it inside a `describe`. Each server is closed after its test. */
export function auditors() {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map(({ server }) => server.close())));
  return async (answers) => {
    started.push(await Auditor.start(answers));
    return started.at(-1);
  };
}
