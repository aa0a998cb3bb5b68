import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Refusal } from '../../src/core/common/errors.ts';
import { decodePatch } from '../../src/core/diff/decode.ts';
import { fileRows, isChange, rowSide } from '../../src/core/diff/model.ts';
import { parseDiff } from '../../src/core/diff/parse.ts';
import { decodeText, encodeText } from '../../src/core/diff/text.ts';
import { rowText } from '../../src/core/reading/display.ts';
import { layOut } from '../../src/core/reading/layout.ts';
import { omittedBytes } from '../../src/core/reading/omission.ts';
import { toText } from '../../src/core/reading/text.ts';
import { damagedDiffs, diffs, diffsWithPlans } from '../support/generators.ts';
import { readPatch } from '../support/reading.ts';

const seeded = (numRuns) => ({ seed: 20_261_225, numRuns });
const numbersIn = ({ start, end }) => Array.from({ length: end - start + 1 }, (_, offset) => start + offset);
const bytes = fc.uint8Array({ maxLength: 200 });

const forEveryReading = (check) => () =>
  fc.assert(
    fc.asyncProperty(diffsWithPlans, async ({ diff, plan, depth }) =>
      check(await readPatch(diff.bytes, { plan, depth }), diff),
    ),
    seeded(200),
  );

describe('for any diff and plan', () => {
  it(
    'the text and the omissions rebuild the input, byte for byte',
    forEveryReading(({ abridged }, { bytes }) => {
      const { diff, omissions } = abridged;
      const rebuilt = [];
      const place = (line, content) => {
        assert.equal(rebuilt[line - 1], undefined, `line ${line} is accounted for twice`);
        rebuilt[line - 1] = content;
      };
      for (const omission of omissions) {
        const lines = decodeText(omittedBytes(diff, omission)).split('\n');
        omission.spans.flatMap(numbersIn).forEach((line, index) => place(line, lines[index]));
      }
      const shortened = new Set(omissions.filter(({ form }) => form === 'elide').map(({ spans }) => spans[0].start));
      const { lines, origin } = toText(abridged);
      for (const [row, line, length] of origin) {
        for (let offset = 0; offset < length; offset++) {
          const shown = lines[row + offset - 1];
          if (/^[-+ \\]/.test(shown) && !shortened.has(line + offset)) place(line + offset, shown);
        }
      }
      // Headers and prose are the compiler's to restate. No row of a hunk may come from here.
      const inHunks = new Set(diff.files.flatMap(({ hunks }) => hunks.flatMap(({ span }) => numbersIn(span).slice(1))));
      diff.lines.forEach((content, index) => inHunks.has(index + 1) || place(index + 1, content));
      assert.deepEqual(encodeText(`${rebuilt.join('\n')}\n`), bytes);
    }),
  );

  it(
    'the editor shows every changed row, or a marker or hint for it',
    forEveryReading(({ abridged }) => {
      const rows = layOut(abridged);
      const accounted = rows.flatMap((row) => [
        ...(row.kind === 'line' ? [row.row] : []),
        ...[row.gap, ...(row.hints ?? [])].flatMap((gap) =>
          gap && !gap.open && gap.omission.form !== 'elide' ? gap.rows : [],
        ),
      ]);
      const changedLines = (some) =>
        some
          .filter(isChange)
          .map((row) => row.line)
          .sort((a, b) => a - b);
      assert.deepEqual(changedLines(accounted), changedLines(abridged.diff.files.flatMap(fileRows)));
      for (const row of rows) {
        assert.doesNotMatch(rowText(row), /[\n\r\u2028\u202e]/);
        assert.equal(/^[-+ ]/.test(rowText(row)), row.kind === 'line');
      }
    }),
  );

  it(
    'expanding every omission gives every file in full, in reading order',
    forEveryReading(({ abridged }) => {
      const expanded = new Set(abridged.omissions.map(({ id }) => id));
      const shown = layOut(abridged, { expanded }).flatMap((row) => (row.kind === 'line' ? row.text : []));
      assert.deepEqual(
        abridged.order.map(({ index }) => index).sort((a, b) => a - b),
        [...abridged.diff.files.keys()],
      );
      assert.deepEqual(
        shown,
        abridged.order.flatMap(({ file }) => fileRows(file)).map((row) => row.text),
      );
    }),
  );

  it(
    'every row under a heading lies in the ranges that the heading gives',
    forEveryReading(({ abridged }) => {
      let heading;
      for (const row of layOut(abridged)) {
        if (row.kind === 'hunk') heading = row;
        if (row.kind === 'line') assert.ok(heading.rows.includes(row.row));
        if (row.kind !== 'hunk') continue;
        const from = row.hunk.hunk.rows.indexOf(row.rows[0]);
        assert.deepEqual(row.rows, row.hunk.hunk.rows.slice(from, from + row.rows.length));
      }
    }),
  );
});

describe('the parser', () => {
  it('gives each row its own line of the file', () => {
    fc.assert(
      fc.property(diffs, ({ bytes, sections }) => {
        const { files } = parseDiff(decodeText(bytes));
        assert.equal(files.length, sections.length);
        files.forEach((file, index) => {
          const lines = { old: sections[index].before.split('\n'), new: sections[index].after.split('\n') };
          for (const row of fileRows(file))
            assert.equal(encodeText(row.text).toString('latin1'), lines[rowSide(row)][row[rowSide(row)] - 1]);
        });
      }),
      seeded(300),
    );
  });

  it('returns a result that covers every line once, or a coded refusal', () => {
    fc.assert(
      fc.property(fc.oneof({ weight: 5, arbitrary: damagedDiffs }, bytes), (input) => {
        let diff;
        try {
          diff = parseDiff(decodePatch(input).text);
        } catch (error) {
          return assert.ok(error instanceof Refusal && error.code === 'unsupported_diff', error);
        }
        const covered = [...diff.files.map((file) => file.span), ...diff.envelopes]
          .flatMap(numbersIn)
          .sort((a, b) => a - b);
        assert.deepEqual(covered, numbersIn({ start: 1, end: diff.lines.length }));
      }),
      seeded(2000),
    );
  });

  it('loses no byte in decoding', () => {
    fc.assert(
      fc.property(bytes, (input) => encodeText(decodeText(input)).equals(input)),
      seeded(1000),
    );
  });
});
