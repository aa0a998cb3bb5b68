import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Refusal } from '../../../../src/core/common/errors.ts';
import { maskSecrets } from '../../../../src/core/secrets/find.ts';
import { mergeSessions } from '../../../../src/features/provenance/sources/merge.ts';
import { MAX_RECORD_BYTES } from '../../../../src/features/provenance/sources/records.ts';
import { readTranscript } from '../../../../src/features/provenance/sources/transcript.ts';
import { claudeCode, codex, copilotRequest, jsonLines, pi, sessionOf } from '../../../support/transcripts.ts';

const read = (chunks, signal?) => readTranscript({ source: 'made-up.jsonl', bytes: chunks }, signal);
const inPieces = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
const sample = () =>
  claudeCode().prompt('Café 🛒').read('a.ts').edit('a.ts', 'a', 'b').write('b.ts', 'c').bash('npm test');

describe('reading a transcript', () => {
  it('gives the same however it was saved and cut into chunks', async () => {
    const requests = Array.from({ length: 30 }, (_, number) => copilotRequest(number, 'Café "🛒" \\'));
    for (const text of [sample().toString(), JSON.stringify({ version: 3, requests, sessionId: 's' }, null, 2)]) {
      const clean = await read([Buffer.from(text)]);
      const windows = `\ufeff${text.replaceAll('\n', '\r\n')}\r\n \r\n`;
      const forms = [Buffer.from(windows), Buffer.from(windows, 'utf16le'), Buffer.from(windows, 'utf16le').swap16()];
      for (const bytes of forms) assert.deepEqual(await read(inPieces(bytes, 7)), clean);
    }
  });

  it('refuses UTF-16 without a byte order mark, and says why', async () => {
    const wide = () => Buffer.from(sample().toString(), 'utf16le');
    for (const bytes of [wide(), wide().swap16()])
      await assert.rejects(read([bytes]), { name: 'Refusal', message: /UTF-16 needs a byte order mark/ });
  });

  it('counts what it cannot understand, and reads on', async () => {
    const overLong = `{"type":"user","text":"${'x'.repeat(MAX_RECORD_BYTES)}"}`;
    const { actions, gaps } = await sessionOf(
      `not json\n${overLong}\n${sample()}[1]\n{"type":"novel"}\n{"type":"us\n\n`,
    );
    assert.equal(actions.length, 4);
    assert.deepEqual(gaps, {
      unknownRecords: { novel: 1 },
      unreadableLines: 3,
      halfWrittenEnd: true,
      callsWithoutResult: 0,
    });
  });

  it('refuses what is no transcript', async () => {
    await assert.rejects(sessionOf('\n'), { name: 'Refusal', message: /made-up.jsonl is empty/ });
    for (const text of ['hello', '{"a":1}\n', '{\n  "name": "shop",\n  "files": [{}]\n}', '\0\0\xff'])
      await assert.rejects(sessionOf(text), { name: 'Refusal', message: /is not a transcript/ });
  });

  it('stops when it is cancelled', () =>
    assert.rejects(read([Buffer.from(sample().toString())], AbortSignal.abort()), { name: 'AbortError' }));

  it('only ever gives sessions or a refusal', async () => {
    const request = copilotRequest(
      1,
      'Go',
      [['create_file', { filePath: '/a', content: 'b' }]],
      [{ kind: 'textEditGroup', uri: { path: '/a' }, edits: [[{ text: 'b' }]] }],
    );
    const seeds = [
      sample().records,
      codex()
        .prompt('Go')
        .exec('npm test', { process: 1 })
        .poll(1, 0)
        .item('FileChange', { changes: { a: { type: 'add', content: 'b' } } }).records,
      pi().prompt('Go').read('a', 'b').edit('a', 'b', 'c', { diff: '+1 c' }).bash('ls').records,
      [
        { kind: 0, v: { sessionId: 's', requests: [request] } },
        { kind: 2, k: ['requests', 0, 'response'], i: 0, v: [] },
      ],
      [
        {
          type: 'tool.execution_start',
          data: { toolCallId: '1', toolName: 'read_file', arguments: { filePath: 'a' } },
        },
      ],
      [
        {
          sessionId: 's',
          projectHash: 'p',
          messages: [{ id: '1', type: 'gemini', toolCalls: [{ name: 'replace', args: {} }] }],
        },
      ],
    ];
    const shell = fc.array(
      fc.constantFrom(
        ...'npm test cat sed -i if fi for done ( ) $( { } | && ; & <<E E > " \' ` \\ sh -c mv'.split(' '),
        '\n',
        ' ',
      ),
    );
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constant({ toString: 1 }),
      shell.map((words) => words.join(' ')),
    );
    const damage = fc.array(fc.tuple(fc.nat(150), value), { minLength: 1, maxLength: 12 });
    const property = fc.asyncProperty(
      fc.constantFrom(...seeds),
      damage,
      fc.nat(60),
      shell,
      async (records, changes, cut, words) => {
        const replacements = new Map(changes);
        let place = 0;
        const damaged = JSON.parse(JSON.stringify(records), (key, old) =>
          key !== '' && replacements.has(++place) ? replacements.get(place) : old,
        );
        const text = jsonLines(damaged);
        for (const input of [
          text.slice(0, text.length - cut),
          claudeCode().bash(words.join('')).bash(words.join(' ')).toString(),
        ]) {
          const outcome = await read([Buffer.from(input)]).then(mergeSessions, (error) => error);
          assert.ok(outcome instanceof Refusal || typeof outcome[0]?.id === 'string', outcome);
        }
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

describe('masking', () => {
  it('hides secrets, and keeps their labels', () => {
    const tail = 'Ab1'.repeat(12);
    const secrets = {
      'use %': [
        `sk-ant-${tail}`,
        `github_pat_${tail}`,
        `xoxb-${tail}`,
        `AKIA${'A1'.repeat(8)}`,
        `eyJ${tail}.${tail}.${tail}`,
      ],
      'key:\n%': [['-----BEGIN RSA', 'PRIVATE KEY-----\nabc\ndef'].join(' ')],
      'curl -H "Authorization: Basic %" x': ['YTpi'],
      'postgres://dev:%@db/shop': ['p@ss'],
      'DB_PASSWORD=% npm start': ['plain', '"two words"'],
      '{"apiKey": %}': ['"abc"'],
      'login --token % now': ['abc'],
      'https://x.test/?access_token=%&page=2': ['abc'],
      'https://x.test/?sig=%&page=2': [tail],
      'git clone https://%@x.test/shop': [tail],
      'SHOP_KEY=% npm start': [tail],
      'the key is % for now': [tail],
      'my password is % for now': ['hunter2'],
      'API key: %': ['abc123'],
      '**Password:** % for now': ['plain', '`two words`'],
      '**Token**: %': ['abc123'],
      'os.environ["API_KEY"] = %': ['"abc"'],
      'password: str = %': ['"abc"'],
      'Server=db;Pwd=%;': ['plain'],
      '<password>%</password>': ['plain'],
      'mysql -u root -p% shop': ['plain'],
      'docker login -u dev -p %': ['plain'],
      '"one\\n%"': [`ghp_${tail}`],
    };
    for (const [frame, values] of Object.entries(secrets))
      for (const secret of values)
        assert.equal(maskSecrets(frame.replace('%', secret)), frame.replace('%', '[redacted]'));
  });

  it('leaves prose, code and references alone', () => {
    for (const text of [
      'max_tokens: 100',
      'token: string',
      'const token = next();',
      'TOKEN=$TOKEN',
      'a task-oriented-way-of-working-here',
      'http://localhost:3000/a@b',
      'the password is wrong',
      'sort by the key created_at_2024_descending',
      'mysql -u root -p shop',
      'PWD=/home/dev/shop',
    ])
      assert.equal(maskSecrets(text), text);
  });
});
