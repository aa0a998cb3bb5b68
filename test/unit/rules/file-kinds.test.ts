import assert from 'node:assert/strict';
import { FILES } from '../../fixtures/reformatted-files.mjs';
import { readChange } from '../../support/reading.ts';
import { text, times } from '../../support/text.ts';

const listHeadings = ({ json }) => [...json.text.matchAll(/^@@ .* @@ (.+)$/gm)].map(([, name]) => name);

for (const [path, { before, after, name, edits }] of Object.entries(FILES)) {
  describe(path, () => {
    it('folds when it is only reformatted', async () => {
      const reading = await readChange({ [path]: [before, after] });
      assert.deepEqual(reading.shown, []);
      assert.ok(reading.hidden('formatting').length > 0);
    });

    it('folds in the same way with a byte order mark and CRLF', async () => {
      const save = (source) => `\ufeff${source.replaceAll('\n', '\r\n')}`;
      const { shown } = await readChange({ [path]: [before, after].map(save) });
      const firstLines = [before, after].map((source) => source.split('\n')[0]);
      assert.ok(shown.length === 0 || firstLines[0] !== firstLines[1], shown.join('\n'));
    });

    it(`names a hunk ${name}`, async () => {
      const [edit] = Object.values(edits);
      assert.deepEqual(listHeadings(await readChange({ [path]: [after, after.replace(...edit)] })), [name]);
    });

    for (const [what, edit] of Object.entries(edits)) {
      it(`shows ${what}, alone or among the reformatting`, async () => {
        const edited = after.replace(...edit);
        assert.notEqual(edited, after);
        const own = edited.split('\n').filter((line) => !after.split('\n').includes(line));
        for (const base of [before, after]) {
          const { shown, json } = await readChange({ [path]: [base, edited] });
          const fresh = own.filter((line) => !base.split('\n').includes(line));
          assert.ok(fresh.length > 0 ? fresh.some((line) => shown.includes(`+${line}`)) : shown.length > 0, json.text);
        }
      });
    }
  });
}

describe('an edit that looks like formatting', () => {
  const SHOWN = {
    'space.yml': ['token: |-\n  secret\nnext: 2\n', 'secret', 'secret '],
    'route.vue': ['<route lang="yaml">\nmeta:\n  auth: true\n</route>\n', '  auth', 'auth'],
    'break.vue': ['<template>\n  <b>Ada</b> <i>King</i>\n</template>\n', '> <', '>\n  <'],
    'matter.html': ['---\nseo:\n  noindex: true\n---\n<p>Hi</p>\n', '  noindex', 'noindex'],
    'comment.html': ['<p>Pay <!-- c -->now</p>\n', 'Pay ', 'Pay'],
    'fences.adoc': ['----\ndef a\nend\n----\n\n-----\ncd build\nrm out\n-----\n', 'build\n', 'build '],
    'macro.adoc': ['ifdef::internal[]\nThe plan.\nendif::[]\n', '[]\nThe', '[] The'],
    'list.adoc': ['. Stop it\n. Wipe it\n', 'it\n.', 'it .'],
    'break.adoc': ['Roses are red +\nviolets are blue\n', '+\n', '+ '],
    'table.rst': ['==== =====\nkey  value\nfoo  bar\n==== =====\n', 'value\n', 'value '],
    'note.md': ['??? warning "Danger"\n    Back up first.\n', '    Back', 'Back'],
    'field.js': ['class A {\n  static\n  x = 1\n}\n', 'static', 'static;'],
    'getter.ts': ['class B {\n  get;\n  foo() {}\n}\n', 'get;', 'get'],
    'record.dart': ['void f(r) {\n  final (a,) = r;\n}\n', 'a,', 'a'],
    'body.scala': ['val t = new Thread\n{\n  go()\n}\n', 'Thread\n', 'Thread\n\n'],
    'gradle.lockfile': ['a.b:c:1.0=testRuntimeClasspath\n', 'testR', 'r'],
  };
  for (const [path, [before, from, to]] of Object.entries(SHOWN)) {
    it(`is shown in ${path}`, async () =>
      assert.deepEqual((await readChange({ [path]: [before, before.replace(from, to)] })).hidden(), []));
  }

  it("folds where it is a formatter's way with void tags and interpolations", async () => {
    const reading = await readChange({
      'a.html': ['<!DOCTYPE html>\n<p>One<br>two</p>\n', '<!doctype html>\n<p>One<br />two</p>\n'],
      'a.vue': ['<template>\n  <p>{{total}}</p>\n</template>\n', '<template>\n  <p>{{ total }}</p>\n</template>\n'],
    });
    assert.deepEqual(reading.shown, []);
  });
});

describe('a configuration file', () => {
  it("names a list's item, and one of several Kubernetes objects", async () => {
    const before = text(
      [
        'kind: Service',
        'metadata:',
        '  name: web',
        '---',
        'kind: Deployment',
        'metadata:',
        '  name: web',
        'containers:',
      ],
      ['  - name: app', '    image: shop:1', '    args:', '      - a', '      - b'],
    );
    const reading = await readChange({ 'k8s.yml': [before, before.replace('shop:1', 'shop:2')] });
    assert.deepEqual(listHeadings(reading), ['Deployment/web.containers[app].image']);
  });

  it('names the keys of a Helm template, and folds nothing in it', async () => {
    const before = text(
      '{{- if .Values.on }}',
      'spec:',
      '  size: {{ .Values.size }}',
      '  a: 1',
      '  b: 2',
      '{{- end }}',
    );
    const reading = await readChange({
      'chart.yaml': [before, before.replace('{{ .Values.size }}', '{ { .Values.size } }')],
    });
    assert.deepEqual([listHeadings(reading), reading.hidden()], [['spec.size'], []]);
  });

  it('shows a reindented key that gives the unchanged lines below it another parent', async () => {
    const before = text('a:', '  b:', '    c: 1', '    d: 2');
    assert.equal((await readChange({ 'a.yml': [before, before.replace('  b', '    b')] })).shown.length, 2);
  });

  it('is shown if it is nested more deeply than its grammar can bear, and spoils no other file', async () => {
    const deep = text(times(400, (n) => `${' '.repeat(n)}a:`));
    const { before, after } = FILES['Till.kt'];
    const reading = await readChange({
      'a.yml': [deep, deep.replace(/a:\n$/, 'a: 1\n')],
      'a.kt': ['val a = 1\n', `val a = ${'"${'.repeat(2000)}\n`],
      'b.kt': [before, after],
      'c.kt': ['val a = 1\n', `val b = ${'"${'.repeat(2000)}\n`],
    });
    assert.equal(reading.shown.length, 6);
  });
});

describe('prose', () => {
  const { before, after } = FILES['hire.md'];

  it('says which words changed in a paragraph that was wrapped again', async () => {
    const { json } = await readChange({ 'hire.md': [before, after.replace('north', 'south')] });
    assert.match(json.text, /^\^ wrapped again, with north → south$/m);
  });

  it('that instructs agents comes before the tests, and is shown whole when it is deleted', async () => {
    const reading = await readChange({
      'README.md': [before, `${before}More.\n`],
      'test/a.test.js': [null, 'run();\n'],
      'docs/AGENTS.md': [text(times(20, (n) => `Never do thing ${n}.`)), null],
    });
    assert.deepEqual([reading.abridged.order[0].file.path, reading.hidden()], ['docs/AGENTS.md', []]);
  });

  it('may hold the joiners that its script needs, but no others', async () => {
    const listFindings = async (line) =>
      (await readChange({ 'a.md': [null, text(line)] })).json.findings.map(({ kind }) => kind);
    for (const word of ['می\u200cخواهم', 'क्\u200dष', 'අයි\u200dය', 'ไป\u200bมา', '葛\u{e0100}', '1\ufe0f\u20e3'])
      assert.deepEqual(await listFindings(word), [], word);
    for (const word of ['ad\u200cmin', 'می\u200c\u200cخواهم', 'می\u202eخواهم'])
      assert.deepEqual(await listFindings(word), ['invisible'], word);
  });
});

describe('imports in the languages that name no members', () => {
  const program = (usings, call) =>
    text(
      usings.map((each) => `${each};`),
      'class A {',
      '  void F() {',
      `    ${call};`,
      '  }',
      '}',
    );
  const read = (added, removed = []) =>
    readChange({ 'A.cs': [program(['using System', ...removed], 'Run()'), program(['using System', added], 'Sum()')] });

  it("fold a C# namespace that comes with new code, under the namespace's name", async () => {
    const reading = await read('using System.Linq');
    assert.deepEqual(reading.hidden('import'), ['+using System.Linq;']);
    assert.match(reading.json.text, /import: System\.Linq/);
  });

  it("show one that takes another's place, is global, is static or is an alias", async () => {
    assert.deepEqual((await read('using Other.Json', ['using Usual.Json'])).hidden('import'), []);
    for (const using of ['global using System.Linq', 'using static System.Math', 'using Run = Other.Run'])
      assert.deepEqual((await read(using)).hidden('import'), []);
  });

  it("show an import that a component's template still uses", async () => {
    const component = (imports, value) =>
      text(
        '<script setup>',
        imports,
        `const total = ${value};`,
        '</script>',
        '<template>',
        '  <p :title="fee" />',
        '</template>',
      );
    const reading = await readChange({
      'A.vue': [component("import { fee } from './fee';", 'fee'), component([], '1')],
    });
    assert.deepEqual(reading.hidden('import'), []);
  });
});
