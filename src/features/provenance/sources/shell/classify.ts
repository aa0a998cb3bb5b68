// Works out what a shell command line does: its kind, the files that it reads and writes, and what its exit status proves.
import { posix } from 'node:path';
import type { FileEdit, FileRead, LineRange } from '../../activity.ts';
import { hashText } from '../../hash.ts';
import { createEdit, diffLines, iterateLines, NO_LINES, parsePatch, type LineChanges } from '../edits.ts';
import { resolvePath } from '../paths.ts';
import {
  createRead,
  KINDS,
  wordSet,
  type ActionKindName,
  type ShellAnalysis,
  type ToolIntent,
} from '../tool-intent.ts';
import type { ShellCommand } from './parse.ts';
import { classifyProgram, hasOtherTargets } from './programs.ts';
import { getProgramName, listSteps, type ShellStep } from './steps.ts';

const BY_RANK = Object.keys(KINDS) as ActionKindName[];
/** These are not suspected when a line fails. A failing `cd` or `source` prints an error, which `applyResult` looks for. */
const DEPENDABLE = wordSet('cd pushd popd source . export unset set echo printf true : sleep mkdir');
const RELAYS = wordSet('tee tail cat');

interface ClassifiedStep extends ShellStep {
  readonly kind: ActionKindName;
}

export function classifyCommand(line: string, folder: string | null, isBackgrounded = false): ToolIntent {
  const steps = listSteps(line, folder).map((step) => Object.assign(step, { kind: classifyProgram(step.words) }));
  const reads = steps.flatMap(findReads);
  const edits = steps.flatMap(findEdits);
  // `git log | grep x` is no search of files.
  const kinds = new Set(
    steps.flatMap(({ kind, pipedFrom }) => (pipedFrom && KINDS[kind].effect === 'read' ? [] : kind)),
  );
  if (reads.length > 0) kinds.add('read');
  if (edits.length > 0) kinds.add('edit');
  const kind = BY_RANK.find((name) => name !== 'other' && kinds.has(name)) ?? 'run';
  const holdsFileText =
    edits.some(({ added, removed }) => added.length + removed.length > 0) ||
    steps.some(({ command }) => command.input && command.outputs.length > 0);
  const shell: ShellAnalysis = {
    tests: predictTestStatus(steps, isBackgrounded),
    testedIn: findTestFolder(steps),
    commits: kinds.has('commit') || kinds.has('changeGit'),
    mayFailLater: steps.filter(({ kind, words }) => kind !== 'other' && words.length > 0).length > 1,
    showsFileText: reads.length > 0 || kind === 'search' || kind === 'searchGit' || steps.some(showsFiles),
  };
  const summary = holdsFileText ? steps.map(outlineCommand).join(' ').replace(/ ;$/, '') : line;
  return { kind, summary, inputHash: hashText(line) ?? 0, reads, edits, shell };
}

function showsFiles({ kind, words, pipedFrom, command }: ClassifiedStep): boolean {
  if (kind === 'readGit') return words.some((word) => /^(?:diff|show|blame|cat-file|-p)$/.test(word));
  return (
    kind === 'inspect' && !pipedFrom && !command.input && /^(?:cat|head|tail|sed|awk|diff|jq|yq)$/.test(words[0] ?? '')
  );
}

/** Returns the command without the file text that it writes. */
function outlineCommand({ command: { words, outputs, operator } }: ShellStep): string {
  const shown = /^(?:echo|printf|apply_?patch)$/.test(words[0] ?? '') ? words.slice(0, 1) : words;
  return [...shown, ...outputs.map(({ path, appends }) => `${appends ? '>>' : '>'} ${path}`), operator].join(' ');
}

function isDependable({ words: [name], pipedFrom, command }: ShellStep): boolean {
  if (name === undefined) return command.substitutions.length === 0;
  return DEPENDABLE.has(name) || (RELAYS.has(name) && (pipedFrom ?? command.input) !== undefined);
}

function findTestFolder(steps: readonly ClassifiedStep[]): string | undefined {
  const [folder, ...others] = new Set(steps.flatMap((step) => (step.kind === 'test' ? [step.folder] : [])));
  return (others.length === 0 && folder) || undefined;
}

function predictTestStatus(steps: readonly ClassifiedStep[], isBackgrounded: boolean): ShellAnalysis['tests'] {
  const tests = steps.filter(({ kind }) => kind === 'test');
  if (tests.length === 0) return undefined;
  const otherwise = isBackgrounded ? 'backgrounded' : (tests.findLast((step) => step.hiddenBy)?.hiddenBy ?? 'unknown');
  const suspects = steps.filter((step) => step.mayCauseFailure && !isDependable(step));
  const isTestFailure = ({ kind, isProvenBySuccess, words }: ClassifiedStep): boolean =>
    kind === 'test' && isProvenBySuccess && !hasOtherTargets(words);
  return {
    onSuccess: !isBackgrounded && tests.every((step) => step.isProvenBySuccess) ? 'passed' : otherwise,
    onFailure: !isBackgrounded && suspects.length > 0 && suspects.every(isTestFailure) ? 'failed' : otherwise,
    otherwise,
  };
}

const PAGERS = wordSet('cat nl bat less more Get-Content');
const NO_OPTIONS = wordSet('');
const COUNT_OPTIONS = wordSet('-n -c');
const SCRIPT_OPTIONS = wordSet('-e -f --expression');
const HEAD_LINES = 10;

function getOperands(words: readonly string[], valueOptions = NO_OPTIONS): string[] {
  return words.filter((word, at) => word !== '' && !word.startsWith('-') && !valueOptions.has(words[at - 1] ?? ''));
}

/** Skips names that only the shell could have expanded. */
function resolveOperands(names: readonly string[], { folder }: ShellStep): string[] {
  return names
    .filter((name) => name !== '' && !/[$*?{\n]|^\/dev\//.test(name) && (folder !== undefined || name.startsWith('/')))
    .map((name) => resolvePath(folder, name));
}

/** The first operand of `sed` or `perl` is a script, unless an option gave one. */
function getScriptTargets(words: readonly string[]): string[] {
  const operands = getOperands(words, SCRIPT_OPTIONS);
  return words.some((word) => SCRIPT_OPTIONS.has(word)) ? operands : operands.slice(1);
}

const isInPlace = (words: readonly string[]): boolean => words.some((word) => /^-[0nprElw]*i|^--in-place/.test(word));

function findReads(step: ShellStep): FileRead[] {
  const [first = '', ...rest] = step.words;
  const name = getProgramName(first);
  if (step.command.outputs.length > 0) return [];
  const reads = (names: string[], requested: LineRange | null): FileRead[] =>
    resolveOperands(names, step).map((path) => createRead(path, requested, true));
  if (PAGERS.has(name)) {
    if (!step.next) return reads(getOperands(rest), { start: 1, end: null });
    // Text that goes on into `wc` or `grep` was not read.
    const isShown = /^(?:head|tail|sed|nl|cat|less)$/.test(step.next.words[0] ?? '') && step.next.outputs.length === 0;
    return isShown ? reads(getOperands(rest), parseLineRange(step.next.words)) : [];
  }
  if (name === 'head' || name === 'tail')
    return reads(getOperands(rest, COUNT_OPTIONS), step.next ? null : parseLineRange([name, ...rest]));
  if (name === 'sed' && !isInPlace(rest)) return reads(getScriptTargets(rest), parseLineRange([name, ...rest]));
  return [];
}

function parseLineRange([name, ...rest]: readonly string[]): LineRange | null {
  const options = ` ${rest.join(' ')} `;
  const lines = (start: number, end: number | null): LineRange | null =>
    start >= 1 && (end === null || end >= start) ? { start, end } : null;
  if (name === 'head' && !options.includes(' -c'))
    return lines(1, Number(/ (?:-n ?|--lines=|-)(-?\d{1,9}) /.exec(options)?.[1] ?? HEAD_LINES));
  if (name === 'tail') return lines(Number(/ -n ?\+(\d{1,9}) /.exec(options)?.[1]), null);
  const [, start, end = start] = / (\d{1,9})(?:,(\d{1,9}|\$))?p /.exec(options) ?? [];
  return name === 'sed' && rest.includes('-n') ? lines(Number(start), end === '$' ? null : Number(end)) : null;
}

function findEdits(step: ShellStep): FileEdit[] {
  const { command, words, pipedFrom } = step;
  const name = getProgramName(words[0] ?? '');
  const written = (names: string[], appends: boolean, change: LineChanges | undefined): FileEdit[] =>
    resolveOperands(names, step).map((path) => createEdit(path, appends ? 'update' : 'unknown', change));
  if (name === 'apply_patch' || name === 'applypatch')
    return parsePatch(command.input?.text ?? pipedFrom?.input?.text ?? words[1] ?? '', step.folder ?? null);
  if (name === 'tee') {
    const change = command.input ? parseInputText(command.input) : pipedFrom && parsePrintedText(pipedFrom);
    return change ? written(getOperands(words.slice(1)), words.includes('-a'), change) : [];
  }
  return [
    ...findInPlaceEdits(name === 'git' ? words.slice(1) : [name, ...words.slice(1)], step),
    ...command.outputs.flatMap(({ path, appends }) =>
      isLog(path) ? [] : written([path], appends, parsePrintedText(command)),
    ),
  ];
}

/** Output that is saved to a log is not an edit. */
const isLog = (path: string): boolean => /\.(?:log|out)$/.test(path);

function findInPlaceEdits([name, ...rest]: readonly string[], step: ShellStep): FileEdit[] {
  const edits = (names: string[], kind: FileEdit['kind']): FileEdit[] =>
    resolveOperands(names, step).map((path) => createEdit(path, kind));
  if ((name === 'sed' || name === 'gsed' || name === 'perl') && isInPlace(rest))
    return edits(getScriptTargets(rest), 'update');
  const operands = getOperands(rest);
  if (name === 'rm' || name === 'unlink') return rest.includes('--cached') ? [] : edits(operands, 'delete');
  if (name === 'touch') return edits(operands, 'unknown');
  if (name === 'restore')
    return rest.includes('--staged') ? [] : edits(getOperands(rest, wordSet('-s --source')), 'update');
  if (name === 'checkout' && rest.includes('--')) return edits(rest.slice(rest.indexOf('--') + 1), 'update');
  if (name !== 'mv' && name !== 'cp') return [];
  const last = operands.pop() ?? '';
  const [target] = resolveOperands([last], step);
  if (target === undefined) return [];
  const isFolder = operands.length > 1 || /(?:^|\/)\.{0,2}$/.test(last);
  return resolveOperands(operands, step).map((source) => {
    const path = isFolder ? resolvePath(target, posix.basename(source)) : target;
    return name === 'mv' ? createEdit(path, 'update', NO_LINES, source) : createEdit(path, 'unknown');
  });
}

/** Returns undefined unless the printed text is in the command itself. */
function parsePrintedText({ words: [name, ...rest], input }: ShellCommand): LineChanges | undefined {
  if (name === 'cat' && input && getOperands(rest).length === 0) return parseInputText(input);
  if (name !== 'echo' && !(name === 'printf' && rest.length === 1)) return undefined;
  const printed = (/^-[ne]+$/.test(rest[0] ?? '') ? rest.slice(1) : rest).join(' ');
  const hasEscapes = name === 'printf' || rest[0] === '-e';
  return parseInputText({
    text: hasEscapes ? printed.replace(/\\n/g, '\n').replace(/\\t/g, '\t') : printed,
    isLiteral: false,
  });
}

/** Skips lines in which the shell expanded something, since their text is not known. */
function parseInputText({ text, isLiteral }: NonNullable<ShellCommand['input']>): LineChanges {
  if (isLiteral) return diffLines('', text);
  const known = [...iterateLines(text)].filter((line) => !/(?<!\\)(?:\$[\w{(]|`)/.test(line));
  return diffLines('', known.join('\n').replace(/\\([$`\\])/g, '$1'));
}
