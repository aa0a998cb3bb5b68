// Each operation that stores something, on one branch, and how to tell that it is stored.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { createSubject } from '../../../src/features/agents/evidence/subject.ts';
import { proposePlan } from '../../../src/features/agents/proposals.ts';
import { beginAudit } from '../../../src/features/audit/begin.ts';
import { editClaims } from '../../../src/features/audit/by-hand.ts';
import { AuditStore, storeNewAudit } from '../../../src/features/audit/store.ts';
import { runReadsCommand } from '../../../src/features/provenance/cli/commands.ts';
import { openProposals } from '../../../src/features/reading/proposals.ts';
import { RunStore } from '../../../src/features/refine/run-store.ts';
import { openReview, writeComment, writeMarks } from '../../../src/features/review/reviewing.ts';
import { code } from '../../support/made-up-code.ts';
import { host, readRepo } from '../../support/reading.ts';
import { added, Refiner } from '../../support/refining.ts';
import { Repo } from '../../support/repository.ts';
import { cleanEnv } from '../../support/scratch.ts';
import { pi } from '../../support/transcripts.ts';

const PLAN = { fold: [{ start_line: 9, end_line: 13, reason: 'routine' }] };

export class World {
  static async start() {
    const repo = Repo.withBranch(added({ 'a.js': code('a'), 'b.js': code('b') }));
    const world = Object.assign(new World(), { repo, reading: await readRepo(repo), refiner: await Refiner.start() });
    world.capture = world.reading.capture;
    world.audit = await beginAudit(
      { subject: 'change', capture: world.capture, selection: { kind: 'branch' } },
      { descriptions: [] },
      host,
    );
    return world;
  }

  /** Empties the repository's store and the user's. */
  reset() {
    fs.rmSync(this.repo.path('.git/abridge'), { recursive: true, force: true });
    this.host = this.refiner.host = { ...host, env: cleanEnv() };
  }

  review() {
    return openReview(this.reading, this.host);
  }

  async state() {
    const { state } = await this.review();
    assert.deepEqual(state.problems, []);
    return state;
  }

  async reads(args, input = '') {
    let [text, said] = ['', ''];
    const terminal = { env: this.host.env, signal: new AbortController().signal, say: (more) => void (said += more) };
    const stdin = () => Readable.from([Buffer.from(input)]);
    const outcome = await runReadsCommand(args, { ...terminal, stdin, print: async (more) => void (text += more) });
    assert.equal(outcome, 'complete', text + said);
    return text;
  }
}

const ITEMS = ['a.js', 'b.js'];

/** `write` resolves only if it says that the item is stored. `stored` fails on anything that cannot be read. */
export const WRITERS = {
  'a comment': {
    write: async (world, message) => writeComment(await world.review(), { kind: 'open', message }),
    stored: async (world) => (await world.state()).threads.map(({ comments }) => comments[0].body),
  },
  'a mark': {
    write: async (world, path) => writeMarks(await world.review(), { path }, true),
    stored: async (world) => [...(await world.state()).read].map(({ entry }) => entry.file.path),
  },
  "an audit's claims": {
    async write({ audit, capture, host }, item) {
      const open = item === ITEMS[0] ? await storeNewAudit({ audit, capture }, host) : { audit, capture };
      const claims = ITEMS.slice(0, ITEMS.indexOf(item) + 1).map((description) => ({ description }));
      await editClaims(open, claims, 'the list', host);
    },
    async stored({ capture, host }) {
      const { audits, unreadable } = await new AuditStore(capture.repository, host.env).list();
      assert.deepEqual(unreadable, []);
      return audits.flatMap(({ claims }) => claims.map(({ description }) => description));
    },
  },
  'an import of reads': {
    write: (world, run) =>
      world.reads(
        ['import', '-', '--repository', 'shop', '--revision', 'r1', '--run', run],
        String(pi({ id: run }).prompt('Go').read('a.js', 'text')),
      ),
    stored: async (world) => JSON.parse(await world.reads(['status', '--json'])).runs.map((run) => run.run_id),
  },
  'a proposal': {
    write: ({ capture, host }, agent) => proposePlan(createSubject(capture, {}, host), PLAN, agent, host),
    async stored({ capture, host }) {
      const { values, problems } = await openProposals(capture, host.env).read();
      assert.deepEqual(problems, []);
      return [...values.values()].map(({ agent }) => agent);
    },
  },
  "a model's run": {
    // It is slow, so fewer of its writes are made to fail.
    points: 1,
    async write({ refiner, reading }, question) {
      const { receipt } = await refiner.refine(reading, { question });
      const note = receipt.diagnostics.find(({ code }) => code === 'store_unwritable');
      if (note) throw new Error(note.message);
    },
    async stored({ capture, host }) {
      const store = new RunStore(capture.repository, host.env);
      const { runs, unreadable } = await store.list();
      assert.deepEqual(unreadable, []);
      assert.equal(new Set(runs.map(({ id }) => id)).size, runs.length, 'A run is listed twice.');
      for (const { id, state } of runs) assert.equal((await store.load(id)).state, state);
      return runs.flatMap(({ state, question }) => (state === 'complete' ? question : []));
    },
  },
};

export const [EARLIER, LATER] = ITEMS;
