import { Uri } from 'vscode';
import type { Refiner } from '../../refine/vscode/refiner.ts';
import type { ReviewFeature } from '../../review/vscode/activate.ts';
import { showKeys } from './commands/keys.ts';
import { openDiff, openFile } from './commands/open-file.ts';
import { OverviewCommands } from './commands/overview.ts';
import { followLink, openOmission, registerClicks, reportWrongFold, toggleOmission } from './commands/rows.ts';
import { searchChange } from './commands/search.ts';
import { abridgePatch, abridgeRevision, changeBase, filterPaths } from './commands/selections.ts';
import { resolvePosition, resolveTarget, type CursorTarget } from './commands/target.ts';
import {
  collapseAll,
  copyCode,
  expandAll,
  showEnclosing,
  showMore,
  toggleFullDiff,
  toggleSideBySide,
} from './commands/view.ts';
import { registerDecorations } from './document/decorations.ts';
import { createFileSystem } from './document/file-system.ts';
import { registerHover } from './document/hover.ts';
import { registerColours, registerIntelligence, registerOutline } from './document/language-features.ts';
import type { ContentProviders, EntryPoints } from './entry.ts';
import { ReviewPanel } from './panel/view.ts';
import type { Editors } from './reviews/editors.ts';
import { Refolder } from './reviews/refolder.ts';
import type { Review } from './reviews/review.ts';
import { registerCommands, type EditorCommand, type SharedServices } from './services.ts';
import { ReviewTree } from './tree/view.ts';

/** Sets up the reading diff, the tree, the panel, and the commands that abridge a change or act on its rows. */
export function activateAbridge(
  services: SharedServices,
  entryPoints: EntryPoints,
  refiner: Refiner,
  { sync }: ReviewFeature,
): ContentProviders & { readonly tree: ReviewTree } {
  const { context, reviews, editors, hosts, runner, documents } = services;
  const refolder = new Refolder(services);
  const overview = new OverviewCommands(services);
  const tree = new ReviewTree(services, entryPoints, sync, overview);
  const panel = new ReviewPanel(services, refiner);
  context.subscriptions.push(
    registerDecorations(editors, reviews),
    registerOutline(editors),
    registerColours(editors, hosts),
    registerHover(editors),
    registerIntelligence(editors, hosts),
    registerClicks(editors),
  );

  const atCursor =
    (act: (target: CursorTarget, services: SharedServices) => Promise<unknown>): EditorCommand =>
    async (argument) =>
      act(await editors.enqueue(() => resolveTarget(argument, services)), services);
  /** These commands move the cursor, so the next key waits until they have finished. */
  const movingCursor =
    (act: (target: CursorTarget, editors: Editors) => Promise<unknown>): EditorCommand =>
    (argument) =>
      editors.enqueue(async () => act(await resolveTarget(argument, services), editors));
  const onReview =
    (act: (review: Review, editors: Editors) => Promise<void>): EditorCommand =>
    async () => {
      await editors.enqueue(() => editors.settledEditor());
      await act(editors.activeReview(), editors);
    };

  registerCommands(services, {
    branch: (where) => runner.runInRepository({ kind: 'branch' }, where),
    branchWithUncommitted: (where) => runner.runInRepository({ kind: 'branch', include: 'worktree' }, where),
    staged: (where) => runner.runInRepository({ kind: 'staged' }, where),
    worktree: (where) => runner.runInRepository({ kind: 'worktree' }, where),
    revision: (first, second) => abridgeRevision(first, second, services),
    patch: (uri) => abridgePatch(uri, services),
    changeBase: (base) => changeBase(base, services),
    filterPaths: (globs) => filterPaths(globs, services),
    changeDepth: (depth) => refolder.changeDepth(editors.activeReview(), depth),
    search: (text) => searchChange(editors.activeReview(), text, editors),
    toggleFullDiff: onReview(toggleFullDiff),
    expandAll: onReview(expandAll),
    collapseAll: onReview(collapseAll),
    toggleSideBySide: (argument) =>
      editors.enqueue(async () => toggleSideBySide(await resolvePosition(argument, services), editors)),
    showMoreAbove: movingCursor((target) => showMore(target, 'above', services)),
    showMoreBelow: movingCursor((target) => showMore(target, 'below', services)),
    showEnclosing: movingCursor((target) => showEnclosing(target, services)),
    copyCode: () => copyCode(editors),
    showKeys: () => showKeys(context),
    closeReview: () => reviews.close(),
    toggleOmission: (argument) =>
      editors.enqueue(async () => {
        const isAtCursor = argument === undefined || argument instanceof Uri;
        if (!isAtCursor || !(await overview.followCursor()))
          await toggleOmission(await resolveTarget(argument, services), editors);
      }),
    listCallers: atCursor((target) => overview.listCallers(target)),
    nextCommit: () => overview.step(editors.activeReview(), 1),
    previousCommit: () => overview.step(editors.activeReview(), -1),
    followLink: movingCursor(followLink),
    goToLine: movingCursor(async ({ review, row }) => row && editors.goToLine(review, row.line)),
    shouldNotBeFolded: atCursor(reportWrongFold),
    openOmission: atCursor(openOmission),
    openFile: atCursor(openFile),
    openDiff: atCursor(openDiff),
  });
  return { tree, panel, documents, files: createFileSystem(services, entryPoints) };
}
