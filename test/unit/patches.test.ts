import assert from 'node:assert/strict';
import { readPatch, refusal } from '../support/reading.ts';
import { text } from '../support/text.ts';

const header = ['diff --git a/a.txt b/a.txt', 'index 1111111..2222222 100644', '--- a/a.txt', '+++ b/a.txt'];
const clean = text(header, '@@ -1,2 +1,2 @@', ' keep', '-old é', '+new é');

describe('reading a patch', () => {
  const utf16 = (content) => Buffer.from(content, 'utf16le');
  const savedAs = {
    'a byte order mark': `\ufeff${clean}`,
    CRLF: clean.replaceAll('\n', '\r\n'),
    CR: clean.replaceAll('\n', '\r'),
    'spaces after a header': clean.replace('\n', '  \n'),
    'UTF-16': utf16(`\ufeff${clean}`),
    'big-endian UTF-16': utf16(`\ufeff${clean}`).swap16(),
    'trailing blank lines': `${clean}\n\n\n`,
    'no last line end': clean.trimEnd(),
  };
  for (const [form, bytes] of Object.entries(savedAs)) {
    it(`gives the same text when saved with ${form}`, async () => {
      const [reading, reference] = [await readPatch(bytes), await readPatch(clean)];
      assert.equal(reading.json.text, reference.json.text);
      assert.deepEqual(reading.capture.snapshot.bytes, Buffer.from(bytes));
    });
  }

  const broken = {
    'a row past the counts': [`${clean}+smuggled\n`, /Line 9 .* longer than its header/],
    'a row past the counts, after context': [`${clean} more\n-smuggled\n`, /Line 10 .* longer than its header/],
    'a row past the counts, after an empty line': [`${clean}\n+smuggled\n`, /Line 10 .* longer than its header/],
    'a hunk with no file': ['@@ -1 +1 @@\n-a\n+b\n', /belongs to no file/],
    'a hunk after prose': [`${clean}a remark\n@@ -9 +9 @@\n-a\n+b\n`, /belongs to no file/],
    'a word diff': [text(header, '@@ -1 +1 @@', '  [-old-]{+new+}'), /adds and removes nothing/],
    'a context diff': [text('*** a.txt', '--- b.txt', '***************', '*** 1 ****', '! a'), /not a unified diff/],
  };
  for (const [name, [patch, message]] of Object.entries(broken)) {
    it(`refuses ${name}`, () => assert.rejects(readPatch(patch), refusal('unsupported_diff', message)));
  }

  for (const [name, patch] of Object.entries({
    'a header cut off from its hunks': text(header),
    'a folder that became a file': `${clean}File a/x is a directory while file b/x is a regular file\n`,
    'a link that differs': `${clean}Symbolic links a/x and b/x differ\n`,
    'a file on one side only': `${clean}Only in new: extra.txt\n`,
  })) {
    it(`calls ${name} partial`, async () => {
      const { receipt, json } = await readPatch(patch);
      assert.equal(receipt.outcome, 'partial');
      assert.equal(json.files.at(-1).content, 'unsupported');
    });
  }

  it('lists a submodule summary as modified, with its commits', async () => {
    const { json } = await readPatch(text('Submodule libs/dep 1111111..2222222:', '  > Fix a leak'));
    assert.deepEqual([json.files[0].path, json.files[0].status, json.files[0].added], ['libs/dep', 'modified', 0]);
    assert.match(json.text, /Fix a leak/);
  });

  it('does not take a commit message for a diff', async () => {
    const mail = text(
      `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001`,
      '',
      'Only in tests: we do it',
      '@@ -1 +1 @@',
      '---',
    );
    assert.deepEqual((await readPatch(mail + clean)).paths, ['a.txt']);
  });

  it('keeps escape codes that are content', async () => {
    const { shown } = await readPatch(`\x1b[1mdiff is a word\n${clean.replace('new é', '\x1b[8mhidden')}`);
    assert.equal(shown[1], '+\x1b[8mhidden');
  });

  it('shows prose so that it cannot pass for a changed row', async () => {
    assert.match((await readPatch(`+ a list item\n\n${clean}`)).json.text, /^# \+ a list item\n/);
  });
});
