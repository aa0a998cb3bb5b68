import path from 'node:path';
import { root } from '../../scripts/lib/project.mjs';
import { fileRows, isChange, MARKERS } from '../../src/core/diff/model.ts';
import { abridge } from '../../src/features/abridge/abridge.ts';
import { readingToJson } from '../../src/features/reading/json.ts';
import { LocalAnalyzer } from '../../src/platform/workers/analyzer.ts';
import { Repo } from './repository.ts';
import { cleanEnv, scratch } from './scratch.ts';

export const analyzer = new LocalAnalyzer(path.join(root, 'dist', 'wasm'));
export const host = { gitPath: 'git', env: cleanEnv(), analyzer };
const patchHost = { ...host, env: cleanEnv({ ABRIDGE_HOME: scratch() }) };

/** A reading, with its JSON and its changed rows as `+text` and `-text`. */
function described(reading) {
  const { abridged } = reading;
  const changed = abridged.diff.files.flatMap(fileRows).filter(isChange);
  const rows = (wanted) =>
    changed.filter((row) => wanted(abridged.omissionAt(row))).map((row) => MARKERS[row.kind] + row.text);
  return {
    ...reading,
    scope: reading.capture.scope,
    json: JSON.parse(readingToJson(reading)),
    paths: abridged.diff.files.map((file) => file.path),
    codes: reading.receipt.diagnostics.map((note) => note.code),
    shown: rows((omission) => !omission),
    hidden: (reason) => rows((omission) => omission && (!reason || omission.reason === reason)),
  };
}

const planBytes = (plan) =>
  plan === undefined || plan instanceof Uint8Array ? plan : Buffer.from(JSON.stringify(plan));

export async function readRepo(
  repo,
  selection = { kind: 'branch' },
  { plan, host: overrides, ownSettings, ...settings } = {},
) {
  const chosen = typeof selection === 'string' ? { kind: 'revision', spec: selection } : selection;
  const request = { folder: repo.folder, selection: chosen, plan: planBytes(plan), settings, ownSettings };
  return described(await abridge(request, { ...host, ...overrides }));
}

export async function readPatch(patch, { plan, ...settings } = {}) {
  const selection = { kind: 'patch', name: 'test.patch', bytes: Buffer.from(patch) };
  return described(await abridge({ folder: '', selection, plan: planBytes(plan), settings }, patchHost));
}

export const readChange = (files, options) => readRepo(Repo.withBranch(files), { kind: 'branch' }, options);

export const refusal = (code, message) => ({ name: 'Refusal', code, ...(message && { message }) });
