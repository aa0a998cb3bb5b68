// Lists the programs of a command line, each with what the line's exit status says about it.
import { splitRuns } from '../../../../core/common/collections.ts';
import { singleQuoted } from '../../../../core/common/words.ts';
import { resolvePath } from '../paths.ts';
import { wordSet, wordSetsByKey } from '../tool-intent.ts';
import { parseShell, type ShellCommand } from './parse.ts';

interface ExitMeaning {
  /** If the line succeeded, this step ran and succeeded. */
  readonly isProvenBySuccess: boolean;
  /** If the line failed, this step may be the cause. */
  readonly mayCauseFailure: boolean;
  readonly hiddenBy: 'piped' | 'backgrounded' | undefined;
}

export interface ShellStep extends ExitMeaning {
  /** The program and its arguments, without wrappers such as `env` or `npx`. */
  readonly words: readonly string[];
  readonly command: ShellCommand;
  /** Undefined after a `cd` to somewhere unknown. */
  readonly folder: string | null | undefined;
  /** The command before this one in a pipeline. */
  readonly pipedFrom: ShellCommand | undefined;
  readonly next: ShellCommand | undefined;
}

interface ShellState {
  folder: string | null | undefined;
  pipefail: boolean;
  errexit: boolean;
}

const MAX_DEPTH = 50;

export function listSteps(line: string, folder: string | null): ShellStep[] {
  const steps: ShellStep[] = [];
  const whole = { isProvenBySuccess: true, mayCauseFailure: true, hiddenBy: undefined };
  walk(parseShell(line), whole, { folder, pipefail: false, errexit: false }, steps, 0);
  return steps;
}

function walk(
  commands: readonly ShellCommand[],
  outer: ExitMeaning,
  shell: ShellState,
  steps: ShellStep[],
  depth: number,
): void {
  if (depth > MAX_DEPTH) return;
  const lists = splitRuns(commands, ({ operator }) => operator !== ';' && operator !== '&');
  const lastToExit = lists.findIndex((list) => list.some(({ words }) => words[0] === 'exit'));
  for (const [listIndex, list] of lists.entries()) {
    const isBackgrounded = list.at(-1)?.operator === '&';
    const pipelines = splitRuns(list, ({ operator }) => operator === '|');
    const lastOr = pipelines.findLastIndex((pipeline) => pipeline.at(-1)?.operator === '||');
    const isReached = lastToExit < 0 || listIndex < lastToExit;
    for (const [index, pipeline] of pipelines.entries()) {
      const endsTheLine = listIndex === lists.length - 1 || (shell.errexit && index === pipelines.length - 1);
      const counts = endsTheLine && !isBackgrounded;
      const isNegated = pipeline[0].words[0] === '!';
      for (const [at, command] of pipeline.entries()) {
        const isPiped = at < pipeline.length - 1 && !shell.pipefail;
        const setsExitStatus = counts && !isPiped && !isNegated;
        // In `a || b && c` only c is sure to have run.
        const isSure = lastOr < 0 || index > lastOr + 1;
        const meaning: ExitMeaning = {
          isProvenBySuccess:
            outer.isProvenBySuccess && setsExitStatus && isSure && (isReached || listIndex === lastToExit),
          mayCauseFailure: outer.mayCauseFailure && counts && !isPiped && index > lastOr,
          hiddenBy: isBackgrounded ? 'backgrounded' : (outer.hiddenBy ?? (isPiped ? 'piped' : undefined)),
        };
        const step = Object.assign(meaning, { command, pipedFrom: pipeline[at - 1], next: pipeline[at + 1] });
        visit(step, shell, steps, depth);
      }
    }
  }
}

function visit(step: Omit<ShellStep, 'words' | 'folder'>, shell: ShellState, steps: ShellStep[], depth: number): void {
  const { command } = step;
  const unproven = { isProvenBySuccess: false, mayCauseFailure: false, hiddenBy: step.hiddenBy };
  if (command.substitutions.length > 0) walk(command.substitutions, unproven, { ...shell }, steps, depth + 1);
  const words = stripWrappers(command.words);
  const script =
    findInlineScript(words) ?? (words.length === 1 && isShell(words[0] ?? '') ? command.input?.text : undefined);
  if (command.group) {
    const { commands, isBranching } = command.group;
    walk(
      commands,
      isBranching ? { ...unproven, mayCauseFailure: step.mayCauseFailure } : step,
      { ...shell },
      steps,
      depth + 1,
    );
  } else if (script !== undefined) {
    const inner = { folder: shell.folder, pipefail: false, errexit: false };
    setOptions(words.slice(1, words.indexOf(script)), inner);
    walk(parseShell(script), step, inner, steps, depth + 1);
  } else {
    // `xargs` may have been given nothing to run.
    const isProvenBySuccess = step.isProvenBySuccess && command.words[0] !== 'xargs';
    steps.push(Object.assign(step, { isProvenBySuccess, words, folder: shell.folder }));
    updateShellState(words, shell);
  }
}

function updateShellState([first = '', ...rest]: readonly string[], shell: ShellState): void {
  const name = getProgramName(first);
  if (name === 'set') setOptions(rest, shell);
  if (name !== 'cd' && name !== 'pushd' && name !== 'popd') return;
  const target = rest.at(-1) ?? '-';
  const isLost = /^[-~]|[$*]/.test(target) || (shell.folder === undefined && !target.startsWith('/'));
  shell.folder = isLost ? undefined : resolvePath(shell.folder, target);
}

function setOptions(words: readonly string[], shell: ShellState): void {
  for (const [at, word] of words.entries()) {
    if (word === 'pipefail' || word === 'errexit') shell[word] = words[at - 1]?.startsWith('-') ?? false;
    else if (/^[-+][a-z]{0,6}e[a-z]{0,6}$/.test(word)) shell.errexit = word.startsWith('-');
  }
}

/** Programs that only launch another. Each is listed with its options that take a value. */
const WRAPPERS = wordSetsByKey({
  env: '-u',
  sudo: '-u -g',
  time: '-f -o',
  nice: '-n',
  nohup: '',
  exec: '',
  command: '',
  timeout: '-k -s',
  gtimeout: '-k -s',
  'xvfb-run': '-s -n',
  xargs: '-I -n -P -L -d',
  'cross-env': '',
  dotenv: '-e',
  npx: '-p --package -w --workspace',
  pnpx: '',
  bunx: '',
  uvx: '--from --with --python',
  corepack: '',
  nyc: '-r --reporter',
  c8: '-r --reporter',
  'npm exec': '-p --package -w --workspace',
  'pnpm exec': '',
  'pnpm dlx': '',
  'yarn exec': '',
  'yarn dlx': '',
  'bun x': '',
  'uv run': '--with --python -p --project --directory --extra --group --package --env-file',
  'poetry run': '',
  'pipenv run': '',
  'pipx run': '',
  'pdm run': '',
  'conda run': '-n -p --name',
  'coverage run': '--source',
  'bundle exec': '',
  'go tool': '',
});
/** These run whatever follows `--`. */
const BEFORE_DASHES = wordSet('mise:exec mise:x op:run doppler:run');
const SHELLS = wordSet('sh bash zsh dash ksh pwsh powershell');
const ASSIGNMENT = /^\w+=/;
const MAX_WRAPPERS = 12;

export function getProgramName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.replace(/\.(?:exe|cmd|bat)$|(?<=.)@[\w.^~-]{1,30}$/, '').replace(/^python[\d.]+$/, 'python');
}

export function skipOptions(words: readonly string[], valueOptions: ReadonlySet<string>): readonly string[] {
  let at = 0;
  while (/^[-+]/.test(words[at] ?? '')) at += valueOptions.has(words[at] ?? '') ? 2 : 1;
  return words.slice(at);
}

export function stripWrappers(given: readonly string[]): readonly string[] {
  let words = given;
  for (let round = 0; round < MAX_WRAPPERS; round++) {
    const start = words.findIndex((word) => !ASSIGNMENT.test(word) && word !== '!');
    words = start < 0 ? [] : words.slice(start);
    const inner = findLaunchedCommand(words);
    if (!inner) break;
    words = inner;
  }
  return words;
}

function findLaunchedCommand([first = '', ...rest]: readonly string[]): readonly string[] | undefined {
  const name = getProgramName(first);
  if (name === 'command' && /^-v$/i.test(rest[0] ?? '')) return undefined;
  if ((name === 'python' || name === 'py') && rest.slice(0, 4).includes('-m'))
    return rest.slice(rest.indexOf('-m') + 1);
  if (BEFORE_DASHES.has(`${name}:${rest[0]}`) && rest.includes('--')) return rest.slice(rest.indexOf('--') + 1);
  const ofPair = WRAPPERS.get(`${name} ${rest[0]}`);
  if (ofPair) return skipOptions(rest.slice(1), ofPair);
  const valueOptions = WRAPPERS.get(name);
  return valueOptions && skipOptions(rest, valueOptions).slice(name.endsWith('timeout') ? 1 : 0);
}

export function isShell(word: string): boolean {
  return SHELLS.has(getProgramName(word));
}

/** Returns the script of `bash -lc SCRIPT` and similar commands. */
function findInlineScript([first = '', ...rest]: readonly string[]): string | undefined {
  const at = isShell(first) ? rest.findIndex((word) => /^-(?:[a-z]{0,4}c|Command)$/.test(word)) : -1;
  return at < 0 ? undefined : rest[at + 1];
}

/** Returns a command line that splits into these words. */
export function joinWords(words: readonly string[]): string {
  const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : singleQuoted(word));
  return findInlineScript(words) ?? words.map(quoted).join(' ');
}
