// Finds small edits that often matter: a check that is gone, an error that is swallowed, work left undone, a workflow's rights.
import { groupBy } from '../../common/collections.ts';
import { listSome, truncate } from '../../common/words.ts';
import { fileRole } from '../../languages/paths.ts';
import { CATCHES, GUARD, LEAVES, STUB, SWALLOWS } from '../../languages/spelling.ts';
import type { FileSyntax, Line, SourceFile, Unit } from '../../syntax/model.ts';
import { headedUnit, isWhollyChanged, lineWords, symbolName, unitLines, withAncestors } from '../../syntax/queries.ts';
import { commentText, isInTest } from '../../syntax/signals.ts';
import type { Moves } from '../moves.ts';
import { createNamer } from '../names.ts';
import { changedCode, describeOwner, findOwner, type FileFinding, type FindingsByFile } from './finding.ts';

const MAX_QUOTED_LENGTH = 70;
const WORKFLOW = /(?:^|\/)\.github\/workflows\/[^/]+\.ya?ml$/;
const UNDONE = /^\W*((?:TODO|FIXME|XXX)\b.*)/;
const COMMON_WORD = /^(?:if|unless|guard|else|not|is|in|and|or|let|nil|null|None|undefined|len|length|self|this)$/;

function listProductCode(source: SourceFile): Line[] {
  const isProduct = source.language && ['source', 'types'].includes(fileRole(source.path));
  return isProduct ? changedCode(source).filter((line) => !isInTest(line)) : [];
}

function quote({ row }: Line): string {
  return truncate(row.text.trim().replace(/\s*[{:]$/, ''), MAX_QUOTED_LENGTH);
}

/** A check is not gone if any new condition of the change is about the same names. */
export function reportRemovedChecks(files: readonly FileSyntax[], { otherEnds }: Moves): FindingsByFile {
  const removed = files.map(
    (file) => [file, file.found(findRemovedChecks).filter((line) => !otherEnds.has(line))] as const,
  );
  if (removed.every(([, lines]) => lines.length === 0)) return [];
  const tested = new Set(files.flatMap((file) => file.found(findTestedNames)));
  const livesOn = (line: Line): boolean => {
    const names = listTestedNames(line);
    return names.filter((name) => tested.has(name)).length * 2 > names.length && !/\berr\b/.test(line.codeText);
  };
  return removed.map(([file, lines]) => [
    file,
    lines
      .filter((line) => !livesOn(line))
      .map((line) => ({
        kind: 'removed_check',
        line,
        text: `check removed${describeOwner(findOwner(line))}: ${quote(line)}`,
      })),
  ]);
}

/** Finds conditions that only left the function, and that went with nothing in their place. */
export function findRemovedChecks(syntax: FileSyntax): Line[] {
  return listProductCode(syntax.old).filter((line) => {
    const unit = GUARD.test(line.row.text) ? headedUnit(line) : undefined;
    if (!unit || !isWhollyChanged(unit) || !LEAVES.test((unit.children.at(-1)?.head ?? line).codeText)) return false;
    const { lines, hunk } = line.hunkSide;
    const neighbours = [lines.slice(0, line.index).findLast(isCode), lines.slice(unit.last + 1).find(isCode)];
    const isReplaced = hunk.rows.some(
      ({ kind, old }) => kind === 'added' && old >= line.number && old <= line.number + unit.last - line.index + 1,
    );
    return !isReplaced && unit.children.length <= 2 && neighbours.every((each) => each?.isChanged === false);
  });
}

function isCode({ kind }: Line): boolean {
  return kind === 'code';
}

function listTestedNames(line: Line): string[] {
  return lineWords(line).filter((word) => !COMMON_WORD.test(word));
}

export function findTestedNames(syntax: FileSyntax): string[] {
  return [
    ...new Set(
      listProductCode(syntax.new)
        .filter(({ row }) => GUARD.test(row.text))
        .flatMap(listTestedNames),
    ),
  ];
}

/** An empty handler counts unless a comment gives its reason. Around code that was there before, it counts even so. */
export function findSwallowedErrors(syntax: FileSyntax): FileFinding[] {
  const before = new Set(syntax.old.changedLines.map(({ hash }) => hash));
  const isSwallowing = (line: Line): boolean => {
    if (before.has(line.hash) || !line.unit) return false;
    if (SWALLOWS.test(line.codeText)) return !line.hasComment;
    const body = CATCHES.test(line.codeText) && /[{:]$/.test(line.codeText) ? listBody(line, line.unit) : undefined;
    const isBroad = !/^except (?!(?:Base)?Exception\b)/.test(line.codeText);
    if (!body || !isBroad || !body.filter(isCode).every(({ codeText }) => codeText === 'pass')) return false;
    const coversOldCode = unitLines(line.unit).some(
      (each) =>
        each.index < line.index &&
        isCode(each) &&
        !each.isTrivial &&
        (!each.isChanged || (each !== line.unit?.head && before.has(each.hash))),
    );
    return coversOldCode || ![line, ...body].some(({ hasComment }) => hasComment);
  };
  const dropsRaise = (line: Line): boolean =>
    /^(?:raise|throw \w+;?)$/.test(line.codeText) &&
    !line.counterpart &&
    line.parent?.isChanged === false &&
    CATCHES.test(line.parent.codeText);
  const added = listProductCode(syntax.new).filter(
    (line) => /catch|except|rescue|_ = err/.test(line.row.text) && isSwallowing(line),
  );
  const removed = listProductCode(syntax.old).filter((line) => /raise|throw/.test(line.row.text) && dropsRaise(line));
  return [...added, ...removed].map((line) => ({
    kind: 'swallowed',
    line,
    text: `error ${line.source.side === 'new' ? 'swallowed' : 'no longer passed on'}${describeOwner(findOwner(line))}`,
  }));
}

/** Returns undefined if the hunk does not show all of it. */
function listBody(header: Line, unit: Unit): Line[] | undefined {
  const below = header.hunkSide.lines.slice(header.index + 1);
  const end = below.findIndex((line) => isCode(line) && line.indent <= header.indent);
  return end >= 0 ? below.slice(0, end) : unit.complete ? below : undefined;
}

export function findUnfinished(syntax: FileSyntax): FileFinding[] {
  const before = new Set(syntax.old.changedLines.map(({ hash }) => hash));
  return listProductCode(syntax.new).flatMap((line): FileFinding | [] => {
    if (before.has(line.hash)) return [];
    const comment = line.hasComment ? line.tokens.findLast(({ kind }) => kind === 'comment') : undefined;
    const note = comment && UNDONE.exec(line.kind === 'comment' ? commentText(line) : comment.text)?.[1];
    if (note) return { kind: 'unfinished', line, text: truncate(note, MAX_QUOTED_LENGTH) };
    const isAbstract = (): boolean =>
      withAncestors(line.unit).some((unit) => unitLines(unit).some(({ row }) => /abstract|\bABC\b/.test(row.text)));
    const isStub = line.kind === 'code' && STUB.test(line.row.text) && line.scope?.kind === 'function' && !isAbstract();
    return isStub ? { kind: 'unfinished', line, text: `not implemented: ${symbolName(line) ?? quote(line)}` } : [];
  });
}

export function findWorkflowRights(syntax: FileSyntax): FileFinding[] {
  const nameRow = WORKFLOW.test(syntax.file.path) && syntax.file.status !== 'deleted' && createNamer(syntax);
  if (!nameRow) return [];
  const lines = [...syntax.new.changedLines, ...syntax.old.changedLines].filter(isCode);
  const classify = ({ row }: Line): string | undefined => {
    const key = nameRow(row) ?? '';
    return /(?:^|\.)permissions(?:\.|$)/.test(key)
      ? 'permissions'
      : /^on(?:$|\.\w+(?:$|\.(?:branches|tags|types)|\[))/.test(key)
        ? 'triggers'
        : undefined;
  };
  return [...groupBy(lines, classify)].flatMap(([what, all]): FileFinding | [] => {
    const texts = all.map(
      ({ row }) => `${row.kind === 'added' ? '+' : '-'}${row.text.trim().replace(/:$|\s+#.*/, '')}`,
    );
    const net = texts.filter(
      (text) => !texts.includes((text[0] === '+' ? '-' : '+') + text.slice(1)) && !/^.(?:on|permissions)$/.test(text),
    );
    return net.length > 0
      ? { kind: 'workflow', line: all[0], text: `workflow's ${what}: ${listSome([...new Set(net)], 4)}` }
      : [];
  });
}
