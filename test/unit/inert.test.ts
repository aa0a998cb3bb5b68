// One hostile repository, through the commands that print it, the exports and the words of the editor's views.
import assert from 'node:assert/strict';
import { Refusal } from '../../src/core/common/errors.ts';
import { formatHtmlPage } from '../../src/features/abridge/html/page.ts';
import { ReadingDocument } from '../../src/features/abridge/vscode/document/reading-document.ts';
import { buildPanelContent } from '../../src/features/abridge/vscode/panel/state.ts';
import { buildAuditState } from '../../src/features/audit/view/state.ts';
import { TraceLookup } from '../../src/features/provenance/lookup.ts';
import { buildDrawer } from '../../src/features/provenance/view/drawer.ts';
import { writeContinuationPacket } from '../../src/features/provenance/view/runs.ts';
import { buildTimeline } from '../../src/features/provenance/view/timeline.ts';
import { errorLines } from '../../src/features/reading/summary.ts';
import { buildGitHubReview, formatMarkdownComments } from '../../src/features/review/exports.ts';
import { runCommand } from '../support/command.ts';
import { startModelServer } from '../support/model-server.ts';
import { readPatch } from '../support/reading.ts';
import { scratchFile } from '../support/scratch.ts';
import { standInAgents } from '../support/stand-in-agent.ts';
import { planFor, submit } from '../support/stand-in-model.ts';
import { opened } from '../support/tracing.ts';
import { claudeCode } from '../support/transcripts.ts';
import { auditors } from './audit/auditor.ts';
import { cite, oneClaim } from './audit/sample.ts';
import { Branch } from './review/branch.ts';

const MARKUP = '<img src=x> [go](command:x) $(bug)';
const ESCAPES = '\x1b[2J\x1b]8;;x\x07\x1b]52;c;eA==\x07\x9b2J\rFORGED\u202e\u200f\u2028FORGED';
const LINE = MARKUP + ESCAPES;
const TEXT = `${LINE}\nFORGED\n=== FORGED\n## FORGED\n`;
const FILE = `a${LINE}\nFORGED.js`;
const BRANCH = '-x<img>$(bug)\x9b2J\u202e\u2028FORGED';
const CODE = `function f() { // ${LINE}\n${[1, 2, 3, 4].map((n) => `  step${n}('${LINE}');\n`).join('')}}\n`;

const ACTS = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/u;
const OWN_COLOURS = /\p{Cc}\[\d+m/gu;
const FORGED_ROW = /^(?:=== |## )?FORGED/m;

function assertInert(text) {
  assert.doesNotMatch(text, ACTS);
  assert.doesNotMatch(text, FORGED_ROW);
  assert.match(text, /FORGED/);
}

/** What a page draws of a message: every string but those that it only sends back. */
const drawn = (value) =>
  typeof value === 'string'
    ? value
    : Object.entries(value ?? {})
        .flatMap(([name, each]) => (['key', 'destination'].includes(name) ? [] : drawn(each)))
        .join(' ');

describe('hostile text', () => {
  const startAuditor = auditors();
  let repo, review, patch, transcript;

  before(async () => {
    repo = new Branch(Branch.init().folder);
    repo.git('update-ref', `refs/heads/${BRANCH}`, 'HEAD');
    repo.git('symbolic-ref', 'HEAD', `refs/heads/${BRANCH}`);
    repo.commit({ [FILE]: CODE }, TEXT);
    patch = `${TEXT}\n${repo.git('diff', 'main')}`;
    const session = claudeCode({ cwd: repo.folder, branch: BRANCH, start: repo.clock * 1000 - 9e5 });
    transcript = String(session.prompt(TEXT).write(FILE, CODE).read(FILE, CODE).bash(TEXT));
    const { reading, store } = await repo.open();
    await store.comment({ entry: reading.whole.files[0], rows: [] }, TEXT, { agent: MARKUP });
    review = { reading, state: await store.load() };
  });

  it('neither acts on a terminal nor makes a row there', async () => {
    const plan = ({ brief }) => ({
      fold: planFor(brief).fold.map((each) => ({ ...each, reason: LINE })),
      summary: TEXT,
    });
    const server = await startModelServer((request) => submit(plan(request)), { key: null });
    const { env } = standInAgents({ answer: { stdout: LINE } });
    const snapshot = ['--snapshot', review.reading.capture.snapshot.id];
    const commands = [
      ['--backend', 'openai', '--model', LINE, '--endpoint', server.endpoint('openai'), '--', BRANCH],
      ['--patch', scratchFile(FILE, patch), '--color', 'always'],
      ['--json'],
      ['inventory'],
      ['evidence', ...snapshot, 'f:0'],
      ['look'],
      ['packet'],
      ['explain', '--agent', 'claude'],
      ['status'],
      ['trace', '--transcript', scratchFile('t.jsonl', transcript)],
      [TEXT],
    ];
    const results = await Promise.all(commands.map((args) => runCommand(args, { cwd: repo.folder, env }))).finally(() =>
      server.close(),
    );
    assert.deepEqual(
      results.map(({ status }) => status),
      commands.map(([first]) => (first === TEXT ? 2 : 0)),
    );
    for (const { stdout, stderr } of results) assertInert(`${stdout.replace(OWN_COLOURS, '')}\n${stderr}`);
  });

  it('is spelled out in the receipt and in the Provenance panel', async () => {
    assertInert(drawn(buildPanelContent(undefined, review, false)));
    const { trace, capture } = await opened(repo);
    const lookup = new TraceLookup(await trace(transcript));
    const { rows } = buildTimeline(lookup, { zoom: 3, by: 'date', filter: 'everything', search: '' });
    assertInert(drawn(rows));
    const ends = lookup.trace.edges.flatMap(({ from, to }) => [from, to]);
    // A prompt keeps its lines, in a box of its own.
    assert.doesNotMatch(drawn(ends.map((end) => buildDrawer(lookup, end, []))), ACTS);
    assertInert(writeContinuationPacket(lookup, lookup.trace.sessions[0], capture));
  });

  it('is spelled out in an audit', async () => {
    const code = { evidence: TEXT, citations: [cite(`${LINE}.js`.replace('\r', ''), 1, TEXT)] };
    const auditor = await startAuditor(oneClaim(code, { description: TEXT, quote: MARKUP }));
    const { open, text } = await auditor.audit(repo, { descriptions: [{ name: FILE, bytes: Buffer.from(TEXT) }] });
    assert.match(text, /From the code, by a model: done\. <img/);
    for (const shown of [text, drawn(buildAuditState(open.audit, TEXT))]) assertInert(shown);
  });

  it('is no markup in an export', () => {
    const { reading, state } = review;
    const outsideCode = (markdown) => markdown.replace(/^(`{3,})\w*\n[^]*?\n\1$|`[^`\n]*`/gm, '');
    for (const markdown of [formatMarkdownComments(reading, state), buildGitHubReview(reading, state).body]) {
      assert.ok(markdown.includes(MARKUP));
      assert.doesNotMatch(markdown, ACTS);
      assert.doesNotMatch(outsideCode(markdown), /<img|\]\(|FORGED/);
    }
    const html = formatHtmlPage(reading, state);
    assert.match(html, /&#60;img src=x/);
    for (const pattern of [ACTS, /<img|href="[^#]/]) assert.doesNotMatch(html, pattern);
  });

  it("passes for none of the reading diff's own rows", async () => {
    const ours = ['■ a.js · +1', '@@ f', '▸ +3 lines · import', '! gone: +x', '# Wholly folded', '=== a.js', '~ +1 x'];
    const lines = ours.flatMap((row) => [row, `\r${row}`, `\u2028${row}`]);
    const hunk = `--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;
    const { text } = new ReadingDocument(await readPatch(`${lines.join('\n')}\n${hunk}`), {});
    for (const row of ours) {
      const starts = text.split(/[\n\r\u2028]/).flatMap((line) => (line.includes(row) ? line.trimStart()[0] : []));
      assert.equal(starts.join(''), '│││+++', row);
    }
  });

  it('adds no line to a list of faults', () => {
    const faults = ['a\n- b', 'c'];
    const error = new Refusal('invalid_request', ['Faults\nof x:', ...faults].join('\n- '), faults);
    assert.deepEqual(errorLines(error, error.message), ['Faults‹LF›of x:', '- a‹LF›- b', '- c']);
  });
});
