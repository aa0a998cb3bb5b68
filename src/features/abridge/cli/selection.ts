// From flags to a selection, and back.
import { refuse } from '../../../core/common/errors.ts';
import { shellWord } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Options } from '../../../hosts/cli/options.ts';
import { isPiped, readInput, readPiped } from '../../../platform/terminal/input.ts';
import { filterFlags, toFilter, type GitSelection, type Selection } from '../../snapshot/selection.ts';
import type { StoredSelection } from '../abridge.ts';

const STDIN = 'standard input';

export async function selectionFrom(
  options: Options,
  signal: AbortSignal,
  say: (line: string) => void,
  isInputTaken = options.plan === '-',
): Promise<Selection | StoredSelection> {
  const { argument: revision, stored } = options;
  if (stored === undefined) {
    const filter = toFilter(options.include, options.exclude);
    const source = await sourceFrom(options, signal, say, isInputTaken || options.continue !== undefined);
    return {
      ...source,
      ...(filter && { filter }),
      ...(options.continue !== undefined && { continues: options.continue }),
    };
  }
  if (revision !== undefined) refuse('Give a revision or --snapshot, not both.');
  return { kind: 'stored', id: stored };
}

async function sourceFrom(
  options: Options,
  signal: AbortSignal,
  say: (line: string) => void,
  isInputTaken: boolean,
): Promise<Selection> {
  const { argument: revision, base, patch, plan } = options;
  if (patch !== undefined) {
    if (revision !== undefined) refuse('Give a revision or --patch, not both.');
    if (patch === '-' && plan === '-') refuse('Only one of --patch and --plan can read standard input.');
    return { kind: 'patch', name: patch === '-' ? STDIN : patch, bytes: await readInput(patch, 'patch', signal) };
  }
  if (!isInputTaken && (revision ?? base) !== undefined && isPiped())
    say('A selection was given, so standard input is not read.');
  const include = options.staged ? 'staged' : options.worktree || options.includeUncommitted ? 'worktree' : undefined;
  if (include && revision?.includes('..')) refuse('A range cannot include uncommitted work. Use --base instead.');
  if (include && revision === undefined && base === undefined && !options.includeUncommitted) return { kind: include };
  if (revision !== undefined && !include) return { kind: 'revision', spec: revision, base };
  if (include || base !== undefined || isInputTaken) return { kind: 'branch', name: revision, base, include };

  const bytes = await readPiped(signal);
  if (bytes?.length) return { kind: 'patch', name: STDIN, bytes };
  say(`${bytes ? 'Standard input is empty' : 'Nothing was selected'}, so this is the current branch.`);
  return { kind: 'branch' };
}

export function commandFor(selection: GitSelection): string {
  const flag = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [name, shellWord(value)];
  const base = flag('--base', 'base' in selection ? selection.base : undefined);
  const words = [
    ...sourceWords(selection),
    ...base,
    ...filterFlags(selection.filter),
    ...flag('--continue', selection.continues),
  ];
  return escapeLabel(['abridge', ...words].join(' '));
}

function sourceWords(selection: GitSelection): string[] {
  if (selection.kind === 'revision') return [shellWord(selection.spec)];
  if (selection.kind !== 'branch') return [`--${selection.kind}`];
  if (selection.include) return [selection.include === 'staged' ? '--staged' : '--include-uncommitted'];
  return selection.name === undefined ? [] : [shellWord(selection.name)];
}
