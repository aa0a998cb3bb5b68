import assert from 'node:assert/strict';
import fc from 'fast-check';
import { attributeReader } from '../../../src/core/fold/attributes.ts';
import { Repo } from '../../support/repository.ts';
import { seeded } from '../faults/seeded.ts';

const PATHS = ['a.ts', 'ax', 'gen/a.ts', 'gen/by hand.ts', 'gen/é.ts', 'gen/deep/b.ts', '"gen', '#a'];
const patterns = fc.constantFrom(
  ...['*', '*.ts', '/a.ts', 'gen/**', 'gen/', 'deep/*', '!a.ts', '#a', '"#a"', '"gen', '""', '[attr]x', '[attr]y'],
  ...['"by hand.ts"', '"gen/by hand.ts"', '"\\303\\251.ts"', 'by[[:space:]]hand.ts'],
);
const states = fc.constantFrom('mark', '-mark', '!mark', 'mark=false', 'mark=a=b', 'x', '-x', 'x=1', 'y', '!y', 'text');
const files = fc
  .array(fc.tuple(patterns, fc.array(states, { maxLength: 3 }), fc.constantFrom('\n', '\r\n')), { maxLength: 8 })
  .map((lines) => lines.map(([pattern, words, end]) => [pattern, ...words].join(' ') + end).join(''));
const GIT_WORDS = { set: true, unset: false, unspecified: false };

describe('attributes', () => {
  it('have the values that git gives them, through quotes, macros and nested files', () => {
    const repo = Repo.init(null);
    const agrees = (top, nested) => {
      repo.write({ '.gitattributes': top, 'gen/.gitattributes': nested });
      const fields = repo.git('check-attr', '-z', 'mark', '--', ...PATHS).split('\0');
      const read = attributeReader(new Map(Object.entries({ '': top, 'gen/': nested })), ['mark']);
      assert.deepEqual(
        PATHS.map((path) => read(path)[0]?.[1] ?? false),
        fields.filter((_, index) => index % 3 === 2).map((word) => GIT_WORDS[word] ?? word),
      );
    };
    fc.assert(fc.property(files, files, agrees), seeded(150));
  });
});
