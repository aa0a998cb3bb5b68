// Reads the files that comments are on, to describe their lines and to find them again.
import { groupBy } from '../../core/common/collections.ts';
import { refuse } from '../../core/common/errors.ts';
import { count } from '../../core/common/words.ts';
import { fileRows, isOnSide, MARKERS, pathOn, type Side } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import type { FileEntry } from '../../core/reading/inventory.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Reading } from '../reading/reading.ts';
import { readSources } from '../snapshot/sources.ts';
import { anchorAt, type FileLines } from './anchor.ts';
import type { Topic } from './comments.ts';
import { entryFor, linesInHunks, place, sideFor, topicOf, type Place, type Pointed } from './placing.ts';
import { shiftKey } from './shift.ts';
import { Tracer } from './tracing.ts';

interface Found {
  readonly topic: Topic;
  readonly entry: FileEntry | undefined;
  /** What git calls the topic's side of its file now. */
  readonly name: string;
  readonly files: Readonly<Record<Side, FileLines | undefined>>;
}

const FILE_LIMITS = { eachBytes: 16 * 2 ** 20, totalBytes: 128 * 2 ** 20 };

export async function topicIn(reading: Reading, pointed: Pointed, host: GitHost): Promise<Topic> {
  const { entry, rows = [], outside } = pointed;
  if (outside) return topicOutside(reading, { entry, ...outside }, host);
  const { id } = reading.capture.snapshot;
  if (!entry || rows.length === 0) return topicOf(pointed, [], id);
  const side = sideFor(rows);
  const name = nameOf(reading, entry, side, entry.file.path);
  return topicOf(pointed, (await linesOf(reading, [name], host)).get(name) ?? linesInHunks(entry, side), id);
}

async function topicOutside(
  reading: Reading,
  { entry, path, side, lines }: Pick<Pointed, 'entry'> & NonNullable<Pointed['outside']>,
  host: GitHost,
): Promise<Topic> {
  const { id: snapshot, excluded } = reading.capture.snapshot;
  if (excluded.includes(path)) refuse(`The path filter leaves out ${path}. Take the filter off to comment on it.`);
  const name = nameOf(reading, entry, side, path);
  const file = (await linesOf(reading, [name], host)).get(name);
  if (!file)
    refuse(
      `There is no file "${path}" ${side === 'old' ? 'before' : 'after'} this change. Give its path from the repository's root.`,
    );
  if (lines && lines.end > file.length) refuse(`The ${side} ${path} has ${count(file.length, 'line')}.`);
  if (!lines) return { path, lines: null, quote: [], snapshot };
  const anchor = anchorAt(file, lines);
  const rows = new Map(
    (entry ? fileRows(entry.file) : []).flatMap((row) => (isOnSide(row, side) ? [[row[side], row]] : [])),
  );
  const quote = anchor.lines.map((text, offset) => MARKERS[rows.get(lines.start + offset)?.kind ?? 'context'] + text);
  return { path: entry?.file.path ?? path, lines: { side, blob: name, anchor }, quote, snapshot };
}

export async function placesIn(reading: Reading, topics: readonly Topic[], host: GitHost): Promise<Place[]> {
  const { capture } = reading;
  const places: Place[] = [];
  for (const [snapshot, group] of groupBy(topics.entries(), ([, topic]) => topic.snapshot)) {
    const isEarlier = snapshot !== capture.snapshot.id;
    const tracer = isEarlier ? await Tracer.from(snapshot, capture, host) : undefined;
    const own = group.map(([, topic]) => topic);
    const found = await findRenamed(reading, own, tracer, host);
    const pairs = found.map(({ topic, name }) => ({ from: topic.lines?.blob ?? name, to: name }));
    const changed = pairs.filter(({ from, to }) => from !== to);
    const shifts = await tracer?.shifts(changed, 'ignored');
    group.forEach(([index], at) => {
      const [each, pair] = [found[at], pairs[at]];
      if (!each || !pair) return;
      places[index] = place(each.topic, each.entry, each.files, capture.snapshot.id, shifts?.get(shiftKey(pair)));
    });
  }
  return places;
}

/** The diff shows only renames since its base, so git is asked about a file that is nowhere to be found. */
async function findRenamed(
  reading: Reading,
  topics: readonly Topic[],
  tracer: Tracer | undefined,
  host: GitHost,
): Promise<Found[]> {
  const found = await find(reading, topics, host);
  if (
    !tracer ||
    found.every(({ topic, entry, files }) => topic.path === null || (entry ?? files[topic.lines?.side ?? 'new']))
  )
    return found;
  const renames = await tracer.renames();
  const renamed = topics.map((topic) => ({ ...topic, path: topic.path && (renames.get(topic.path) ?? topic.path) }));
  return find(reading, renamed, host);
}

async function find(reading: Reading, topics: readonly Topic[], host: GitHost): Promise<Found[]> {
  const wanted = topics.map((topic) => {
    const [entry, { path }] = [entryFor(topic, reading.whole.files), topic];
    const on = (side: Side): string => (path === null ? '' : nameOf(reading, entry, side, path));
    return { topic, entry, name: on(topic.lines?.side ?? 'new'), names: { old: on('old'), new: on('new') } };
  });
  const found = await linesOf(reading, wanted.flatMap(({ name, names }) => [name, names.new]).filter(Boolean), host);
  return wanted.map(({ names, ...each }) => {
    const on = (side: Side): FileLines | undefined =>
      found.get(names[side]) ?? (each.entry && linesInHunks(each.entry, side));
    return { ...each, files: { old: on('old'), new: on('new') } };
  });
}

function nameOf({ capture }: Reading, entry: FileEntry | undefined, side: Side, path: string): string {
  return entry?.file[side].blob ?? `${capture.snapshot.trees?.[side]}:${entry ? pathOn(entry.file, side) : path}`;
}

async function linesOf({ capture }: Reading, names: readonly string[], host: GitHost): Promise<Map<string, FileLines>> {
  const { blobs } = await readSources(capture, host, [...new Set(names)], FILE_LIMITS);
  return new Map([...blobs].map(([name, bytes]) => [name, decodeText(bytes).replace(/\n$/, '').split('\n')]));
}
