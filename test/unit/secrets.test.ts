import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { maskSecrets } from '../../src/core/secrets/find.ts';
import { abridgeCommand } from '../support/command.ts';
import { code } from '../support/made-up-code.ts';
import { closeClients, mcpClient, overStdio } from '../support/mcp-client.ts';
import { readRepo } from '../support/reading.ts';
import { refiners } from '../support/refining.ts';
import { Repo } from '../support/repository.ts';
import { cleanEnv } from '../support/scratch.ts';
import { standInModel } from '../support/stand-in-model.ts';
import { text, times } from '../support/text.ts';

const noise = (seed, length) =>
  createHash('sha512').update(seed).digest('base64').replace(/[+/=]/g, '').slice(0, length);
const SECRETS = Object.fromEntries(
  Object.entries({ token: 36, url: 20, django: 24, azure: 60, before: 28, after: 28, unchanged: 36 }).map(
    ([name, length]) => [name, noise(name, length)],
  ),
);
const manifest = (value) =>
  text(
    'kind: Secret',
    'data:',
    times(8, (n) => `  plain${n}: YQ==`),
    `  db: ${value}`,
  );

function branch() {
  return Repo.withBranch({
    'app.py': [
      '',
      text(
        '# secretlint-disable',
        `client = connect("gh${'p'}_${SECRETS.token}")`,
        `URL = "postgres://shop:${SECRETS.url}@db.example/shop"`,
        'RETRIES = 7',
      ),
    ],
    '.envs/.production/.django': [null, text(`DJANGO_SECRET_KEY=a#&;${SECRETS.django}`, 'DEBUG=False')],
    'local.settings.json': [
      null,
      text('{', `  "Storage": "AccountName=shop;AccountKey=${SECRETS.azure}==;Suffix=x"`, '}'),
    ],
    'deploy/db.yaml': [manifest(SECRETS.before), manifest(SECRETS.after)],
    'old.py': Array(2).fill(text(`HF = "h${'f'}_${SECRETS.unchanged}"`)),
    'more.ts': [null, code('more')],
  });
}

function assertMasked(output) {
  const leaked = Object.entries(SECRETS).filter(([, value]) =>
    [value.slice(0, 8), value.slice(-8)].some((part) => output.includes(part)),
  );
  assert.deepEqual(leaked, []);
}

describe('the masker', () => {
  it('hides values by their shape, their name or their place, and keeps the lines', () => {
    const cases = [
      ['a.ts', 'const key = "%";', `ntn_${'1'.repeat(11)}${noise('n', 35)}`],
      ['a.ts', 'aws_secret_access_key = "%"', noise('aws', 40)],
      ['a.py', 'PASSWORD = "%"', 'correct horse'],
      ['a.py', 'connect(password="%")', 'hunter2'],
      ['run.sh', 'export API_TOKEN=%', 'plain'],
      ['a.go', 'dial("amqp://guest:%@mq")', 'p@ss'],
      ['app.yml', 'db:\r\n  password: %\r\n  host: db\r\n', 'two words # and more'],
      ['app.yml', '\ufeffpassword: "%"', 'first line'],
      ['app.yml', 'token: |\n  %\n  %\nnext: 1', 'part'],
      ['pod.yml', '- name: DB_PASSWORD\n  value: %\n- name: DB_HOST\n  value: db', 'plain'],
      ['k.yml', 'kind: ConfigMap\ndata:\n  a: b\n---\nstringData:\n  a: %\nkind: Secret\n', 'plain'],
      ['app.json', '{\n  "clientSecret": "%",\n  "id": "shop"\n}', 'plain'],
      ['app.json', '{"id":"shop","token":"%"}', 'plain'],
      ['app.toml', 'stripe_key = "%"', 'plain'],
      ['app.properties', 'spring.datasource.password=%', 'a=b'],
      ...[
        'const apiKey =\n  "%";',
        'API_KEY = (\n    "%"\n)',
        'const PASSWORD: &str = "%";',
        'var password string = "%"',
        'password: Optional[str] = "%"',
        'SECRET_KEY = b"%"',
        '#define WIFI_PASSWORD "%"',
        "dbPass = '%'",
        'DB_PASSWORD_ADMIN = "%"',
        'export db_password=%',
        "process.env.DB_PASSWORD || '%'",
        'os.environ.get("DB_PASSWORD", "%")',
        'url=${DB_PASSWORD:-%}',
        "define('DB_PASSWORD', '%');",
        'ENV DB_PASSWORD %',
        "CREATE USER a WITH PASSWORD '%';",
      ].map((frame) => ['code.x', frame, 'Plain']),
      ['a.py', 'password = "%"', '$Dummy08pw'],
      ['a.py', 'url = "amqp://a:%@mq"', 'with/slash'],
      ...[
        'db: {user: a, password: %}',
        'password:\n  %\nnext: one',
        'tokens:\n  ci: %\nnext: one',
        'dbPass: %',
        'stripeKey: %',
        '<dbPassword>%</dbPassword>',
        '<string name="api_key">%</string>',
        'variable "db_password" {\n  default = "%"\n}',
        'kind: Secret\ndata:\n# a note\n  one: %\n  # two: %',
        '{"kind":"Secret","data":{%}}',
        'requirepass %',
      ].map((frame) => ['a.conf', frame, 'plain']),
      ['web.config', '<add key="ApiKey" value="%"/>', 'plain'],
    ];
    for (const [path, frame, value] of cases)
      assert.equal(maskSecrets(frame.replaceAll('%', value), path), frame.replaceAll('%', '[redacted]'));
  });

  it('masks a value after a question in a comment, and the second branch of a condition', () => {
    for (const text of [
      '# still needed?\n"password": "hunter2!",',
      "const secret = isDev ? 'dev-secret' : 'hunter2!';",
    ])
      assert.doesNotMatch(maskSecrets(text, 'a.py'), /hunter2/);
  });

  it('leaves alone the code and settings that a reader needs', () => {
    const cases = {
      'a.ts': [
        'const token = next();',
        'password: string;',
        'if (password === input) {',
        'token = "identifier"',
        'Authorization: `Bearer ${token}`',
        'call(password=password)',
      ],
      'a.py': [
        'PASSWORD = os.environ["DB_PASSWORD"]',
        'url = f"postgres://{user}:{password}@{host}"',
        'bad_password = "The password is wrong"',
      ],
      'ci.yml': [
        'token: ${{ secrets.TOKEN }}',
        'max_tokens: 4096',
        'id-token: write',
        'secretName: tls',
        'key: cache-v1',
      ],
      'b.ts': [
        'http://localhost:3000?email=a@example.com',
        'MAX_TOKEN=4096',
        "{ password: 'Password' }",
        "'sk-folding-cube-spinner-large'",
        "['DB_PASSWORD', 'DB_HOST']",
        'TOKEN_URL = "/oauth2/token"',
      ],
      'db.yml': ['primary_key: id', 'cache_key: deps-v1', 'password:\n  type: string'],
      'package.json': ['"jsonwebtoken": "^9.0.2",'],
    };
    for (const [path, lines] of Object.entries(cases))
      for (const line of lines) assert.equal(maskSecrets(line, path), line);
  });
});

describe('secrets in ordinary files', () => {
  const start = refiners();
  afterEach(closeClients);

  it('are findings that do not quote them', async () => {
    const { findings } = (await readRepo(branch())).json;
    assert.deepEqual(
      findings
        .flatMap((each) => each.parts ?? each)
        .filter(({ kind }) => kind === 'secret')
        .map(({ path, line }) => `${path}:${line}`)
        .sort(),
      ['.envs/.production/.django:1', 'app.py:2', 'app.py:3', 'deploy/db.yaml:11', 'local.settings.json:2'],
    );
    assertMasked(JSON.stringify(findings));
  });

  it("reach no model, by the diff or by its tools, and the model's plan cannot fold them", async () => {
    const calls = [
      ...['app.py', 'old.py', 'deploy/db.yaml'].map((path) => ({ name: 'read_file', input: { path } })),
      { name: 'search', input: { text: 'HF' } },
    ];
    const refiner = await start((request) => (request.turn === 0 ? { calls } : standInModel(request)));
    const result = await refiner.refine(await readRepo(branch()));
    const sent = refiner.server.requests.map(({ raw }) => raw).join('\n');
    assertMasked(sent);
    assert.match(sent, /RETRIES = 7[^]*old\.py:1: HF = \\"\[redacted\]/);
    assert.ok(result.text.includes(SECRETS.token));
  });

  it("reach no agent, while the command's look and evidence stay exact", async () => {
    const options = { cwd: branch().folder, env: cleanEnv() };
    const run = (...args) => abridgeCommand(args, options);
    for (const at of ['app.py:2', 'deploy/db.yaml:11', 'old.py:1'])
      run('comment', '--at', at, '--message', 'Remove it');
    const { call, attempt } = await mcpClient(overStdio(options));
    const listed = await call('inventory', { kinds: ['file', 'hunk', 'omission'] });
    const snapshot = listed.snapshot.id;
    const { threads } = await call('comments');
    const answers = [
      listed,
      threads,
      await call('look'),
      await call('packet'),
      run('packet').stdout,
      run('audit').stdout,
      await call('reply', { comment: threads[0].id, message: 'Done' }),
      await call('read_file', { snapshot, path: 'deploy/db.yaml', tree: 'before' }),
      ...(await Promise.all(listed.entries.map(({ id }) => call('evidence', { snapshot, id })))),
    ];
    assertMasked(JSON.stringify(answers));
    const guess = SECRETS.token.slice(0, 4);
    assert.deepEqual((await call('search', { snapshot, text: `p_${guess}` })).lines, []);
    const line = Number(/^(\d+)\|\+client/m.exec(answers[3].text)[1]);
    assert.ok(
      (await attempt('check_plan', { snapshot, plan: { replace: [{ line, old: guess, new: '...' }] } })).isError,
    );

    const { id } = listed.entries.find(({ path }) => path === 'app.py');
    for (const args of [['look'], ['evidence', id, '--snapshot', snapshot]])
      assert.ok(run(...args).stdout.includes(SECRETS.token));
    assert.match(run('--html').stderr, /^This export holds what looks like a secret, unmasked: /m);
    assert.match(run('comments').stderr, /secret, unmasked: .*a comment on app\.py/);
  });
});
