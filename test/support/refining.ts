// A refinement from end to end: a real SDK, a strict loopback server, and a store of its own.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { readingToJson } from '../../src/features/reading/json.ts';
import { buildForecast } from '../../src/features/refine/forecast.ts';
import { prepareRefinement } from '../../src/features/refine/prepare.ts';
import { refine } from '../../src/features/refine/refine.ts';
import { createProvider } from '../../src/platform/llm/providers.ts';
import { code } from './made-up-code.ts';
import { startModelServer } from './model-server.ts';
import { host } from './reading.ts';
import { Repo } from './repository.ts';
import { scratch } from './scratch.ts';
import { pathsOf, standInModel } from './stand-in-model.ts';

/** A partition then holds one file of `FILLS_PARTITION` functions, with room to spare for tools' answers. */
export const SMALL_CONTEXT = 11_000;
export const FILLS_PARTITION = 10;

export const added = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [name, [null, text]]));

/** In a small context, each of these files is a partition. */
export const branchOf = (names, more = {}) =>
  Repo.withBranch({
    ...added(Object.fromEntries(names.map((name) => [name, code(name, FILLS_PARTITION)]))),
    ...more,
  });

export const isAbout = ({ brief }, file) => pathsOf(brief).includes(file);
export const statesOf = ({ receipt }) => receipt.model.partitions.map(({ state }) => state);
export const omittedBy = ({ files }, author) =>
  files.flatMap(({ omitted }) => omitted.filter(({ by }) => by === author));

/** The stand-in model, but for the partition of one file. */
export const exceptFor = (file, script) => (request, index) =>
  isAbout(request, file) ? script(request, index) : standInModel(request);

export function filesUnder(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return names.filter((name) => fs.statSync(name).isFile());
}

/** Every changed line of the input is in the text or in one omission. */
export function assertUsable(json) {
  const linesIn = (ranges) => ranges.reduce((sum, [start, end]) => sum + end - start + 1, 0);
  for (const { path, added, removed, shown, omitted } of json.files) {
    assert.equal(shown + linesIn(omitted.flatMap((each) => [...each.old, ...each.new])), added + removed, path);
  }
  const rows = (pattern) => json.text.split('\n').filter((row) => pattern.test(row)).length;
  const shortened = rows(/^[+-].*(?:…|\.{3})/s);
  const surplus = rows(/^[+-]/) - json.receipt.lines.shown;
  assert.ok(surplus >= 0 && surplus <= shortened, `The text has ${surplus} more changed rows than the receipt.`);
  assert.equal(rows(/^=== /), json.files.length);
}

export class Refiner {
  /** `script` may be replaced between runs. */
  static async start(script = standInModel, defaults = {}) {
    const refiner = Object.assign(new Refiner(), { script, defaults, home: scratch() });
    refiner.host = { ...host, env: { ...host.env, ABRIDGE_HOME: refiner.home } };
    refiner.server = await startModelServer((request, index) => refiner.script(request, index));
    return refiner;
  }

  prepare(local, options = {}) {
    const { backend = 'anthropic', signal, ...given } = { ...this.defaults, ...options };
    const { model = backend === 'openai' ? 'a-model' : undefined, endpoint = this.server.endpoint(backend) } = given;
    const provider = createProvider({ backend, model, endpoint, contextTokens: given.contextTokens });
    const request = { limits: {}, neverSend: [], reuse: true, resume: false, ...given, backend: provider };
    return prepareRefinement(local, request, { ...this.host, signal });
  }

  async forecast(local, options) {
    return buildForecast(await this.prepare(local, options));
  }

  /** Checks what must hold of every run. `requests` are this run's. */
  async refine(local, options = {}) {
    const { server } = this;
    const { key = server.key, quietSeconds, signal, onAccount } = options;
    const before = server.requests.length;
    const prepared = await this.prepare(local, options);
    const connect = () => prepared.job.request.backend.connect(key);
    const sending = { connect, quietSeconds, onAccount, started: performance.now() };
    const reading = await refine(prepared, sending, { ...this.host, signal });
    const json = JSON.parse(readingToJson(reading));
    const requests = server.requests.slice(before);
    assert.deepEqual(server.violations, []);
    assert.equal(json.receipt.usage.attempts, requests.length);
    assertUsable(json);
    const { model, diagnostics } = json.receipt;
    const codes = diagnostics.map((note) => note.code);
    return { ...json, reading, requests, codes, run: model.run, partitions: model.partitions };
  }

  /** The stand-in makes these calls first. Returns what it was told. */
  async answersTo(local, calls, options) {
    this.script = (request) => (request.turn === 0 ? { calls } : standInModel(request));
    const { requests } = await this.refine(local, { reuse: false, ...options });
    return requests.find(({ turn }) => turn === 1).answers;
  }

  stored(...parts) {
    return path.join(this.home, ...parts);
  }
}

/** Call it inside a `describe`. Each server is closed after its test. */
export function refiners(defaults) {
  const started = [];
  afterEach(() => Promise.all(started.splice(0).map(({ server }) => server.close())));
  return async (script) => {
    started.push(await Refiner.start(script, defaults));
    return started.at(-1);
  };
}
