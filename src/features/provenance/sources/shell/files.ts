// The files that one program of a command line reads or writes.
import { posix } from 'node:path';
import type { FileEdit, FileRead, Lines } from '../../activity.ts';
import { changeBetween, editOf, editsOfPatch, linesOf, NO_LINES, type Change } from '../edits.ts';
import { readOf, setOf } from '../kinds.ts';
import { resolvePath } from '../paths.ts';
import type { Command } from './split.ts';
import type { Step } from './steps.ts';
import { nameOf } from './wrappers.ts';

const PAGERS = setOf('cat nl bat less more Get-Content');
const NO_OPTIONS = setOf('');
const COUNT_OPTIONS = setOf('-n -c');
const SCRIPT_OPTIONS = setOf('-e -f --expression');
const HEAD_LINES = 10;

function operandsOf(words: readonly string[], valued = NO_OPTIONS): string[] {
  return words.filter((word, at) => word !== '' && !word.startsWith('-') && !valued.has(words[at - 1] ?? ''));
}

/** Leaves out a name that only the shell could have worked out. */
function pathsOf(names: readonly string[], { folder }: Step): string[] {
  return names
    .filter((name) => name !== '' && !/[$*?{\n]|^\/dev\//.test(name) && (folder !== undefined || name.startsWith('/')))
    .map((name) => resolvePath(folder, name));
}

/** Of `sed` and `perl`, whose first operand is a script unless an option gave one. */
function filesAfterScript(words: readonly string[]): string[] {
  const operands = operandsOf(words, SCRIPT_OPTIONS);
  return words.some((word) => SCRIPT_OPTIONS.has(word)) ? operands : operands.slice(1);
}

const isInPlace = (words: readonly string[]): boolean => words.some((word) => /^-[0nprElw]*i|^--in-place/.test(word));

export function readsOf(step: Step): FileRead[] {
  const [first = '', ...rest] = step.words;
  const name = nameOf(first);
  if (step.command.outputs.length > 0) return [];
  const reads = (names: string[], requested: Lines | null): FileRead[] =>
    pathsOf(names, step).map((path) => readOf(path, requested, true));
  if (PAGERS.has(name)) {
    if (!step.next) return reads(operandsOf(rest), { start: 1, end: null });
    // Text that goes on into `wc` or `grep` was not read.
    const isShown = /^(?:head|tail|sed|nl|cat|less)$/.test(step.next.words[0] ?? '') && step.next.outputs.length === 0;
    return isShown ? reads(operandsOf(rest), rangeOf(step.next.words)) : [];
  }
  if (name === 'head' || name === 'tail')
    return reads(operandsOf(rest, COUNT_OPTIONS), step.next ? null : rangeOf([name, ...rest]));
  if (name === 'sed' && !isInPlace(rest)) return reads(filesAfterScript(rest), rangeOf([name, ...rest]));
  return [];
}

function rangeOf([name, ...rest]: readonly string[]): Lines | null {
  const options = ` ${rest.join(' ')} `;
  const lines = (start: number, end: number | null): Lines | null =>
    start >= 1 && (end === null || end >= start) ? { start, end } : null;
  if (name === 'head' && !options.includes(' -c'))
    return lines(1, Number(/ (?:-n ?|--lines=|-)(-?\d{1,9}) /.exec(options)?.[1] ?? HEAD_LINES));
  if (name === 'tail') return lines(Number(/ -n ?\+(\d{1,9}) /.exec(options)?.[1]), null);
  const [, start, end = start] = / (\d{1,9})(?:,(\d{1,9}|\$))?p /.exec(options) ?? [];
  return name === 'sed' && rest.includes('-n') ? lines(Number(start), end === '$' ? null : Number(end)) : null;
}

export function editsOf(step: Step): FileEdit[] {
  const { command, words, feeder } = step;
  const name = nameOf(words[0] ?? '');
  const written = (names: string[], appends: boolean, change: Change | undefined): FileEdit[] =>
    pathsOf(names, step).map((path) => editOf(path, appends ? 'update' : 'unknown', change));
  if (name === 'apply_patch' || name === 'applypatch')
    return editsOfPatch(command.input?.text ?? feeder?.input?.text ?? words[1] ?? '', step.folder ?? null);
  if (name === 'tee') {
    const change = command.input ? changeOfInput(command.input) : feeder && changePrintedBy(feeder);
    return change ? written(operandsOf(words.slice(1)), words.includes('-a'), change) : [];
  }
  return [
    ...editsInPlace(name === 'git' ? words.slice(1) : [name, ...words.slice(1)], step),
    ...command.outputs.flatMap(({ path, appends }) =>
      isLog(path) ? [] : written([path], appends, changePrintedBy(command)),
    ),
  ];
}

/** Output that is put aside to be looked at is no edit. */
const isLog = (path: string): boolean => /\.(?:log|out)$/.test(path);

function editsInPlace([name, ...rest]: readonly string[], step: Step): FileEdit[] {
  const edits = (names: string[], kind: FileEdit['kind']): FileEdit[] =>
    pathsOf(names, step).map((path) => editOf(path, kind));
  if ((name === 'sed' || name === 'gsed' || name === 'perl') && isInPlace(rest))
    return edits(filesAfterScript(rest), 'update');
  const operands = operandsOf(rest);
  if (name === 'rm' || name === 'unlink') return rest.includes('--cached') ? [] : edits(operands, 'delete');
  if (name === 'touch') return edits(operands, 'unknown');
  if (name === 'restore')
    return rest.includes('--staged') ? [] : edits(operandsOf(rest, setOf('-s --source')), 'update');
  if (name === 'checkout' && rest.includes('--')) return edits(rest.slice(rest.indexOf('--') + 1), 'update');
  if (name !== 'mv' && name !== 'cp') return [];
  const last = operands.pop() ?? '';
  const [target] = pathsOf([last], step);
  if (target === undefined) return [];
  const isFolder = operands.length > 1 || /(?:^|\/)\.{0,2}$/.test(last);
  return pathsOf(operands, step).map((source) => {
    const path = isFolder ? resolvePath(target, posix.basename(source)) : target;
    return name === 'mv' ? editOf(path, 'update', NO_LINES, source) : editOf(path, 'unknown');
  });
}

/** Undefined unless the text is in the command itself. */
function changePrintedBy({ words: [name, ...rest], input }: Command): Change | undefined {
  if (name === 'cat' && input && operandsOf(rest).length === 0) return changeOfInput(input);
  if (name !== 'echo' && !(name === 'printf' && rest.length === 1)) return undefined;
  const printed = (/^-[ne]+$/.test(rest[0] ?? '') ? rest.slice(1) : rest).join(' ');
  const hasEscapes = name === 'printf' || rest[0] === '-e';
  return changeOfInput({
    text: hasEscapes ? printed.replace(/\\n/g, '\n').replace(/\\t/g, '\t') : printed,
    isLiteral: false,
  });
}

/** A line in which the shell expanded something is not known. */
function changeOfInput({ text, isLiteral }: NonNullable<Command['input']>): Change {
  if (isLiteral) return changeBetween('', text);
  const known = [...linesOf(text)].filter((line) => !/(?<!\\)(?:\$[\w{(]|`)/.test(line));
  return changeBetween('', known.join('\n').replace(/\\([$`\\])/g, '$1'));
}
