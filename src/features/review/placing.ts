// Turns what a reviewer points at into a comment's topic, and finds a topic again in another snapshot.
import fs from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy, memoized } from '../../core/common/collections.ts';
import { refuse } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import { contains, fileRows, isOnSide, MARKERS, type Row, type Side, type Span } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Reading } from '../reading/reading.ts';
import type { Capture } from '../snapshot/capture.ts';
import { loadIfStored } from '../snapshot/snapshot-store.ts';
import { nameBlob, placeHunkLines, readSources } from '../snapshot/trees.ts';
import { findCheckout, hasUncommittedWork } from '../snapshot/uncommitted.ts';
import { createAnchor, findFormerLine, followAnchor, toAnchorSpan, type FileLines } from './anchor.ts';
import { formatRow } from './blocks.ts';
import type { Topic } from './comments.ts';
import { toShiftKey, VersionTracer, type Shift, type Versions } from './tracing.ts';

/** What a reviewer points at: the whole change, a file, some of its rows in order, or any lines of either tree. */
export interface CommentTarget {
  readonly entry?: FileEntry;
  readonly rows?: readonly Row[];
  readonly outside?: { readonly path: string; readonly side: Side; readonly lines?: Span };
}

export interface CommentPlace {
  /**
   * `outside`: the lines are there, but are no part of this change. `outdated`: they are gone.
   * `uncommitted`: they are only in uncommitted work, and commits are selected.
   */
  readonly state: 'current' | 'outside' | 'outdated' | 'uncommitted';
  /** The file's present path. */
  readonly path: string | null;
  readonly entry?: FileEntry;
  /** The file's lines, unless they are gone. */
  readonly lines?: Span;
  /** The rows that the comment is on, if it is current. */
  readonly rows: readonly Row[];
  /** If it is not current, the row nearest to where its lines were. */
  readonly near?: Row;
}

/** A topic's file as it is in the present snapshot. */
interface TopicFile {
  readonly topic: Topic;
  readonly entry: FileEntry | undefined;
  /** Git's names for the topic's side of the file, then and now. */
  readonly versions: Versions;
  /** A side is undefined if it has no such file. */
  readonly sides: Readonly<Record<Side, FileLines | undefined>>;
}

const FILE_LIMITS = { eachBytes: 16 * 2 ** 20, totalBytes: 128 * 2 ** 20 };

const listRows = memoized(fileRows);

export async function createTopic(
  { capture }: Reading,
  { entry, rows = [], outside }: CommentTarget,
  host: GitHost,
): Promise<Topic> {
  if (outside) return createOutsideTopic(capture, entry, outside, host);
  const topic = {
    path: entry?.file.path ?? null,
    lines: null,
    quote: rows.map(formatRow),
    snapshot: capture.snapshot.id,
  };
  const side =
    rows.some(({ kind }) => kind === 'added') || rows.every(({ kind }) => kind === 'context') ? 'new' : 'old';
  const numbers = rows.flatMap((row) => (isOnSide(row, side) ? row[side] : []));
  const start = numbers[0];
  const end = numbers.at(-1);
  if (!entry || !start || !end) return topic;
  const name = nameBlob(capture, entry.file, side);
  const file = (await readLines(capture, [name], host)).get(name) ?? placeHunkLines(entry.file, side);
  return { ...topic, lines: { side, blob: entry.file[side].blob ?? null, anchor: createAnchor(file, { start, end }) } };
}

async function createOutsideTopic(
  capture: Capture,
  entry: FileEntry | undefined,
  { path, side, lines }: NonNullable<CommentTarget['outside']>,
  host: GitHost,
): Promise<Topic> {
  const { id: snapshot, excluded } = capture.snapshot;
  if (excluded.includes(path)) refuse(`The path filter leaves out ${path}. Take the filter off to comment on it.`);
  const name = nameBlob(capture, entry?.file ?? path, side);
  const file = (await readLines(capture, [name], host)).get(name);
  const when = side === 'old' ? 'before' : 'after';
  if (!file) refuse(`There is no file "${path}" ${when} this change. Give its path from the repository's root.`);
  if (!lines) return { path, lines: null, quote: [], snapshot };
  if (lines.end > file.length) refuse(`The ${side} ${path} has ${count(file.length, 'line')}.`);
  const anchor = createAnchor(file, lines);
  const rows = entry ? listRows(entry.file).filter((row) => isOnSide(row, side)) : [];
  const kinds = new Map(rows.map((row) => [row[side], row.kind]));
  const quote = anchor.lines.map((text, offset) => MARKERS[kinds.get(lines.start + offset) ?? 'context'] + text);
  return { path: entry?.file.path ?? path, lines: { side, blob: name, anchor }, quote, snapshot };
}

/** Returns a place for each topic, in order. */
export async function placeTopics(reading: Reading, topics: readonly Topic[], host: GitHost): Promise<CommentPlace[]> {
  const { capture } = reading;
  const places = new Map<Topic | undefined, CommentPlace>();
  for (const [snapshot, group] of groupBy(topics, (topic) => topic.snapshot)) {
    const isEarlier = snapshot !== capture.snapshot.id;
    const earlier = isEarlier ? await loadIfStored(snapshot, capture.repository, host.env) : undefined;
    const tracer = new VersionTracer(capture, host, earlier);
    let files = await readTopicFiles(reading, group, host);
    // The diff shows only renames since its base, so git is asked about a file that is nowhere to be found.
    if (
      earlier &&
      files.some(({ topic, entry, sides }) => topic.path !== null && !entry && !sides[topic.lines?.side ?? 'new'])
    ) {
      const renames = await tracer.findRenames(earlier.snapshot.trees?.new, 'new');
      const renamed = group.map((topic) => ({ ...topic, path: topic.path && (renames.get(topic.path) ?? topic.path) }));
      files = await readTopicFiles(reading, renamed, host);
    }
    const changed = files.map(({ versions }) => versions).filter(({ from, to }) => isEarlier && from !== to);
    const shifts = await tracer.findShifts(changed, '--ignore-all-space');
    for (const [index, file] of files.entries()) {
      places.set(group[index], placeTopic(file, isEarlier, shifts.get(toShiftKey(file.versions))));
    }
  }
  return topics.flatMap((topic) => places.get(topic) ?? []);
}

/** Commits cannot tell whether lines that they lack are gone, or are still to be committed. The working tree can. */
export async function checkUncommitted(
  { repository, scope }: Capture,
  topic: Topic,
  place: CommentPlace,
  host: GitHost,
): Promise<CommentPlace> {
  const isInCommits = place.state === 'current' || (place.state === 'outside' && !!topic.lines);
  if (!topic.uncommitted || isInCommits || !repository || !scope.head?.commit || place.path === null) return place;
  const workTree = await findCheckout(repository, host, scope.branch);
  if (!workTree || !(await hasUncommittedWork(workTree, host, place.path))) return place;
  const file = join(workTree, place.path);
  const isRegular = (await fs.lstat(file).catch(() => undefined))?.isFile();
  const lines = isRegular ? decodeText(await fs.readFile(file)).split('\n') : [];
  const isThere = topic.lines?.side !== 'new' || !!followAnchor(lines, topic.lines.anchor);
  return isThere ? { ...place, state: 'uncommitted' } : place;
}

async function readTopicFiles(
  { capture, whole }: Reading,
  topics: readonly Topic[],
  host: GitHost,
): Promise<TopicFile[]> {
  const wanted = topics.map((topic) => {
    const entry = findEntry(topic, whole.files);
    const toName = (side: Side): string =>
      topic.path === null ? '' : nameBlob(capture, entry?.file ?? topic.path, side);
    return { topic, entry, toName, name: toName(topic.lines?.side ?? 'new') };
  });
  const found = await readLines(
    capture,
    wanted.flatMap(({ name, toName }) => [name, toName('new')]).filter(Boolean),
    host,
  );
  return wanted.map(({ topic, entry, toName, name }) => {
    const toLines = (side: Side): FileLines | undefined =>
      found.get(toName(side)) ?? (entry && placeHunkLines(entry.file, side));
    const versions = { from: topic.lines?.blob ?? name, to: name };
    return { topic, entry, versions, sides: { old: toLines('old'), new: toLines('new') } };
  });
}

export async function readLines(
  capture: Capture,
  names: readonly string[],
  host: GitHost,
): Promise<Map<string, FileLines>> {
  const { blobs } = await readSources(capture, host, names, FILE_LIMITS);
  return new Map([...blobs].map(([name, bytes]) => [name, decodeText(bytes).replace(/\n$/, '').split('\n')]));
}

/** A series of patches can hold one path twice, and the blob tells the two apart. */
function findEntry({ path, lines }: Topic, files: readonly FileEntry[]): FileEntry | undefined {
  const named = files.filter(({ file }) => file.path === path);
  const renamed = files.find(({ file }) => file.status === 'renamed' && file.oldPath === path);
  return named.find(({ file }) => lines?.blob && file[lines.side].blob === lines.blob) ?? named[0] ?? renamed;
}

function placeTopic({ topic, entry, sides }: TopicFile, isEarlier: boolean, shift: Shift | undefined): CommentPlace {
  const file = sides[topic.lines?.side ?? 'new'];
  const path = entry?.file.path ?? topic.path;
  const common = { path, entry, rows: [] };
  if (!topic.lines) return { ...common, state: entry || path === null ? 'current' : file ? 'outside' : 'outdated' };
  const { side, blob, anchor } = topic.lines;
  const isUnchanged = !isEarlier || (blob !== null && blob === entry?.file[side].blob);
  const lines = isUnchanged ? toAnchorSpan(anchor) : file && followAnchor(file, anchor, shift);
  const all = entry ? listRows(entry.file) : [];
  const own = all.filter((row) => lines && isOnSide(row, side) && contains(lines, row[side]));
  // A comment on a removal holds until the lines are back, even where this diff starts after it.
  const isOnRemoval = side === 'old' && topic.quote.some((text) => text.startsWith(MARKERS.removed));
  const isBack = (): boolean =>
    lines ? !own.some((row) => row.kind === 'removed') : !!sides.new && !!followAnchor(sides.new, anchor);
  const isOutdated = isOnRemoval ? isBack() : !lines;
  const last = own.at(-1);
  if (!isOutdated && own[0] && last) {
    const quote = side === 'new' ? topic.quote : [];
    const start = extendOverRemovals(all, all.indexOf(own[0]), -1, quote);
    const end = extendOverRemovals(all, all.indexOf(last), 1, quote.toReversed());
    return { ...common, state: 'current', lines, rows: all.slice(start, end + 1) };
  }
  const near = findNearestRow(all, side, lines?.start ?? (file ? findFormerLine(file, anchor) : anchor.start));
  return isOutdated ? { ...common, state: 'outdated', near } : { ...common, state: 'outside', lines, near };
}

function findNearestRow(rows: readonly Row[], side: Side, line: number): Row | undefined {
  const distance = (row: Row): number => Math.abs(row[side] - line) + (isOnSide(row, side) ? 0 : 0.5);
  return rows.reduce((best, row) => (best && distance(best) <= distance(row) ? best : row), rows[0]);
}

/** A range can begin or end in removed rows, which its lines leave out. `quote` starts from that end. */
function extendOverRemovals(rows: readonly Row[], from: number, step: number, quote: readonly string[]): number {
  const removals = quote.findIndex((text) => !text.startsWith(MARKERS.removed));
  let index = from;
  for (const text of quote.slice(0, removals).reverse()) {
    const row = rows[index + step];
    if (!row || formatRow(row) !== text) break;
    index += step;
  }
  return index;
}
