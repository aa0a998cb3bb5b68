// The root command, which prints a reading diff.
import { Option } from 'commander';
import { version } from '../../../../package.json';
import { refuse } from '../../../core/common/errors.ts';
import { readInput } from '../../../platform/terminal/input.ts';
import { OPERATIONS } from '../../agents/capabilities.ts';
import { fetchReviewedCommit } from '../../pull-request/open.ts';
import type { Reading } from '../../reading/reading.ts';
import {
  addModelOptions,
  chooseModel,
  refineReading,
  requireBackend,
  type ModelOptions,
} from '../../refine/cli/model.ts';
import { applyReview, openReview } from '../../review/reviewing.ts';
import { compareWithLastVisit, compareWithNamed, recordVisit, type VisitComparison } from '../../review/visits.ts';
import { abridge } from '../abridge.ts';
import type { CliCommand, CommandHost, CommandOutcome } from './command.ts';
import {
  addRules,
  addStoredSelection,
  readStoredSelection,
  toSettings,
  type RuleOptions,
  type StoredSelectionOptions,
} from './selection.ts';
import { addOutput, detectReader, showHtml, showReading, type OutputOptions } from './show.ts';

interface RootOptions extends StoredSelectionOptions, OutputOptions, RuleOptions, ModelOptions {
  readonly sinceLast?: boolean;
  readonly since?: string;
  readonly sinceReview?: boolean;
  readonly plan?: string;
}

const EXAMPLES = `
Examples:
  abridge                        the current branch, from its merge base
  abridge topic --base release   another branch, against a base of your choice
  abridge HEAD~2                 one commit
  abridge v1.0..v1.1             a range
  abridge --pr 12                a pull request, by its number or link
  git diff | abridge             a patch from a pipe
  abridge --html > review.html   one page to hand over
  abridge --depth none           the full diff
  abridge --backend claude       let your own Claude Code guide the review
  abridge -- plan                a branch that has a command's name
  abridge status --help          a command's own flags

Exit codes: 0 complete, 3 partial, 2 refused, 1 failed, 130 cancelled.`;

export function addReadCommand(program: CliCommand): void {
  const since = new Option('--since <what>', "the same, since a snapshot's id or an earlier head such as topic@{1}");
  program
    .usage('[options] [revision]\n       abridge <command> [options]')
    .describe(
      OPERATIONS.read.does,
      'The lines that deserve attention are shown, and rows that start with ~ or ▸ say what was folded, and why.',
    )
    .use(addStoredSelection)
    .option('--since-last', 'only what is new, changed or gone since you last looked')
    .addOption(since.conflicts('sinceLast'))
    .addOption(
      new Option('--since-review', 'the same, since your last submitted review of the pull request').conflicts([
        'sinceLast',
        'since',
      ]),
    )
    .use(addOutput, addRules)
    .addOption(
      new Option('--plan <file>', 'compile an edit plan; the depth is then none unless given').conflicts('backend'),
    )
    .use(addModelOptions, requireBackend)
    .optionsGroup('Options:')
    .version(version, '-V, --version', 'print the version')
    .addHelpText('after', EXAMPLES)
    .handle(read);
}

async function read(host: CommandHost, revision: string | undefined, options: RootOptions): Promise<CommandOutcome> {
  const model = await chooseModel(options, host);
  if (options.patch === '-' && options.plan === '-') refuse('Only one of --patch and --plan can read standard input.');
  const selection = await readStoredSelection(revision, options, host.signal, options.plan === '-');
  const plan = options.plan === undefined ? undefined : await readInput(options.plan, 'plan', host.signal);
  const request = { folder: process.cwd(), selection, settings: toSettings(options), plan };
  const { reading: local, state } = await openReview(await abridge(request, host), host);
  // The comparison is made before the model runs, so that a mistyped --since costs nothing.
  const comparison = await findComparison(local, options, host);
  const reading = applyReview(model ? await refineReading(local, model, host) : local, state, comparison);
  await (options.html ? showHtml(reading, state) : showReading(reading, options));
  if (selection.kind !== 'stored') await recordVisit(reading, detectReader(options), host).catch(() => undefined);
  return reading.receipt.outcome;
}

async function findComparison(
  local: Reading,
  options: RootOptions,
  host: CommandHost,
): Promise<VisitComparison | undefined> {
  if (options.since !== undefined) return compareWithNamed(local, options.since, host);
  if (options.sinceReview) return compareWithNamed(local, await fetchReviewedCommit(local.capture, host), host);
  return options.sinceLast ? compareWithLastVisit(local, detectReader(options), host) : undefined;
}
