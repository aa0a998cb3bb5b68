// Finds what a change may have missed: a name that is gone but still used, and a call that no longer fits.
import { truncate } from '../../core/common/words.ts';
import { fileRows, sidePath, type Diff } from '../../core/diff/model.ts';
import { detectLanguage } from '../../core/languages/index.ts';
import { lastName, type ChangedDeclaration, type Parameter } from '../../core/reading/facts.ts';
import type { TreeReader } from '../snapshot/trees.ts';
import { findMentions, UseFinder, type Sought, type Use } from './uses.ts';

/** A line of the new tree, with the declaration that it is out of step with. */
export interface StaleReference {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  /** The index of the declaration's file in the diff, and its diff line. */
  readonly cause: Pick<ChangedDeclaration, 'file' | 'line'>;
}

const MAX_SOUGHT = 100;
const MAX_QUOTED_LENGTH = 50;
/** A module with one of these may provide a name that it does not spell out. */
const PROVIDES_ANY_NAME = /export \*|import \*|::\*|__getattr__|module\.exports|include!/;
const HAS_BASE = /^(?:<[^>]*>)?(?:\(\w| ?: ?\w| < | (?:extends|implements) )/;
const HARMLESS_DECORATOR = /^\s*@(?:staticmethod|classmethod|override|Override)\b/;

export async function findStaleReferences(
  tree: TreeReader,
  diff: Diff,
  declarations: readonly ChangedDeclaration[],
): Promise<StaleReference[]> {
  const cases = declarations.flatMap((declaration) => {
    const sought = findSought(declaration, diff);
    return sought ? { declaration, sought } : [];
  });
  // What other files can reach comes first.
  const searched = cases
    .sort((a, b) => Number(b.declaration.isPublic) - Number(a.declaration.isPublic))
    .slice(0, MAX_SOUGHT);
  const finder =
    searched.length > 0 &&
    tree.hasTrees &&
    (await UseFinder.open(
      tree,
      searched.map(({ sought }) => sought),
    ));
  if (!finder) return [];
  return searched.flatMap(({ declaration, sought }) => {
    const { parameters, change, file, line } = declaration;
    const name = lastName(sought.name);
    const stale =
      change === 'signature' && parameters ? findUnfitCalls(finder, sought, parameters) : findLeftovers(finder, sought);
    const what =
      change === 'signature'
        ? (use: Use): string =>
            `still calls ${truncate(`${name}(${use.args?.join(', ').replace(/§+/g, '"…"')})`, MAX_QUOTED_LENGTH)}, now ${declaration.difference}`
        : (): string => `still uses ${name}, ${describeFate(declaration, diff)}`;
    const inFiles = new Map(
      stale
        .toSorted((a, b) => Number(b.isImport) - Number(a.isImport) || b.line - a.line)
        .map((use) => [use.path, use]),
    );
    return [...inFiles.values()]
      .filter((use) => !isAdded(use, diff))
      .map((use) => ({ path: use.path, line: use.line, text: what(use), cause: { file, line } }));
  });
}

function findSought(
  { name, oldName, change, file, oldFile, parameters }: ChangedDeclaration,
  diff: Diff,
): Sought | undefined {
  const source = diff.files[oldFile ?? file];
  const isGone = change === 'removed' || change === 'renamed' || (change === 'moved' && oldFile !== file);
  const isStricter = change === 'signature' && parameters && isNarrower(parameters.old, parameters.new);
  const own = oldName ?? name;
  if (!source || !(isGone || isStricter) || !/^[\w$.]+$/.test(own) || !detectLanguage(sidePath(source, 'old'))?.imports)
    return undefined;
  return { name: own, path: source.path };
}

function isNarrower(old: readonly Parameter[], current: readonly Parameter[]): boolean {
  const countRequired = (all: readonly Parameter[]): number =>
    all.filter(({ isOptional, isRest }) => !isOptional && !isRest).length;
  return (
    countRequired(current) > countRequired(old) || old.some(({ name }) => !current.some((each) => each.name === name))
  );
}

function describeFate({ change, name, file }: ChangedDeclaration, diff: Diff): string {
  if (change === 'moved') return `which moved to ${diff.files[file]?.path}`;
  return change === 'renamed' ? `which is now ${lastName(name)}` : 'which this change removes';
}

/** The reviewer reads a new line anyway. */
function isAdded({ path, line }: Use, { files }: Diff): boolean {
  return files.some(
    (file) => file.path === path && fileRows(file).some((row) => row.kind === 'added' && row.new === line),
  );
}

function findLeftovers(finder: UseFinder, sought: Sought): Use[] {
  const home = finder.findFile(sought.path);
  const name = lastName(sought.name);
  const isMember = name !== sought.name;
  const mayStillProvide =
    home &&
    !isMember &&
    (PROVIDES_ANY_NAME.test(home.text) ||
      findMentions(home, name).some(({ after, isImport }) => isImport || !after.startsWith('(')));
  const owner = home && isMember ? findMentions(home, sought.name.split('.').at(-2) ?? '') : [];
  const mayInherit = owner.some(
    ({ before, after }) => /\b(?:class|struct|interface) $/.test(before) && HAS_BASE.test(after),
  );
  return mayStillProvide || mayInherit || !finder.findDeclarations(sought).next().done ? [] : finder.findUses(sought);
}

function findUnfitCalls(
  finder: UseFinder,
  sought: Sought,
  parameters: NonNullable<ChangedDeclaration['parameters']>,
): Use[] {
  const home = finder.findFile(sought.path);
  const [declared, overload] = finder.findDeclarations(sought);
  if (!home || !declared || overload) return [];
  // A decorator may supply arguments of its own.
  const lines = home.text.split('\n').slice(0, declared.line - 1);
  const above = lines.findLast((text) => !/^\s*(?:#|\/\/)/.test(text) && !HARMLESS_DECORATOR.test(text));
  if (/^\s*[@)]/.test(above ?? '')) return [];
  return finder
    .findUses(sought)
    .filter(({ args }) => args && fits(args, parameters.old) === true && fits(args, parameters.new) === false);
}

/** Returns undefined where the call does not show how many arguments it passes. */
function fits(args: readonly string[], parameters: readonly Parameter[]): boolean | undefined {
  if (args.some((each) => /^\*|\.\.\.|<\w.*[^>]$|^lambda|^\|/.test(each))) return undefined;
  const named = args.flatMap((each) => /^(\w+) ?=(?![=>])/.exec(each)?.[1] ?? []);
  const positional = args.length - named.length;
  const plain = parameters.filter(({ isRest }) => !isRest);
  const hasRest = plain.length < parameters.length;
  // In Go one call's results can be all the arguments of another.
  if (positional === 1 && args[0]?.endsWith(')') && plain.length > 1) return undefined;
  const isGiven = ({ name, isOptional }: Parameter, index: number): boolean =>
    isOptional || index < positional || named.includes(name);
  const isKnown = (name: string): boolean => plain.some((each) => each.name === name);
  return plain.every(isGiven) && (hasRest || (positional <= plain.length && named.every(isKnown)));
}
