// `abridge.reading/1`. Public: fields may be added, never removed or given another meaning.
import { pick } from '../../core/common/collections.ts';
import { Refusal } from '../../core/common/errors.ts';
import { fileRows, isChange, rowSide, toSpans, type Row, type Side, type Span } from '../../core/diff/model.ts';
import { toWellFormed } from '../../core/diff/text.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { describeFileFacts } from '../../core/reading/describe.ts';
import type { Fact } from '../../core/reading/facts.ts';
import { countChanged, type FileEntry } from '../../core/reading/inventory.ts';
import type { Gone } from '../../core/reading/news.ts';
import type { Omission } from '../../core/reading/omission.ts';
import { toText } from '../../core/reading/text.ts';
import type { Capture } from '../snapshot/capture.ts';
import { locateFindings, mergeFindings, type LocatedFinding } from './findings.ts';
import { type Reading, type Since } from './reading.ts';
import type { StoppedReceipt } from './receipt.ts';

export function readingToJson(reading: Reading): string {
  const { capture, abridged, since, receipt } = reading;
  const { lines, origin } = toText(abridged);
  return toJson({
    schema: 'abridge.reading/1',
    ...describeCapture(capture),
    files: abridged.files.map((entry) => describeFile(abridged, entry)),
    excluded: capture.snapshot.excluded,
    order: abridged.order.map(({ id }) => id),
    findings: describeFindings(reading, locateFindings(reading)),
    overview: describeOverview(reading),
    since: since ? describeSince(abridged, since) : null,
    text: lines.map((line) => `${line}\n`).join(''),
    origin,
    receipt,
  });
}

/** An entry that stands for several lists them all under `parts`. */
export function describeFindings({ whole }: Reading, findings: readonly LocatedFinding[]): object[] {
  const describe = ({ entry, kind, path, text, diffLine, side, line }: LocatedFinding): object => {
    const isOutside = kind === 'stale_reference';
    const file = isOutside ? whole.files.find((each) => each.file.path === path) : entry;
    return { file: file?.id ?? null, path, kind, text, diffLine: isOutside ? null : diffLine, side, line };
  };
  return mergeFindings(findings).map((merged) => ({
    ...describe(merged),
    ...(merged.parts.length > 1 && { parts: merged.parts.map(describe) }),
  }));
}

export function describeOverview({ whole, commits = [], pull }: Reading): object {
  const { declarations, surface, tests, mechanical } = whole.facts;
  const locate = <T extends Omit<Fact, 'text'>>({ file, line, ...rest }: T): object => ({
    path: whole.files[file]?.file.path,
    ...rest,
    diffLine: line,
  });
  return {
    ...(pull && { pullRequest: pick(pull, 'number', 'url', 'title', 'description', 'author', 'state', 'checks') }),
    summary: whole.facts.summary && { ...whole.facts.summary, checked: false },
    commits,
    declarations: declarations.map(({ file, line, name, kind, change, isPublic, oldName, difference, size, tests }) =>
      locate({ file, line, name, kind, change, public: isPublic, oldName, difference, lines: size, tests }),
    ),
    contracts: surface.map(({ file, line, text }) => locate({ file, line, text })),
    tests: tests.map(locate),
    mechanical: mechanical.map(locate),
    chapters: whole.facts.chapters.map(({ title, summary, by = 'rule' }, index) => {
      const parts = whole.parts.filter(({ chapter }) => chapter === index);
      return {
        title,
        by,
        summary,
        files: parts.map(({ entry }) => entry.id),
        hunks: parts.flatMap(({ hunks }) => hunks.map(({ id }) => id)),
      };
    }),
  };
}

export function describeCapture({ snapshot, scope }: Capture): object {
  return {
    snapshot: { id: snapshot.id, trees: snapshot.trees },
    scope: { kind: scope.kind, title: scope.title, base: scope.base, head: scope.head, pullRequest: scope.pull?.url },
  };
}

export function errorToJson(error: unknown, receipt: StoppedReceipt): string {
  const faults = error instanceof Refusal && error.faults.length > 0 ? error.faults : undefined;
  return toJson({ schema: 'abridge.error/1', ...receipt.diagnostics[0], faults, receipt });
}

/** JSON that any reader accepts and no terminal acts on. */
export function toJson(value: object, indent?: number): string {
  const wellFormed = (_: string, each: unknown): unknown => (typeof each === 'string' ? toWellFormed(each) : each);
  const json = JSON.stringify(value, wellFormed, indent);
  return `${json.replace(/[\u007f-\u009f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;
}

function describeFile(abridged: AbridgedDiff, entry: FileEntry): object {
  const { file } = entry;
  const omitted = [...abridged.omittedRows(entry)];
  const described = (hasChanges: boolean): object[] =>
    omitted.filter(([omission]) => countChanged(omission) > 0 === hasChanges).map((each) => describeOmitted(...each));
  return {
    id: entry.id,
    path: file.path,
    oldPath: file.oldPath,
    status: file.status,
    added: entry.added,
    removed: entry.removed,
    shown: abridged.shownInFile(entry),
    binary: file.content === 'binary',
    content: file.content,
    oldMode: file.old.mode ?? null,
    newMode: file.new.mode ?? null,
    diffLines: file.span && toPair(file.span),
    hunks: entry.hunks.map((hunk) => ({
      id: hunk.id,
      symbol: hunk.symbol ?? null,
      added: hunk.added,
      removed: hunk.removed,
      shown: abridged.shownInHunk(hunk),
      diffLines: toPair(hunk.hunk.span),
    })),
    remarks: fileRows(file).flatMap((row) =>
      abridged
        .remarksOn(row)
        .map(({ kind, text, links }) => ({ kind, text, side: rowSide(row), line: row[rowSide(row)], links })),
    ),
    omitted: described(true),
    omittedContext: described(false),
  };
}

function describeOmitted({ id, by, reason, detail, spans, links, mechanical }: Omission, rows: readonly Row[]): object {
  return {
    id,
    by,
    reason,
    detail,
    mechanical,
    links,
    ...changedLines(rows),
    diffLines: spans.map(toPair),
  };
}

function describeSince({ files }: AbridgedDiff, { snapshot, head, lookedAt, news }: Since): object {
  const changes = files.flatMap(({ id, file, hunks }) =>
    [undefined, ...hunks].flatMap((entry) => {
      const state = news.owners.get(entry?.hunk ?? file);
      if (!state) return [];
      const rows = entry?.hunk.rows.filter((row) => news.rows.has(row)) ?? [];
      return { file: id, path: file.path, hunk: entry?.id ?? null, state, ...changedLines(rows) };
    }),
  );
  return {
    snapshot: { id: snapshot },
    head,
    lookedAt: lookedAt === null ? null : new Date(lookedAt).toJSON(),
    changes,
    gone: news.gone.map(describeGone),
  };
}

function describeGone({ file, rows, after }: Gone): object {
  return {
    path: file.path,
    oldPath: file.oldPath,
    status: file.status,
    facts: describeFileFacts(file),
    after: after ? { side: rowSide(after), line: after[rowSide(after)] } : null,
    lines: rows.map((row) => ({ side: rowSide(row), line: row[rowSide(row)], text: row.text })),
  };
}

function changedLines(rows: readonly Row[]): Record<Side, number[][]> {
  const on = (side: Side): number[][] =>
    toSpans(rows.flatMap((row) => (isChange(row) && rowSide(row) === side ? row[side] : []))).map(toPair);
  return { old: on('old'), new: on('new') };
}

function toPair({ start, end }: Span): number[] {
  return [start, end];
}
