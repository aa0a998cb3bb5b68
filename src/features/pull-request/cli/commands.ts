// The commands that list pull requests and submit a review.
import { Option } from 'commander';
import { refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { ListedPull } from '../../../platform/forge/forge.ts';
import { toGitHubReview } from '../../../platform/forge/github/review-json.ts';
import { openRepository } from '../../../platform/git/repository.ts';
import { joinLines, print, say } from '../../../platform/terminal/output.ts';
import {
  addJson,
  type CliCommand,
  type CommandHost,
  type CommandOutcome,
  type JsonOption,
} from '../../abridge/cli/command.ts';
import { addRules, toSettings, type RuleOptions } from '../../abridge/cli/selection.ts';
import { describeCapture, toJson } from '../../reading/json.ts';
import { listPulls } from '../open.ts';
import { planSubmission } from '../submission.ts';
import { Submitter } from '../submit.ts';
import { formatSubmission, summariseSubmission } from '../text.ts';

type Flag = 'comment' | 'approve' | 'requestChanges' | 'markViewed' | 'allInBody' | 'dryRun';
type SubmitOptions = JsonOption & RuleOptions & Partial<Record<Flag, boolean>> & { pr: string; message?: string };

export function addPullRequestCommands(program: CliCommand): void {
  program.operation('pulls').use(addJson).handle(pulls);
  program
    .operation('submit', 'Run it again after a timeout: nothing is posted twice.')
    .requiredOption('--pr <number|url>', 'the pull request')
    .addOption(new Option('--comment', 'give no verdict').conflicts(['approve', 'requestChanges']))
    .addOption(new Option('--approve', 'approve the head that you read').conflicts('requestChanges'))
    .option('--request-changes', 'ask for changes')
    .option('--message <text>', 'what to say of the whole, in Markdown')
    .option('--mark-viewed', 'mark the files that you have wholly read as viewed')
    .option('--all-in-body', "put every new comment in the review's body, and none on a line")
    .option('--dry-run', 'print what would be posted, and post nothing')
    .use(addJson, addRules)
    .handle(submit);
}

async function pulls(host: CommandHost, { json }: JsonOption): Promise<CommandOutcome> {
  const { ofBranch, waiting } = await listPulls(await openRepository(process.cwd(), host), host);
  const list = (heading: string, all: readonly ListedPull[]): string[] =>
    all.length > 0
      ? [heading, ...all.map((pull) => escapeLabel(`  #${pull.number}  ${pull.title} (${pull.author})`))]
      : [];
  const lines = [...list('Of this branch', ofBranch), ...list('Waiting for your review', waiting)];
  await print(json ? toJson({ schema: 'abridge.pulls/1', ofBranch, waiting }) : joinLines(lines));
  if (!json) say(lines.length > 0 ? 'Open one with "abridge --pr NUMBER".' : 'No pull request waits for your review.');
  return 'complete';
}

async function submit(host: CommandHost, options: SubmitOptions): Promise<CommandOutcome> {
  const { comment, approve, requestChanges, dryRun = false } = options;
  if (!comment && !approve && !requestChanges) refuse('Give --comment, --approve or --request-changes.');
  const verdict = approve ? 'approve' : requestChanges ? 'request-changes' : 'comment';
  const submitter = await Submitter.open(await openRepository(process.cwd(), host), options.pr, host);
  const { standing, submission, diagnostics } = await submitter.exclusively(async () => {
    const now = await submitter.readStanding({ settings: toSettings(options) });
    const planned = planSubmission(now, { ...options, verdict });
    if (!options.json) await print(formatSubmission(now.pull, planned));
    return { standing: now, submission: planned, diagnostics: dryRun ? [] : await submitter.post(now, planned) };
  });
  if (options.json) {
    const { review, pending, replies, resolutions, viewed, warnings } = submission;
    const { items, read } = standing.state;
    await print(
      toJson({
        schema: 'abridge.submission/1',
        ...describeCapture(standing.reading.capture),
        dryRun,
        review: review ? toGitHubReview(review) : null,
        pending,
        replies: replies.map(({ thread, body }) => ({ thread, body })),
        resolutions: resolutions.map(({ thread, resolved }) => ({ thread, resolved })),
        viewed,
        unread: items.length - read.size,
        warnings,
        diagnostics,
      }),
    );
  }
  for (const { message } of diagnostics) say(escapeLabel(message));
  if (diagnostics.length > 0) say('The rest was posted. Run this again for what is left.');
  else say(dryRun ? 'Nothing was posted.' : `Posted: ${summariseSubmission(submission)}.`);
  return diagnostics.length > 0 ? 'partial' : 'complete';
}
