import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import * as z from 'zod';
import { version } from '../../../package.json';
import { Refusal } from '../../core/common/errors.ts';
import { depthSchema, RULE_NAMES, ruleNameSchema } from '../../core/fold/settings.ts';
import { OPERATIONS, type OperationName } from '../../features/agents/capabilities.ts';
import {
  addHandoff,
  addMcpOptions,
  addProposeOptions,
  addWriter,
  agentOptionsSchema,
} from '../../features/agents/cli/agent-options.ts';
import {
  addEvidenceOptions,
  addFileOptions,
  addInventoryOptions,
  addPacketOptions,
  addSearchOptions,
  addStoredSelection,
  evidenceOptionsSchema,
} from '../../features/agents/cli/evidence-options.ts';
import {
  addAuditName,
  addAuditOptions,
  addFindingsOptions,
  addPart,
  addSteering,
  auditOptionsSchema,
} from '../../features/audit/cli/options.ts';
import { addTraceOptions, traceOptionsSchema } from '../../features/provenance/cli/trace-options.ts';
import {
  addAgentOptions,
  addModelOptions,
  collect,
  MODEL_GROUP,
  modelOptionsSchema,
} from '../../features/refine/cli/options.ts';
import {
  addCommentOptions,
  addFormat,
  addMarkOptions,
  addSince,
  addSnapshotCheck,
  reviewOptionsSchema,
} from '../../features/review/cli/options.ts';

const commandSchema = z.custom<OperationName>((name) => typeof name === 'string' && Object.hasOwn(DEFINITIONS, name));
const subcommandSchema = commandSchema.refine((name) => name !== 'read');

const optionsSchema = modelOptionsSchema.extend({
  ...reviewOptionsSchema.shape,
  ...evidenceOptionsSchema.shape,
  ...agentOptionsSchema.shape,
  ...traceOptionsSchema.shape,
  ...auditOptionsSchema.shape,
  command: commandSchema,
  /** A revision, a run, an entry, a path or a text, as the command has it. */
  argument: z.string().optional(),
  secondArgument: z.string().optional(),
  base: z.string().optional(),
  staged: z.boolean().default(false),
  worktree: z.boolean().default(false),
  includeUncommitted: z.boolean().default(false),
  patch: z.string().optional(),
  continue: z.string().optional(),
  include: z.array(z.string()).optional(),
  exclude: z.array(z.string()).optional(),
  depth: depthSchema.optional(),
  disableRule: z.array(ruleNameSchema).optional(),
  alwaysShow: z.array(z.string()).optional(),
  alwaysFold: z.array(z.string()).optional(),
  plan: z.string().optional(),
  json: z.boolean().default(false),
  html: z.boolean().default(false),
  color: z.enum(['auto', 'always', 'never']).default('auto'),
  pager: z.boolean().default(true),
});
export type Options = z.infer<typeof optionsSchema>;

const OTHER_COMMANDS = Object.entries(OPERATIONS).flatMap(([name, { does }]) =>
  name === 'read' ? [] : `  abridge ${name.padEnd(23)}${does}`,
);
const EXAMPLES = `
Other commands, each with its own --help:
${OTHER_COMMANDS.join('\n')}

Examples:
  abridge                        the current branch, from its merge base
  abridge --base release         the same, against a base of your choice
  abridge --include-uncommitted  the branch with its uncommitted work
  abridge topic                  another branch
  abridge HEAD~2                 one commit
  abridge v1.0..v1.1             a range
  abridge --exclude vendor       without a folder
  abridge --staged               what you are about to commit
  gh pr diff 12 | abridge        a patch from a pipe
  abridge --since-last           only what is new since you last looked
  abridge --html > review.html   one page to hand over
  abridge --depth none           the full diff
  abridge --backend anthropic    let a model fold further; reads ANTHROPIC_API_KEY
  abridge -- plan                a branch that has a command's name

Rows that start with ~ or ▸ say what was folded, and why.

Exit codes: 0 complete, 3 partial, 2 refused, 1 failed, 130 cancelled.`;

function collectRule(value: string, earlier?: string[]): string[] {
  if (!ruleNameSchema.safeParse(value).success)
    throw new InvalidArgumentError(`The rules are ${RULE_NAMES.join(', ')}.`);
  return collect(value, earlier);
}

function addSelection(command: Command): Command {
  return addRules(addSource(command));
}

function addSource(command: Command): Command {
  return command
    .argument('[revision]', 'a branch, a commit, A..B or A...B')
    .option('--base <ref>', 'compare from the merge base with this')
    .addOption(new Option('--staged', 'the staged changes').conflicts(['worktree', 'includeUncommitted']))
    .option('--worktree', 'all uncommitted changes, untracked files too')
    .option('--include-uncommitted', 'the current branch and its uncommitted changes')
    .addOption(
      new Option('--patch <file>', 'a patch file, or - for standard input').conflicts([
        'base',
        'staged',
        'worktree',
        'includeUncommitted',
      ]),
    )
    .addOption(new Option('--continue <review>', 'go on with an earlier review that was offered').conflicts('patch'))
    .option('--include <glob>', 'take only these files', collect)
    .option('--exclude <glob>', 'leave these files out', collect);
}

function addRules(command: Command): Command {
  return command
    .addOption(
      new Option('--depth <depth>', 'how far the rules fold; outline unless --plan is given').choices(
        depthSchema.options,
      ),
    )
    .option('--disable-rule <name>', `turn a rule off: ${RULE_NAMES.join(', ')}`, collectRule)
    .option('--always-show <glob>', 'fold nothing in these files', collect)
    .option('--always-fold <glob>', 'fold these files', collect);
}

function addJson(command: Command): Command {
  return command.option('--json', 'print one JSON document');
}

function addOutput(command: Command): Command {
  return addJson(command)
    .addOption(new Option('--html', 'print one self-contained HTML page').conflicts('json'))
    .addOption(new Option('--color <when>', 'colour the output').choices(['auto', 'always', 'never']).default('auto'))
    .option('--no-pager', 'do not use a pager');
}

function addReview(command: Command): Command {
  return addJson(addSnapshotCheck(addSelection(command)));
}

const DEFINITIONS: Readonly<Record<OperationName, (command: Command) => Command>> = {
  read: (command) =>
    addModelOptions(
      addOutput(addSince(addStoredSelection(addSelection(command))))
        .addOption(new Option('--plan <file>', 'compile an edit plan').conflicts('backend'))
        .version(version),
    )
      .description('Print a reading diff: the lines that deserve attention, with the rest folded and accounted for.')
      .addHelpText('after', EXAMPLES),
  capabilities: (command) =>
    addJson(command).description('List the operations, their schemas and what each backend can enforce.'),
  inventory: (command) =>
    addJson(addInventoryOptions(addStoredSelection(addSelection(command)))).description(
      'List files, hunks and other text, a page at a time.',
    ),
  evidence: (command) =>
    addJson(addRules(addEvidenceOptions(command))).description(
      "Print an entry's bytes from the stored snapshot, a page at a time. They are exact with --json.",
    ),
  look: (command) =>
    addJson(addStoredSelection(addSource(command))).description("Print a change's shape, and then its full diff."),
  packet: (command) =>
    addJson(addPacketOptions(addStoredSelection(addSource(command)))).description(
      'Print what an agent needs to explain a change, or to write an edit plan for it.',
    ),
  explain: (command) =>
    addJson(addPacketOptions(addStoredSelection(addSource(addAgentOptions(command))))).description(
      'Have your own agent explain a change. It runs afresh and read-only, on its own login, and is sent the packet.',
    ),
  file: (command) =>
    addJson(addFileOptions(command)).description("Read a file, or list a folder, in one of a snapshot's trees."),
  search: (command) => addJson(addSearchOptions(command)).description("Find text in one of a snapshot's trees."),
  propose: (command) =>
    addJson(addProposeOptions(command)).description(
      'Offer an edit plan to the reviewer. It folds nothing until they apply it.',
    ),
  mcp: (command) =>
    addMcpOptions(command).description("Serve the evidence and the review's comments to an agent, over MCP."),
  status: (command) =>
    addReview(command).description('Print the scope, the snapshot, what is read and the open comments.'),
  comments: (command) =>
    addFormat(addHandoff(addReview(command))).description('Print the open comments. With --json, resolved ones too.'),
  comment: (command) =>
    addHandoff(addReview(addWriter(addCommentOptions(command)))).description(
      'Write, answer, resolve or reopen a comment. An id may be any end of it that only one comment has.',
    ),
  mark: (command) => addReview(addMarkOptions(command)).description('Mark a hunk or a file as read.'),
  trace: (command) =>
    addJson(addTraceOptions(addSource(command))).description(
      'Say which prompt and edit each hunk came from, what was read before and what was run after. Nothing is sent.',
    ),
  audit: (command) =>
    addSteering(addJson(addAuditOptions(addSource(command)))).description(
      'Check what a change or a project claims against what its code does. With no --backend, print the first packet.',
    ),
  'audit resume': (command) =>
    addSteering(addJson(addAuditName(command))).description(
      'Go on with an audit. With no --backend, print its next packet.',
    ),
  'audit answer': (command) =>
    addFindingsOptions(addJson(command))
      .description("Read back the answer to an audit's packet, and print the next packet or the result.")
      .argument('<audit>', 'its id, or the start or end of it')
      .argument('<file>', 'the answer, or - for standard input'),
  'audit show': (command) =>
    addFindingsOptions(addPart(addJson(addAuditName(command)))).description('Print an audit again, offline.'),
  'audit list': (command) =>
    addJson(command).description('List the audits of this repository and of patches, newest first.'),
  'audit forget': (command) =>
    addJson(command)
      .description('Delete an audit, with the snapshot that only it keeps.')
      .argument('<audit>', 'its id, or the start or end of it'),
  'audit diff': (command) =>
    addJson(command)
      .description("Compare two reports in resection's format, offline.")
      .argument('<vision>', 'the report from the documents')
      .argument('<implementation>', 'the report from the code')
      .option('--fail-on-findings', 'exit with 4 if the sides disagree, or agree that a claim is contradicted'),
  plan: (command) =>
    addModelOptions(addJson(addSelection(command))).description(
      'Forecast what a model would be sent. It needs no key and sends nothing. The backend is anthropic unless given.',
    ),
  replay: (command) =>
    addOutput(command)
      .description("Print the exact text of a model's earlier run, offline.")
      .argument('[run]', 'its id, or the start or end of it; the latest if left out'),
  runs: (command) => addJson(command).description('List the runs of this repository and of patches, newest first.'),
  forget: (command) =>
    addJson(command)
      .description('Delete a run, with the snapshot that only it keeps.')
      .argument('<run>', 'its id, or the start or end of it'),
};

/** Undefined when the help or the version was printed. Only the first words can name a command. */
export function parseOptions(args: readonly string[]): Options | undefined {
  const subcommand =
    subcommandSchema.safeParse(args.slice(0, 2).join(' ')).data ?? subcommandSchema.safeParse(args[0]).data;
  const name = subcommand ?? 'read';
  const command = new Command(subcommand ? `abridge ${subcommand}` : 'abridge');
  DEFINITIONS[name](command)
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  try {
    command.parse(args.slice(subcommand?.split(' ').length ?? 0), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const cause = error.message
      .replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
      .replace(/\.?\n|\.?$/, '. ');
    throw new Refusal('invalid_request', `${cause.trim()} See "${command.name()} --help".`);
  }
  const options = optionsSchema.parse({
    ...command.opts(),
    command: name,
    argument: command.args[0],
    secondArgument: command.args[1],
  });
  const forModel = command.options.find(
    (option) =>
      option.helpGroupHeading === MODEL_GROUP && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (name !== 'plan' && forModel && !options.backend) {
    throw new Refusal('invalid_request', `${forModel.long} needs --backend, without which nothing is sent to a model.`);
  }
  return options;
}
