import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { quotation } from '../../../src/core/reading/markdown.ts';
import { abridgeCommand } from '../../support/command.ts';
import { cleanEnv, scratch } from '../../support/scratch.ts';
import { prices, shop, TWO_HUNKS } from '../../support/shop.ts';

const ODD_NAME = '`<img src=x>` @team.md';
const SAMPLE = path.join(import.meta.dirname, '..', '..', 'fixtures', 'run-v1', 'store');
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}]/u;

/** The text of each diff line on the page, in the diff's order. */
function diffIn(html) {
  const lines = [];
  for (const [, number, code] of html.matchAll(/ id="L(\d+)"[^>]*>.*?<code>(.*?)<\/code>/g)) {
    assert.equal(lines[number - 1], undefined, `line ${number} is there twice`);
    lines[number - 1] = code.replace(/<.*?>/g, '').replace(/&#(\d+);/g, (_, point) => String.fromCharCode(point));
  }
  return `${lines.join('\n')}\n`;
}

describe('a quoted comment', () => {
  const unquoted = (body) => quotation(body).replace(/^> ?/gm, '');

  it('keeps the opening of an HTML comment in code', () => {
    const bodies = ['Use `<!--` here', '``a\n` <!--``', '```html\n<!-- a\n```', '~~~\n```\n<!--', '    <!-- a'];
    for (const body of [...bodies, '- a\n  ```\n  <!--\n  ```', '<!-- a\nb -->']) assert.equal(unquoted(body), body);
  });

  it('escapes one that would swallow what follows', () => {
    const starts = ['', '`a\n', '- ', '```\na\n```\n', '- ```\n  a\n', '<div>\n```\n', '<div>`', '<pre>\n\na '];
    for (const start of starts) assert.equal(unquoted(`${start}<!-- b\``), `${start}&lt;!-- b\``);
  });
});

describe('exports of a review', () => {
  let repo, run, start;
  before(async () => {
    ({ repo, run, start } = shop({
      [ODD_NAME]: ['```\nold\n```\n', '```\n</code><script>alert(1)</script>\u202e\n```'],
      'lib/spaced.py': ['one = 1\ntwo = 2\n', 'one = 1\n\ntwo = 2\n'],
      'logo.bin': ['\0a', '\0b'],
    }));
    const comments = [
      ['line', '--at', 'prices.txt:5'],
      ['range', '--at', 'prices.txt:4-6', '--side', 'old'],
      ['across', '--at', 'prices.txt:7-28'],
      ['stale', '--at', 'prices.txt:30'],
      ['done', '--at', 'logo.bin'],
      ['```\n<!-- \x1b[2J<b>odd', '--at', `${ODD_NAME}:1-3`],
      ['overall'],
    ];
    const [line, , , , done] = await Promise.all(
      comments.map((args) => start('comment', '--json', '--message', ...args)),
    );
    await Promise.all([
      start('comment', '--reply', line.json.thread.id, '--message', 'answer'),
      start('comment', '--resolve', done.json.thread.id),
      start('mark', '--at', 'prices.txt:5'),
      start(),
    ]);
    repo.commit({ 'prices.txt': prices({ ...TWO_HUNKS, 30: 'thirty' }) });
  });

  const wholeDiff = () => repo.git('diff', '--full-index', 'main...topic').replace('\u202e', '‹U+202E›');

  it('give Markdown that no path, code or comment can break out of', () => {
    const { stdout } = run('comments');
    assert.match(
      stdout,
      /## `prices.txt:5`\n\nId `\w{8}`\n\n```diff\n\+price 500\n```\n\n> line\n\nReply:\n\n> answer/,
    );
    assert.match(stdout, /## `prices.txt:30` \(outdated.*\n\n.*\n\n```diff\n\+price 3000\n/);
    assert.ok(stdout.includes(`## \`\` ${ODD_NAME}:1-3 \`\``));
    assert.match(stdout, /````diff\n ```\n[^]*\n````\n\n> ```\n> <!-- ‹ESC›/);
    assert.doesNotMatch(stdout, /> done/);
    assert.doesNotMatch(stdout, UNSEEN);
  });

  it("put inline only what GitHub's diff has, and the rest in the body", () => {
    const review = JSON.parse(run('comments', '--format', 'github').stdout);
    assert.deepEqual([review.commit_id, review.event], [repo.git('rev-parse', 'HEAD').trim(), 'COMMENT']);
    assert.deepEqual(
      review.comments.filter((comment) => comment.path !== ODD_NAME),
      [
        { path: 'prices.txt', line: 6, side: 'RIGHT', start_line: 4, start_side: 'RIGHT', body: 'range' },
        { path: 'prices.txt', line: 5, side: 'RIGHT', body: 'line\n\nReply:\n\n> answer' },
      ],
    );
    assert.deepEqual(review.body.match(/^> .*/gm).sort(), ['> across', '> overall', '> stale']);

    const uncommitted = JSON.parse(run('comments', '--include-uncommitted', '--format', 'github').stdout);
    assert.deepEqual([uncommitted.commit_id, uncommitted.comments], [undefined, []]);
    assert.equal(uncommitted.body.match(/^## /gm).length, 6);
  });

  it('give a page that keeps every line when it is narrowed to what is new', () => {
    const { stdout } = run('--since-last', '--html');
    assert.equal(diffIn(stdout), wholeDiff());
    assert.match(stdout, /gone: \+price 3000/);
    assert.match(stdout, /older hunks? (is|are) shown as unread/);
  });

  it('give one inert page with every line of the diff once', () => {
    const { stdout } = run('--html');
    assert.equal(diffIn(stdout), wholeDiff());
    assert.doesNotMatch(stdout, /<script|<img|<b>odd|href="[^#]| style=/);
    assert.doesNotMatch(stdout, UNSEEN);
    const style = createHash('sha256').update(/<style>([^]*)<\/style>/.exec(stdout)[1]);
    assert.ok(stdout.includes(`default-src 'none'; style-src 'sha256-${style.digest('base64')}'`));
    assert.match(stdout, /500<\/mark><\/code><\/div><details class="thread"[^>]* open>.*?<p>line<\/p>/);
    assert.match(stdout, /outdated: .*?<blockquote>.*?\+price 3000/);
    assert.equal(stdout.match(/✓ read/g).length, 1);
    assert.match(stdout.split('<main>')[1], /<details class="group"><summary>1 file wholly folded.*spaced/);
  });

  it('give a page for a series of patches, messages included', () => {
    const input = repo.git('format-patch', '--stdout', 'main');
    const { stdout } = abridgeCommand(['--html', '--patch', '-'], { input });
    assert.equal(diffIn(stdout), input.replace('\u202e', '‹U+202E›'));
  });

  it("give a page for a model's earlier run, with its shortened lines in full", () => {
    const home = scratch();
    fs.cpSync(SAMPLE, home, { recursive: true });
    const { stdout } = abridgeCommand(['replay', '--html'], { env: cleanEnv({ ABRIDGE_HOME: home }) });
    const [id] = fs.readdirSync(path.join(SAMPLE, 'pinned'));
    assert.equal(diffIn(stdout), fs.readFileSync(path.join(SAMPLE, 'pinned', id, 'input.diff'), 'utf8'));
    assert.match(stdout, /shortened · model: wording/);
  });
});
