import * as vscode from 'vscode';
import { count, truncate } from '../../../../core/common/words.ts';
import { escapeLine } from '../../../../core/diff/escape.ts';
import { MARKERS } from '../../../../core/diff/model.ts';
import type { Link } from '../../../../core/plan/plan.ts';
import { describeOmission } from '../../../../core/reading/describe.ts';
import { gapSize } from '../../../../core/reading/display.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Gap } from '../../../../core/reading/layout.ts';
import { renderOrigin } from '../../../provenance/vscode/hover.ts';
import type { TargetArgument } from '../commands/target.ts';
import type { Editors } from '../reviews/editors.ts';
import type { Review } from '../reviews/review.ts';
import { READING_DOCUMENTS } from '../workbench/documents.ts';
import { diffBlock, inertMarkdown, paragraph } from '../workbench/inert.ts';
import { findSourceRow, listGaps, toPartAnchor } from './reading-document.ts';

const MAX_LINKS = 6;
const MAX_PREVIEW_ROWS = 10;
const MAX_PREVIEW_LENGTH = 160;

/** The command's name is given without `abridge.`. */
type CommandLink = [label: string, command: string, target: TargetArgument];

/** Hovers stay off the code itself. They answer on headings, markers, remarks and line numbers. */
export function registerHover(editors: Editors): vscode.Disposable {
  return vscode.languages.registerHoverProvider(READING_DOCUMENTS, {
    provideHover(document, position) {
      const open = editors.lookUp(document);
      const row = open?.rendered.rows[position.line];
      if (!open || !row || row.kind === 'envelope') return undefined;
      const { review } = open;
      const { range } = document.lineAt(position.line);
      const point = new vscode.Range(position, position);
      const hunks = row.kind === 'file' ? toPartAnchor(row.part).hunks : undefined;
      const target = { review: review.key, file: row.entry.index, line: findSourceRow(row)?.line, hunks };
      if (row.kind === 'marker') return new vscode.Hover(renderGap(review, row.gap, target), range);
      if (row.kind === 'note') return new vscode.Hover(renderGoToLinks(review, row.links, target), range);

      const isHeading = row.kind === 'file' || row.kind === 'hunk';
      if (position.character >= open.rendered.margin && !isHeading) return undefined;
      const origin = 'hunk' in row ? renderOrigin(review, row.hunk) : [];
      const links = listRowLinks(review, row.entry, listGaps(row), target);
      return new vscode.Hover([...origin, renderLinks(links)], isHeading ? range : point);
    },
  });
}

function listRowLinks(
  review: Review,
  entry: FileEntry,
  spacing: readonly Gap[],
  target: TargetArgument,
): CommandLink[] {
  const links: CommandLink[] = [];
  // Unchanged and blank lines have no marker, so their heading leads to them.
  if (spacing.length > 0) {
    const label = spacing.every(({ open }) => open) ? 'Hide context' : 'Show context';
    links.push([label, 'toggleOmission', { ...target, omissions: spacing.map(({ omission }) => omission.id) }]);
  }
  if (target.line) links.push(['Whole function', 'showEnclosing', target]);
  links.push(['Open file', 'openFile', target], ['Open in diff editor', 'openDiff', target]);
  const items = review.listItemsToMark({ ...target, entry });
  if (items.length > 0) links.push([review.areRead(items) ? 'Mark unread' : 'Mark read', 'toggleRead', target]);
  if (review.provenance?.found) links.push(['Show evidence', 'trace', target]);
  return links;
}

/** Rows of the diff go only into strings that may run no command. */
function renderGap(review: Review, gap: Gap, rowTarget: TargetArgument): vscode.MarkdownString[] {
  const target = { ...rowTarget, line: gap.rows[0].line, omissions: [gap.omission.id] };
  const parts = [
    paragraph(`${gapSize(gap)} · ${describeOmission(gap.omission)}`),
    renderLinks([
      [gap.open ? 'Collapse' : 'Expand', 'toggleOmission', target],
      ['Open exact bytes', 'openOmission', target],
      ['This should not be folded', 'shouldNotBeFolded', target],
    ]),
    ...renderGoToLinks(review, gap.omission.links, target),
  ];
  if (gap.open) return parts;
  const rows = gap.rows
    .slice(0, MAX_PREVIEW_ROWS)
    .map((row) => MARKERS[row.kind] + truncate(escapeLine(row.text.replace(/\r$/, '')).text, MAX_PREVIEW_LENGTH));
  return [...parts, diffBlock(rows, MAX_PREVIEW_ROWS, gap.rows.length)];
}

function renderGoToLinks(review: Review, all: readonly Link[] = [], from: TargetArgument): vscode.MarkdownString[] {
  const links = all.slice(0, MAX_LINKS).map(({ label, line }): CommandLink => {
    const file = review.abridged.fileAt(line)?.index ?? from.file;
    return [`Go to ${label}`, 'goToLine', { review: review.key, file, line }];
  });
  if (all.length > MAX_LINKS) links.push([`All ${count(all.length, 'place')}…`, 'followLink', from]);
  return links.length > 0 ? [renderLinks(links)] : [];
}

/** The result is trusted to run only the commands that it links to. */
function renderLinks(links: readonly CommandLink[]): vscode.MarkdownString {
  const texts = links.map(
    ([label, command, target]) =>
      `[${inertMarkdown(label)}](command:abridge.${command}?${encodeURIComponent(JSON.stringify([{ target }]))})`,
  );
  const markdown = new vscode.MarkdownString(texts.join(' · '));
  markdown.isTrusted = { enabledCommands: links.map(([, command]) => `abridge.${command}`) };
  return markdown;
}
