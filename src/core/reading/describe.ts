// Describes files and omissions in words. Outside text is escaped here, once.
import { formatNumber } from '../common/words.ts';
import { escapeLabel } from '../diff/escape.ts';
import type { DiffFile } from '../diff/model.ts';
import type { Remark } from '../plan/plan.ts';
import type { Counts } from './inventory.ts';
import type { Omission } from './omission.ts';

const MODES: Readonly<Record<string, string>> = {
  '100644': 'a plain file',
  '100755': 'an executable file',
  '120000': 'a symbolic link',
  '160000': 'a submodule',
};

export const REMARK_WORDS: Readonly<Record<Remark['kind'], string>> = {
  odd: 'breaks a pattern',
  example: 'stands for repeated or moved code',
  source: 'differs from the file that this is a copy of',
  commit: 'stands for commits in the submodule',
  note: 'has a note from a plan',
  words: 'ends a paragraph in which words changed',
};

/** "+12 -3", leaving out a side that has none. */
export function signedCounts({ added, removed }: Counts): string {
  return [added && `+${formatNumber(added)}`, removed && `-${formatNumber(removed)}`].filter(Boolean).join(' ');
}

/** "renamed from a.txt". Empty for a file that was only modified. */
export function describeStatus({ status, oldPath }: DiffFile): string {
  if (oldPath !== null) return `${status === 'copied' ? 'copied' : 'renamed'} from ${escapeLabel(oldPath)}`;
  return status === 'modified' ? '' : status === 'typechange' ? 'type changed' : status;
}

/** Lists what changed about a file that its lines do not show. */
export function describeFileFacts(file: DiffFile): string[] {
  const facts: string[] = [];
  const [before, after] = [file.old.mode, file.new.mode];
  const kindOf = (mode: string): string => MODES[mode] ?? `mode ${escapeLabel(mode)}`;
  const onlyMode = after ?? before;
  if (before && after && before !== after) facts.push(`Was ${kindOf(before)}, now ${kindOf(after)}.`);
  else if (onlyMode && onlyMode !== '100644' && (before !== after || onlyMode !== '100755')) {
    facts.push(`This ${after ? 'is' : 'was'} ${kindOf(onlyMode)}.`);
  }
  if (file.status === 'conflicted') facts.push('Conflicted: the merge of this file is unresolved.');
  if (file.content === 'binary') facts.push('Binary: its content is not shown.');
  if (file.content === 'summary') facts.push('A submodule, given only as a summary.');
  const [was, is] = [file.old, file.new].map(({ encoding = 'UTF-8' }) => escapeLabel(encoding));
  if (was !== is && file.old.blob && file.new.blob) facts.push(`Was encoded as ${was}, now as ${is}.`);
  if (file.problem) facts.push(`Not abridged, because ${file.problem}.`);
  const isEmpty = file.content === 'text' && file.hunks.length === 0;
  if (isEmpty && (file.status === 'added' || file.status === 'deleted')) facts.push('Empty file.');
  return facts;
}

/** An encoding that stays the same is no change, but the reader should know that the lines are not the file's bytes. */
export function describeEncoding({ old, new: current, hunks, status }: DiffFile): string[] {
  const encoding = current.encoding ?? old.encoding;
  if (!encoding || (old.encoding !== current.encoding && old.blob && current.blob)) return [];
  const isSameText = hunks.length === 0 && status !== 'added' && status !== 'deleted';
  return [`Read as ${escapeLabel(encoding)}.${isSameText ? ' Its bytes differ, but not its text.' : ''}`];
}

/** Says whether a file has a change that no line shows: a rename, a mode or a kind of content. */
export function hasOwnChange(file: DiffFile): boolean {
  return file.hunks.length === 0 || file.oldPath !== null || describeFileFacts(file).length > 0;
}

/** Any author but a rule is named, so that a plan's words cannot pass for a checked reason. */
export function describeReason({ by, reason }: Pick<Omission, 'by' | 'reason'>): string {
  return by === 'rule' ? reason : `${by}: ${escapeLabel(reason)}`;
}

export function describeOmission(omission: Omission): string {
  const reason = describeReason(omission);
  return omission.detail ? `${reason}: ${escapeLabel(omission.detail)}` : reason;
}

/** A model gets these words, because a remark's own could quote a file that is withheld from it. */
export function describeRemarks(remarks: readonly Remark[]): string[] {
  const words = remarks.map(({ kind }) => REMARK_WORDS[kind]);
  return [...new Set(words)].map((each) => `^ stays: ${each}`);
}

/** Returns "part 2 of 2" for a file that chapters share, and nothing for any other. */
export function describePart(place: { readonly number: number; readonly of: number } | undefined): string {
  return place ? `part ${place.number} of ${place.of}` : '';
}
