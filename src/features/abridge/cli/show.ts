// Prints a reading, with its summary, in the form that the output flags ask for.
import { Option, type Command } from 'commander';
import picocolors from 'picocolors';
import { count, listSome } from '../../../core/common/words.ts';
import { escapeForTerminal, escapeLabel } from '../../../core/diff/escape.ts';
import { rowSide, toSpans } from '../../../core/diff/model.ts';
import type { AbridgedDiff } from '../../../core/reading/abridged-diff.ts';
import { changedWords } from '../../../core/reading/changed-words.ts';
import { rowText } from '../../../core/reading/display.ts';
import { layOut, type ReadingRow } from '../../../core/reading/layout.ts';
import { toText } from '../../../core/reading/text.ts';
import { isInteractive, joinLines, print, printWithPager, say } from '../../../platform/terminal/output.ts';
import { readingToJson } from '../../reading/json.ts';
import { describeChapter, layOutOverview } from '../../reading/overview-rows.ts';
import { buildOverview } from '../../reading/overview.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeUnparsed, type Receipt } from '../../reading/receipt.ts';
import { describeNotes, describeScope, describeSettings, describeTime } from '../../reading/summary.ts';
import { describePageSecrets } from '../../review/exports.ts';
import type { ReviewState } from '../../review/review-store.ts';
import { describeSince } from '../../review/text.ts';
import type { VisitReader } from '../../review/visits.ts';
import { formatHtmlPage } from '../html/page.ts';
import { describeFolded, describeModelRun, describeOutcome } from '../outcome.ts';
import { addJson, type JsonOption } from './command.ts';
import { formatCommandLine } from './selection.ts';

export interface OutputOptions extends JsonOption {
  readonly html?: boolean;
  readonly color: 'auto' | 'always' | 'never';
  readonly pager: boolean;
}

type Colours = ReturnType<typeof picocolors.createColors>;

const NUMBER_WIDTH = 5;
const MAX_RANGES = 20;

export function addOutput(command: Command): void {
  addJson(command.optionsGroup('Output:'));
  command
    .addOption(new Option('--html', 'print one self-contained HTML page').conflicts('json'))
    .addOption(new Option('--color <when>', 'use colour').choices(['auto', 'always', 'never']).default('auto'))
    .option('--no-pager', 'do not use a pager');
}

export function detectReader({ json }: JsonOption): VisitReader {
  return json ? 'json' : process.stdout.isTTY ? 'terminal' : 'command';
}

export async function showHtml(reading: Reading, state: ReviewState): Promise<void> {
  const secrets = describePageSecrets(reading, state);
  if (secrets) say(secrets);
  await print(formatHtmlPage(reading, state));
  say(summarise(reading));
}

export async function showReading(reading: Reading, { json, color, pager }: OutputOptions): Promise<void> {
  if (json) return print(readingToJson(reading));
  const summary = summarise(reading);
  if (!process.stdout.isTTY && color !== 'always') {
    await print(joinLines(toText(reading.abridged).lines.map(escapeForTerminal)));
    return say(summary);
  }
  const isColoured = color === 'auto' ? isInteractive(process.stdout) && !process.env.NO_COLOR : color === 'always';
  const body = paintDiff(reading.abridged, picocolors.createColors(isColoured));
  // The summary comes first, so that the reader learns what is missing before the diff and not after the pager closes.
  const text = body === '' ? `${summary}\n` : `${summary}\n\n${body}`;
  return isInteractive(process.stdout) && pager ? printWithPager(text, process.env) : print(text);
}

/** Returns the text for a person, with line numbers and emphasis on changed words. */
function paintDiff(abridged: AbridgedDiff, colours: Colours): string {
  let chapterAbove: string | undefined;
  return layOut(abridged, { listWarnings: () => [] })
    .map((row, index) => {
      const chapter = row.kind === 'file' ? describeChapter(abridged, row.part) : chapterAbove;
      const title = chapter === chapterAbove ? '' : `${colours.bold(colours.underline(chapter))}\n\n`;
      chapterAbove = chapter;
      const number = row.kind === 'line' ? String(row.row[rowSide(row.row)]) : '';
      const gutter = row.kind === 'file' ? (index > 0 ? '\n' : '') : `${colours.dim(number.padStart(NUMBER_WIDTH))} `;
      const label = row.kind === 'hunk' && abridged.asides.labels.get(row.hunk.hunk);
      return `${gutter}${title}${paintRow(row, colours)}${label ? ` ${colours.yellow(label)}` : ''}\n`;
    })
    .join('');
}

function paintRow(row: ReadingRow, colours: Colours): string {
  const text = rowText(row);
  if (row.kind !== 'line') {
    const { bold, cyan, yellow, dim, magenta } = colours;
    const note = text.startsWith('⚠') ? yellow : magenta;
    return { envelope: dim, file: bold, fact: yellow, raw: String, hunk: cyan, marker: magenta, note }[row.kind](text);
  }
  if (row.row.kind === 'context') return text;
  let painted = '';
  let from = 0;
  for (const [start, end] of row.text === row.row.text ? changedWords(row.entry.file, row.hunk.hunk, row.row) : []) {
    painted += text.slice(from, start + 1) + colours.inverse(text.slice(start + 1, end + 1));
    from = end + 1;
  }
  return (row.row.kind === 'added' ? colours.green : colours.red)(painted + text.slice(from));
}

function summarise(reading: Reading): string {
  const { capture, receipt, since, folds } = reading;
  return [
    describeScope(capture.scope),
    ...(since ? [describeSince(since)] : []),
    `${describeOutcome(receipt)} (${describeTime(receipt.elapsedMs)}). ${describeFolded(receipt)}`.trimEnd(),
    ...describeSettings(receipt.settings),
    ...describeNotes(receipt),
    ...describeUnparsed(folds.unparsed.filter(({ why }) => why === 'too complex')).map(escapeLabel),
    ...listRestoredPlanLines(receipt),
    ...describeModelRun(receipt),
    ...describeResuming(receipt),
    ...describeForgeThreads(reading),
    ...capture.scope.offers.map(({ label, selection }) => `${label}: ${formatCommandLine(selection)}`),
    ...(reading.abridged.order.length > 0
      ? ['', ...layOutOverview(buildOverview(reading)).map(({ text }) => text)]
      : []),
  ].join('\n');
}

function describeForgeThreads({ pull }: Reading): string[] {
  const open = pull?.threads.filter(({ resolved }) => !resolved).length;
  return pull && open ? [`${count(open, 'open thread')}: abridge comments --pr ${pull.url}`] : [];
}

/** Lists what guards put back in the plan's own line numbers, so that its author can correct it. */
function listRestoredPlanLines({ guards }: Receipt): string[] {
  return guards.flatMap(({ by, guard, diffLines }) => {
    const ranges = toSpans(diffLines).map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`));
    return by === 'plan' ? `  Diff lines ${listSome(ranges, MAX_RANGES)}: ${guard}` : [];
  });
}

function describeResuming({ model, usage }: Receipt): string[] {
  const codes = model?.partitions.flatMap(({ failure }) => failure?.code ?? []) ?? [];
  if (codes.length === 0 || usage.period !== 'current') return [];
  return [
    `To resume, run the same command with --resume${codes.includes('budget_exhausted') ? ' and a higher limit' : ''}.`,
  ];
}
