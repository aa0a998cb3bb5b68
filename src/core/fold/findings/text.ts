// Finds what is not what it seems: invisible characters, secrets, code in comments, and words meant for a model.
import { groupBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import { escapeLine, hasUnseenCharacters } from '../../diff/escape.ts';
import type { Row } from '../../diff/model.ts';
import { fileRole } from '../../languages/paths.ts';
import { rowsWithSecrets } from '../../secrets/in-diff.ts';
import type { FileSyntax, Line } from '../../syntax/model.ts';
import { isPartOfAssertion } from '../../syntax/signals.ts';
import type { Token } from '../../syntax/tokens.ts';
import { findRowAddressingModel } from '../guards/addressed.ts';
import { findSilencedLines } from '../guards/protected.ts';
import { changedCode, describeOwner, findOwner, MAX_IN_FILE, type FileFinding } from './finding.ts';

export function findExecutable({ file }: FileSyntax): FileFinding[] {
  if (file.new.mode !== '100755' || file.old.mode === '100755') return [];
  return [{ kind: 'executable', text: file.status === 'added' ? 'new executable file' : 'now executable' }];
}

export function findInvisibleText(syntax: FileSyntax): FileFinding[] {
  const found = syntax.new.changedLines
    .filter(({ row }) => hasUnseenCharacters(row.text))
    .map((line) => ({ line, unseen: listUnseen(line.row) }))
    .filter(
      ({ line: { similarLine }, unseen }) => unseen.join() !== (similarLine ? listUnseen(similarLine.row).join() : ''),
    )
    .filter(({ unseen }) => unseen.length > 0);
  const names = [...new Set(found.flatMap(({ unseen }) => unseen))];
  const what = names.every((name) => name.startsWith('0x')) ? 'bytes that are not UTF-8' : 'invisible characters';
  const text = `${what}${found.length > 1 ? ` on ${count(found.length, 'line')}` : ''}: ${listSome(names)}`;
  return found.slice(0, 1).map(({ line }) => ({ kind: 'invisible', line, text }));
}

/** A byte order mark and a line's own carriage return do not count. */
function listUnseen(row: Row): string[] {
  const { text, marks } = escapeLine(row.text.replace(row.new === 1 ? /^\ufeff|\r$/g : /\r$/, ''));
  return marks.map(([start, end]) => text.slice(start + 1, end - 1));
}

export function findAddressedText(syntax: FileSyntax): FileFinding[] {
  const row = findRowAddressingModel(syntax.new.changedLines.map((line) => line.row));
  return row
    ? [{ kind: 'addressed', line: syntax.lineAt(row), text: 'text that reads as an instruction to a model' }]
    : [];
}

/** The finding never quotes the secret. */
export function findSecrets(syntax: FileSyntax): FileFinding[] {
  if (syntax.new.changedLines.length === 0) return [];
  const added = rowsWithSecrets(syntax.file, 'new', syntax.sources).filter(({ kind }) => kind === 'added');
  const removed = new Set(added.length > 0 ? syntax.old.changedLines.map(({ row }) => row.text.trim()) : []);
  const rows = added.filter(({ text }) => !removed.has(text.trim()));
  const isMany = rows.length > MAX_IN_FILE;
  const text = `looks like a secret${isMany ? `, on ${count(rows.length, 'line')}` : ''}`;
  return rows.slice(0, isMany ? 1 : undefined).map((row) => ({ kind: 'secret', line: syntax.lineAt(row), text }));
}

/** Finds code that was turned into a comment, and comments that were turned into code. */
export function findSilencedCode(syntax: FileSyntax): FileFinding[] {
  const silenced = findSilencedLines(syntax);
  if (silenced.size === 0 || fileRole(syntax.file.path) === 'docs') return [];
  const findSwitched = (lines: readonly Line[], opposite: readonly Line[]): Line[] => {
    // Code that stands on both sides was switched neither off nor on.
    const standing = new Set(opposite.map(({ row }) => row.text.trim()));
    // A comment in another hunk is an example that happens to match.
    const comments = groupBy(opposite, (line) =>
      silenced.has(line) && line.hasComment ? line.hunkSide.hunk : undefined,
    );
    const quotes = new Map([...comments].map(([hunk, inHunk]) => [hunk, quoteMatcher(inHunk)]));
    const isSwitched = (line: Line): boolean =>
      line.kind === 'code'
        ? !standing.has(line.row.text.trim()) && !!quotes.get(line.hunkSide.hunk)?.(line)
        : opensAroundCode(line);
    return lines.filter((line) => silenced.has(line) && isSwitched(line));
  };
  const [old, current] = [changedCode(syntax.old), changedCode(syntax.new)];
  const switched = [...findSwitched(old, current), ...findSwitched(current, old)];
  return [...groupBy(switched, ({ hunkSide }) => hunkSide).values()].map((group) => {
    const [line] = group;
    const isOff = (line.kind === 'code') === (line.source.side === 'old');
    const what = group.some(isPartOfAssertion) ? 'assertion' : 'code';
    const text =
      (isOff ? `${what} turned into a comment` : 'comment turned into code') + describeOwner(findOwner(line));
    return { kind: 'silenced', line, text };
  });
}

/** The result says whether one of these lines' comments holds a line's code. */
function quoteMatcher(lines: readonly Line[]): (line: Line) => boolean {
  const pack = (tokens: readonly Token[]): string => tokens.map(({ text }) => text.replace(/\s/g, '')).join('');
  const comments = lines.map(({ tokens }) => pack(tokens.filter(({ kind }) => kind === 'comment')));
  // Nearly always the code is all that a comment says, which spares a search.
  const bodies = new Set(comments.map((comment) => comment.replace(/^(?:\/\/+|#+|--|\/?\*+)|\*\/$/g, '')));
  const all = comments.join('\n');
  return ({ code }) => bodies.has(pack(code)) || all.includes(pack(code));
}

/** Both ends of a block comment are new, or gone, and what is between them is not. */
function opensAroundCode(line: Line): boolean {
  const { own = [] } = line.unit ?? {};
  const isBare = /^\s*(?:\/\*|"""|'''|=begin)\s*$/.test(line.row.text);
  return own[0] === line && isBare && !!own.at(-1)?.isChanged && own.some((each) => !each.isChanged);
}
