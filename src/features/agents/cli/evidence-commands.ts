// The commands that give an agent, or a script, a change a little at a time.
import { count, formatNumber } from '../../../core/common/words.ts';
import { escapeForTerminal, escapeLabel } from '../../../core/diff/escape.ts';
import { decodeText } from '../../../core/diff/text.ts';
import type { Options } from '../../../hosts/cli/options.ts';
import { print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import { captureSelection } from '../../abridge/abridge.ts';
import { settingsIn, type CommandHost, type Handler } from '../../abridge/cli/local.ts';
import { neverSendAsMeant } from '../../abridge/cli/never-send.ts';
import { selectionFrom } from '../../abridge/cli/selection.ts';
import { readingToJson, toJson } from '../../reading/json.ts';
import { capabilities as describeCapabilities } from '../capabilities.ts';
import { evidence as evidencePage } from '../evidence/evidence.ts';
import { inventory as inventoryPage, inventoryQuerySchema, type ListedEntry } from '../evidence/inventory.ts';
import { lookText } from '../evidence/look.ts';
import { packet as packetOf, type PacketRequest } from '../evidence/packet.ts';
import { subjectOf, withholding, type Subject } from '../evidence/subject.ts';
import { askTree } from '../evidence/trees.ts';

export const capabilities: Handler = async ({ json }) => {
  const all = describeCapabilities();
  const operations = all.operations.map(({ name, schema, does }) => `  ${name.padEnd(13)}${schema.padEnd(24)}${does}`);
  const backends = all.backends.map(
    ({ name, availableIn, enforces, abilities }) =>
      `  ${name.padEnd(13)}in the ${availableIn.join(' and the ')}; reports usage ${abilities.reportsUsage}; enforces every limit but: ${weakIn(enforces)}`,
  );
  const agents = all.agents.map(
    ({ name, enforces }) =>
      `  ${name.padEnd(13)}for explain; coverage and usage are not observed; enforces every limit but: ${weakIn(enforces)}`,
  );
  const runners = ['Backends:', ...backends, 'Agents:', ...agents].map((line) => line.replaceAll('_', ' '));
  await print(json ? toJson(all) : asLines([`Abridge ${all.version}`, 'Operations:', ...operations, ...runners]));
  return 'complete';
};

export const inventory: Handler = async (options, host) => {
  const query = inventoryQuerySchema.parse({ kinds: options.kind, cursor: options.cursor });
  const subject = await selected(options, host);
  const page = await inventoryPage(await withholding(subject, { workingFolder: process.cwd() }, host), query);
  const { scope, snapshot, totals, diagnostics, entries, next } = page;
  const size = `${count(totals.files, 'file')}, ${count(totals.hunks, 'hunk')}, +${formatNumber(totals.added)} -${formatNumber(totals.removed)}`;
  const lines = [
    `${scope.title}: ${size}`,
    `Snapshot ${snapshot.id}`,
    ...diagnostics.map(({ message }) => message),
    ...entries.map(entryLine),
  ];
  sayInPassing('');
  await print(options.json ? toJson(page) : asLines(lines.map(escapeLabel)));
  if (!options.json) sayHowToGoOn(next);
  return page.outcome;
};

export const evidence: Handler = async (options, host) => {
  const page = await evidencePage(await storedSubject(options, host), {
    id: options.argument ?? '',
    cursor: options.cursor,
  });
  const text = decodeText(Buffer.from(page.text, page.encoding));
  sayInPassing('');
  await print(options.json ? toJson(page) : text.split('\n').map(escapeForTerminal).join('\n'));
  if (!options.json) sayHowToGoOn(page.next);
  return 'complete';
};

export const look: Handler = async (options, host) => {
  const reading = await (await selected({ ...options, depth: 'none' }, host)).read();
  sayInPassing('');
  await print(options.json ? readingToJson(reading) : lookText(reading));
  return reading.receipt.outcome;
};

export const packet: Handler = async (options, host) => {
  const { subject, request } = await packetAsAsked(options, host);
  const made = await packetOf(subject, request, host);
  sayInPassing('');
  await print(options.json ? toJson(made) : made.text);
  return made.outcome;
};

export async function packetAsAsked(
  options: Options,
  host: CommandHost,
): Promise<{ subject: Subject; request: PacketRequest & { workingFolder: string } }> {
  const subject = await selected({ ...options, depth: 'mechanical' }, host);
  const neverSend = neverSendAsMeant(options.neverSend, subject);
  return { subject, request: { only: options.only, neverSend, workingFolder: process.cwd() } };
}

export const file: Handler = (options, host) => {
  const [start, end] = options.lines ?? [];
  return printTree('read_file', { path: options.argument, start_line: start, end_line: end }, options, host);
};

export const search: Handler = (options, host) =>
  printTree('search', { text: options.argument, path: options.path }, options, host);

async function printTree(
  tool: 'read_file' | 'search',
  input: object,
  options: Options,
  host: CommandHost,
): ReturnType<Handler> {
  const question = { tool, input: { ...input, tree: options.tree }, workingFolder: process.cwd() };
  const answer = await askTree(await storedSubject(options, host), question, host);
  await print(options.json ? toJson(answer) : asLines([`${answer.status}: ${answer.note}`, ...answer.lines]));
  return answer.status === 'complete' ? 'complete' : 'partial';
}

async function selected(options: Options, host: CommandHost): Promise<Subject> {
  const capture = await captureSelection(process.cwd(), await selectionFrom(options, host.signal, say), host);
  return subjectOf(capture, settingsIn(options), host);
}

/** For the commands whose argument is no revision. */
export function storedSubject(options: Options, host: CommandHost): Promise<Subject> {
  return selected({ ...options, argument: undefined, stored: options.snapshot }, host);
}

function weakIn(enforces: Readonly<Record<string, string>>): string {
  return Object.entries(enforces)
    .flatMap(([limit, support]) => (support === 'supported' ? [] : `${limit} ${support}`))
    .join(', ');
}

function entryLine({ id, kind, diffLines, ...facts }: ListedEntry): string {
  const words = Object.entries({ ...facts, diffLines }).flatMap(([name, value]) =>
    value === null ? [] : `${name}=${JSON.stringify(value)}`,
  );
  return `${id} ${kind} ${words.join(' ')}`;
}

function sayHowToGoOn(next: string | null): void {
  if (next !== null) say(`There is more: add --cursor ${next}`);
}

function asLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
