import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Refusal } from '../../../../src/core/common/errors.ts';
import { claudeCode, jsonLines } from '../../../support/transcripts.ts';
import { mangledJson } from '../../faults/mangled.ts';
import { edit, END, newLedger, PI_SESSION, read, runOf } from './support.ts';

const SAMPLES = {
  'a Pi session': PI_SESSION,
  'a file of events': runOf('a', [read('a', { requested: { start: 1, end: 2 } }), edit('a'), END]),
  'a Claude Code transcript': claudeCode()
    .prompt('Go')
    .read('a.ts', 'a\nb\n', { offset: 2 })
    .compact()
    .edit('a.ts', 'a', 'b').records,
};

describe('the read ledger, given mangled input', () => {
  for (const [what, sample] of Object.entries(SAMPLES)) {
    it(`refuses ${what} whole, or stores what loads again`, () =>
      fc.assert(
        fc.asyncProperty(mangledJson(sample), fc.option(fc.nat(), { freq: 2 }), async (records, cut) => {
          const text = jsonLines(records);
          const input = cut === null ? text : text.slice(0, cut % text.length);
          const ledger = newLedger();
          const result = await ledger.addRun(input, 'a').catch((error) => error);
          if (result instanceof Error && !(result instanceof Refusal)) throw result;
          assert.equal((await ledger.json(['status'])).events, result.inserted ?? 0);
          if (result.inserted) assert.equal((await ledger.addRun(input, 'a')).inserted, 0);
        }),
        { seed: 7, numRuns: 40 },
      ));
  }
});
