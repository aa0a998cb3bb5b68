// What decides that a whole file is folded: lockfiles, and the base's attributes.
import assert from 'node:assert/strict';
import { createTwoFilesPatch, OMIT_HEADERS } from 'diff';
import fc from 'fast-check';
import { fileRows } from '../../../src/core/diff/model.ts';
import { parseDiff } from '../../../src/core/diff/parse.ts';
import { findGenerated } from '../../../src/core/fold/rules/generated.ts';
import { findLockfileFold } from '../../../src/core/fold/rules/lockfile/index.ts';
import { FORMATS, pack } from '../../support/lockfiles.ts';
import { Repo } from '../../support/repository.ts';
import { text } from '../../support/text.ts';
import { mangledText } from './mangled.ts';
import { seeded } from './seeded.ts';

const BLOBS = ['1'.repeat(40), '2'.repeat(40)];

function sectionOf(name, before, after, context = 3) {
  const hunks = createTwoFilesPatch('', '', before, after, undefined, undefined, {
    context,
    headerOptions: OMIT_HEADERS,
  });
  return (
    text(`diff --git a/${name} b/${name}`, `index ${BLOBS.join('..')} 100644`, `--- a/${name}`, `+++ b/${name}`) + hunks
  );
}

/** The added lines that the rule leaves on show. With no `context`, it has the whole files too. */
function shownOf(name, versions, context?) {
  const diff = parseDiff(sectionOf(name, ...versions, context));
  const sources = new Map(context === undefined ? BLOBS.map((blob, side) => [blob, Buffer.from(versions[side])]) : []);
  const [file] = diff.files;
  const fold = file && findLockfileFold({ file, sources });
  return diff.files
    .flatMap(fileRows)
    .flatMap((row, index) => (row.kind === 'added' && !fold?.isHidden[index] ? row.text : []))
    .join('\n');
}

describe('any lockfile', () => {
  const MIRROR = 'https://mirror.invalid';
  const FATES = {
    kept: (name) => [pack(name, '1.0.0'), pack(name, '1.0.0')],
    bumped: (name) => [pack(name, '1.0.0'), pack(name, '1.1.0')],
    added: (name) => [undefined, pack(name, '1.0.0')],
    removed: (name) => [pack(name, '1.0.0'), undefined],
    tampered: (name) => [pack(name, '1.0.0'), pack(name, '1.0.0', { salt: 'tampered' })],
    mirrored: (name) => [pack(name, '1.0.0'), pack(name, '1.1.0', { host: MIRROR })],
  };
  const changes = fc.record({
    name: fc.constantFrom(...Object.keys(FORMATS)),
    fates: fc.array(fc.constantFrom(...Object.keys(FATES)), { minLength: 1, maxLength: 6 }),
    context: fc.constantFrom(undefined, undefined, 0, 1, 3),
    mark: fc.constantFrom('', '\ufeff'),
    lineEnd: fc.constantFrom('\n', '\r\n'),
  });

  it('shows a new host, and a new checksum for the same version, however it is saved or cut', () => {
    const property = fc.property(changes, ({ name, fates, context, mark, lineEnd }) => {
      const pairs = fates.map((fate, index) => FATES[fate](`p${index}`));
      const write = (side) => mark + FORMATS[name](pairs.flatMap((pair) => pair[side] ?? [])).replaceAll('\n', lineEnd);
      fc.pre(write(0) !== write(1));
      const shown = shownOf(name, [write(0), write(1)], context);
      fates.forEach((fate, index) => assert.ok(fate !== 'tampered' || shown.includes(pairs[index][1].sum), shown));
      assert.ok(!fates.includes('mirrored') || shown.includes(MIRROR), shown);
    });
    fc.assert(property, seeded(400));
  });

  it('shows a new install script, whatever else is mangled', () => {
    for (const [name, write] of Object.entries(FORMATS)) {
      const clean = write([pack('a', '1.0.0'), pack('b', '2.0.0')]);
      const property = fc.property(mangledText(clean), mangledText(clean), fc.nat(), (before, after, at) => {
        const lines = after.split('\n');
        lines.splice(at % lines.length, 0, '      "hasInstallScript": true,');
        assert.match(shownOf(name, [before, lines.join('\n')]), /hasInstallScript/);
      });
      fc.assert(property, seeded(40));
    }
  });
});

describe("any of the base's attributes", () => {
  const PATHS = [
    'a.js',
    'b.ts',
    'gen/a.js',
    'gen/sub/b.ts',
    'src/gen/a.js',
    'src/gen.js',
    '.gen/a.js',
    '(gen)/a.js',
    'gen/a b.js',
    'sub',
  ];
  const part = fc.constantFrom(
    '*',
    '**',
    'gen',
    'sub',
    'src',
    'a.js',
    '*.js',
    '?.ts',
    '[ab].*',
    '[^a].*',
    '{a,b}.js',
    'gen*',
    '.*',
    '(gen)',
    '[!a].*',
    '.',
    'gen**',
    '**.js',
    'a|b.ts',
  );
  const pattern = fc
    .tuple(
      fc.constantFrom('', '', '/', '#', '!'),
      fc.array(part, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('', '', '', '/'),
    )
    .map(([start, parts, end]) => start + parts.join('/') + end);
  const state = fc
    .constantFrom('%', '%', '%=true', '%=false', '-%', '!%')
    .map((form) => form.replace('%', 'linguist-generated'));
  const line = fc.tuple(pattern, fc.constantFrom(' ', '\t', ' text '), state, fc.constantFrom('\n', '\r\n'));
  const file = fc
    .tuple(fc.constantFrom('', '\ufeff'), fc.array(line, { minLength: 1, maxLength: 4 }))
    .map((parts) => parts.flat(2).join(''));

  it('mark a file as generated only if git agrees', () => {
    const texts = new Map(fc.sample(fc.noBias(file), seeded(150)).map((content, index) => [`${index}/`, content]));
    const repo = Repo.init(null);
    repo.write(Object.fromEntries([...texts].map(([folder, content]) => [`${folder}.gitattributes`, content])));
    const paths = [...texts.keys()].flatMap((folder) => PATHS.map((path) => folder + path));
    const diff = parseDiff(paths.map((path) => sectionOf(path, 'a\n', 'b\n'.repeat(50))).join(''));
    const marked = [...findGenerated(diff, new Map(), { attributes: texts, vendored: new Map() }).keys()].map(
      ({ path }) => path,
    );
    const answers = repo
      .git('check-attr', 'linguist-generated', '--', ...marked)
      .trimEnd()
      .split('\n');
    const disputed = marked.filter((_, index) => !/: (?:set|true)$/.test(answers[index]));
    assert.deepEqual(
      disputed.map((path) => `${path} by ${JSON.stringify(texts.get(path.replace(/\/.*/, '/')))}`),
      [],
    );
  });
});
