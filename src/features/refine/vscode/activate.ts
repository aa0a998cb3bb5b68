import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { PANEL_VIEW } from '../../abridge/vscode/ids.ts';
import { chooseRepository } from '../../abridge/vscode/reviews/repository.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import type { Runner } from '../../abridge/vscode/reviews/runner.ts';
import { registerCommands, type SharedServices } from '../../abridge/vscode/services.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { confirm, pickOrDelete, showError, validateLength } from '../../abridge/vscode/workbench/window.ts';
import type { Host } from '../../reading/host.ts';
import { MAX_QUESTION_LENGTH } from '../prepare.ts';
import { forgetRun, listRuns, replay } from '../runs.ts';
import { describeRun } from '../text.ts';
import { ModelAccess } from './access.ts';
import { chooseModel } from './choose.ts';
import { Refiner, type RefineChoices } from './refiner.ts';
import { refinesAutomatically } from './settings.ts';

/** Sets up the commands that refine a reading with a model. */
export function activateRefine(services: SharedServices): { refiner: Refiner; access: ModelAccess } {
  const { context, reviews, editors, runner } = services;
  const access = new ModelAccess(context.secrets, context.globalState);
  const refiner = new Refiner(services, access);
  context.subscriptions.push(refineAutomatically(runner, refiner));

  const start = async (options: RefineChoices): Promise<void> => {
    const review = await runner.ensureReview();
    if (!review) return;
    reviews.switchTo(review);
    void vscode.commands.executeCommand(`${PANEL_VIEW}.focus`, { preserveFocus: true });
    await refiner.refine(review, options);
  };
  registerCommands(services, {
    refine: () => start({}),
    refineWithQuestion: async (argument) => {
      const question = await askForQuestion(argument);
      if (question !== undefined) await start({ question });
    },
    resume: () => start({ resume: true }),
    showRefined: () => refiner.showRefined(reviews.current ?? editors.activeReview()),
    showLocal: () => refiner.showLocal(reviews.current ?? editors.activeReview()),
    openEarlierRun: (runId) => openEarlierRun(runId, services, refiner),
    chooseModel: () => chooseModel(access),
    forgetModelAccess: async () => {
      await access.forgetAll();
      const message = 'Abridge has forgotten every key, and will ask again before it sends code.';
      void vscode.window.showInformationMessage(message);
    },
  });
  return { refiner, access };
}

/** Follows each local reading with a model's. Once the reader declines, this window asks no more for that repository. */
function refineAutomatically(runner: Runner, refiner: Refiner): vscode.Disposable {
  const declined = new Set<string | null>();
  let latest: Review | undefined;
  // A run that is being paid for goes on. Of the readings that wait for it, only the last is refined.
  const refineWhenIdle = async (review: Review): Promise<void> => {
    await refiner.waitUntilIdle();
    if (latest === review && !(await refiner.refine(review))) declined.add(review.folder);
  };
  return runner.onDidShowResult((review) => {
    const isWanted = refinesAutomatically() && review.reading.receipt.lines.changed > 0;
    if (!isWanted || declined.has(review.folder) || refiner.findActiveRun(review)) return;
    latest = review;
    refineWhenIdle(review).catch(showError);
  });
}

async function askForQuestion(argument: unknown): Promise<string | undefined> {
  if (typeof argument === 'string') {
    const problem = validateLength(argument, MAX_QUESTION_LENGTH);
    return problem ? refuse(problem) : argument;
  }
  return vscode.window.showInputBox({
    title: 'Abridge: what do you want to know about this change?',
    prompt: 'The model is asked to fold nothing that bears on it, and to answer in its summary.',
    ignoreFocusOut: true,
    validateInput: (text) => validateLength(text, MAX_QUESTION_LENGTH),
  });
}

async function openEarlierRun(runId: unknown, { reviews, hosts }: SharedServices, refiner: Refiner): Promise<void> {
  const canUseGit = vscode.workspace.isTrusted && !!vscode.workspace.workspaceFolders?.length;
  const folder = reviews.current?.folder ?? (canUseGit ? await chooseRepository(reviews) : null);
  if (folder === undefined) return;
  const host = hosts.for(folder);
  const picked = typeof runId === 'string' ? { value: runId, isToDelete: false } : await pickRun(folder, host);
  if (!picked) return;
  if (!picked.isToDelete) return refiner.showEarlier(await replay(folder, picked.value, host));
  const detail = 'It can then not be opened again. Later runs that reused its plans keep their own copies.';
  if (await confirm(`Delete run ${picked.value}?`, 'Delete', detail)) await forgetRun(folder, picked.value, host);
}

async function pickRun(folder: string | null, host: Host): ReturnType<typeof pickOrDelete<string>> {
  const { runs, unreadable } = await listRuns(folder, host);
  const items = [
    ...runs.map((run) => ({
      value: run.id,
      label: inertLabel(run.scope.title),
      description: `${new Date(run.startedAt).toLocaleString(vscode.env.language)} · snapshot ${run.snapshot.slice(0, 8)}`,
      detail: inertLabel(describeRun(run)),
    })),
    ...unreadable.map(({ id, why }) => ({ value: id, label: id, detail: inertLabel(`Its record ${why}.`) })),
  ].map((item) => ({ ...item, isDeletable: true }));
  if (items.length === 0) refuse('There are no earlier runs. Run "Abridge: Refine with Model".');
  return pickOrDelete('A run to open again, with no call to a model', items, 'Delete this run');
}
