import { printOf } from '../../print.ts';
import { KINDS, setOf, type Deed, type KindName, type Proof } from '../kinds.ts';
import { editsOf, readsOf } from './files.ts';
import { hasOtherTargets, kindOfProgram } from './programs.ts';
import type { Command } from './split.ts';
import { stepsOf, type Step } from './steps.ts';

const BY_RANK = Object.keys(KINDS) as KindName[];
/** Not suspected when a line fails. A `cd` or `source` that fails says so, which `settle` looks for. */
const DEPENDABLE = setOf('cd pushd popd source . export unset set echo printf true : sleep mkdir');
const RELAYS = setOf('tee tail cat');

interface Known extends Step {
  readonly kind: KindName;
}

export function classifyCommand(line: string, folder: string | null, isBackgrounded = false): Deed {
  const steps = stepsOf(line, folder).map((step) => Object.assign(step, { kind: kindOfProgram(step.words) }));
  const reads = steps.flatMap(readsOf);
  const edits = steps.flatMap(editsOf);
  // `git log | grep x` is no search of files.
  const kinds = new Set(steps.flatMap(({ kind, feeder }) => (feeder && KINDS[kind].effect === 'read' ? [] : kind)));
  if (reads.length > 0) kinds.add('read');
  if (edits.length > 0) kinds.add('edit');
  const kind = BY_RANK.find((name) => name !== 'other' && kinds.has(name)) ?? 'run';
  const holdsFileText =
    edits.some(({ added, removed }) => added.length + removed.length > 0) ||
    steps.some(({ command }) => command.input && command.outputs.length > 0);
  const proof: Proof = {
    tests: testProofOf(steps, isBackgrounded),
    testedIn: folderOfTests(steps),
    commits: kinds.has('commit') || kinds.has('changeGit'),
    mayFailLater: steps.filter(({ kind, words }) => kind !== 'other' && words.length > 0).length > 1,
    showsFileText: reads.length > 0 || kind === 'search' || kind === 'searchGit' || steps.some(showsFiles),
  };
  const summary = holdsFileText
    ? steps
        .map(({ command }) => outlineOf(command))
        .join(' ')
        .replace(/ ;$/, '')
    : line;
  return { kind, summary, inputPrint: printOf(line) ?? 0, reads, edits, proof };
}

function showsFiles({ kind, words, feeder, command }: Known): boolean {
  if (kind === 'readGit') return words.some((word) => /^(?:diff|show|blame|cat-file|-p)$/.test(word));
  return kind === 'look' && !feeder && !command.input && /^(?:cat|head|tail|sed|awk|diff|jq|yq)$/.test(words[0] ?? '');
}

/** Without the text that it writes. */
function outlineOf({ words, outputs, joint }: Command): string {
  const shown = /^(?:echo|printf|apply_?patch)$/.test(words[0] ?? '') ? words.slice(0, 1) : words;
  return [...shown, ...outputs.map(({ path, appends }) => `${appends ? '>>' : '>'} ${path}`), joint].join(' ');
}

function isDependable({ words: [name], feeder, command }: Step): boolean {
  if (name === undefined) return command.substitutions.length === 0;
  return DEPENDABLE.has(name) || (RELAYS.has(name) && (feeder ?? command.input) !== undefined);
}

function folderOfTests(steps: readonly Known[]): string | undefined {
  const [folder, ...others] = new Set(steps.flatMap((step) => (step.kind === 'test' ? [step.folder] : [])));
  return (others.length === 0 && folder) || undefined;
}

function testProofOf(steps: readonly Known[], isBackgrounded: boolean): Proof['tests'] {
  const tests = steps.filter(({ kind }) => kind === 'test');
  if (tests.length === 0) return undefined;
  const otherwise = isBackgrounded ? 'backgrounded' : (tests.findLast((step) => step.hiddenBy)?.hiddenBy ?? 'unknown');
  const suspects = steps.filter((step) => step.mayDecide && !isDependable(step));
  const blamesTests = ({ kind, isVouchedFor, words }: Known): boolean =>
    kind === 'test' && isVouchedFor && !hasOtherTargets(words);
  return {
    onSuccess: !isBackgrounded && tests.every((step) => step.isVouchedFor) ? 'passed' : otherwise,
    onFailure: !isBackgrounded && suspects.length > 0 && suspects.every(blamesTests) ? 'failed' : otherwise,
    otherwise,
  };
}
