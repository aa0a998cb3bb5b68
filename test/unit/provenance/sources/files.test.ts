import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import zlib from 'node:zlib';
import { root as project } from '../../../../scripts/lib/project.mjs';
import { findLocalTranscripts } from '../../../../src/features/provenance/sources/find.ts';
import { readTranscriptFile } from '../../../../src/features/provenance/sources/transcript.ts';
import { scratch, scratchFile } from '../../../support/scratch.ts';
import { claudeCode, codex, copilotRequest, pi } from '../../../support/transcripts.ts';

function write(folder, files) {
  return Object.entries(files).map(([name, content]) => {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, String(content));
    return file;
  });
}

describe('a transcript file', () => {
  it('comes with its own subagents, wherever they are kept', async () => {
    const parent = claudeCode({ id: 's' }).prompt('First').delegate(undefined);
    const toolUseId = parent.lastCall;
    parent.prompt('Second');
    const helper = (agentId, id = 's') => claudeCode({ id, agentId, start: parent.now }).bash('ls');
    const [file] = write(scratch(), {
      's.jsonl': parent,
      's/subagents/agent-a.jsonl': helper('a'),
      's/subagents/agent-a.meta.json': JSON.stringify({ toolUseId }),
      's/subagents/agent-empty.jsonl': '',
      's/subagents/workflows/w/agent-b.jsonl': helper('b'),
      'agent-c.jsonl': helper('c'),
      'agent-d.jsonl': helper('d', 'another'),
    });
    const [{ actions, turns, gaps }, ...others] = await readTranscriptFile(file);
    const [first, second] = turns.map(({ id }) => id);
    assert.deepEqual(
      actions.map(({ subagent, turn }) => [subagent, turn]),
      [
        [null, first],
        ['a', first],
        ['b', second],
        ['c', second],
      ],
    );
    assert.deepEqual([others, gaps.unknownRecords], [[], { '(subagent file)': 1 }]);
  });

  it('is unpacked, even if it was cut short', async () => {
    const packed = zlib.gzipSync(codex().exec('ls').toString());
    for (const bytes of [packed, packed.subarray(0, -8)])
      assert.equal((await readTranscriptFile(scratchFile('rollout', bytes)))[0].actions.length, 1);
  });

  it('is unpacked from zstd, on any Node', async () => {
    const [{ turns, actions, gaps }] = await readTranscriptFile(path.join(project, 'test/fixtures/rollout.jsonl.zst'));
    assert.deepEqual([turns[0].prompt, actions.length, gaps.unreadableLines], ['List the files', 400, 0]);
  });

  it('is refused with the reason if it cannot be read', async () => {
    const refused = (file, message) => assert.rejects(readTranscriptFile(file), { name: 'Refusal', message });
    await refused(path.join(scratch(), 'gone.jsonl'), /there is no such file/);
    await refused(scratch(), /it is a folder/);
    await refused(scratchFile('a.gz', Buffer.of(0x1f, 0x8b, 9, 9, 9, 9)), /cannot be read/);
    const zstd = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, ...Array(20).fill(0xff));
    await refused(scratchFile('a.zst', zstd), /cannot be read/);
  });
});

describe('finding local transcripts', () => {
  const named = (folder) => folder.replace(/[^A-Za-z0-9]/g, '-');
  const chat = JSON.stringify({ version: 3, sessionId: 'c', requests: [copilotRequest(1, 'Go')] });
  const copilotIn = (cwd) => JSON.stringify({ type: 'session.start', data: { context: { cwd } } });
  const cursorIn = (cwd) => {
    const content = [{ type: 'tool_use', name: 'Read', input: { path: path.join(cwd, 'a.ts') } }];
    return JSON.stringify({ role: 'assistant', message: { content } });
  };
  const windowOn = (folder) => JSON.stringify({ folder: pathToFileURL(folder).href });

  it('gives this repository’s, from every agent', async () => {
    const home = scratch();
    const [cwd, inner, other] = ['my shop', 'my shop/web', 'my shop-web'].map((name) => path.join(home, name));
    const storage = '.config/Code/User/workspaceStorage';
    const ours = write(home, {
      [`.claude/projects/${named(cwd)}/a.jsonl`]: `{"type":"summary"}\n${claudeCode({ cwd }).prompt('Go')}`,
      [`.claude/projects/${named(inner)}/b.jsonl`]: claudeCode({ cwd: inner }).prompt('Go'),
      '.codex/sessions/2026/03/02/rollout-a.jsonl': codex({ cwd }),
      '.copilot/session-state/a/events.jsonl': copilotIn(cwd),
      [`.pi/agent/sessions/-${named(cwd)}--/a.jsonl`]: pi({ cwd }),
      [`.cursor/projects/${named(cwd).slice(1)}/agent-transcripts/a/a.jsonl`]: cursorIn(cwd),
      [`${storage}/1/chatSessions/c.json`]: chat,
    });
    const [old] = write(home, {
      '.codex/sessions/2025/01/01/rollout-old.jsonl': codex({ cwd }),
      '.codex/sessions/2026/03/02/rollout-b.jsonl': codex({ cwd: other }),
      '.codex/sessions/2026/03/02/rollout-c.jsonl': 'damaged',
      '.copilot/session-state/b/events.jsonl': copilotIn(other),
      [`.cursor/projects/${named(other).slice(1)}/agent-transcripts/b.jsonl`]: cursorIn(other),
      [`.claude/projects/${named(other)}/c.jsonl`]: claudeCode({ cwd: other }).prompt('Go'),
      [`.claude/projects/${named(cwd)}/agent-a.jsonl`]: claudeCode({ cwd, agentId: 'a' }).prompt('Go'),
      [`${storage}/1/workspace.json`]: windowOn(cwd),
      [`${storage}/1/GitHub.copilot-chat/transcripts/c.jsonl`]: '',
      [`${storage}/2/workspace.json`]: windowOn(other),
      [`${storage}/2/chatSessions/c.json`]: chat,
    });
    fs.utimesSync(old, 1, 1);
    assert.deepEqual(await findLocalTranscripts({ folders: [cwd], env: { HOME: home }, since: 5000 }), ours);
    assert.deepEqual((await readTranscriptFile(ours.at(-1)))[0].folders, [cwd]);
  });

  it('looks only where the environment says', async () => {
    const [root, cwd] = [scratch(), scratch()];
    const ours = write(root, {
      [`claude/projects/${named(cwd)}/a.jsonl`]: claudeCode({ cwd }).prompt('Go'),
      'codex/archived_sessions/rollout-a.jsonl': codex({ cwd }),
      'copilot/session-state/a/events.jsonl': copilotIn(cwd),
      'pi/a.jsonl': pi({ cwd }),
      'user/workspaceStorage/1/chatSessions/c.json': chat,
    });
    write(root, {
      'user/workspaceStorage/1/workspace.json': JSON.stringify({
        workspace: pathToFileURL(path.join(root, 'all.code-workspace')).href,
      }),
      'all.code-workspace': `// Two at once\n${JSON.stringify({ folders: [{ path: 'docs' }, { path: path.relative(root, cwd) }] })}`,
    });
    const env = {
      CLAUDE_CONFIG_DIR: `${root}/claude`,
      CODEX_HOME: `${root}/codex`,
      COPILOT_HOME: `${root}/copilot`,
      PI_CODING_AGENT_SESSION_DIR: `${root}/pi`,
    };
    assert.deepEqual(await findLocalTranscripts({ folders: [cwd], env, editorUserFolder: `${root}/user` }), ours);
    assert.deepEqual(await findLocalTranscripts({ folders: [cwd], env: {} }), []);
  });
});
