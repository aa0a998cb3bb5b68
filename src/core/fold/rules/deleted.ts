// Code that is gone with nothing in its place. What has a successor is read against it, so it stays.
import { flatMap, groupBy } from '../../common/collections.ts';
import { findChanges, pairedRow } from '../../diff/pairs.ts';
import { fileRole, isProsePath } from '../../languages/paths.ts';
import { MIN_FOLDED_LINES } from '../../plan/plan.ts';
import type { HunkSide, Line, Syntax, Unit } from '../../syntax/model.ts';
import {
  commentsAbove,
  isChanged,
  isCopySource,
  isTrivial,
  isWhollyChanged,
  keyOf,
  linesOf,
  visitUnits,
} from '../../syntax/queries.ts';
import { isInTest, isTest } from '../../syntax/signals.ts';
import { sizeOf, type Draft, type RuleInput } from './rule.ts';

const OPENING_LINES = 3;
/** Of its lines, or of the names that it uses, found again in new code. */
const [MAX_SHARE_OF_LINES, MAX_SHARE_OF_NAMES] = [0.25, 0.5];
const PRIVATE = /^\s*(?:private|protected|internal)\b/;

export function deletedDeclarations({ syntax }: RuleInput, draft: Draft): void {
  const passages = syntax.passages.filter(
    (passage) => passage.side === 'old' && !isCopySource(passage) && fileRole(passage.file.path) !== 'test',
  );
  const successors = new Successors(syntax);
  for (const passage of passages) {
    if (!passage.language) foldFile(passage, successors, draft);
    visitUnits(passage.units, (unit) => {
      if ((unit.declares?.kind ?? 'value') === 'value' || !isWhollyChanged(unit)) return false;
      const lines = linesOf(unit);
      if (lines.some((line) => isInTest(line) || (line.unit && isTest(line.unit)))) return true;
      if (!successors.exist(unit)) foldBody(unit, draft);
      return true;
    });
  }
}

function foldBody(unit: Unit, draft: Draft): void {
  const own = new Set([...unit.decorators.flatMap(linesOf), ...unit.own]);
  const body = linesOf(unit).filter((line) => !own.has(line));
  if (sizeOf(body) < MIN_FOLDED_LINES) return;
  const members = unit.declares?.kind === 'type' ? unit.children.flatMap(publicNameOf) : [];
  const detail = `the body of ${unit.declares?.name}${members.length > 0 ? `, with ${[...new Set(members)].join(', ')}` : ''}`;
  const comments = commentsAbove(unit);
  draft.fold(body, { detail });
  if (comments.length >= MIN_FOLDED_LINES && comments.every(isChanged))
    draft.fold(comments, { detail: `the comment on ${unit.declares?.name}` });
}

function publicNameOf({ head, declares, decorates }: Unit): string[] {
  if (head.kind !== 'code' || decorates || PRIVATE.test(head.row.text)) return [];
  const end = head.code.findIndex(({ text }) => /^[(:=;,{?]$/.test(text));
  const words = head.code.slice(0, end < 0 ? undefined : end).filter(({ kind }) => kind === 'word');
  const name = declares?.name ?? (head.passage.language?.grammar === 'go' ? words[0] : words.at(-1))?.text;
  return name && !/^(?:_(?!_\w+__$)|#)/.test(name) ? [name] : [];
}

/** A file in another language keeps its opening, and a document's headings are named. */
function foldFile({ file, lines }: HunkSide, successors: Successors, draft: Draft): void {
  const rest = lines.slice(OPENING_LINES);
  if (file.status !== 'deleted' || sizeOf(rest) <= MIN_FOLDED_LINES || successors.ofFile(file.path, lines)) return;
  const headings = isProsePath(file.path) ? rest.flatMap(({ row }) => /^#{1,2} (.+)/.exec(row.text)?.[1] ?? []) : [];
  draft.fold(rest, { detail: `the rest of the file${headings.length > 0 ? `, on ${headings.join('; ')}` : ''}` });
}

/** What the change adds, to be searched for anything that could have taken deleted code's place. */
class Successors {
  private readonly lines: ReadonlySet<string>;
  private readonly declared: Unit[] = [];
  private readonly names: ReadonlySet<string | undefined>;
  private readonly byUsedName: ReadonlyMap<string, readonly { readonly uses: ReadonlySet<string> }[]>;
  /** Names that an edited line gave up for something else. */
  private readonly replaced = new Set<string>();
  private readonly newFileKinds: ReadonlySet<string>;

  constructor(private readonly syntax: Syntax) {
    const passages = syntax.passages.filter(({ side }) => side === 'new');
    const added = flatMap(passages, ({ lines }) => lines.filter((line) => isChanged(line) && !isTrivial(line)));
    this.lines = new Set(added.map(keyOf));
    for (const { unit } of added.filter((line) => line.unit?.head === line))
      if (unit?.declares && unit.declares.kind !== 'value' && !isInTest(unit.head)) this.declared.push(unit);
    this.names = new Set(this.declared.map(shortNameOf));
    const users = this.declared.map(namesUsedBy).flatMap((uses) => [...uses].map((name) => ({ name, uses })));
    this.byUsedName = groupBy(users, ({ name }) => name);
    for (const line of added.filter(({ passage, row }) => !passage.language?.imports?.start.test(row.text))) {
      const row = pairedRow(line.passage.hunk, line.row);
      const [was, is] = [row && syntax.of(row), line].map((each) => new Set(each?.code.map(({ text }) => text)));
      if (was && is && line.code.some(({ kind, text }) => kind === 'word' && !was.has(text)))
        for (const word of was) if (!is.has(word)) this.replaced.add(word);
    }
    this.newFileKinds = new Set(passages.flatMap(({ file }) => (file.status === 'modified' ? [] : kindOf(file.path))));
  }

  exist(unit: Unit): boolean {
    const name = shortNameOf(unit) ?? '';
    const uses = namesUsedBy(unit);
    const sharing = groupBy(
      [...uses].flatMap((each) => this.byUsedName.get(each) ?? []),
      (user) => user.uses,
    );
    const isAlike = [...sharing].some(
      ([other, shared]) =>
        shared.length > 1 && shared.length >= MAX_SHARE_OF_NAMES * Math.max(other.size, uses.size / 2),
    );
    return (
      this.names.has(name) ||
      this.replaced.has(name) ||
      this.isOverwritten(unit) ||
      isAlike ||
      this.liveOn(linesOf(unit))
    );
  }

  ofFile(path: string, lines: readonly Line[]): boolean {
    return this.newFileKinds.has(kindOf(path)) || this.liveOn(lines);
  }

  /** New code stands where it stood. */
  private isOverwritten({ head, last }: Unit): boolean {
    const [start, end] = [head.row.line, head.passage.lines[last]?.row.line ?? 0];
    return findChanges(head.passage.hunk).some(
      ({ removed, added }) =>
        (removed[0]?.line ?? Infinity) <= end &&
        (removed.at(-1)?.line ?? 0) >= start &&
        added.some((row) => this.syntax.of(row)?.kind === 'code'),
    );
  }

  private liveOn(lines: readonly Line[]): boolean {
    const telling = lines.filter((line) => line.kind === 'code' && line.code.length > 2 && !isTrivial(line));
    return telling.filter((line) => this.lines.has(keyOf(line))).length > MAX_SHARE_OF_LINES * telling.length;
  }
}

function kindOf(path: string): string {
  return path.replace(/^.*[./]/, '').replace('yaml', 'yml');
}

function shortNameOf({ declares }: Unit): string | undefined {
  return declares?.name.split('.').at(-1);
}

/** Those that a rewrite would keep: what it calls, the members and types that it uses, and its strings. */
function namesUsedBy(unit: Unit): Set<string> {
  const lasting = ({ code }: Line): string[] =>
    code.flatMap(({ kind, text }, at) => {
      const isLasting =
        kind === 'string' ||
        (kind === 'word' && (/^[A-Z]/.test(text) || code[at - 1]?.text === '.' || code[at + 1]?.text === '('));
      return isLasting && !/^(?:if|for|while|switch|catch|None|True|False)$/.test(text) ? text : [];
    });
  return new Set(flatMap(linesOf(unit), lasting));
}
