import assert from 'node:assert/strict';
import { hashLines } from '../../../../src/features/provenance/hash.ts';
import { claudeCode, sessionOf } from '../../../support/transcripts.ts';

const ran = async (command, options?) =>
  (await sessionOf(claudeCode({ cwd: '/shop' }).bash(command, options))).actions[0];

describe('a command line', () => {
  const VERDICTS = {
    'passed failed': [
      'npm test',
      'CI=1 npx --yes vitest run 2>&1',
      'cd web && pnpm --filter shop test:unit',
      'pnpm vitest',
      'yarn workspace shop run test',
      'bash -lc "uv run --with x python3 -m pytest -k \'a | b\'"',
      'mise run test:ci > out.log',
      'make -j 4 test',
      './gradlew :app:testDebugUnitTest',
      'timeout 60 go test ./... && echo fine',
      'cargo +nightly test # | tail',
      'node --test',
      'node --import ./setup.ts --test a.test.ts',
      'tox -e py312,lint',
      'pytest -v -n 4',
      'go test -run TestNone ./...',
      'mvn test -DskipTests=false',
      'docker compose -f ci.yml run --rm -e CI=1 web python -m pytest',
      'docker exec -it web npm test',
      'hatch run test',
      'nx affected -t test',
      'xcodebuild test -scheme Shop',
      '(cd api && bundle exec rspec)',
      'set -o pipefail; npm test | tee out.log',
      'set -eu\nnpm test\necho done',
      'npm run build; npm test \\\n  --silent',
    ],
    'passed unknown': [
      'npm run build && npm test',
      'go test ./... && git push',
      'make lint test',
      'cat list && npm test',
      'set -o pipefail; npm test | grep ok',
    ],
    'piped piped': ['npm test 2>&1 | tail -5', '(cd a && npm test) | cat', 'sh -c "pytest" |& tee log'],
    'backgrounded backgrounded': ['npm test &', 'npm test && echo ok & sleep 1'],
    'unknown unknown': [
      'npm test; echo $?',
      'npm test\nls',
      'npm test || true',
      'test -f done || npm test',
      '! npm test',
      'echo "$(npm test)"',
      'if npm test; then echo ok; fi',
      'for n in 1 2; do npm test; done',
      'exit 0; npm test',
      `${'npm test && '.repeat(1100)}true || true`,
    ],
    'undefined undefined': [
      'echo npm test',
      'grep -r "pytest" .',
      "git commit -m \"$(cat <<'EOF'\nDon't run (all) tests\nnpm test\nEOF\n)\"",
      'cat <<EOF\nnpm test\nEOF',
      'npm install vitest',
      'pytest --collect-only',
      'go test -c ./pkg',
      'command -v pytest',
      'npm run build:test',
      'test -d node_modules',
      'cat test.sh',
      'tox -e lint,mypy',
      'nox -s docs',
      "go test -run='^$' ./...",
      'mvn test -Dmaven.test.skip=true',
      './gradlew testClasses',
      'ctest -N',
      'npx jest --clearCache',
      'cargo nextest list',
      'npm run deploy:test',
      'rake db:test:prepare',
      'node app.js --test',
      'python app.py --test',
      'bash -n test.sh',
      'docker exec -d web pytest',
      'docker run shop ls test',
    ],
  };
  for (const [expected, commands] of Object.entries(VERDICTS)) {
    it(`shows tests as ${expected.replace(' ', ' when it succeeds and ')} when it fails`, async () => {
      for (const command of commands)
        assert.equal(`${(await ran(command)).tests} ${(await ran(command, { exitCode: 1 })).tests}`, expected, command);
    });
  }

  it('proves nothing if it was stopped, left running or never reached the tests', async () => {
    assert.equal((await ran('timeout 5 npm test', { exitCode: 124 })).tests, 'unknown');
    assert.equal((await ran('pytest', { exitCode: 127 })).tests, 'unknown');
    assert.equal((await ran('npm test', { details: { interrupted: true } })).tests, 'unknown');
    assert.equal((await ran('npm test', { error: 'Exit code 1\nCommand timed out after 2m' })).tests, 'unknown');
    assert.equal((await ran('npm test', { pending: true })).tests, 'unknown');
    assert.equal((await ran('npm test', { background: true })).tests, 'backgrounded');
    assert.equal(
      (await ran('cd x && npm test', { exitCode: 1, output: 'cd: x: No such file or directory' })).tests,
      'unknown',
    );
  });

  it('is known by the weightiest thing that it does', async () => {
    const expected = {
      'git -C web status --short': 'inspect read git',
      'git log | grep fix': 'inspect read git',
      'git branch -D old': 'execute run git',
      'rg total src | head': 'inspect search file',
      'npx tsc --noEmit': 'verify check process',
      'prettier --check .': 'verify check process',
      'prettier --write .': 'change run file',
      'cargo build': 'verify build process',
      'curl localhost:3000': 'execute run process',
      'git add . && git commit -m x && git push': 'deliver commit git',
      'git push && gh pr create --fill': 'deliver open-pull-request pull-request',
      'gh issue view 3': 'inspect read issue',
    };
    for (const [command, kind] of Object.entries(expected)) {
      const { family, operation, resource } = await ran(command);
      assert.equal(`${family} ${operation} ${resource}`, kind, command);
    }
  });

  it('gives inferred reads, and none of their text', async () => {
    const expected = {
      'cat a.ts "b c.ts"': ['/shop/a.ts 1-null', '/shop/b c.ts 1-null'],
      "cd src && sed -n '10,20p' a.ts": ['/shop/src/a.ts 10-20'],
      '(cd src); head -n 5 a.ts': ['/shop/a.ts 1-5'],
      "nl -ba a.ts | sed -n '3,4p'": ['/shop/a.ts 3-4'],
      'tail -n +7 /etc/list': ['/etc/list 7-null'],
      'cat a.ts | wc -l': [],
      'cat $FILE *.ts': [],
      'cd "$DIR" && cat a.ts': [],
    };
    for (const [command, places] of Object.entries(expected)) {
      const { reads, result } = await ran(command, { output: 'file text' });
      assert.deepEqual(
        reads.map(({ path, requested }) => `${path} ${requested.start}-${requested.end}`),
        places,
        command,
      );
      assert.ok(reads.every((read) => read.inferred));
      assert.equal(result, '', command);
    }
  });

  it('knows the lines that it writes, and keeps them out of its summary', async () => {
    for (const command of [
      "cat > a.ts <<'EOF'\nconst $a = 1;\nEOF",
      'cat <<-EOF >> a.ts\n\tconst \\$a = 1;\n\tby $USER\n\tEOF',
      "cat <<'EOF' | tee a.ts\nconst $a = 1;\nEOF",
      "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+const $a = 1;\n*** End Patch\nEOF",
    ]) {
      const { edits, summary, operation } = await ran(command);
      assert.deepEqual(
        [operation, edits[0].path, edits[0].added],
        ['edit', '/shop/a.ts', hashLines(['const $a = 1;'])],
      );
      assert.doesNotMatch(summary, /const/);
    }
  });

  it('keeps the lines of a write only if something else may be what failed', async () => {
    const write = 'cat > a.ts <<EOF\nnew line\nEOF';
    assert.deepEqual((await ran(write, { exitCode: 1 })).edits[0].added, []);
    assert.deepEqual((await ran(`${write}\nnpm test`, { exitCode: 1 })).edits[0].added, hashLines(['new line']));
  });

  it('names the files that it changes in other ways', async () => {
    const { edits } = await ran("sed -i '' 's/a/b/' a.ts; git mv b.ts lib/; rm c.ts; node gen.js > d.ts 2>/dev/null");
    assert.deepEqual(
      edits.map(({ path, kind, movedFrom, added }) => [path, kind, movedFrom, added.length]),
      [
        ['/shop/a.ts', 'update', undefined, 0],
        ['/shop/lib/b.ts', 'update', '/shop/b.ts', 0],
        ['/shop/c.ts', 'delete', undefined, 0],
        ['/shop/d.ts', 'unknown', undefined, 0],
      ],
    );
  });

  it('takes commits only from a command that can make them', async () => {
    const output = '[main (root-commit) 1a2b3c4] Start\n';
    assert.deepEqual((await ran('git commit -m Start && git push', { output, exitCode: 1 })).commits, ['1a2b3c4']);
    assert.deepEqual((await ran('cat notes', { output })).commits, []);
  });

  it('counts a search without a match as no failure', async () => {
    const { outcome, foundNothing } = await ran('grep -r total src', { exitCode: 1 });
    assert.deepEqual([outcome, foundNothing], ['success', true]);
  });
});
