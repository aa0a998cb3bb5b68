// `abridge reads`: the read ledger's commands. They need no repository.
import type { Readable } from 'node:stream';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import * as z from 'zod';
import { refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { toJson } from '../../reading/json.ts';
import { isName } from '../ledger/event.ts';
import { LedgerReader } from '../ledger/reader.ts';
import { comparisonOf, reportOf } from '../ledger/report.ts';
import { ledgerRoot } from '../ledger/store.ts';
import { forgetReads, importReads } from '../reads/importing.ts';
import { bytesOf } from '../reads/input.ts';
import { feedbackPromptFor, graphOf, readsOf, splitCandidates, statusOf } from '../reads/queries.ts';
import * as view from '../reads/text.ts';

export interface Terminal {
  readonly env: NodeJS.ProcessEnv;
  readonly signal: AbortSignal;
  readonly stdin: () => Readable;
  readonly print: (text: string) => Promise<void>;
  readonly say: (line: string) => void;
}

const optionalName = z.string().optional();
const importSchema = z.object({
  repository: optionalName,
  revision: optionalName,
  run: optionalName,
  task: optionalName,
  leaf: optionalName,
  worktree: optionalName,
  complete: z.boolean().optional(),
});
const revisionSchema = z.object({ repository: z.string(), revision: z.string() });
const graphSchema = revisionSchema.extend({ minSupport: z.number() });
const splitsSchema = revisionSchema.extend({ minTasks: z.number(), limit: z.number() });
const agentSchema = z.object({ agent: optionalName, session: optionalName });

export async function reads(args: readonly string[], terminal: Terminal): Promise<'complete' | 'partial'> {
  const { env, signal, stdin, print } = terminal;
  const say = (line: string): void => terminal.say(escapeLabel(line));
  let isPartial = false;
  let current = new Command('abridge reads')
    .description('Keep a ledger of what agents read, and report on it. It holds no prompt and no file text.')
    .configureOutput({ writeErr: () => undefined })
    .exitOverride()
    .hook('preSubcommand', (_, subcommand) => void (current = subcommand));
  const root = current;
  const command = (usage: string, description: string): Command =>
    root.command(usage).description(description).option('--json', 'print one JSON document');
  const show = <T extends object>(document: T, textOf: (document: T) => string): Promise<void> =>
    print(current.getOptionValue('json') ? toJson(document) : textOf(document));
  const answer = async <T extends object>(
    ask: (ledger: LedgerReader) => Promise<T>,
    textOf: (document: T) => string,
  ): Promise<void> => {
    const ledger = await LedgerReader.open(ledgerRoot(env));
    const document = await ask(ledger);
    signal.throwIfAborted();
    ledger.problems.forEach(say);
    isPartial = ledger.problems.length > 0;
    await show(document, textOf);
  };

  command('import <file>', 'Import a transcript, or skopos.event.v1 lines, which need no flag. - is standard input.')
    .option('--repository <name>', 'what to call the repository', asName)
    .option('--revision <revision>', 'its revision at the time of the run', asName)
    .option('--run <id>', 'what to call the run', asName)
    .option('--task <id>', 'the task that the run attempted; the run unless given', asName)
    .option('--leaf <entry>', "the last entry of a Pi session's branch", asName)
    .option('--worktree <folder>', "the repository's root then; the transcript's working folder unless given", asName)
    .option('--complete', 'seal the run, which lets it count in related, graph and split-candidates')
    .action(async (file: string, options: unknown) => {
      const { imported, gaps, notes } = await importReads({ file, stdin, signal }, importSchema.parse(options), env);
      for (const sentence of [...gaps.map(view.gapsSentence), ...notes]) if (sentence) say(sentence);
      await show(imported, view.importText);
    });
  command('reads <run>', "List a run's events.")
    .alias('events')
    .action((run: string) => answer((ledger) => readsOf(ledger, run), view.eventsText));
  command('report <run>', "Total a run's reads and rereads, by file.")
    .alias('files')
    .action((run: string) => answer(async (ledger) => reportOf(await ledger.run(run)), view.reportText));
  command('compare <before> <after>', "Set two runs' reports side by side.").action((before: string, after: string) =>
    answer(
      async (ledger) => comparisonOf(reportOf(await ledger.run(before)), reportOf(await ledger.run(after))),
      view.comparisonText,
    ),
  );
  command('status', 'List the runs.').action(() => answer(statusOf, view.statusText));
  addSupport(command('related <path>', 'List the files that are read with this one.')).action(
    (source: string, options: unknown) =>
      answer((ledger) => graphOf(ledger, { ...graphSchema.parse(options), source }), view.graphText),
  );
  addSupport(command('graph', 'List every pair of files that are read together.')).action((options: unknown) =>
    answer((ledger) => graphOf(ledger, graphSchema.parse(options)), view.graphText),
  );
  command('feedback-prompt <run>', 'Print a question for the agent: which lines did it not need? Nothing is sent.')
    .option('--agent <id>', 'ask this agent of the run, such as a subagent')
    .option('--session <id>', 'ask the agent of this session')
    .action((run: string, options: unknown) =>
      answer((ledger) => feedbackPromptFor(ledger, run, agentSchema.parse(options)), view.promptText),
    );
  addRevision(command('split-candidates <file>', "Rank the spans named in agents' answers. - is standard input."))
    .option('--min-tasks <count>', 'keep spans named in this many tasks', asCount, 2)
    .option('--limit <count>', 'list at most this many', asCount, 10)
    .action((file: string, options: unknown) =>
      answer(
        (ledger) =>
          splitCandidates(ledger, { bytes: bytesOf({ file, stdin, signal }), signal }, splitsSchema.parse(options)),
        view.splitsText,
      ),
    );
  command('forget <run>', "Delete a run's events.").action(async (run: string) =>
    show(await forgetReads(run, env, signal), view.forgottenText),
  );

  try {
    await root.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0)
      refuse(`${causeOf(error)} See "abridge reads ${current === root ? '' : `${current.name()} `}--help".`);
  }
  return isPartial ? 'partial' : 'complete';
}

function addRevision(command: Command): Command {
  return command
    .requiredOption('--repository <name>', 'as it was named on import', asName)
    .requiredOption('--revision <revision>', 'as it was named on import', asName);
}

function addSupport(command: Command): Command {
  return addRevision(command).option('--min-support <count>', 'keep pairs found in this many samples', asCount, 2);
}

function asName(value: string): string {
  if (!isName(value)) throw new InvalidArgumentError('It must not be blank or hold a control character.');
  return value;
}

function asCount(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(value);
}

function causeOf({ code, message }: CommanderError): string {
  if (code === 'commander.help') return 'Name a command, such as import, status or report.';
  return message
    .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
    .replace(/\.?\n|\.?$/, '. ')
    .trim();
}
