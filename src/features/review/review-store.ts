// The reviewer's own marks and comments, as they bear on one reading.
import { errorCode, Refusal } from '../../core/common/errors.ts';
import { formatNumber } from '../../core/common/words.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { timedName, type Entries, type Ledger } from '../../platform/store/ledger.ts';
import type { Reading } from '../reading/reading.ts';
import { pin } from '../snapshot/pins.ts';
import { citedLedger, claimsByLine, type CitedLines } from './cited.ts';
import { MAX_COMMENT_LENGTH, threadsOf, type CommentEvent, type Thread, type Topic, type Writer } from './comments.ts';
import { markFor, stopsOf, type ReviewItem } from './marks.ts';
import { placesIn, topicIn } from './places.ts';
import type { Place, Pointed } from './placing.ts';
import { StoredMarks } from './stored-marks.ts';
import { openLedgers, type Ledgers } from './subject.ts';
import { amongCommits } from './uncommitted-comments.ts';

export interface PlacedThread extends Thread {
  readonly place: Place;
}

export interface ReviewState {
  /** In reading order. */
  readonly stops: readonly ReviewItem[];
  readonly read: ReadonlySet<ReviewItem>;
  /** The review has marks, even if none holds for this snapshot. */
  readonly isMarked: boolean;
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

export class ReviewStore {
  private readonly ledgers: Ledgers;
  private readonly citations: Ledger<CitedLines>;
  private readonly stops: readonly ReviewItem[];
  private readonly places = new Map<string, Place>();
  private readonly marks: StoredMarks;
  private last: (Record<'marks' | 'comments' | 'citations', Entries<unknown>> & { state: ReviewState }) | undefined;

  constructor(
    private readonly reading: Reading,
    private readonly host: GitHost,
  ) {
    this.ledgers = openLedgers(reading.capture, host.env);
    this.citations = citedLedger(reading.capture.snapshot.id, reading.capture.repository, host.env);
    this.stops = stopsOf(reading.whole);
    this.marks = new StoredMarks(reading, host);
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
    const marked = await this.marks.resolve(marks.values);
    const { threads, excludedThreads } = last?.comments === comments ? last.state : await this.threadsIn(comments);
    const cited = claimsByLine(citations.values.values(), this.reading.whole.diff.lines.length);
    const commented = threads.flatMap((thread) => thread.place.rows.map(({ line }) => line));
    const state = {
      stops,
      read: new Set(stops.filter((stop) => marked.isRead(stop))),
      isMarked: marks.values.size > 0,
      threads,
      excludedThreads,
      cited,
      kept: [...new Set([...commented, ...cited.keys()])].sort((a, b) => a - b),
      problems: [...marks.problems, ...comments.problems, ...citations.problems],
    };
    this.last = { marks, comments, citations, state };
    return state;
  }

  async setRead(stops: readonly ReviewItem[], read: boolean): Promise<void> {
    const { marks } = this.ledgers;
    const marked = await this.marks.resolve((await marks.read()).values);
    const doomed = new Set(read ? [] : stops.flatMap((stop) => marked.namesAt(stop)));
    const sharesMark = (stop: ReviewItem): boolean =>
      marked.isRead(stop) && marked.namesAt(stop).some((name) => doomed.has(name));
    const [chosen, files] = [new Set(stops.map(({ id }) => id)), new Set(stops.map(({ entry }) => entry.id))];
    const others = this.stops.filter(({ id }) => !chosen.has(id));
    // Whoever reads a hunk of a renamed file has seen the rename in its heading.
    const toMark = read ? [...stops, ...others.filter(({ id }) => files.has(id))] : others.filter(sharesMark);
    for (let from = 0; from < toMark.length; from += WRITTEN_AT_ONCE) {
      const batch = toMark.slice(from, from + WRITTEN_AT_ONCE).map((stop) => markFor(this.reading, stop));
      await Promise.all(batch.map(({ name, mark }) => marks.add(name, mark)));
    }
    for (const name of doomed) await marks.remove(name).catch(explainReadOnly);
  }

  /** Returns the thread's id. */
  async comment(pointed: Pointed, body: string, writer: Writer = {}): Promise<string> {
    return this.commentOn(await this.topicFor(pointed), body, writer);
  }

  async commentOn(about: Topic, body: string, writer: Writer = {}): Promise<string> {
    const thread = await this.nextName();
    const { kind, head } = this.reading.capture.scope;
    const topic = { ...about, uncommitted: kind !== 'patch' && !head?.commit };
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

  /** Later than all that is stored, so that an edit follows its comment even where clocks disagree. */
  private async nextName(): Promise<string> {
    const names = [...(await this.ledgers.comments.read()).values.keys()];
    return timedName(names.at(-1));
  }

  private async record(event: WithoutTime<CommentEvent>, name?: string): Promise<void> {
    await this.ledgers.comments.add(name ?? (await this.nextName()), { ...event, at: Date.now() }, event.thread);
  }

  /** Those in excluded files would pass for outdated. */
  private async threadsIn({
    values,
  }: Entries<CommentEvent>): Promise<Pick<ReviewState, 'threads' | 'excludedThreads'>> {
    const excluded = new Set<string | null>(this.reading.capture.snapshot.excluded);
    const apart = this.reading.capture.scope.review?.apart ?? [];
    const all = threadsOf(values.values()).filter(({ topic }) => !apart.includes(topic.snapshot));
    return {
      threads: await this.placeAll(all.filter(({ topic }) => !excluded.has(topic.path))),
      excludedThreads: all.filter(({ topic, resolved }) => !resolved && excluded.has(topic.path)).length,
    };
  }

  private async placeAll(threads: readonly Thread[]): Promise<PlacedThread[]> {
    const keyOf = ({ id, topic }: Thread): string => `${id} ${topic.snapshot}`;
    const unplaced = threads.filter((thread) => !this.places.has(keyOf(thread)));
    const places = await this.placesOf(unplaced.map(({ topic }) => topic));
    for (const [index, thread] of unplaced.entries()) {
      const place = places[index];
      if (place)
        this.places.set(keyOf(thread), await amongCommits(this.reading.capture, thread.topic, place, this.host));
    }

    const { order } = this.reading.whole;
    const rankOf = ({ entry, path }: Place): number =>
      entry ? order.indexOf(entry) : path === null ? -1 : order.length;
    const lineOf = ({ rows, near }: Place): number => (rows[0] ?? near)?.line ?? 0;
    return threads
      .flatMap((thread) => {
        const place = this.places.get(keyOf(thread));
        return place ? { ...thread, place } : [];
      })
      .sort((a, b) => rankOf(a.place) - rankOf(b.place) || lineOf(a.place) - lineOf(b.place));
  }
}

function explainReadOnly(error: unknown): never {
  if (!['EACCES', 'EPERM', 'EROFS'].includes(errorCode(error) ?? '')) throw error;
  throw new Refusal(
    'artifact_invalid',
    "That mark is in a store that cannot be written, so it stays. Make the repository's .git folder writable.",
  );
}

function checked(body: string): string {
  if (body.trim() !== '' && body.length <= MAX_COMMENT_LENGTH) return body;
  throw new Refusal('invalid_request', `A comment has 1 to ${formatNumber(MAX_COMMENT_LENGTH)} characters.`);
}
