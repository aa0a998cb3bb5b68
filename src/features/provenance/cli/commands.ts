// `abridge trace` and `abridge reads`. Their handlers are imported only when one runs, to keep start-up fast.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { print, say } from '../../../platform/terminal/output.ts';
import {
  addJson,
  collect,
  createProgram,
  type CliCommand,
  type CommandHost,
  type CommandOutcome,
} from '../../abridge/cli/command.ts';
import { addSelection } from '../../abridge/cli/selection.ts';
import type * as ledgerHandlers from './ledger.ts';
import type { LedgerHost, LedgerStreams } from './ledger.ts';
import type { TraceOptions } from './trace.ts';

type LedgerHandler = (host: LedgerHost, ...args: never[]) => Promise<CommandOutcome>;

const STANDARD_STREAMS: LedgerStreams = { stdin: () => process.stdin, print, say };

export function addTraceCommand(program: CliCommand): void {
  program
    .operation('trace', 'It also says what was read before and run after. Nothing is sent.')
    .option('--unmapped', 'only the hunks that nothing accounts for')
    .use(addJson)
    .optionsGroup('Sources:')
    .option('--transcript <file>', "read an agent's transcript, this once", collect)
    .option('--find-transcripts', "from now on, look for this repository's transcripts in the agents' folders")
    .option('--no-find-transcripts', 'stop looking there')
    .option('--attach <file>', 'remember a transcript, JUnit XML or the JSON of "gh pr view"')
    .option('--commit <commit>', 'the commit that attached results are for, if they do not say')
    .option('--detach <id>', 'forget an attachment')
    .optionsGroup('Links:')
    .addOption(new Option('--accept <id>', 'accept a link').conflicts(['reject', 'reset']))
    .addOption(new Option('--reject <id>', 'reject a link').conflicts('reset'))
    .option('--reset <id>', 'make a link undecided again')
    .option('--note <text>', 'a note on the link that you accept, reject or reset; empty to remove it')
    .use(addSelection)
    .handle(async (host, revision: string | undefined, options: TraceOptions) => {
      const { trace } = await import('./trace.ts');
      return trace(host, revision, options);
    });
}

export function addReadsCommands(program: CliCommand, streams = STANDARD_STREAMS): void {
  const parent = program.operation('reads', 'It holds no prompt and no file text, and needs no repository.');
  // Without a subcommand, Commander would print the whole help as an error.
  parent.configureOutput({ writeErr: () => undefined }).exitOverride((exit) => {
    if (exit.exitCode !== 0) parent.error('Name a command, such as import, status or report.');
    throw exit;
  });
  const add = (usage: string, name: keyof typeof ledgerHandlers, summary: string, details?: string): CliCommand =>
    parent
      .command(usage)
      .describe(summary, details)
      .use(addJson)
      .handle(async ({ env, signal }, ...args) => {
        const handler: LedgerHandler = (await import('./ledger.ts'))[name];
        return handler({ ...streams, env, signal }, ...args);
      });

  parent.commandsGroup('Commands to keep the ledger:');
  add(
    'import <file>',
    'importRun',
    'import a transcript, or skopos.event.v1 lines',
    'Those lines need no flag. - is standard input.',
  )
    .option('--repository <name>', 'what to call the repository', parseName)
    .option('--revision <revision>', 'its revision at the time of the run', parseName)
    .option('--run <id>', 'what to call the run', parseName)
    .option('--task <id>', 'the task that the run attempted; the run unless given', parseName)
    .option('--leaf <entry>', "the last entry of a Pi session's branch", parseName)
    .option(
      '--worktree <folder>',
      "the repository's root then; the transcript's working folder unless given",
      parseName,
    )
    .option('--complete', 'seal the run, which lets it count in related, graph and split-candidates');
  add('status', 'status', 'list the runs');
  add('forget <run>', 'forget', "delete a run's events");

  parent.commandsGroup('Commands to report on runs:');
  add('report <run>', 'report', "total a run's reads and rereads, by file").alias('files');
  add('reads <run>', 'events', "list a run's events").alias('events');
  add('compare <before> <after>', 'compare', "set two runs' reports side by side");
  add('related <path>', 'related', 'list the files that are read with this one').use(addRevision, addSupport);
  add('graph', 'graph', 'list every pair of files that are read together').use(addRevision, addSupport);

  parent.commandsGroup("Commands for an agent's feedback:");
  add(
    'feedback-prompt <run>',
    'feedbackPrompt',
    'print a question about the lines that an agent did not need',
    'Nothing is sent.',
  )
    .option('--agent <id>', 'ask this agent of the run, such as a subagent')
    .option('--session <id>', 'ask the agent of this session');
  add('split-candidates <file>', 'splits', "rank the spans named in agents' answers", '- is standard input.')
    .use(addRevision)
    .option('--min-tasks <count>', 'keep spans named in this many tasks', parseCount, 2)
    .option('--limit <count>', 'list at most this many', parseCount, 10);

  parent.commandsGroup('Help:').helpCommand('help [command]', "print a command's help");
}

/** Runs `abridge reads` in this process, on the caller's streams. */
export async function runReadsCommand(
  args: readonly string[],
  host: CommandHost & LedgerStreams,
): Promise<CommandOutcome> {
  const program = createProgram();
  addReadsCommands(program, host);
  return program.parseJob(['reads', ...args])?.(host) ?? 'complete';
}

function addRevision(command: Command): void {
  command
    .requiredOption('--repository <name>', 'as it was named on import', parseName)
    .requiredOption('--revision <revision>', 'as it was named on import', parseName);
}

function addSupport(command: Command): void {
  command.option('--min-support <count>', 'keep pairs found in this many samples', parseCount, 2);
}

/** This repeats the ledger's `isName`, whose module would build the event schemas at the start of every command. */
function parseName(value: string): string {
  if (value.trim() !== '' && !/\p{Cc}/u.test(value)) return value;
  throw new InvalidArgumentError('It must not be blank or hold a control character.');
}

function parseCount(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 1 up.');
}
