// What every command is built from: Commander's `Command` with our conventions, and parsers for flag values.
import { Command, CommanderError, Help, InvalidArgumentError, type ParseOptionsResult } from 'commander';
import { refuse } from '../../../core/common/errors.ts';
import { formatNumber } from '../../../core/common/words.ts';
import { OPERATIONS, type OperationName } from '../../agents/capabilities.ts';
import type { Host } from '../../reading/host.ts';
import type { Receipt } from '../../reading/receipt.ts';

export type CommandHost = Host & { readonly signal: AbortSignal };
export type CommandOutcome = Receipt['outcome'] | 'failed' | 'findings';
export type CommandJob = (host: CommandHost) => Promise<CommandOutcome>;
/** After the host come the command's arguments and then its options, all of which Commander has checked. */
export type CommandHandler = (host: CommandHost, ...args: never[]) => Promise<CommandOutcome>;

export interface JsonOption {
  readonly json?: boolean;
}

const MAX_HELP_WIDTH = 100;
const MAX_VALUE_LENGTH = 1000;

export class CliCommand extends Command {
  declare parent: CliCommand | null;
  declare commands: readonly Command[];
  private job: CommandJob | undefined;

  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  /** Adds the subcommand for an operation. Its own help page shows `details` after the operation's description. */
  operation(name: OperationName, details?: string): CliCommand {
    return this.command(name.replace(/^.* /, '')).describe(OPERATIONS[name].does, details);
  }

  describe(summary: string, details = ''): this {
    return this.summary(summary).description(`${capitalize(summary)}. ${details}`.trimEnd());
  }

  /** Applies functions that add options or subcommands. */
  use(...steps: ((command: CliCommand) => unknown)[]): this {
    for (const step of steps) step(this);
    return this;
  }

  /** Takes the place of `action`, which can neither be given a host nor return an outcome. */
  handle(handler: CommandHandler): this {
    return this.action((...args: unknown[]) => {
      this.root.job = (host) => handler(host, ...(args as never[]));
    });
  }

  /** Returns the chosen handler without running it, or undefined if the help or the version was printed. */
  parseJob(args: readonly string[]): CommandJob | undefined {
    try {
      this.parse(args, { from: 'user' });
    } catch (error) {
      if (!(error instanceof CommanderError && error.exitCode === 0)) throw error;
    }
    return this.job;
  }

  /**
   * Commander looks for a subcommand even after a flag or `--`, where the word may be a branch with the same name.
   * A command that takes an argument therefore keeps its subcommands only for the help, unless the first word is one.
   */
  override parseOptions(args: string[]): ParseOptionsResult {
    const { commands } = this;
    if (this.registeredArguments.length > 0 && !commands.some((command) => command.name() === args[0])) {
      this.configureHelp({ ...this.configureHelp(), visibleCommands: () => [...commands] });
      this.commands = [];
    }
    return super.parseOptions(args);
  }

  /** Turns Commander's message into a refusal that points at this command's help. */
  override error(message: string): never {
    const cause = capitalize(message.replace(/^error: /, '')).replace(/\.?\n|\.?$/, '. ');
    refuse(`${cause.trim()} See "${this.fullName} --help".`);
  }

  private get root(): CliCommand {
    return this.parent?.root ?? this;
  }

  private get fullName(): string {
    return this.parent ? `${this.parent.fullName} ${this.name()}` : this.name();
  }
}

/** Returns the root command, whose settings its subcommands inherit. */
export function createProgram(): CliCommand {
  return new CliCommand('abridge')
    .enablePositionalOptions()
    .exitOverride()
    .helpOption('-h, --help', 'print this help')
    .configureOutput({ getOutHelpWidth: () => Math.min(process.stdout.columns || Infinity, MAX_HELP_WIDTH) })
    .configureHelp({ subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', '') });
}

export function addJson(command: Command): void {
  command.option('--json', 'print one JSON document');
}

export function textParser(maxLength: number): (value: string) => string {
  return (value) => {
    if (value.trim() !== '' && value.length <= maxLength) return value;
    throw new InvalidArgumentError(`Give 1 to ${formatNumber(maxLength)} characters.`);
  };
}

/** The parser for a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, textParser(MAX_VALUE_LENGTH)(value)];
}

/** Returns the parser for a repeatable flag whose values are among `choices`. */
export function choiceCollector(noun: string, choices: readonly string[]): typeof collect {
  return (value, earlier = []) => {
    if (choices.includes(value)) return [...earlier, value];
    throw new InvalidArgumentError(`The ${noun} are ${choices.join(', ')}.`);
  };
}

function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
