import assert from 'node:assert/strict';
import { FORMATS, HOST, json, pack } from '../../support/lockfiles.ts';
import { readChange, readPatch } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { text, times } from '../../support/text.ts';

const base = [pack('alpha', '1.0.0'), pack('beta', '2.0.0'), pack('gamma', '3.0.0'), pack('zeta', '9.0.0')];
const withBeta = (beta) => base.map((p) => (p.name === 'beta' ? beta : p));

describe('a lockfile', () => {
  for (const [name, write] of Object.entries(FORMATS)) {
    const read = (after) => readChange({ [name]: [write(base), write(after)] });

    it(`${name} becomes a line about its packages`, async () => {
      const { shown, json } = await read([pack('alpha', '1.1.0'), base[1], pack('omega', '0.1.0'), base[3]]);
      assert.deepEqual(shown, []);
      assert.equal(
        json.files[0].omitted[0].detail,
        '1 added (omega 0.1.0); 1 removed (gamma 3.0.0); 1 bumped (alpha 1.0.0 → 1.1.0)',
      );
    });

    it(`${name} shows a new host`, async () => {
      const { shown } = await read(withBeta(pack('beta', '2.0.1', { host: 'https://mirror.invalid' })));
      assert.ok(shown.some((row) => row.includes('mirror.invalid')));
    });

    it(`${name} shows a new checksum for the same version, in a patch too`, async () => {
      const beta = pack('beta', '2.0.0', { salt: 'tampered' });
      const repo = Repo.withBranch({
        [name]: [write(base), write([pack('alpha', '1.1.0'), ...withBeta(beta).slice(1)])],
      });
      for (const context of ['-U9', '-U0']) {
        const { shown } = await readPatch(repo.git('diff', context, 'main'));
        assert.ok(
          shown.some((row) => row.includes(beta.sum)),
          context,
        );
      }
    });
  }

  const OTHERS = {
    'gradle.lockfile': (packs) =>
      text(
        packs.map((p) => `org.example:${p.name}:${p.version}=compileClasspath`),
        'empty=',
      ),
    'Package.resolved': (packs) => {
      const pin = (p) => ({
        identity: p.name,
        location: `${p.host}/${p.name}.git`,
        state: { revision: p.sum, version: p.version },
      });
      return json({ originHash: packs[0].sum, pins: packs.map(pin) }, 2).replaceAll('": ', '" : ');
    },
    'Podfile.lock': (packs) =>
      text(
        ['PODS:', packs.map((p) => `  - ${p.name} (${p.version})`), ''],
        ['SPEC CHECKSUMS:', packs.map((p) => `  ${p.name}: ${p.sum.slice(0, 40)}`)],
      ),
    '.terraform.lock.hcl': (packs) =>
      text(
        packs.map((p) => [
          `provider "registry.example/a/${p.name}" {`,
          `  version = "${p.version}"`,
          '  hashes = [',
          `    "zh:${p.sum}",`,
          '  ]',
          '}',
          '',
        ]),
      ),
    'deno.lock': (packs) =>
      json(
        { version: '5', jsr: Object.fromEntries(packs.map((p) => [`${p.name}@${p.version}`, { integrity: p.sum }])) },
        2,
      ),
    'conan.lock': (packs) =>
      json({ requires: packs.map((p) => `${p.name}/${p.version}#${p.sum.slice(0, 32)}%1700000000.0`) }, 4),
    'pylock.toml': (packs) => FORMATS['uv.lock'](packs).replaceAll('[[package]]', '[[packages]]'),
  };
  for (const [name, write] of Object.entries(OTHERS)) {
    it(`${name} folds a bump, and shows another checksum or host where it records one`, async () => {
      const read = (beta) =>
        readChange({ [name]: [write(base), write([pack('alpha', '1.1.0'), ...withBeta(beta).slice(1)])] });
      const bumped = await read(base[1]);
      assert.deepEqual(bumped.shown, []);
      assert.match(bumped.json.text, /lockfile: 1 bumped \(\S*alpha 1\.0\.0 → 1\.1\.0\)$/m);
      const tampered = pack('beta', '2.0.0', { salt: 'tampered' });
      const mirrored = pack('beta', '2.0.1', { host: 'https://mirror.invalid' });
      for (const [beta, sign] of [
        [tampered, tampered.sum.slice(0, 32)],
        [mirrored, 'mirror.invalid'],
      ])
        assert.equal((await read(beta)).shown.join().includes(sign), write([beta]).includes(sign));
    });
  }

  it('in a format that is not known is shown, even if it is marked as generated', async () => {
    const write = (rev) => text(times(50, (n) => `"rev${n}": "${rev}"`));
    const marks = 'flake.lock linguist-generated\n';
    const reading = await readChange({ '.gitattributes': [marks, marks], 'flake.lock': [write('a'), write('b')] });
    assert.deepEqual(reading.hidden(), []);
  });

  it('go.sum folds a bump and shows a rewritten hash', async () => {
    const before = text('a.example/x v1.0.0 h1:aaaa=', 'a.example/y v1.0.0 h1:bbbb=');
    const { shown } = await readChange({
      'go.sum': [before, text('a.example/x v1.1.0 h1:cccc=', 'a.example/y v1.0.0 h1:dddd=')],
    });
    assert.deepEqual(shown, ['-a.example/y v1.0.0 h1:bbbb=', '+a.example/y v1.0.0 h1:dddd=']);
  });

  it('shows a gem that changes source, and a git source that changes', async () => {
    const gems = (own, shared) =>
      text(
        'GEM',
        '  remote: https://own.example/',
        '  specs:',
        own,
        '',
        'GEM',
        `  remote: ${HOST}/`,
        '  specs:',
        shared,
      );
    const crate = (version, query) =>
      text('[[package]]', 'name = "a"', `version = "${version}"`, `source = "git+${HOST}/a${query}"`);
    const { shown } = await readChange({
      'Gemfile.lock': [
        gems(['    corp (1.0)', '    x (1.0)'], ['    rake (1.0)']),
        gems(['    x (1.0)'], ['    corp (1.0)', '    rake (1.0)']),
      ],
      'Cargo.lock': [crate('1.0.0', '#aaaa'), crate('1.0.1', '#bbbb')],
    });
    assert.deepEqual(shown, [
      `-source = "git+${HOST}/a#aaaa"`,
      `+source = "git+${HOST}/a#bbbb"`,
      '-    corp (1.0)',
      '+    corp (1.0)',
    ]);
  });

  it('calls a downgrade one', async () => {
    const { json } = await readChange({
      'yarn.lock': [base, withBeta(pack('beta', '1.10.0'))].map(FORMATS['yarn.lock']),
    });
    assert.equal(json.files[0].omitted[0].detail, '1 downgraded (beta 2.0.0 → 1.10.0)');
  });

  const npm = FORMATS['package-lock.json'];
  const bumped = npm(withBeta(pack('beta', '2.0.1')));
  const tricks = {
    "another package's archive": ['beta/-/beta-2.0.1', 'evil/-/evil-2.0.1', /evil/],
    'the same name in another scope': ['/beta/-/beta-2.0.1', '/@other/beta/-/beta-2.0.1', /@other/],
    'another path on the same host': ['beta/-/beta-2.0.1', 'other/download/beta-2.0.1', /download/],
    'a checksum that is dropped': [/(2\.0\.1\.tgz"),\n.*/, '$1', /^-.*integrity/],
    'a new command at the same version': [
      '"version": "3.0.0",',
      '"version": "3.0.0",\n      "bin": { "node": "x.js" },',
      /"bin"/,
    ],
    'a new install script': [
      '"version": "2.0.1",',
      '"version": "2.0.1",\n      "hasInstallScript": true,',
      /hasInstallScript/,
    ],
    'a line outside any package': ['{\n', '{\n  "lockfileVersion": 1,\n', /lockfileVersion/],
  };
  for (const [trick, [from, to, visible]] of Object.entries(tricks)) {
    it(`shows ${trick}`, async () => {
      const { shown } = await readChange({ 'package-lock.json': [npm(base), bumped.replace(from, to)] });
      assert.match(shown.join('\n'), visible);
    });
  }
});

describe('a package that comes from somewhere else', () => {
  const crates = `source = "registry+${HOST}/index"`;
  const crate = (name, version, ...rest) => ['[[package]]', `name = "${name}"`, `version = "${version}"`, ...rest, ''];
  const pipfile = (index, version) => json({ default: { corp: { index, markers: version, version } } }, 4);
  const mix = (name, version, repository) =>
    text('%{', `  "plug": {:hex, :${name}, "${version}", "${version}", [:mix], [], "${repository}", "x"},`, '}');
  const CASES = {
    'Cargo.lock': [
      text(crate('a', '1.0.0', crates), crate('own', '1.0.0')),
      text(crate('a', '1.0.0', crates), crate('own', '1.0.1', crates)),
      crates,
    ],
    'Pipfile.lock': [pipfile('internal', '==1.0'), pipfile('public', '==99.0'), '"index": "public"'],
    'mix.lock': [mix('plug', '1.0.0', 'hexpm'), mix('plug_fork', '1.0.1', 'hexpm'), 'plug_fork'],
  };
  for (const [file, [before, after, part]] of Object.entries(CASES)) {
    it(`stays in ${file}`, async () => {
      const { shown } = await readChange({ [file]: [before, after] });
      assert.ok(
        shown.some((row) => row.startsWith('+') && row.includes(part)),
        shown.join('\n'),
      );
    });
  }
});

describe("a lockfile's summary", () => {
  const summaryOf = async (name, before, after) => {
    const { shown, json } = await readChange({ [name]: [before, after] });
    assert.deepEqual(shown, []);
    return json.files[0].omitted[0].detail;
  };
  const turn = (from, to) =>
    summaryOf('yarn.lock', ...[from, to].map((version) => FORMATS['yarn.lock']([pack('a', version)])));

  for (const [from, to, verb] of [
    ['15.0.0', '15.0.0-canary.3', 'downgraded'],
    ['2.0', '2.0rc1', 'downgraded'],
    ['1.10.0', '1.9.0', 'downgraded'],
    ['1.0.0-rc.9', '1.0.0-rc.10', 'bumped'],
    ['1.0.0-rc.1', '1.0.0', 'bumped'],
    ['1.0', '1.0.post1', 'bumped'],
    ['17.0.2', '19.0.0', 'to a new major version'],
  ]) {
    it(`calls ${from} to ${to} ${verb}`, async () =>
      assert.equal(await turn(from, to), `1 ${verb} (a ${from} → ${to})`));
  }

  it('puts downgrades and major versions first, and cuts neither', async () => {
    const lock = (...versions) =>
      FORMATS['package-lock.json'](
        versions.flatMap((version, at) => times(6, (n) => pack(`${'abc'[at]}${n}`, version))),
      );
    const summary = await summaryOf(
      'package-lock.json',
      lock('1.0.0', '1.0.0', '1.2.0'),
      lock('1.0.1', '2.0.0', '1.1.0'),
    );
    assert.match(
      summary,
      /^6 downgraded \(c0 .*c5 1.2.0 → 1.1.0\); 6 to a new major version \(b0 .*b5 [^;]*; 6 bumped .* and 2 more\)$/,
    );
  });

  it('tells of a turn to a version that was locked already', async () => {
    const pnpm = (version) =>
      text(
        'importers:\n  app:\n    dependencies:\n      auth:\n        specifier: ^1',
        `        version: ${version}`,
        'packages:\n  auth@1.0.0: {}\n  auth@1.9.0: {}',
      );
    const crate = (name, version, uses = []) => ['[[package]]', `name = "${name}"`, `version = "${version}"`, uses, ''];
    const cargo = (version) =>
      text(
        crate('tls', '0.1.0'),
        crate('tls', '0.2.0'),
        crate('web', '1.0.0', ['dependencies = [', ` "tls ${version}",`, ']']),
      );
    const npm = (version) =>
      json({ packages: { 'node_modules/a': { version: '1.0.0' }, 'node_modules/b/node_modules/a': { version } } }, 2);
    assert.deepEqual(
      [
        await summaryOf('pnpm-lock.yaml', pnpm('1.9.0'), pnpm('1.0.0')),
        await summaryOf('Cargo.lock', cargo('0.2.0'), cargo('0.1.0')),
        await summaryOf('package-lock.json', npm('2.0.0'), npm('1.0.0')),
      ],
      ['auth 1.9.0 → 1.0.0', 'tls 0.2.0 → 0.1.0 for web', 'a 2.0.0 → 1.0.0'].map((what) => `1 downgraded (${what})`),
    );
  });

  it('names a changed source first, and still shows its line', async () => {
    const after = [
      pack('alpha', '1.1.0'),
      ...withBeta(pack('beta', '2.0.1', { host: 'https://mirror.invalid' })).slice(1),
    ];
    const { json } = await readChange({ 'yarn.lock': [base, after].map(FORMATS['yarn.lock']) });
    assert.match(json.files[0].omitted[0].detail, /^1 from another source \(beta\); 2 bumped/);
  });

  it('leaves no fragment of a digest, or of a module whose manifest Go still needs', async () => {
    const poetry = (version) => `${FORMATS['uv.lock']([pack('a', version)])}[metadata]\ncontent-hash = "${version}"\n`;
    await summaryOf('poetry.lock', poetry('1.0.0'), poetry('1.0.1'));
    const sums = (...versions) => text(versions.map((version) => `a.example/x ${version} h1:${version.length}=`));
    await summaryOf('go.sum', sums('v1.1.1', 'v1.1.1/go.mod'), sums('v1.1.1/go.mod', 'v1.2.0', 'v1.2.0/go.mod'));
  });

  it("takes in go.mod's indirect modules, and leaves the direct ones", async () => {
    const mod = (...rows) =>
      text(
        'module shop',
        'require (',
        rows.map((row) => `\ta.example/${row}`),
        ')',
      );
    const { shown, json } = await readChange({
      'go.mod': [mod('x v1.0.0 // indirect', 'y v1.2.0 // indirect'), mod('x v1.0.0', 'y v1.1.0 // indirect')],
    });
    assert.deepEqual(
      [shown, json.files[0].omitted[0].detail],
      [
        ['-\ta.example/x v1.0.0 // indirect', '+\ta.example/x v1.0.0'],
        'indirect modules: 1 downgraded (a.example/y v1.2.0 → v1.1.0)',
      ],
    );
  });
});
