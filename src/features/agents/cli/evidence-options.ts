// The flags of the commands that give evidence in pages.
import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';
import { collect } from '../../refine/cli/options.ts';
import { snapshotName } from '../../review/cli/options.ts';
import { ENTRY_KINDS, entryKindSchema, type EntryKind } from '../evidence/entries.ts';
import { treeSchema } from '../evidence/trees.ts';

export const SELECTION_FLAGS = ['base', 'staged', 'worktree', 'includeUncommitted', 'patch', 'include', 'exclude'];

export const evidenceOptionsSchema = z.object({
  /** `--snapshot`, where it stands in for a selection and does not check one. */
  stored: z.string().optional(),
  only: z.array(z.string()).default([]),
  kind: z.array(entryKindSchema).optional(),
  cursor: z.string().optional(),
  tree: treeSchema.optional(),
  lines: z.tuple([z.number(), z.number().nullable()]).optional(),
  path: z.string().optional(),
});

function collectKinds(value: string, earlier: EntryKind[] = []): EntryKind[] {
  const kinds = z.array(entryKindSchema).safeParse(value.split(',').map((each) => each.trim())).data;
  if (!kinds) throw new InvalidArgumentError(`The kinds are ${ENTRY_KINDS.join(', ')}.`);
  return [...earlier, ...kinds];
}

function lineRange(value: string): [number, number | null] {
  const [, start, dash, end] = /^([1-9]\d*)(?:(-)([1-9]\d*)?)?$/.exec(value) ?? [];
  if (!start) throw new InvalidArgumentError('Give 10, 10-40, or 10- to read on from there.');
  return [Number(start), end ? Number(end) : dash ? null : Number(start)];
}

function addCursor(command: Command): Command {
  return command.option('--cursor <cursor>', 'the "next" of the page before');
}

export function addStored(command: Command): Command {
  return command.requiredOption('--snapshot <id>', 'from "abridge inventory"; 8 characters or more', snapshotName);
}

function addTree(command: Command): Command {
  return addStored(command).addOption(
    new Option('--tree <tree>', 'after the change unless given').choices(treeSchema.options),
  );
}

export function addStoredSelection(command: Command): Command {
  return command
    .addOption(
      new Option('--snapshot <id>', 'a stored snapshot, in place of a selection')
        .argParser(snapshotName)
        .conflicts(SELECTION_FLAGS),
    )
    .on('option:snapshot', (id: string) => command.setOptionValue('stored', id));
}

export function addInventoryOptions(command: Command): Command {
  return addCursor(command).option(
    '--kind <kinds>',
    `any of ${ENTRY_KINDS.join(', ')}; the first three unless given`,
    collectKinds,
  );
}

export function addPacketOptions(command: Command): Command {
  return command
    .option('--only <file>', "only these files: an inventory's id, or a glob", collect)
    .option('--never-send <glob>', 'withhold these files', collect);
}

export function addEvidenceOptions(command: Command): Command {
  return addCursor(addStored(command)).argument('<id>', 'an entry of the inventory');
}

export function addFileOptions(command: Command): Command {
  return addTree(command)
    .argument('<path>', "a file or folder, from the repository's root")
    .option('--lines <range>', 'such as 10-40', lineRange);
}

export function addSearchOptions(command: Command): Command {
  return addTree(command)
    .argument('<text>', 'exact text, not a pattern')
    .option('--path <path>', 'only in this file or folder');
}
