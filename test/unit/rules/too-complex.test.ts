import assert from 'node:assert/strict';
import { abridgeCommand } from '../../support/command.ts';
import { readChange } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { text, times } from '../../support/text.ts';

const PADDING = times(2200, (index) => `// ${index} ${'padding '.repeat(125)}`);
const calls = (name) => times(6, (index) => [`${name}(order);`, times(4, (at) => `step${index}${at}();`)]);
const nested = (depth, inner) =>
  text(
    times(depth, () => 'if (a) {'),
    inner,
    times(depth, () => '}'),
  );
const syntaxChecks = ({ receipt }) => receipt.validation.filter(({ check }) => check === 'syntax');

function assertUnfolded(reading, path) {
  const index = reading.paths.indexOf(path);
  assert.deepEqual(
    reading.abridged.omissions.filter(({ file }) => file === index),
    [],
  );
  const { detail } = syntaxChecks(reading).find(({ state }) => state === 'unavailable');
  assert.match(detail, /^Too large or complex to parse, so shown unfolded/);
  assert.ok(detail.endsWith(`: ${path}.`), detail);
}

describe('a file that is too large or complex to parse', () => {
  it('is shown whole when it is new or deleted', async () => {
    const source = text(
      PADDING,
      times(20, () => 'send(order);'),
    );
    assertUnfolded(await readChange({ 'a.ts': [null, source] }), 'a.ts');
    assertUnfolded(await readChange({ 'a.ts': [source, null] }), 'a.ts');
  });

  it('is named by the command', () => {
    const { folder } = Repo.withBranch({ 'a.ts': [null, text(PADDING)] });
    const { stderr } = abridgeCommand(['topic'], { cwd: folder });
    assert.match(stderr, /^Too large or complex to parse, .*: a\.ts\.$/m);
  });

  it('shows an edit that is folded in a smaller file', async () => {
    const reading = await readChange({
      'large.ts': [text(calls('send')), text(calls('post'), PADDING)],
      'small.ts': [text(calls('send')), text(calls('post'))],
    });
    assertUnfolded(reading, 'large.ts');
    assert.ok(reading.hidden('repeat').length > 0);
  });

  it('is known by its size when the diff holds little of it', async () => {
    const reading = await readChange({ 'a.ts': [text(calls('send'), PADDING), text(calls('post'), PADDING)] });
    assertUnfolded(reading, 'a.ts');
  });

  for (const path of ['a.ts', 'a.txt']) {
    it(`is shown whole when ${path} is nested thousands of levels deep`, async () => {
      assertUnfolded(
        await readChange({
          [path]: [
            null,
            nested(
              5000,
              times(20, () => 'send(order);'),
            ),
          ],
        }),
        path,
      );
    });
  }

  it('is not one that is nested a few hundred levels deep', async () => {
    const reading = await readChange({ 'a.ts': [null, nested(400, 'send(order);')] });
    assert.deepEqual(
      syntaxChecks(reading).map(({ state }) => state),
      ['passed'],
    );
  });

  it('still folds when it is generated, or by a setting', async () => {
    const files = {
      'vendor/modules.txt': ['a', 'a'],
      'vendor/lib/a.ts': [text(PADDING), null],
      'b.ts': [null, nested(600, 'send(order);')],
    };
    const reading = await readChange(files, { alwaysFold: ['b.ts'] });
    assert.deepEqual(reading.shown, []);
    assert.equal(reading.hidden('generated').length, PADDING.length);
  });
});
