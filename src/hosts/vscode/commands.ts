import * as vscode from 'vscode';
import { Refusal } from '../../core/common/errors.ts';
import { changeDepth } from '../../features/abridge/vscode/commands/depth.ts';
import { followLink, goToLine } from '../../features/abridge/vscode/commands/links.ts';
import { openDiff, openFile, openOmission } from '../../features/abridge/vscode/commands/open.ts';
import { Selections } from '../../features/abridge/vscode/commands/selections.ts';
import { reviewInView, spotOf, type CursorTarget } from '../../features/abridge/vscode/commands/target.ts';
import { toggleOmission } from '../../features/abridge/vscode/commands/toggle.ts';
import { reportWrongFold } from '../../features/abridge/vscode/commands/wrong-fold.ts';
import type { Editors } from '../../features/abridge/vscode/document/editors.ts';
import type { Hosts } from '../../features/abridge/vscode/hosts.ts';
import { PANEL_VIEW } from '../../features/abridge/vscode/ids.ts';
import { showError } from '../../features/abridge/vscode/inert.ts';
import type { PlainDocuments } from '../../features/abridge/vscode/plain-documents.ts';
import type { Refolder } from '../../features/abridge/vscode/refolder.ts';
import type { Review } from '../../features/abridge/vscode/review.ts';
import type { Reviews } from '../../features/abridge/vscode/reviews.ts';
import type { Runner } from '../../features/abridge/vscode/runner.ts';
import { agentHandlers } from '../../features/agents/vscode/commands.ts';
import type { Deliveries } from '../../features/agents/vscode/deliveries.ts';
import type { Explainer } from '../../features/agents/vscode/explainer.ts';
import type { AgentLink } from '../../features/agents/vscode/link.ts';
import type { Sending } from '../../features/agents/vscode/sending.ts';
import type { Auditor } from '../../features/audit/vscode/auditor.ts';
import { auditClaims } from '../../features/audit/vscode/start.ts';
import { provenanceHandlers } from '../../features/provenance/vscode/commands.ts';
import type { EvidenceSelection } from '../../features/provenance/vscode/selection.ts';
import type { Tracer } from '../../features/provenance/vscode/tracer.ts';
import type { ModelAccess } from '../../features/refine/vscode/access.ts';
import { chooseModel } from '../../features/refine/vscode/choose.ts';
import { openEarlierRun, questionFrom } from '../../features/refine/vscode/commands.ts';
import type { RefineOptions, Refiner } from '../../features/refine/vscode/refiner.ts';
import { reviewingHandlers } from '../../features/review/vscode/commands.ts';
import type { CommentCommands } from '../../features/review/vscode/comments/commands.ts';
import type { Marking } from '../../features/review/vscode/marking.ts';

export interface CommandParts {
  readonly runner: Runner;
  readonly reviews: Reviews;
  readonly editors: Editors;
  readonly refolder: Refolder;
  readonly refiner: Refiner;
  readonly auditor: Auditor;
  readonly access: ModelAccess;
  readonly marking: Marking;
  readonly comments: CommentCommands;
  readonly link: AgentLink;
  readonly deliveries: Deliveries;
  readonly sending: Sending;
  readonly explainer: Explainer;
  readonly documents: PlainDocuments;
  readonly tracer: Tracer;
  readonly evidence: EvidenceSelection;
  readonly hosts: Hosts;
  /** The extension's own folder for files. */
  readonly storage: vscode.Uri;
  readonly log: vscode.LogOutputChannel;
}

export type Handler = (...args: unknown[]) => Promise<unknown>;

export function registerCommands(parts: CommandParts): vscode.Disposable {
  const { runner, reviews, editors, refolder, refiner, access, hosts, log } = parts;
  const selections = new Selections(runner, reviews, hosts);
  const atSpot =
    (act: (spot: CursorTarget) => Promise<unknown>): Handler =>
    async (argument) =>
      act(await editors.inTurn(() => spotOf(argument, reviews, editors)));
  /** For what moves the cursor, which the next key has to wait for. */
  const movingFromSpot =
    (act: (spot: CursorTarget) => Promise<unknown>): Handler =>
    (argument) =>
      editors.inTurn(async () => act(await spotOf(argument, reviews, editors)));
  const inView = (): Review => reviewInView(reviews, editors);

  /** What the panel shows, or the branch when that is nothing. */
  const shownOrBranch = async (): Promise<Review | undefined> => {
    if (!reviews.current) await selections.run({ kind: 'branch' }, undefined);
    return reviews.current;
  };
  const refine = async (options: RefineOptions): Promise<void> => {
    const review = await shownOrBranch();
    if (!review) return;
    reviews.switchTo(review);
    void vscode.commands.executeCommand(`${PANEL_VIEW}.focus`, { preserveFocus: true });
    await refiner.refine(review, options);
  };

  const handlers: Record<string, Handler> = {
    ...reviewingHandlers(parts),
    ...agentHandlers(parts, shownOrBranch),
    ...provenanceHandlers(parts, shownOrBranch),
    branch: (where) => selections.run({ kind: 'branch' }, where),
    branchWithUncommitted: (where) => selections.run({ kind: 'branch', include: 'worktree' }, where),
    staged: (where) => selections.run({ kind: 'staged' }, where),
    worktree: (where) => selections.run({ kind: 'worktree' }, where),
    revision: (first, second) => selections.revision(first, second),
    patch: (uri) => selections.patch(uri),
    changeBase: () => selections.changeBase(),
    filterPaths: (typed) => selections.filterPaths(typed),
    toggleOmission: movingFromSpot((spot) => toggleOmission(spot, editors)),
    toggleFullDiff: async () => {
      await editors.inTurn(() => editors.settledEditor());
      const review = inView();
      await editors.update(review, { folding: { ...review.folding, full: !review.folding.full } });
    },
    changeDepth: async (depth) => changeDepth(inView(), depth, refolder),
    refine: () => refine({}),
    refineWithQuestion: async (argument) => {
      const question = await questionFrom(argument);
      if (question !== undefined) await refine({ question });
    },
    resume: () => refine({ resume: true }),
    cancel: () => Promise.resolve([runner, refiner, parts.auditor].forEach((each) => each.cancel())),
    showRefined: async () => refiner.showRefined(reviews.current ?? inView()),
    showLocal: async () => refiner.showLocal(reviews.current ?? inView()),
    openEarlierRun: (run) => openEarlierRun(run, parts),
    audit: () => auditClaims(parts, shownOrBranch),
    chooseModel: () => chooseModel(access),
    forgetModelAccess: async () => {
      await access.forgetAll();
      void vscode.window.showInformationMessage(
        'Abridge has forgotten every key, and will ask again before it sends code.',
      );
    },
    followLink: movingFromSpot((spot) => followLink(spot, editors)),
    goToLine: movingFromSpot(async ({ review, row }) => row && goToLine(review, row.line, editors)),
    shouldNotBeFolded: atSpot((spot) => reportWrongFold(spot, parts)),
    openOmission: atSpot(openOmission),
    openFile: atSpot((spot) => openFile(spot, hosts)),
    openDiff: atSpot((spot) => openDiff(spot, hosts)),
  };

  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(`abridge.${name}`, (...args: unknown[]) =>
        handler(...args).catch((error: unknown) => {
          if (!(error instanceof Refusal)) log.error(error instanceof Error ? error : String(error));
          showError(error);
        }),
      ),
    ),
  );
}
