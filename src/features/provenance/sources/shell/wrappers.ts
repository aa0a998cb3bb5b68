// Finds the program behind the words that only launch it.
import { singleQuoted } from '../../../../core/common/words.ts';
import { setOf } from '../kinds.ts';

/** Each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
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
  }).map(([name, options]) => [name, setOf(options)]),
);
/** These run whatever follows `--`. */
const BEFORE_DASHES = setOf('mise:exec mise:x op:run doppler:run');
const SHELLS = setOf('sh bash zsh dash ksh pwsh powershell');
const ASSIGNMENT = /^\w+=/;
const MAX_WRAPPERS = 12;

export function nameOf(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return name.replace(/\.(?:exe|cmd|bat)$|(?<=.)@[\w.^~-]{1,30}$/, '').replace(/^python[\d.]+$/, 'python');
}

export function afterOptions(words: readonly string[], valued: ReadonlySet<string>): readonly string[] {
  let at = 0;
  for (let word = words[0]; word !== undefined && /^[-+]/.test(word); word = words[at]) at += valued.has(word) ? 2 : 1;
  return words.slice(at);
}

export function unwrapped(given: readonly string[]): readonly string[] {
  let words = given;
  for (let round = 0; round < MAX_WRAPPERS; round++) {
    const start = words.findIndex((word) => !ASSIGNMENT.test(word) && word !== '!');
    words = start < 0 ? [] : words.slice(start);
    const inner = launchedBy(words);
    if (!inner) break;
    words = inner;
  }
  return words;
}

function launchedBy([first = '', ...rest]: readonly string[]): readonly string[] | undefined {
  const name = nameOf(first);
  if (name === 'command' && /^-v$/i.test(rest[0] ?? '')) return undefined;
  if ((name === 'python' || name === 'py') && rest.slice(0, 4).includes('-m'))
    return rest.slice(rest.indexOf('-m') + 1);
  if (BEFORE_DASHES.has(`${name}:${rest[0]}`) && rest.includes('--')) return rest.slice(rest.indexOf('--') + 1);
  const ofPair = WRAPPERS.get(`${name} ${rest[0]}`);
  if (ofPair) return afterOptions(rest.slice(1), ofPair);
  const valued = WRAPPERS.get(name);
  return valued && afterOptions(rest, valued).slice(name.endsWith('timeout') ? 1 : 0);
}

export function isShell(word: string): boolean {
  return SHELLS.has(nameOf(word));
}

/** The text that `bash -lc TEXT` and its like run. */
export function scriptOf([first = '', ...rest]: readonly string[]): string | undefined {
  const at = isShell(first) ? rest.findIndex((word) => /^-(?:[a-z]{0,4}c|Command)$/.test(word)) : -1;
  return at < 0 ? undefined : rest[at + 1];
}

/** A command line that splits into these words. */
export function lineOf(words: readonly string[]): string {
  const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : singleQuoted(word));
  return scriptOf(words) ?? words.map(quoted).join(' ');
}
