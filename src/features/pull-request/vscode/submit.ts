// "Submit Review": takes a verdict, shows exactly what will be posted, and posts it.
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { count, truncate } from '../../../core/common/words.ts';
import { verdictSchema, type Verdict } from '../../../platform/forge/forge.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { SharedServices } from '../../abridge/vscode/services.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { confirm, withCancel } from '../../abridge/vscode/workbench/window.ts';
import { hasUnsavedComment } from '../../review/vscode/comments/boxes.ts';
import type { StoreSync } from '../../review/vscode/marking.ts';
import {
  describeUnread,
  findObstacle,
  listReadFiles,
  planSubmission,
  type Standing,
  type SubmitChoices,
} from '../submission.ts';
import { Submitter } from '../submit.ts';
import { formatSubmission, summariseSubmission, VERDICT_LABELS } from '../text.ts';

const TITLE = 'Abridge: submit review';
/** By link, the message of a review that has not been posted, so that it need not be typed again. */
const messages = new Map<string, string>();

export async function submitReview(review: Review, services: SharedServices, sync: StoreSync): Promise<void> {
  const { capture, receipt } = review.reading;
  const { repository, scope } = capture;
  if (!repository || !scope.pull) refuse('Open a pull request first, with "Abridge: Pull Request…".');
  const { url } = scope.pull;
  if (hasUnsavedComment(review) && !(await confirm('A comment is not saved yet.', 'Go On Without It'))) return;
  const host = services.hosts.for(review.folder);
  const options = { settings: receipt.settings, readHead: scope.head?.commit ?? undefined };
  const standing = await withCancel('Asking GitHub', host, async (cancellable) =>
    (await Submitter.open(repository, url, cancellable)).readStanding(options),
  );
  const verdict = standing && (await pickVerdict(standing));
  if (!standing || !verdict) return;
  const prompt = 'What to say of the whole, if anything';
  const message = await vscode.window.showInputBox({
    title: TITLE,
    prompt,
    value: messages.get(url),
    ignoreFocusOut: true,
  });
  if (message === undefined) return;
  messages.set(url, message);
  const choices = await confirmSubmission(standing, { verdict, message }, services);
  if (!choices) return;

  const shown = planSubmission(standing, choices);
  const notes = await withCancel('Posting the review', host, async (cancellable) => {
    const submitter = await Submitter.open(repository, url, cancellable);
    return submitter.exclusively(async () => {
      // The preview may have been open for a long while.
      const now = await submitter.readStanding(options);
      if (!isDeepStrictEqual(planSubmission(now, choices), shown))
        refuse('The pull request or your comments changed after the preview, so nothing was posted. Submit again.');
      return submitter.post(now, shown);
    });
  }).finally(() => sync.reload(review));
  if (!notes) return;
  messages.delete(url);
  const problems = notes.map((note) => note.message).join(' ');
  if (problems) void vscode.window.showWarningMessage(inertLabel(`${problems} The rest was posted.`));
  else void vscode.window.showInformationMessage(`Posted: ${summariseSubmission(shown)}.`);
}

async function pickVerdict(standing: Standing): Promise<Verdict | undefined> {
  const items = verdictSchema.options.map((verdict) => ({
    verdict,
    label: VERDICT_LABELS[verdict],
    description: verdict === 'approve' ? describeUnread(standing) : '',
    detail: findObstacle(standing, verdict),
  }));
  const placeHolder = inertLabel(`#${standing.pull.number} ${truncate(standing.pull.title, 80)}`);
  const picked = await vscode.window.showQuickPick(items, { title: TITLE, placeHolder, ignoreFocusOut: true });
  return picked?.detail ? refuse(picked.detail) : picked?.verdict;
}

/** The question is a quick pick and no dialog, so that a long preview can be scrolled meanwhile. */
async function confirmSubmission(
  standing: Standing,
  choices: SubmitChoices,
  services: SharedServices,
): Promise<SubmitChoices | undefined> {
  const submission = planSubmission(standing, choices);
  const preview = await services.documents.show('What will be posted', formatSubmission(standing.pull, submission));
  const read = listReadFiles(standing).length;
  const toggle = (name: 'markViewed' | 'allInBody', label: string): { label: string; changed?: SubmitChoices } => ({
    label: `$(${choices[name] ? 'pass-filled' : 'circle-large-outline'}) ${label}`,
    changed: { ...choices, [name]: !choices[name] },
  });
  const items: (vscode.QuickPickItem & { changed?: SubmitChoices })[] = [
    {
      label: `$(cloud-upload) Post: ${summariseSubmission(submission)}`,
      detail: inertLabel(submission.warnings.join(' ')),
    },
    ...(read > 0 ? [toggle('markViewed', `Mark the ${count(read, 'file')} that you have read as viewed`)] : []),
    ...(submission.parts.length > 0 ? [toggle('allInBody', 'Put every new comment in the body')] : []),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    title: TITLE,
    placeHolder: 'Post this?',
    ignoreFocusOut: true,
  });
  await services.documents.close(preview);
  return picked?.changed ? confirmSubmission(standing, picked.changed, services) : picked && choices;
}
