// The flags that say what to compare and how far to fold it.
import path from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { refuse } from '../../../core/common/errors.ts';
import { shellWord } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Diff } from '../../../core/diff/model.ts';
import { depthSchema, RULE_NAMES, type Depth, type RuleName, type Settings } from '../../../core/fold/settings.ts';
import { Exclusions } from '../../../core/secrets/withheld.ts';
import { foldersUpToRoot } from '../../../platform/git/repository.ts';
import { describeInput, isPiped, readInput, readPiped } from '../../../platform/terminal/input.ts';
import { say } from '../../../platform/terminal/output.ts';
import type { Reading } from '../../reading/reading.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { formatFilterFlags, toFilter, type GitSelection, type Selection } from '../../snapshot/selection.ts';
import { abridge, type StoredSelection } from '../abridge.ts';
import { choiceCollector, collect, type CommandHost, type JsonOption } from './command.ts';

export interface SelectionOptions {
  readonly base?: string;
  readonly staged?: boolean;
  readonly worktree?: boolean;
  readonly includeUncommitted?: boolean;
  readonly patch?: string;
  readonly pr?: string;
  readonly include?: string[];
  readonly exclude?: string[];
  readonly continue?: string;
}

export interface StoredSelectionOptions extends SelectionOptions {
  readonly snapshot?: string;
}

export interface RuleOptions {
  readonly depth?: Depth;
  readonly disableRule?: RuleName[];
  readonly alwaysShow?: string[];
  readonly alwaysFold?: string[];
}

export type ReadingOptions = JsonOption & SelectionOptions & RuleOptions;

const GIT_FLAGS = ['base', 'staged', 'worktree', 'includeUncommitted'];
export const SELECTION_FLAGS = [...GIT_FLAGS, 'patch', 'pr', 'include', 'exclude', 'continue'];

/** Options that are added next go under the same heading in the help. */
export function addSelection(command: Command): void {
  command
    .argument('[revision]', 'a branch, a commit, A..B or A...B')
    .optionsGroup('What to compare:')
    .option('--base <ref>', 'compare from the merge base with this')
    .addOption(new Option('--staged', 'the staged changes').conflicts(['worktree', 'includeUncommitted']))
    .option('--worktree', 'all uncommitted changes, untracked files too')
    .option('--include-uncommitted', 'the current branch and its uncommitted changes')
    .addOption(new Option('--patch <file>', 'a patch file, or - for standard input').conflicts(GIT_FLAGS))
    .addOption(new Option('--pr <number|url>', 'a GitHub pull request').conflicts([...GIT_FLAGS, 'patch']))
    .option('--include <glob>', 'take only these files', collect)
    .option('--exclude <glob>', 'leave these files out', collect)
    .addOption(new Option('--continue <review>', 'continue an earlier review that was offered').conflicts('patch'));
}

export function addStoredSelection(command: Command): void {
  const snapshot = new Option('--snapshot <id>', 'a stored snapshot, in place of a selection');
  addSelection(command);
  command.addOption(snapshot.argParser(parseSnapshotId).conflicts(SELECTION_FLAGS));
}

export function addRules(command: Command): void {
  const depth = new Option('--depth <depth>', 'how far the rules fold; outline unless given');
  command
    .optionsGroup('What to fold:')
    .addOption(depth.choices(depthSchema.options))
    .option('--disable-rule <name>', `turn a rule off: ${RULE_NAMES.join(', ')}`, choiceCollector('rules', RULE_NAMES))
    .option('--always-show <glob>', 'fold nothing in these files', collect)
    .option('--always-fold <glob>', 'fold these files', collect);
}

export function parseSnapshotId(id: string): string {
  if (/^[0-9a-f]{8,64}$/.test(id)) return id;
  throw new InvalidArgumentError("Give a snapshot's id, or at least its first 8 characters.");
}

export function toSettings({ depth, disableRule, alwaysShow, alwaysFold }: RuleOptions): Partial<Settings> {
  return { depth, disabledRules: disableRule, alwaysShow, alwaysFold };
}

/** Returns the reading that the flags select, with no model. */
export async function readLocally(
  revision: string | undefined,
  options: ReadingOptions,
  host: CommandHost,
  { skipFolding = false } = {},
): Promise<Reading> {
  const selection = await readSelection(revision, options, host.signal);
  return abridge({ folder: process.cwd(), selection, settings: toSettings(options), skipFolding }, host);
}

/** Reads a patch from standard input if nothing is selected, unless `isStdinTaken` says that another flag reads it. */
export async function readSelection(
  revision: string | undefined,
  options: SelectionOptions,
  signal: AbortSignal,
  isStdinTaken = false,
): Promise<Selection> {
  const { include, exclude, continue: continues } = options;
  const filter = toFilter(include, exclude);
  const source = await readSource(revision, options, signal, isStdinTaken || continues !== undefined);
  return { ...source, ...(filter && { filter }), ...(continues !== undefined && { continues }) };
}

/** Reads the selection of a command whose `--snapshot` stands in for one. */
export async function readStoredSelection(
  revision: string | undefined,
  options: StoredSelectionOptions,
  signal: AbortSignal,
  isStdinTaken = false,
): Promise<Selection | StoredSelection> {
  if (options.snapshot === undefined) return readSelection(revision, options, signal, isStdinTaken);
  if (revision !== undefined) refuse('Give a revision or --snapshot, not both.');
  return { kind: 'stored', id: options.snapshot };
}

async function readSource(
  revision: string | undefined,
  { base, patch, pr, staged, worktree, includeUncommitted }: SelectionOptions,
  signal: AbortSignal,
  isStdinTaken: boolean,
): Promise<Selection> {
  if (pr !== undefined)
    return revision === undefined ? { kind: 'pull', spec: pr } : refuse('Give a revision or --pr, not both.');
  if (patch !== undefined) {
    if (revision !== undefined) refuse('Give a revision or --patch, not both.');
    return { kind: 'patch', name: describeInput(patch), bytes: await readInput(patch, 'patch', signal) };
  }
  if (!isStdinTaken && (revision ?? base) !== undefined && isPiped())
    say('A selection was given, so standard input is not read.');
  const include = staged ? 'staged' : worktree || includeUncommitted ? 'worktree' : undefined;
  if (include && revision?.includes('..')) refuse('A range cannot include uncommitted work. Use --base instead.');
  if (include && revision === undefined && base === undefined && !includeUncommitted) return { kind: include };
  if (revision !== undefined && !include) return { kind: 'revision', spec: revision, base };
  if (include || base !== undefined || isStdinTaken) return { kind: 'branch', name: revision, base, include };

  const bytes = await readPiped(signal);
  if (bytes?.length) return { kind: 'patch', name: describeInput('-'), bytes };
  say(`${bytes ? 'Standard input is empty' : 'Nothing was selected'}, so this is the current branch.`);
  return { kind: 'branch' };
}

/** Returns the command line that makes this selection. */
export function formatCommandLine(selection: GitSelection): string {
  const flag = (name: string, value?: string): string[] => (value === undefined ? [] : [name, shellWord(value)]);
  const words = [
    ...formatSource(selection),
    ...flag('--base', 'base' in selection ? selection.base : undefined),
    ...formatFilterFlags(selection.filter),
    ...flag('--continue', selection.continues),
  ];
  return escapeLabel(['abridge', ...words].join(' '));
}

function formatSource(selection: GitSelection): string[] {
  if (selection.kind === 'revision') return [shellWord(selection.spec)];
  if (selection.kind === 'pull') return ['--pr', shellWord(selection.spec)];
  if (selection.kind !== 'branch') return [`--${selection.kind}`];
  if (selection.include) return [selection.include === 'staged' ? '--staged' : '--include-uncommitted'];
  return selection.name === undefined ? [] : [shellWord(selection.name)];
}

/**
 * Adds other spellings of each `--never-send` glob, and warns of one that matches nothing. A shell completes a path from
 * the working folder or in full, whereas the diff names files from the checkout's root.
 */
export function expandNeverSend(
  globs: readonly string[] = [],
  { capture, diff }: { readonly capture: Capture; readonly diff: Diff },
  unmatchedNote = '',
): string[] {
  const workingFolder = process.cwd();
  const root = capture.repository?.workTree ?? foldersUpToRoot(workingFolder).at(-1) ?? workingFolder;
  const paths = diff.files.flatMap(({ path: name, oldPath }) => [name, oldPath ?? name]);
  return globs.flatMap((glob) => {
    const relative = [root, workingFolder].map((from) => path.relative(from, path.resolve(glob)).split(path.sep));
    const isPath = path.isAbsolute(glob) || glob.startsWith('.') || glob.includes(path.sep);
    const inside = relative.filter(([first]) => isPath && first !== '' && first !== '..');
    const spellings = [glob, ...inside.map((parts) => parts.join('/'))];
    if (Exclusions.unmatched(spellings, paths).length === spellings.length)
      say(`--never-send ${escapeLabel(glob)} matches no changed file. ${unmatchedNote}`.trimEnd());
    return spellings;
  });
}
