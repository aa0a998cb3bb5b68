// The reviewer's own marks and comments, as they bear on one reading.
import { citedLedger, claimsByLine, type CitedLines } from '../audit/cited.ts';
import type { Diff } from '../diff/model.ts';
import { Refusal } from '../errors.ts';
import { blocksOf } from '../review/blocks.ts';
import {
  MOST_COMMENT_LENGTH,
  threadsOf,
  type CommentEvent,
  type Thread,
  type Topic,
  type Writer,
} from '../review/comments.ts';
import { realignMarks } from '../review/earlier-marks.ts';
import { markFor, Marks, stopsOf, type Mark, type Stop } from '../review/marks.ts';
import { amongCommits, type Place, type Pointed } from '../review/placing.ts';
import { shiftKey, type Shift } from '../review/shift.ts';
import { openLedgers, type Ledgers } from '../review/subject.ts';
import type { GitHost } from '../snapshot/git-process.ts';
import { pin } from '../snapshot/pins.ts';
import { timedName, type Entries, type Ledger } from '../store/ledger.ts';
import { grouped } from '../words.ts';
import { placesIn, topicIn } from './places.ts';
import type { Reading } from './reading.ts';
import { Tracer } from './tracing.ts';

export interface PlacedThread extends Thread {
  readonly place: Place;
}

export interface ReviewState {
  /** In reading order. */
  readonly stops: readonly Stop[];
  readonly read: ReadonlySet<Stop>;
  /** In reading order, with those on the whole change first. */
  readonly threads: readonly PlacedThread[];
  /** How many open threads are not among them, because a path filter excludes their files. */
  readonly excludedThreads: number;
  /** By diff line, the claims that an audit cites it against. */
  readonly cited: ReadonlyMap<number, readonly string[]>;
  /** Those diff lines and the ones that comments are on, which are never folded. */
  readonly kept: readonly number[];
  /** Sentences about stored marks and comments that could not be read. */
  readonly problems: readonly string[];
}

type WithoutTime<Event> = Event extends unknown ? Omit<Event, 'at'> : never;

const HOLDER = 'comments';
const WRITTEN_AT_ONCE = 32;

export class Notebook {
  private readonly ledgers: Ledgers;
  private readonly citations: Ledger<CitedLines>;
  private readonly stops: readonly Stop[];
  private readonly places = new Map<string, Place>();
  private readonly shifts = new Map<string, Shift>();
  private readonly renames = new Map<string | null, ReadonlyMap<string, string>>();
  private asAlignedEarlier: Promise<Diff | undefined> | undefined;
  private last: (Record<'marks' | 'comments' | 'citations', Entries<unknown>> & { state: ReviewState }) | undefined;

  constructor(
    private readonly reading: Reading,
    private readonly host: GitHost,
  ) {
    this.ledgers = openLedgers(reading.capture, host.env);
    this.citations = citedLedger(reading.capture.snapshot.id, reading.capture.repository, host.env);
    this.stops = stopsOf(reading.whole);
  }

  /** The same object for as long as nothing has changed, whoever writes. */
  async load(): Promise<ReviewState> {
    const [marks, comments, citations] = await Promise.all([
      this.ledgers.marks.read(),
      this.ledgers.comments.read(),
      this.citations.read(),
    ]);
    const { last, stops } = this;
    if (last?.marks === marks && last.comments === comments && last.citations === citations) return last.state;
    const marked = await this.marksFrom(marks);
    const { threads, excludedThreads } = last?.comments === comments ? last.state : await this.threadsIn(comments);
    const cited = claimsByLine(citations.values.values(), this.reading.whole.diff.lines.length);
    const commented = threads.flatMap((thread) => thread.place.rows.map(({ line }) => line));
    const state = {
      stops,
      read: new Set(stops.filter((stop) => marked.isRead(stop))),
      threads,
      excludedThreads,
      cited,
      kept: [...new Set([...commented, ...cited.keys()])].sort((a, b) => a - b),
      problems: [...marks.problems, ...comments.problems, ...citations.problems],
    };
    this.last = { marks, comments, citations, state };
    return state;
  }

  async setRead(stops: readonly Stop[], read: boolean): Promise<void> {
    const { whole, capture } = this.reading;
    const { marks } = this.ledgers;
    const marked = await this.marksFrom(await marks.read());
    const doomed = new Set(read ? [] : stops.flatMap((stop) => marked.namesAt(stop)));
    const sharesMark = (stop: Stop): boolean =>
      marked.isRead(stop) && marked.namesAt(stop).some((name) => doomed.has(name));
    const chosen = new Set(stops.map(({ id }) => id));
    const toMark = read ? stops : this.stops.filter((stop) => !chosen.has(stop.id) && sharesMark(stop));
    for (let from = 0; from < toMark.length; from += WRITTEN_AT_ONCE) {
      const batch = toMark
        .slice(from, from + WRITTEN_AT_ONCE)
        .map((stop) => markFor(whole, stop, capture.snapshot.trees?.old ?? null));
      await Promise.all(batch.map(({ name, mark }) => marks.add(name, mark)));
    }
    for (const name of doomed) await marks.remove(name);
  }

  /** Returns the thread's id. */
  async comment(pointed: Pointed, body: string, writer: Writer = {}): Promise<string> {
    const thread = await this.nextName();
    const { kind, head } = this.reading.capture.scope;
    const topic = { ...(await this.topicFor(pointed)), uncommitted: kind !== 'patch' && !head?.commit };
    await this.record({ ...writer, kind: 'open', thread, body: checked(body), topic }, thread);
    // The comment holds all that it needs, so it stands even if the snapshot cannot be kept.
    await pin(this.reading.capture, this.reading.whole.diff, HOLDER, this.host).catch(() => undefined);
    return thread;
  }

  /** A reply with the id of an earlier one takes its place, so storing it twice does no harm. */
  async reply(thread: string, body: string, writer: Writer = {}, id?: string): Promise<string> {
    const name = await this.nextName();
    const comment = id ?? name;
    await this.record({ ...writer, kind: 'reply', thread, comment, body: checked(body) }, name);
    return comment;
  }

  /** `was` is the text when editing began, so that an edit made elsewhere since then is kept. */
  async edit(thread: string, comment: string, body: string, was: string): Promise<void> {
    await this.record({ kind: 'edit', thread, comment, body: checked(body), was });
  }

  remove(thread: string, comment: string, was: string): Promise<void> {
    return this.record({ kind: 'delete', thread, comment, was });
  }

  resolve(thread: string, resolved: boolean): Promise<void> {
    return this.record({ kind: 'resolve', thread, resolved });
  }

  topicFor(pointed: Pointed): Promise<Topic> {
    return topicIn(this.reading, pointed, this.host);
  }

  placesOf(topics: readonly Topic[]): Promise<Place[]> {
    return placesIn(this.reading, topics, this.host);
  }

  private async marksFrom(stored: Entries<Mark>): Promise<Marks> {
    const { whole, capture } = this.reading;
    if (stored.values.size === 0) return new Marks(whole, stored.values);
    const values = await this.underPresentNames(stored.values);
    const bases = blocksOf(whole.diff).basesToCompare([...values.values()].flatMap(({ prints }) => prints));
    const unknown = bases.filter((pair) => !this.shifts.has(shiftKey(pair)));
    for (const [key, shift] of await new Tracer(capture, this.host).shifts(unknown)) this.shifts.set(key, shift);
    const isAdrift = ({ isEarlier, prints }: Mark): boolean =>
      !!isEarlier && prints.some((print) => !blocksOf(whole.diff).find(print, this.shifts));
    const earlier =
      [...values.values()].some(isAdrift) &&
      (await (this.asAlignedEarlier ??= new Tracer(capture, this.host).byMyers()));
    const realigned = earlier
      ? realignMarks(new Map([...values].filter(([, mark]) => mark.isEarlier)), earlier, whole.diff, this.shifts)
      : [];
    return new Marks(whole, [...values, ...realigned], this.shifts);
  }

  private async underPresentNames(marks: ReadonlyMap<string, Mark>): Promise<ReadonlyMap<string, Mark>> {
    const { whole, capture } = this.reading;
    const paths = new Set(whole.diff.files.map(({ path }) => path));
    const followed = new Map(marks);
    for (const [name, mark] of marks) {
      if (mark.prints.every(({ path }) => paths.has(path))) continue;
      const renames = this.renames.get(mark.tree) ?? (await new Tracer(capture, this.host).renamesInBase(mark.tree));
      this.renames.set(mark.tree, renames);
      followed.set(name, {
        ...mark,
        prints: mark.prints.map((print) => ({ ...print, path: renames.get(print.path) ?? print.path })),
      });
    }
    return followed;
  }

  /** Later than all that is stored, so that an edit follows its comment even where clocks disagree. */
  private async nextName(): Promise<string> {
    const names = [...(await this.ledgers.comments.read()).values.keys()];
    return timedName(names.at(-1));
  }

  private async record(event: WithoutTime<CommentEvent>, name?: string): Promise<void> {
    await this.ledgers.comments.add(name ?? (await this.nextName()), { ...event, at: Date.now() });
  }

  /** Those in excluded files would pass for outdated. */
  private async threadsIn({
    values,
  }: Entries<CommentEvent>): Promise<Pick<ReviewState, 'threads' | 'excludedThreads'>> {
    const excluded = new Set<string | null>(this.reading.capture.snapshot.excluded);
    const all = threadsOf(values.values());
    return {
      threads: await this.placeAll(all.filter(({ topic }) => !excluded.has(topic.path))),
      excludedThreads: all.filter(({ topic, resolved }) => !resolved && excluded.has(topic.path)).length,
    };
  }

  private async placeAll(threads: readonly Thread[]): Promise<PlacedThread[]> {
    const keyOf = ({ id, topic }: Thread): string => `${id} ${topic.snapshot}`;
    const unplaced = threads.filter((thread) => !this.places.has(keyOf(thread)));
    const places = await this.placesOf(unplaced.map(({ topic }) => topic));
    unplaced.forEach((thread, index) => places[index] && this.places.set(keyOf(thread), places[index]));

    const { order } = this.reading.whole;
    const isCommitted = !!this.reading.capture.scope.head?.commit;
    const rankOf = ({ entry, path }: Place): number =>
      entry ? order.indexOf(entry) : path === null ? -1 : order.length;
    const lineOf = ({ rows, near }: Place): number => (rows[0] ?? near)?.line ?? 0;
    return threads
      .flatMap((thread) => {
        const found = this.places.get(keyOf(thread));
        return found ? { ...thread, place: isCommitted ? amongCommits(thread.topic, found) : found } : [];
      })
      .sort((a, b) => rankOf(a.place) - rankOf(b.place) || lineOf(a.place) - lineOf(b.place));
  }
}

function checked(body: string): string {
  if (body.trim() !== '' && body.length <= MOST_COMMENT_LENGTH) return body;
  throw new Refusal('invalid_request', `A comment has 1 to ${grouped(MOST_COMMENT_LENGTH)} characters.`);
}
