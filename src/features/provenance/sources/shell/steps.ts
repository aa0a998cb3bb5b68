// Lists the programs of a command line, each with what the line's exit status says about it.
import { splitRuns } from '../../../../core/common/collections.ts';
import { resolvePath } from '../paths.ts';
import { splitShell, type Command } from './split.ts';
import { isShell, nameOf, scriptOf, unwrapped } from './wrappers.ts';

interface Standing {
  /** If the line succeeded, this ran and succeeded. */
  readonly isVouchedFor: boolean;
  /** If the line failed, it may be because this did. */
  readonly mayDecide: boolean;
  readonly hiddenBy: 'piped' | 'backgrounded' | undefined;
}

export interface Step extends Standing {
  /** Without the words that only launch it. */
  readonly words: readonly string[];
  readonly command: Command;
  /** Undefined after a `cd` to somewhere unknown. */
  readonly folder: string | null | undefined;
  /** What it reads from, in a pipeline. */
  readonly feeder: Command | undefined;
  readonly next: Command | undefined;
}

interface Shell {
  folder: string | null | undefined;
  pipefail: boolean;
  errexit: boolean;
}

const DEEPEST = 50;

export function stepsOf(line: string, folder: string | null): Step[] {
  const steps: Step[] = [];
  const whole = { isVouchedFor: true, mayDecide: true, hiddenBy: undefined };
  walk(splitShell(line), whole, { folder, pipefail: false, errexit: false }, steps, 0);
  return steps;
}

function walk(commands: readonly Command[], outer: Standing, shell: Shell, steps: Step[], depth: number): void {
  if (depth > DEEPEST) return;
  const lists = splitRuns(commands, ({ joint }) => joint !== ';' && joint !== '&');
  const lastToExit = lists.findIndex((list) => list.some(({ words }) => words[0] === 'exit'));
  for (const [place, list] of lists.entries()) {
    const isBackgrounded = list.at(-1)?.joint === '&';
    const pipelines = splitRuns(list, ({ joint }) => joint === '|');
    const lastOr = pipelines.findLastIndex((pipeline) => pipeline.at(-1)?.joint === '||');
    const isReached = lastToExit < 0 || place < lastToExit;
    for (const [index, pipeline] of pipelines.entries()) {
      const endsTheLine = place === lists.length - 1 || (shell.errexit && index === pipelines.length - 1);
      const counts = endsTheLine && !isBackgrounded;
      const isNegated = pipeline[0].words[0] === '!';
      for (const [at, command] of pipeline.entries()) {
        const isPiped = at < pipeline.length - 1 && !shell.pipefail;
        const isHeard = counts && !isPiped && !isNegated;
        // In `a || b && c` only c is sure to have run.
        const isSure = lastOr < 0 || index > lastOr + 1;
        const standing: Standing = {
          isVouchedFor: outer.isVouchedFor && isHeard && isSure && (isReached || place === lastToExit),
          mayDecide: outer.mayDecide && counts && !isPiped && index > lastOr,
          hiddenBy: isBackgrounded ? 'backgrounded' : (outer.hiddenBy ?? (isPiped ? 'piped' : undefined)),
        };
        visit(
          Object.assign(standing, { command, feeder: pipeline[at - 1], next: pipeline[at + 1] }),
          shell,
          steps,
          depth,
        );
      }
    }
  }
}

function visit(place: Omit<Step, 'words' | 'folder'>, shell: Shell, steps: Step[], depth: number): void {
  const { command } = place;
  const unheard = { isVouchedFor: false, mayDecide: false, hiddenBy: place.hiddenBy };
  if (command.substitutions.length > 0) walk(command.substitutions, unheard, { ...shell }, steps, depth + 1);
  const words = unwrapped(command.words);
  const script = scriptOf(words) ?? (words.length === 1 && isShell(words[0] ?? '') ? command.input?.text : undefined);
  if (command.group) {
    const { commands, isBranching } = command.group;
    walk(commands, isBranching ? { ...unheard, mayDecide: place.mayDecide } : place, { ...shell }, steps, depth + 1);
  } else if (script !== undefined) {
    const inner = { folder: shell.folder, pipefail: false, errexit: false };
    setOptions(words.slice(1, words.indexOf(script)), inner);
    walk(splitShell(script), place, inner, steps, depth + 1);
  } else {
    // `xargs` may have been given nothing to run.
    const isVouchedFor = place.isVouchedFor && command.words[0] !== 'xargs';
    steps.push(Object.assign(place, { isVouchedFor, words, folder: shell.folder }));
    follow(words, shell);
  }
}

function follow([first = '', ...rest]: readonly string[], shell: Shell): void {
  const name = nameOf(first);
  if (name === 'set') setOptions(rest, shell);
  if (name !== 'cd' && name !== 'pushd' && name !== 'popd') return;
  const target = rest.at(-1) ?? '-';
  const isLost = /^[-~]|[$*]/.test(target) || (shell.folder === undefined && !target.startsWith('/'));
  shell.folder = isLost ? undefined : resolvePath(shell.folder, target);
}

function setOptions(words: readonly string[], shell: Shell): void {
  for (const [at, word] of words.entries()) {
    if (word === 'pipefail' || word === 'errexit') shell[word] = words[at - 1]?.startsWith('-') ?? false;
    else if (/^[-+][a-z]{0,6}e[a-z]{0,6}$/.test(word)) shell.errexit = word.startsWith('-');
  }
}
