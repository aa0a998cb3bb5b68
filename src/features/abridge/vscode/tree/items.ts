import path from 'node:path';
import * as vscode from 'vscode';
import { sumBy } from '../../../../core/common/collections.ts';
import { count, formatNumber } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { DiffFile, FileStatus } from '../../../../core/diff/model.ts';
import {
  describeFileFacts,
  describeOmission,
  describePart,
  describeReason,
  describeStatus,
  signedCounts,
} from '../../../../core/reading/describe.ts';
import { gapSize, hunkName, shownOfTotal } from '../../../../core/reading/display.ts';
import { countChanged, countRows } from '../../../../core/reading/inventory.ts';
import type { Gone } from '../../../../core/reading/news.ts';
import { listProvenanceFacts } from '../../../provenance/vscode/hover.ts';
import { describeFileStanding } from '../../../refine/text.ts';
import { fromUri, toUri } from '../workbench/documents.ts';
import { listHeldDeclarations, listParts, type TreeNode } from './nodes.ts';

export const REVEAL_COMMAND = 'abridge.reveal';

const MAX_EXPANDED_CHILDREN = 6;
const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
/** The letters and colours that Source Control uses. */
const BADGES = new Map(
  Object.entries({
    added: ['A', 'added'],
    deleted: ['D', 'deleted'],
    modified: ['M', 'modified'],
    renamed: ['R', 'renamed'],
    copied: ['C', 'renamed'],
    typechange: ['T', 'modified'],
    conflicted: ['!', 'conflicting'],
  } satisfies Record<FileStatus, [letter: string, colour: string]>),
);

export function provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
  const address = fromUri(uri);
  const badge = address?.kind === 'entry' && BADGES.get(address.status);
  if (!badge) return undefined;
  const [letter, colour] = badge;
  return new vscode.FileDecoration(
    letter,
    undefined,
    new vscode.ThemeColor(`gitDecoration.${colour}ResourceForeground`),
  );
}

export function toTreeItem(node: TreeNode): vscode.TreeItem {
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const read = node.review.areRead(node.items);
  const checkbox = { state: read ? Checked : Unchecked, tooltip: read ? 'Mark unread' : 'Mark read' };
  const isRevealable = 'target' in node || node.kind === 'goneChange' || ('item' in node && !!node.item.target);
  return {
    id: node.id,
    contextValue: node.kind,
    command: isRevealable ? { command: REVEAL_COMMAND, title: 'Reveal', arguments: [node] } : undefined,
    checkboxState: node.items.length > 0 ? checkbox : undefined,
    ...describeNode(node),
  };
}

function describeNode(node: TreeNode): vscode.TreeItem {
  switch (node.kind) {
    case 'findings': {
      const iconPath = new vscode.ThemeIcon('eye');
      const collapsibleState = node.findings.length > MAX_EXPANDED_CHILDREN ? Collapsed : Expanded;
      return { label: 'Worth a look', description: formatNumber(node.findings.length), iconPath, collapsibleState };
    }
    case 'gone':
      return {
        label: 'Gone',
        description: count(node.changes.length, 'change'),
        tooltip: 'The change made these when you last looked, and no longer does.',
        iconPath: new vscode.ThemeIcon('discard'),
        collapsibleState: node.changes.length > MAX_EXPANDED_CHILDREN ? Collapsed : Expanded,
      };
    case 'goneChange':
      return toGoneItem(node.change.gone);
    case 'folded':
      return {
        label: 'Wholly folded',
        description: count(node.entries.length, 'file'),
        tooltip: 'Mechanical rules folded every change in these files.',
        iconPath: new vscode.ThemeIcon('fold'),
        collapsibleState: Collapsed,
      };
    case 'folder':
      return { label: escapeLabel(node.name), iconPath: vscode.ThemeIcon.Folder, collapsibleState: Expanded };
    case 'finding': {
      const item = toLocationItem(node.finding, node.finding.line, escapeLabel(node.finding.text), 'info');
      return { ...item, collapsibleState: listParts(node.finding).length > 0 ? Collapsed : None };
    }
    case 'overview':
      return {
        label: 'Overview',
        description: node.item.text,
        iconPath: new vscode.ThemeIcon('map'),
        collapsibleState: Collapsed,
      };
    case 'overviewRow':
      return { label: node.item.text.trim(), collapsibleState: node.item.parts ? Collapsed : None };
    case 'group':
      return { label: node.title, description: count(node.parts.length, 'file'), collapsibleState: Expanded };
    case 'declaration': {
      const { name, change, kind, difference } = node.declaration;
      const iconPath = new vscode.ThemeIcon(
        { function: 'symbol-method', type: 'symbol-class', value: 'symbol-constant' }[kind],
      );
      return {
        label: escapeLabel(name),
        description: escapeLabel(difference ?? (change === 'body' ? 'changed' : change)),
        iconPath,
      };
    }
    case 'file':
      return toFileItem(node);
    case 'hunk':
      return toHunkItem(node);
    case 'omission':
      return toOmissionItem(node);
  }
}

function toGoneItem({ file, rows }: Gone): vscode.TreeItem {
  const facts = [describeStatus(file), ...describeFileFacts(file)].filter(Boolean).join('. ');
  return toLocationItem(file, rows[0]?.new ?? null, rows[0] ? signedCounts(countRows(rows)) : facts, 'diff-removed');
}

/** The location comes first, because a narrow tree cuts off the end of a row. */
function toLocationItem(
  file: Pick<DiffFile, 'path'>,
  line: number | null,
  text: string,
  icon: string,
): vscode.TreeItem {
  const place = escapeLabel(file.path) + (line === null ? '' : `:${line}`);
  return {
    label: path.posix.basename(place),
    description: text,
    tooltip: `${place}\n${text}`,
    accessibilityInformation: { label: `${place}, ${text}` },
    iconPath: new vscode.ThemeIcon(icon),
  };
}

function toFileItem({ review, entry, part, inFolder }: TreeNode & { kind: 'file' }): vscode.TreeItem {
  const { file } = entry;
  const name = escapeLabel(file.path);
  const folder = path.posix.dirname(name);
  const counts = countChanged(part) > 0 ? shownOfTotal(review.abridged, part) : '';
  const summary = [describeStatus(file) || 'modified', counts && `${counts} changed lines shown`].filter(Boolean);
  const facts = [name, summary.join(', '), ...describeFileFacts(file)];
  const modelTag = describeFileStanding(file.path, review.reading.receipt.model);
  const details = [
    counts,
    describePart(part.place),
    ...listTags(file),
    modelTag,
    folder === '.' || inFolder ? '' : folder,
  ];
  return {
    label: path.posix.basename(name),
    description: details.filter(Boolean).join(' · '),
    tooltip: facts.join('\n'),
    accessibilityInformation: { label: facts.join(', ') },
    resourceUri: toUri({ kind: 'entry', review: review.key, status: file.status }, file.path),
    iconPath: vscode.ThemeIcon.File,
    collapsibleState: entry.hunks.length > 0 ? Collapsed : None,
  };
}

/** Lists what the counts alone would not show. */
function listTags(file: DiffFile): string[] {
  const modeChanged = file.old.mode && file.new.mode && file.old.mode !== file.new.mode;
  const content = {
    text: '',
    binary: 'binary',
    submodule: 'submodule',
    summary: 'submodule',
    unsupported: 'unsupported',
  };
  return [
    content[file.content],
    modeChanged && file.status !== 'typechange' ? 'mode changed' : '',
    file.status === 'added' || file.status === 'deleted' ? '' : describeStatus(file),
  ];
}

function toHunkItem(node: TreeNode & { kind: 'hunk' }): vscode.TreeItem {
  const { review, hunks } = node;
  const { abridged } = review;
  const name = hunkName(hunks[0]);
  const total = countRows(hunks.flatMap(({ hunk }) => hunk.rows));
  const counts = `${formatNumber(sumBy(hunks, (hunk) => abridged.shownInHunk(hunk)))}/${formatNumber(countChanged(total))}`;
  const facts = [...new Set(hunks.flatMap((hunk) => listProvenanceFacts(review, hunk)))];
  const hasChildren =
    hunks.some((hunk) => abridged.omissionsInHunk(hunk).length > 0) || listHeldDeclarations(node).length > 0;
  return {
    label: name,
    description: [counts, review.narrowed?.since.news.owners.get(hunks[0].hunk), ...facts].filter(Boolean).join(' · '),
    tooltip: [name, `${signedCounts(total)}, ${counts} changed lines shown`, ...facts].join('\n'),
    iconPath: new vscode.ThemeIcon(hunks[0].symbol ? 'symbol-method' : 'diff'),
    collapsibleState: hasChildren ? Collapsed : None,
  };
}

function toOmissionItem({ gap, review }: TreeNode & { kind: 'omission' }): vscode.TreeItem {
  const open = review.isExpanded(gap.omission.id);
  return {
    label: describeReason(gap.omission),
    description: `${gapSize(gap)}${open ? ' · expanded' : ''}`,
    tooltip: describeOmission(gap.omission),
    iconPath: new vscode.ThemeIcon(open ? 'unfold' : 'fold'),
  };
}
