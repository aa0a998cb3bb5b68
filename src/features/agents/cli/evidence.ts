// The commands that give an agent, or a script, a change a little at a time.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeForTerminal, escapeLabel } from '../../../core/diff/escape.ts';
import { decodeText } from '../../../core/diff/text.ts';
import type { Depth } from '../../../core/fold/settings.ts';
import { joinLines, print, say } from '../../../platform/terminal/output.ts';
import { captureSelection } from '../../abridge/abridge.ts';
import {
  addJson,
  choiceCollector,
  collect,
  type CliCommand,
  type CommandHost,
  type CommandOutcome,
  type JsonOption,
} from '../../abridge/cli/command.ts';
import {
  addRules,
  addStoredSelection,
  expandNeverSend,
  parseSnapshotId,
  readStoredSelection,
  toSettings,
  type RuleOptions,
  type StoredSelectionOptions,
} from '../../abridge/cli/selection.ts';
import { readingToJson, toJson } from '../../reading/json.ts';
import { formatLook, getEvidencePage } from '../evidence/evidence.ts';
import {
  ENTRY_KINDS,
  getMaskedInventoryPage,
  inventoryQuerySchema,
  type EntryKind,
  type InventoryPage,
  type ListedEntry,
} from '../evidence/inventory.ts';
import { buildPacket, type PacketRequest } from '../evidence/packet.ts';
import { createSubject, queryTree, treeSchema, type EvidenceSubject } from '../evidence/subject.ts';

export type SnapshotOptions = JsonOption & { readonly snapshot: string };
export type PacketOptions = JsonOption &
  StoredSelectionOptions & { readonly only?: string[]; readonly neverSend?: string[] };
type PageOptions = JsonOption & RuleOptions & { readonly cursor?: string };
type InventoryOptions = PageOptions & StoredSelectionOptions & { readonly kind?: EntryKind[] };
type TreeOptions = SnapshotOptions & { readonly tree?: 'before' | 'after' };
/** An end of null reads on to the end of the file. */
type LineRange = [start: number, end: number | null];

export function addEvidenceCommands(program: CliCommand): void {
  program
    .operation('inventory')
    .option('--kind <kinds>', `any of ${ENTRY_KINDS.join(', ')}; the first three unless given`, collectKinds)
    .use(addCursor, addJson, addStoredSelection, addRules)
    .handle(async (host, revision: string | undefined, options: InventoryOptions) => {
      const query = inventoryQuerySchema.parse({ kinds: options.kind, cursor: options.cursor });
      const subject = await selectSubject(revision, options, host);
      const page = await getMaskedInventoryPage(subject, query, { workingFolder: process.cwd() }, host);
      await printPage(page, formatInventory(page), options);
      return page.outcome;
    });

  program
    .operation('evidence', 'They come from the stored snapshot, a page at a time, and are exact only with --json.')
    .argument('<id>', 'an entry of the inventory')
    .use(addSnapshot, addCursor, addJson, addRules)
    .handle(async (host, id: string, options: PageOptions & SnapshotOptions) => {
      const page = await getEvidencePage(await selectSubject(undefined, options, host), { id, cursor: options.cursor });
      await printPage(page, escapeLines(decodeText(Buffer.from(page.text, page.encoding))), options);
      return 'complete';
    });

  program
    .operation('look')
    .use(addJson, addStoredSelection)
    .handle(async (host, revision: string | undefined, options: JsonOption & StoredSelectionOptions) => {
      const subject = await selectSubject(revision, { ...options, depth: 'none' }, host);
      const reading = await subject.read();
      await print(options.json ? readingToJson(reading) : formatLook(reading));
      return reading.receipt.outcome;
    });

  program
    .operation('packet')
    .use(addPacketOptions)
    .handle(async (host, revision: string | undefined, options: PacketOptions) => {
      const { subject, request } = await preparePacket(revision, options, host);
      const result = await buildPacket(subject, request, host);
      await print(options.json ? toJson(result) : result.text);
      return result.outcome;
    });

  program
    .operation('file', "For a folder, it lists the folder's names.")
    .argument('<path>', "a file or folder, from the repository's root")
    .option('--lines <range>', 'such as 10-40', parseLineRange)
    .use(addTreeOptions)
    .handle((host, path: string, options: TreeOptions & { readonly lines?: LineRange }) => {
      const [start, end] = options.lines ?? [];
      return printTreeAnswer('read_file', { path, start_line: start, end_line: end }, options, host);
    });

  program
    .operation('search')
    .argument('<text>', 'exact text, not a pattern')
    .option('--path <path>', 'only in this file or folder')
    .use(addTreeOptions)
    .handle((host, text: string, options: TreeOptions & { readonly path?: string }) =>
      printTreeAnswer('search', { text, path: options.path }, options, host),
    );
}

export function addSnapshot(command: Command): void {
  command.requiredOption('--snapshot <id>', 'from "abridge inventory"; 8 characters or more', parseSnapshotId);
}

export function addPacketOptions(command: CliCommand): void {
  command
    .option('--only <file>', "only these files: an inventory's id, or a glob", collect)
    .option('--never-send <glob>', 'withhold these files', collect)
    .use(addJson, addStoredSelection);
}

function addCursor(command: Command): void {
  command.option('--cursor <cursor>', 'the "next" of the page before');
}

function addTreeOptions(command: CliCommand): void {
  const tree = new Option('--tree <tree>', 'after the change unless given').choices(treeSchema.options);
  command.addOption(tree).use(addSnapshot, addJson);
}

function collectKinds(list: string, earlier: string[] = []): string[] {
  const collectKind = choiceCollector('kinds', ENTRY_KINDS);
  return list.split(',').reduce((kinds, kind) => collectKind(kind.trim(), kinds), earlier);
}

function parseLineRange(value: string): LineRange {
  const [, start, dash, end] = /^([1-9]\d*)(?:(-)([1-9]\d*)?)?$/.exec(value) ?? [];
  if (!start) throw new InvalidArgumentError('Give 10, 10-40, or 10- to read on from there.');
  return [Number(start), end ? Number(end) : dash ? null : Number(start)];
}

export async function selectSubject(
  revision: string | undefined,
  options: StoredSelectionOptions & RuleOptions,
  host: CommandHost,
): Promise<EvidenceSubject> {
  const selection = await readStoredSelection(revision, options, host.signal);
  return createSubject(await captureSelection(process.cwd(), selection, host), toSettings(options), host);
}

export async function preparePacket(
  revision: string | undefined,
  options: PacketOptions,
  host: CommandHost,
  depth: Depth = 'outline',
): Promise<{ subject: EvidenceSubject; request: PacketRequest & { workingFolder: string } }> {
  const subject = await selectSubject(revision, { ...options, depth }, host);
  const neverSend = expandNeverSend(options.neverSend, subject);
  return { subject, request: { only: options.only ?? [], neverSend, workingFolder: process.cwd() } };
}

export function escapeLines(text: string): string {
  return text.split('\n').map(escapeForTerminal).join('\n');
}

async function printPage(page: { readonly next: string | null }, text: string, { json }: JsonOption): Promise<void> {
  await print(json ? toJson(page) : text);
  if (!json && page.next !== null) say(`There is more: add --cursor ${page.next}`);
}

async function printTreeAnswer(
  tool: 'read_file' | 'search',
  input: object,
  options: TreeOptions,
  host: CommandHost,
): Promise<CommandOutcome> {
  const question = { tool, input: { ...input, tree: options.tree }, workingFolder: process.cwd() };
  const answer = await queryTree(await selectSubject(undefined, options, host), question, host);
  await print(options.json ? toJson(answer) : joinLines([`${answer.status}: ${answer.note}`, ...answer.lines]));
  return answer.status === 'complete' ? 'complete' : 'partial';
}

function formatInventory({ scope, snapshot, totals, diagnostics, entries }: InventoryPage): string {
  const changes = `+${formatNumber(totals.added)} -${formatNumber(totals.removed)}`;
  const lines = [
    `${scope.title}: ${count(totals.files, 'file')}, ${count(totals.hunks, 'hunk')}, ${changes}`,
    `Snapshot ${snapshot.id}`,
    ...diagnostics.map(({ message }) => message),
    ...entries.map(formatEntry),
  ];
  return joinLines(lines.map(escapeLabel));
}

function formatEntry({ id, kind, diffLines, ...facts }: ListedEntry): string {
  const fields = Object.entries({ ...facts, diffLines }).filter(([, value]) => value !== null);
  return `${id} ${kind} ${fields.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(' ')}`;
}
