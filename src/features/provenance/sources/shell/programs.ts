// Classifies a program by its name and its first arguments.
import { keysByWord, wordSet, wordSetsByKey, type ActionKindName } from '../tool-intent.ts';
import { getProgramName, isShell, skipOptions, stripWrappers } from './steps.ts';

/** `program:verb` is looked up before `program`. */
const PROGRAMS = keysByWord<ActionKindName>({
  test: `pytest py.test unittest nose2 jest vitest mocha ava tap jasmine karma rspec phpunit pest ctest bats
    gotestsum ginkgo busted prove behave go:test cargo:test cargo:t cargo:nextest dotnet:test swift:test mix:test zig:test
    deno:test bun:test flutter:test dart:test playwright:test cypress:run ng:test rails:test bazel:test bazelisk:test
    meson:test stack:test cabal:test lein:test hatch:test forge:test manage.py:test artisan:test react-scripts:test`,
  check: `tsc vue-tsc eslint stylelint oxlint biome mypy pyright ruff flake8 pylint rubocop shellcheck golangci-lint
    staticcheck govulncheck actionlint hadolint yamllint markdownlint phpstan clang-tidy pre-commit go:vet cargo:check
    cargo:clippy deno:check deno:lint terraform:validate`,
  build: `gcc g++ cc clang clang++ rustc javac cmake ninja esbuild webpack rollup xcodebuild go:build go:install cargo:build
    dotnet:build swift:build zig:build mix:compile bazel:build docker:build vite:build next:build bun:build`,
  format: `prettier black isort gofmt gofumpt goimports rustfmt clang-format shfmt go:fmt cargo:fmt ruff:format biome:format
    deno:fmt dotnet:format mix:format golangci-lint:fmt terraform:fmt`,
  edit: 'patch git:apply',
  commit: 'git:commit git:cherry-pick git:revert jj:commit',
  push: 'git:push',
  publish: 'npm:publish pnpm:publish cargo:publish twine:upload docker:push vsce:publish gem:push',
  searchGit: 'git:grep git:ls-files',
  readGit: `git:status git:diff git:log git:show git:blame git:rev-parse git:rev-list git:ls-tree git:cat-file git:merge-base
    git:describe git:reflog git:shortlog git:show-ref git:for-each-ref git:ls-remote git:check-ignore git:diff-tree`,
  changeGit: 'git',
  search: 'grep egrep fgrep rg ag ack find fd ls tree Get-ChildItem Select-String',
  inspect:
    'cat head tail sed nl bat less more awk wc stat file du diff cmp jq yq sort uniq cut tr which type pwd xxd od',
  other: 'cd pushd popd echo printf export unset set true false : sleep exit source . tee test [ [[ mkdir wait',
});

/** These programs run a task by name. Each is listed with its options that take a value. */
const RUNNERS = wordSetsByKey({
  npm: '--prefix -w --workspace',
  pnpm: '-C --dir -F --filter',
  yarn: '--cwd',
  bun: '--cwd --filter',
  deno: '',
  mise: '-C --cd -E',
  turbo: '--filter',
  nx: '',
  lerna: '--scope',
  composer: '',
  poe: '',
  hatch: '-e --env',
  pixi: '-e --environment',
});
/** These take several targets at once. */
const BUILDERS = wordSet('make gmake just task rake gradle gradlew mvn mvnw sbt');
const BUILDER_OPTIONS = wordSet('-C -f -x -p -pl -P --exclude-task --tests');
const GLOBAL_OPTIONS = wordSet('-C -c -R --repo --git-dir --work-tree --manifest-path');
const INTERPRETERS = wordSet('node tsx python ruby php');
const CONTAINERS = wordSet('docker podman docker-compose podman-compose');
const CONTAINER_OPTIONS =
  wordSet(`-f --file -p --project-name --profile -e --env --env-file -v --volume --mount -w --workdir
  -u --user --name --network --platform`);
const PRELOADS = wordSet('-r --require --import --loader');

const TASKS: readonly (readonly [RegExp, ActionKindName])[] = [
  [/^(?:lint|typecheck|type-check|tsc|vet|clippy|check|verify|validate)\b|^(?:fmt|format)\W+check$/, 'check'],
  [/^(?:fmt|format|prettier)\b/, 'format'],
  [/^(?:build|compile|bundle|assemble|package)\b/, 'build'],
  [/\b(?:clean|setup|install|generate|gen|seed|list|build|compile|lint|types|server|up|down)\b/, 'run'],
  // Here `test` names an environment, or something that tests need or leave behind.
  [/^(?:deploy|publish|release|start|serve|dev|db|migrate)\b|\btest\W(?:prepare|classes|image|report)$/, 'run'],
  [/^(?:t|e2e|specs?|coverage)$|^e2e\b|\b(?:tests?|pytest|jest|vitest)\b/, 'test'],
];
/** With one of these a test runner runs no test. */
const RUNS_NOTHING =
  /^(?:--help|-h|--version|--collect-only|--co|--list|-list|--list-?[tT]ests|--no-run|--dry-run|--showConfig|--fixtures|-DskipTests|-Dmaven\.test\.skip)(?:=(?!false$)|$)/;
const RUNS_NO_TASK = '-n --just-print --recon -q --question';
/** These options also run no test, but only for the program that lists them. */
const NO_TEST_OPTIONS = wordSetsByKey({
  pytest: '-V --markers --setup-plan --setup-only',
  jest: '-v --init --clearCache',
  mocha: '-V',
  vitest: '-v',
  ctest: '-N --show-only',
  dotnet: '-t',
  tox: '-l -a --notest',
  nox: '-l',
  make: RUNS_NO_TASK,
  gmake: RUNS_NO_TASK,
  just: '-n -s --show',
  gradle: '-m',
  gradlew: '-m',
});
const NO_TEST_VERBS =
  /^(?:vitest (?:list|init)|cargo nextest (?:list|archive)|ginkgo (?:bootstrap|generate|build|version)|tox list)(?: |$)/;
/** The usual ways to compile Go's tests, or to run only its benchmarks. */
const MATCHES_NO_TEST = / -run[= ](?:\^?\$|\^?(?:none|xxx)\$?)(?: |$)/i;
const READ_VERBS = wordSet('view list diff checks status');

export function classifyProgram(words: readonly string[]): ActionKindName {
  const kind = classifyByName(words);
  if (kind !== 'test' && kind !== 'commit' && kind !== 'push' && kind !== 'openPullRequest') return kind;
  return words.some((word) => RUNS_NOTHING.test(word)) ? 'run' : kind;
}

function classifyByName([first, ...rest]: readonly string[]): ActionKindName {
  if (first === undefined) return 'other';
  const name = getProgramName(first);
  const [verb = '', ...operands] = skipOptions(rest, GLOBAL_OPTIONS);
  if (name === 'gh' || name === 'glab') return classifyForgeCommand(verb, operands);
  if (name === 'git' && isListing(verb, operands)) return 'readGit';
  if (name === 'go' && verb === 'test' && operands.includes('-c')) return 'build';
  if (CONTAINERS.has(name) && runsTestsInside(rest)) return 'test';
  if (runsNoTests(name, rest)) return 'run';
  if (name === 'tox' || name === 'nox') return classifyEnvironments(rest);
  if (name === 'xcodebuild' && rest.some((word) => /^test(?:-without-building)?$/.test(word))) return 'test';
  const known = PROGRAMS.get(`${name}:${verb}`) ?? PROGRAMS.get(name);
  if (known === 'format' && rest.some((word) => /^(?:--check|--diff|-l|-d)$/.test(word)) && !rest.includes('-w'))
    return 'check';
  if (known) return known;
  const valueOptions = RUNNERS.get(name);
  if (valueOptions) return classifyRunner(name, skipOptions(rest, valueOptions), valueOptions);
  if (BUILDERS.has(name)) return classifyTargets(name, rest);
  if (!INTERPRETERS.has(name) && !isShell(name)) return classifyScript(name);
  // After a script's name, `--test` is the script's own option.
  const script = rest.findIndex((word, at) => /\.[cm]?[jt]s$/.test(word) && !PRELOADS.has(rest[at - 1] ?? ''));
  const own = script < 0 ? rest : rest.slice(0, script);
  if ((name === 'node' || name === 'tsx') && own.includes('--test')) return 'test';
  if (rest.some((word) => /^-[cep]$/.test(word)) || /^(?:-n|--check)$/.test(rest[0] ?? '')) return 'run';
  return PROGRAMS.get(`${getProgramName(verb)}:${operands[0]}`) ?? classifyScript(getProgramName(verb));
}

/** Only tests are looked for, since a container's paths are not the repository's. */
function runsTestsInside(words: readonly string[]): boolean {
  const [verb, ...rest] = skipOptions(words[0] === 'compose' ? words.slice(1) : words, CONTAINER_OPTIONS);
  // A detached container gives no result.
  if ((verb !== 'run' && verb !== 'exec') || rest.some((word) => /^(?:-[it]*d[it]*|--detach)$/.test(word)))
    return false;
  const inner = stripWrappers(skipOptions(rest, CONTAINER_OPTIONS).slice(1));
  return !CONTAINERS.has(getProgramName(inner[0] ?? '')) && classifyProgram(inner) === 'test';
}

function runsNoTests(name: string, rest: readonly string[]): boolean {
  const line = [name, ...rest].join(' ');
  return (
    rest.some((word) => NO_TEST_OPTIONS.get(name)?.has(word)) ||
    NO_TEST_VERBS.test(line) ||
    (name === 'go' && MATCHES_NO_TEST.test(line))
  );
}

/** Tox and Nox also run linters and build documents. An environment of any other name is taken to hold tests. */
function classifyEnvironments(words: readonly string[]): ActionKindName {
  const chosen = words.flatMap((word, at) =>
    /^(?:-[es]|--sessions?)$/.test(words[at - 1] ?? '') ? word.split(',') : [],
  );
  const isOther = (name: string): boolean =>
    /^(?:lint|docs?\b|typ(?:e|ing)|style|format|fmt|fix|build|pep8)/.test(name) ||
    ['check', 'format'].includes(PROGRAMS.get(name) ?? '');
  return chosen.length > 0 && chosen.every(isOther) ? 'check' : 'test';
}

/** A script called `test-login.sh` is as often an experiment as a test suite, so only the plain names count. */
function classifyScript(name: string): ActionKindName {
  return /^(?:run[-_]?)?tests?\.(?:sh|py|[cm]?[jt]s)$/.test(name) ? 'test' : 'run';
}

function classifyTask(task: string): ActionKindName {
  const words = task.replace(/(?<=[a-z])(?=[A-Z])|_/g, '-').toLowerCase();
  return TASKS.find(([pattern]) => pattern.test(words))?.[1] ?? 'run';
}

function classifyRunner(name: string, words: readonly string[], valueOptions: ReadonlySet<string>): ActionKindName {
  const target = name === 'nx' ? /(?:^| )(?:-t|--targets?)[= ](\S+)/.exec(words.join(' '))?.[1] : undefined;
  if (target) return classifyTask(target);
  const inWorkspace = words[0] === 'workspace' ? words.slice(2) : words;
  const hasVerb = /^(?:run|run-script|r|task|exec)$/.test(inWorkspace[0] ?? '');
  const task = hasVerb ? skipOptions(inWorkspace.slice(1), valueOptions) : inWorkspace;
  // Most package managers also run the programs that they installed.
  const isProgram = name !== 'mise' && !RUNNERS.has(task[0] ?? '');
  const ofProgram = isProgram ? classifyByName(stripWrappers(task)) : 'run';
  return ['test', 'check', 'build', 'format'].includes(ofProgram) ? ofProgram : classifyTask(task[0] ?? '');
}

function getTargets(words: readonly string[]): string[] {
  return words.filter((word, at) => !/^-|=|^\d+$/.test(word) && !BUILDER_OPTIONS.has(words[at - 1] ?? ''));
}

function classifyTargets(name: string, words: readonly string[]): ActionKindName {
  const kinds = getTargets(words).map(classifyTask);
  return kinds.includes('test') ? 'test' : (kinds[0] ?? (name.endsWith('make') ? 'build' : 'run'));
}

/** `make lint test` can fail before it reaches the tests. */
export function hasOtherTargets([first = '', ...rest]: readonly string[]): boolean {
  return (
    BUILDERS.has(getProgramName(first)) &&
    getTargets(rest).some((task) => task !== 'clean' && classifyTask(task) !== 'test')
  );
}

function isListing(verb: string, operands: readonly string[]): boolean {
  if (verb === 'stash' || verb === 'worktree') return operands[0] === 'list' || operands[0] === 'show';
  if (verb === 'config')
    return operands.filter((word) => !word.startsWith('-')).length < 2 && !operands.includes('--unset');
  if (verb !== 'branch' && verb !== 'tag' && verb !== 'remote') return false;
  return /^(?:$|-[avrl]+$|--(?:show-current|list|contains|merged|all|sort)|get-url$)/.test(operands[0] ?? '');
}

function classifyForgeCommand(noun: string, operands: readonly string[]): ActionKindName {
  const verb = operands[0] ?? '';
  if (noun === 'issue') return READ_VERBS.has(verb) ? 'readIssue' : 'writeIssue';
  if (noun === 'release' && verb === 'create') return 'publish';
  if (noun !== 'pr' && noun !== 'mr') return READ_VERBS.has(verb) ? 'inspect' : 'run';
  if (verb === 'create') return 'openPullRequest';
  if (verb === 'checkout') return 'changeGit';
  return READ_VERBS.has(verb) ? 'readPullRequest' : 'writePullRequest';
}
