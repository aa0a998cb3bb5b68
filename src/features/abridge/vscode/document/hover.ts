import * as vscode from 'vscode';
import { count, truncate } from '../../../../core/common/words.ts';
import { escapeLine } from '../../../../core/diff/escape.ts';
import { MARKERS } from '../../../../core/diff/model.ts';
import type { Link } from '../../../../core/plan/plan.ts';
import { describeOmission } from '../../../../core/reading/describe.ts';
import { gapSize } from '../../../../core/reading/display.ts';
import type { FileEntry } from '../../../../core/reading/inventory.ts';
import type { Gap } from '../../../../core/reading/layout.ts';
import { originOf } from '../../../provenance/vscode/hover.ts';
import { stopAt, stopsIn } from '../../../review/vscode/stops.ts';
import type { Target } from '../commands/target.ts';
import { fencedDiff, inertMarkdown, paragraph } from '../inert.ts';
import type { Review } from '../review.ts';
import { READING_DOCUMENTS } from '../uris.ts';
import type { Editors } from './editors.ts';
import { gapsOn, sourceRowOf } from './reading-document.ts';

const LINKED_COMMANDS = [
  'abridge.toggleOmission',
  'abridge.openOmission',
  'abridge.openFile',
  'abridge.openDiff',
  'abridge.goToLine',
  'abridge.followLink',
  'abridge.shouldNotBeFolded',
  'abridge.toggleRead',
  'abridge.trace',
] as const;
const MAX_LINKS = 6;
const MAX_PREVIEW_ROWS = 10;

type Action = [label: string, command: (typeof LINKED_COMMANDS)[number], target: Target];

/** Hovers stay off the code itself: they answer on our own rows, on hints and on line numbers. */
export function registerHover(editors: Editors): vscode.Disposable {
  return vscode.languages.registerHoverProvider(READING_DOCUMENTS, {
    provideHover(document, position) {
      const open = editors.lookUp(document);
      const row = open?.rendered.rows[position.line];
      if (!open || !row || row.kind === 'envelope') return undefined;
      const { range } = document.lineAt(position.line);
      const target: Target = { review: open.review.key, file: row.entry.index, line: sourceRowOf(row)?.line };
      const gaps =
        row.kind === 'marker' || position.isEqual(range.end)
          ? gapsOn(row).filter((gap) => row.kind === 'marker' || !isSpacing(gap))
          : [];
      const remarks = row.kind === 'line' && position.isEqual(range.end) ? row.remarks : [];
      if (gaps.length + remarks.length > 0) {
        const parts = [
          ...remarks.flatMap((remark) => [paragraph(remark.text), ...linksOnward(open.review, remark.links, target)]),
          ...gaps.flatMap((gap) =>
            explain(open.review, gap, { ...target, line: gap.rows[0].line, omissions: [gap.omission.id] }),
          ),
        ];
        return new vscode.Hover(parts, row.kind === 'marker' ? range : new vscode.Range(position, position));
      }
      const isHeading = row.kind === 'file' || row.kind === 'hunk';
      if (position.character > 0 && !isHeading) return undefined;
      const opening = links(
        ...contextAction(gapsOn(row).filter(isSpacing), target),
        ['Open file', 'abridge.openFile', target],
        ['Open in diff editor', 'abridge.openDiff', target],
        ...markAction(open.review, row.entry, target),
        ...(open.review.provenance?.found ? [['Show evidence', 'abridge.trace', target] satisfies Action] : []),
      );
      const origin = 'hunk' in row ? originOf(open.review, row.hunk) : [];
      return new vscode.Hover([...origin, opening], isHeading ? range : new vscode.Range(position, position));
    },
  });
}

function isSpacing({ omission }: Gap): boolean {
  return omission.form === 'spacing';
}

/** Unchanged and blank lines have no row or hint, so their heading leads to them. */
function contextAction(gaps: readonly Gap[], target: Target): Action[] {
  const omissions = gaps.map(({ omission }) => omission.id);
  const label = gaps.every(({ open }) => open) ? 'Hide context' : 'Show context';
  return gaps.length > 0 ? [[label, 'abridge.toggleOmission', { ...target, omissions }]] : [];
}

function markAction(review: Review, entry: FileEntry, target: Target): Action[] {
  const stops =
    target.line === undefined ? stopsIn(review, entry) : [stopAt(review, { entry, line: target.line }) ?? []].flat();
  const isRead = stops.every((stop) => review.state.read.has(stop));
  return stops.length > 0 ? [[isRead ? 'Mark unread' : 'Mark read', 'abridge.toggleRead', target]] : [];
}

/** Rows of the diff go only into strings that may run no command. */
function explain(review: Review, gap: Gap, target: Target): vscode.MarkdownString[] {
  const account = paragraph(`${gapSize(gap)} · ${describeOmission(gap.omission)}`);
  const actions = [
    links(
      [gap.open ? 'Collapse' : 'Expand', 'abridge.toggleOmission', target],
      ['Open exact bytes', 'abridge.openOmission', target],
      ['This should not be folded', 'abridge.shouldNotBeFolded', target],
    ),
    ...linksOnward(review, gap.omission.links, target),
  ];
  if (gap.open) return [account, ...actions];
  const rows = gap.rows
    .slice(0, MAX_PREVIEW_ROWS)
    .map((row) => MARKERS[row.kind] + truncate(escapeLine(row.text.replace(/\r$/, '')).text, 160));
  return [account, ...actions, fencedDiff(rows, MAX_PREVIEW_ROWS, gap.rows.length)];
}

function linksOnward(review: Review, onward: readonly Link[] = [], from: Target): vscode.MarkdownString[] {
  const actions = onward.slice(0, MAX_LINKS).map(({ label, line }): Action => {
    const target = { review: review.key, file: review.abridged.fileAt(line)?.index ?? from.file, line };
    return [`Go to ${label}`, 'abridge.goToLine', target];
  });
  if (onward.length > MAX_LINKS) actions.push([`All ${count(onward.length, 'place')}…`, 'abridge.followLink', from]);
  return actions.length > 0 ? [links(...actions)] : [];
}

function links(...actions: Action[]): vscode.MarkdownString {
  const texts = actions.map(
    ([label, command, target]) =>
      `[${inertMarkdown(label)}](command:${command}?${encodeURIComponent(JSON.stringify([{ target }]))})`,
  );
  const markdown = new vscode.MarkdownString(texts.join(' · '));
  markdown.isTrusted = { enabledCommands: LINKED_COMMANDS };
  return markdown;
}
