// What the reader can do from the overview: follow a row, list a declaration's callers, and step through the commits.
import * as vscode from 'vscode';
import { refuse } from '../../../../core/common/errors.ts';
import { count } from '../../../../core/common/words.ts';
import { fileRows } from '../../../../core/diff/model.ts';
import { lastName, type ChangedDeclaration } from '../../../../core/reading/facts.ts';
import type { CommitMessage } from '../../../reading/commits.ts';
import type { OverviewRow } from '../../../reading/overview-rows.ts';
import type { OverviewTarget } from '../../../reading/overview.ts';
import { UseFinder } from '../../../reading/uses.ts';
import type { GitSelection } from '../../../snapshot/selection.ts';
import { TreeReader } from '../../../snapshot/trees.ts';
import type { Review } from '../reviews/review.ts';
import type { SharedServices } from '../services.ts';
import { rowRange, toUri } from '../workbench/documents.ts';
import { inertLabel } from '../workbench/inert.ts';
import { showStatus } from '../workbench/window.ts';
import type { CursorTarget } from './target.ts';

/** The change whose commits are being read one at a time. */
interface Series {
  readonly selection: GitSelection;
  readonly commits: readonly CommitMessage[];
}

export class OverviewCommands {
  private readonly seriesByFolder = new Map<string, Series>();

  constructor(private readonly services: SharedServices) {}

  /** Acts on the overview's row at the cursor. Resolves to false if the cursor is on none. */
  async followCursor(): Promise<boolean> {
    const editor = await this.services.editors.settledEditor();
    const open = editor && this.services.editors.lookUp(editor.document);
    const row = editor && open?.rendered.overview.get(editor.selection.active.line);
    if (open && row) await this.followRow(open.review, row);
    return !!row;
  }

  private async followRow(review: Review, { item, toggles }: OverviewRow): Promise<void> {
    if (!toggles) return item?.target && this.goTo(review, item.target);
    const { expanded } = review.folding;
    const id = `overview:${toggles}`;
    const next = expanded.includes(id) ? expanded.filter((each) => each !== id) : [...expanded, id];
    await this.services.editors.update(review, { folding: { ...review.folding, expanded: next } });
  }

  async goTo(review: Review, target: OverviewTarget): Promise<void> {
    const { editors } = this.services;
    if ('commit' in target) return this.openCommit(review, target.commit);
    if ('entry' in target) {
      await (target.line === null
        ? editors.show(review, { entry: target.entry })
        : editors.goToLine(review, target.line));
      return;
    }
    const uri = toUri({ kind: 'captured', review: review.key, path: target.path, side: 'new' }, `after/${target.path}`);
    await vscode.commands.executeCommand('vscode.open', uri, { selection: rowRange(target.line - 1) });
  }

  /** Goes to the next or previous commit of a change. Past either end, it goes back to the whole change. */
  async step(review: Review, by: 1 | -1): Promise<void> {
    const series = this.findSeries(review);
    const at = series.commits.findIndex(
      ({ id }) => review.reading.capture.scope.kind === 'commit' && id === review.reading.capture.scope.head?.commit,
    );
    const next = at < 0 ? series.commits.at(by > 0 ? 0 : -1) : series.commits[at + by];
    if (next?.id) return this.openCommit(review, next.id);
    await this.services.runner.run(
      { folder: review.folder as string, selection: series.selection },
      { replaces: review },
    );
    showStatus('this is the whole change again.');
  }

  private async openCommit(review: Review, id: string): Promise<void> {
    const { commits, selection } = this.findSeries(review);
    await this.services.runner.run(
      {
        folder: review.folder as string,
        selection: { kind: 'revision', spec: id, filter: selection.filter },
      },
      { replaces: review },
    );
    showStatus(`commit ${commits.findIndex((each) => each.id === id) + 1} of ${commits.length}.`);
  }

  private findSeries({ folder, selection, reading: { commits = [], capture } }: Review): Series {
    if (folder && selection && capture.scope.kind !== 'commit' && commits.length > 0)
      this.seriesByFolder.set(folder, { selection, commits });
    const series = this.seriesByFolder.get(folder ?? '');
    const isIn = series?.commits.some(({ id }) => commits.some((each) => each.id === id));
    return series && isIn ? series : refuse('Open a branch or a range first, to step through its commits.');
  }

  async listCallers({ review, entry, row }: CursorTarget): Promise<void> {
    const { capture, whole } = review.reading;
    const own = whole.facts.declarations.filter(({ file }) => file === entry.index);
    const declaration =
      findNearest(own, row?.line ?? 0) ?? refuse('Put the cursor in a changed function or type first.');
    const tree = new TreeReader(capture, this.services.hosts.for(review.folder));
    if (!tree.hasTrees) refuse('A patch holds no other files to search.');
    const sought = { name: declaration.name, path: entry.file.path };
    const finder = await UseFinder.open(tree, [sought]);
    const uses = finder?.listCandidates(sought) ?? [];
    if (uses.length === 0) return showStatus(inertLabel(`nothing in this snapshot mentions ${lastName(sought.name)}.`));
    const items = uses.map(({ path, line, text, isSure }) => {
      const file = whole.files.find((each) => each.file.path === path);
      const changed = file && fileRows(file.file).find((each) => each.kind === 'added' && each.new === line);
      const notes = [`${path}:${line}`, changed ? 'changed' : 'unchanged', !isSure && 'may be another of that name'];
      const target: OverviewTarget = file && changed ? { entry: file, line: changed.line } : { path, line };
      return { label: inertLabel(text), description: inertLabel(notes.filter(Boolean).join(' · ')), target };
    });
    const placeHolder = inertLabel(`${count(items.length, 'use')} of ${declaration.name}`);
    const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
    if (picked) await this.goTo(review, picked.target);
  }
}

function findNearest(declarations: readonly ChangedDeclaration[], line: number): ChangedDeclaration | undefined {
  const measure = ({ extent: [first, last] }: ChangedDeclaration): number =>
    Math.max(0, first - line, line - last) + (last - first) / Number.MAX_SAFE_INTEGER;
  return declarations.toSorted((a, b) => measure(a) - measure(b))[0];
}
