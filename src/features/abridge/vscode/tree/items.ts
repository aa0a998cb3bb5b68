import path from 'node:path';
import * as vscode from 'vscode';
import { count, formatNumber } from '../../../../core/common/words.ts';
import { escapeLabel } from '../../../../core/diff/escape.ts';
import type { DiffFile } from '../../../../core/diff/model.ts';
import {
  describeFileFacts,
  describeOmission,
  describeReason,
  describeStatus,
  signedCounts,
} from '../../../../core/reading/describe.ts';
import { gapSize, hunkName, shownOfTotal } from '../../../../core/reading/display.ts';
import { countChanged, countRows } from '../../../../core/reading/inventory.ts';
import { factsOn } from '../../../provenance/vscode/hover.ts';
import { standingOf } from '../../../refine/text.ts';
import { toUri } from '../uris.ts';
import { isRead, type GoneNode, type TreeNode } from './nodes.ts';

export const REVEAL_COMMAND = 'abridge.reveal';

const MAX_LISTED_OPEN = 6;
const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

export function toTreeItem(node: TreeNode): vscode.TreeItem {
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const read = isRead(node.review, node.stops);
  const checkbox = { state: read ? Checked : Unchecked, tooltip: read ? 'Mark unread' : 'Mark read' };
  return {
    id: node.id,
    contextValue: node.kind,
    command:
      'target' in node || node.kind === 'goneChange'
        ? { command: REVEAL_COMMAND, title: 'Reveal', arguments: [node] }
        : undefined,
    checkboxState: node.stops.length > 0 ? checkbox : undefined,
    ...itemOf(node),
  };
}

function itemOf(node: TreeNode): vscode.TreeItem {
  switch (node.kind) {
    case 'findings': {
      const iconPath = new vscode.ThemeIcon('eye');
      const collapsibleState = node.findings.length > MAX_LISTED_OPEN ? Collapsed : Expanded;
      return { label: 'Worth a look', description: formatNumber(node.findings.length), iconPath, collapsibleState };
    }
    case 'gone':
      return {
        label: 'Gone',
        description: count(node.changes.length, 'change'),
        tooltip: 'The change made these when you last looked, and no longer does.',
        iconPath: new vscode.ThemeIcon('discard'),
        collapsibleState: node.changes.length > MAX_LISTED_OPEN ? Collapsed : Expanded,
      };
    case 'goneChange':
      return goneItem(node);
    case 'folded': {
      const tooltip = 'Mechanical rules folded every change in these files.';
      const description = count(node.entries.length, 'file');
      return {
        label: 'Wholly folded',
        description,
        tooltip,
        iconPath: new vscode.ThemeIcon('fold'),
        collapsibleState: Collapsed,
      };
    }
    case 'folder':
      return { label: escapeLabel(node.name), iconPath: vscode.ThemeIcon.Folder, collapsibleState: Expanded };
    case 'finding':
      return findingItem(node);
    case 'file':
      return fileItem(node);
    case 'hunk':
      return hunkItem(node);
    case 'omission':
      return omissionItem(node);
  }
}

function findingItem({ entry: { file }, finding }: TreeNode & { kind: 'finding' }): vscode.TreeItem {
  return placeItem(file, finding.line, escapeLabel(finding.text), 'info');
}

function goneItem({
  change: {
    gone: { file, rows },
  },
}: GoneNode): vscode.TreeItem {
  const facts = [describeStatus(file), ...describeFileFacts(file)].filter(Boolean).join('. ');
  return placeItem(file, rows[0]?.new ?? null, rows[0] ? signedCounts(countRows(rows)) : facts, 'diff-removed');
}

/** The place comes first, because a narrow tree cuts off the end of a row. */
function placeItem(file: DiffFile, line: number | null, text: string, icon: string): vscode.TreeItem {
  const place = escapeLabel(file.path) + (line === null ? '' : `:${line}`);
  return {
    label: path.posix.basename(place),
    description: text,
    tooltip: `${place}\n${text}`,
    accessibilityInformation: { label: `${place}, ${text}` },
    iconPath: new vscode.ThemeIcon(icon),
  };
}

function fileItem({ review, entry, inFolder }: TreeNode & { kind: 'file' }): vscode.TreeItem {
  const { file } = entry;
  const name = escapeLabel(file.path);
  const folder = path.posix.dirname(name);
  const counts = countChanged(entry) > 0 ? shownOfTotal(review.abridged, entry) : '';
  const summary = [describeStatus(file) || 'modified', counts && `${counts} changed lines shown`]
    .filter(Boolean)
    .join(', ');
  return {
    label: path.posix.basename(name),
    description: [
      counts,
      ...tagsOf(file),
      standingOf(file.path, review.reading.receipt.model),
      folder === '.' || inFolder ? '' : folder,
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: [name, summary, ...describeFileFacts(file)].join('\n'),
    accessibilityInformation: { label: [name, summary, ...describeFileFacts(file)].join(', ') },
    resourceUri: toUri({ kind: 'entry', review: review.key, status: file.status }, file.path),
    iconPath: vscode.ThemeIcon.File,
    collapsibleState: entry.hunks.length > 0 ? Collapsed : None,
  };
}

/** What the counts alone would not give away. */
function tagsOf(file: DiffFile): string[] {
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

function hunkItem({ review, hunk }: TreeNode & { kind: 'hunk' }): vscode.TreeItem {
  const [name, counts] = [hunkName(hunk), shownOfTotal(review.abridged, hunk)];
  return {
    label: name,
    description: [counts, review.narrowed?.since.news.owners.get(hunk.hunk), ...factsOn(review, hunk)]
      .filter(Boolean)
      .join(' · '),
    tooltip: [name, `${signedCounts(hunk)}, ${counts} changed lines shown`, ...factsOn(review, hunk)].join('\n'),
    iconPath: new vscode.ThemeIcon(hunk.symbol ? 'symbol-method' : 'diff'),
    collapsibleState: review.abridged.omissionsInHunk(hunk).length > 0 ? Collapsed : None,
  };
}

function omissionItem({ gap, review }: TreeNode & { kind: 'omission' }): vscode.TreeItem {
  const open = review.isExpanded(gap.omission.id);
  return {
    label: describeReason(gap.omission),
    description: `${gapSize(gap)}${open ? ' · expanded' : ''}`,
    tooltip: describeOmission(gap.omission),
    iconPath: new vscode.ThemeIcon(open ? 'unfold' : 'fold'),
  };
}
