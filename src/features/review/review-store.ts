// The reviewer's own marks and comments, as they apply to one reading.
import { mapInBatches } from '../../core/common/async.ts';
import { errorCode, Refusal, refuse } from '../../core/common/errors.ts';
import { formatNumber } from '../../core/common/words.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { createTimedName, MAX_OPEN_FILES, type Ledger, type LedgerEntries } from '../../platform/store/ledger.ts';
import type { Reading } from '../reading/reading.ts';
import { pin } from '../snapshot/pins.ts';
import { toPullKey } from '../snapshot/pull-requests.ts';
import { MAX_COMMENT_LENGTH, type CommentEvent, type Thread, type Topic, type Writer } from './comments.ts';
import { joinThreads, type ForgeCopy } from './forge-copy.ts';
import { openCitedLedger, openLedgers, type CitedLines, type ReviewLedgers, type SavedDraft } from './ledgers.ts';
import { listReviewItems, markItem, type ReviewItem, type ReviewProgress } from './marks.ts';
import { checkUncommitted, createTopic, placeTopics, type CommentPlace, type CommentTarget } from './placing.ts';
import { MarkMatcher } from './stored-marks.ts';
import { VersionTracer } from './tracing.ts';

export interface PlacedThread extends Thread {
  readonly place: CommentPlace;
}

export interface ReviewState extends ReviewProgress {
  /** The review has marks, even if none holds for this snapshot. */
  readonly isMarked: boolean;
  /** The threads are in reading order, with those on the whole change first. */
  readonly threads: readonly PlacedThread[];
  /** How many open threads are not among them, because a path filter excludes their files. */
  readonly excludedThreads: number;
  /** What an audit cites each diff line as, such as "against claim-01". */
  readonly cited: ReadonlyMap<number, readonly string[]>;
  /** The diff lines that are cited or commented on, which are never folded. */
  readonly kept: readonly number[];
  /** Sentences about stored marks and comments that could not be read. */
  readonly problems: readonly string[];
}

type WithoutTime<Event> = Event extends unknown ? Omit<Event, 'at'> : never;

export class ReviewStore {
  private readonly ledgers: ReviewLedgers;
  private readonly citations: Ledger<CitedLines>;
  private readonly items: readonly ReviewItem[];
  private readonly matcher: MarkMatcher;
  private readonly places = new Map<string, CommentPlace>();
  private last:
    | (Record<'marks' | 'comments' | 'copies' | 'citations', LedgerEntries<unknown>> & { state: ReviewState })
    | undefined;

  constructor(
    private readonly reading: Reading,
    private readonly host: GitHost,
  ) {
    const { capture, whole } = reading;
    this.ledgers = openLedgers(capture, host.env);
    this.citations = openCitedLedger(capture.snapshot.id, capture.repository, host.env);
    this.items = listReviewItems(whole);
    this.matcher = new MarkMatcher(whole, new VersionTracer(capture, host));
  }

  /** Returns the same object for as long as nothing has changed, whoever writes. */
  async load(): Promise<ReviewState> {
    const { ledgers, items } = this;
    const [marks, comments, copies, citations] = await Promise.all([
      ledgers.marks.read(),
      ledgers.comments.read(),
      ledgers.copies.read(),
      this.citations.read(),
    ]);
    const { last } = this;
    const hasSameThreads = last?.comments === comments && last.copies === copies;
    if (hasSameThreads && last.marks === marks && last.citations === citations) return last.state;
    const matched = await this.matcher.match(marks.values);
    const { threads, excludedThreads } = hasSameThreads ? last.state : await this.loadThreads(comments, copies);
    const cited = indexClaims(citations, this.reading.whole.diff.lines.length);
    const commented = threads.flatMap((thread) => thread.place.rows.map(({ line }) => line));
    const state: ReviewState = {
      items,
      read: new Set(items.filter((item) => matched.isRead(item))),
      isMarked: marks.values.size > 0,
      threads,
      excludedThreads,
      cited,
      kept: [...new Set([...commented, ...cited.keys()])].sort((a, b) => a - b),
      problems: [...marks.problems, ...comments.problems, ...copies.problems, ...citations.problems],
    };
    this.last = { marks, comments, copies, citations, state };
    return state;
  }

  async setRead(items: readonly ReviewItem[], read: boolean): Promise<void> {
    const chosen = new Set(items.map(({ id }) => id));
    const others = this.items.filter(({ id }) => !chosen.has(id));
    if (read) {
      // Whoever reads a hunk of a renamed file has seen the rename in its heading.
      const files = new Set(items.map(({ entry }) => entry.id));
      return this.addMarks([...items, ...others.filter(({ id }) => files.has(id))]);
    }
    const matched = await this.matcher.match((await this.ledgers.marks.read()).values);
    const removed = new Set(items.flatMap((item) => matched.listNames(item)));
    // Another item that shares one of those marks first gets a mark of its own.
    await this.addMarks(
      others.filter((item) => matched.isRead(item) && matched.listNames(item).some((name) => removed.has(name))),
    );
    for (const name of removed) await this.ledgers.marks.remove(name).catch(explainReadOnly);
  }

  /** Returns the thread's id. */
  async comment(target: CommentTarget, body: string, writer: Writer = {}): Promise<string> {
    return this.openThread(await this.createTopic(target), body, writer);
  }

  /** Returns the thread's id. */
  async openThread(about: Topic, body: string, writer: Writer = {}): Promise<string> {
    const { capture, whole } = this.reading;
    const thread = await this.nameNextEvent();
    const topic = {
      ...about,
      uncommitted: capture.scope.kind !== 'patch' && !capture.scope.head?.commit,
      ...(capture.scope.pull && { onPull: true }),
    };
    await this.record({ ...writer, kind: 'open', thread, body: validateBody(body), topic }, thread);
    // The comment holds all that it needs, so it is kept even if the snapshot cannot be.
    await pin(capture, whole.diff, 'comments', this.host).catch(() => undefined);
    return thread;
  }

  /** A reply with the id of an earlier one takes its place, so storing it twice does no harm. */
  async reply(thread: string, body: string, writer: Writer = {}, id?: string): Promise<string> {
    const name = await this.nameNextEvent();
    await this.record({ ...writer, kind: 'reply', thread, comment: id ?? name, body: validateBody(body) }, name);
    return id ?? name;
  }

  /** `was` is the text when editing began, so that an edit made elsewhere since then is kept. */
  async edit(thread: string, comment: string, body: string, was: string): Promise<void> {
    await this.record({ kind: 'edit', thread, comment, body: validateBody(body), was });
  }

  remove(thread: string, comment: string, was: string): Promise<void> {
    return this.record({ kind: 'delete', thread, comment, was });
  }

  resolve(thread: string, resolved: boolean): Promise<void> {
    return this.record({ kind: 'resolve', thread, resolved });
  }

  async loadDrafts(): Promise<ReadonlyMap<string, SavedDraft>> {
    return (await this.ledgers.drafts.read()).values;
  }

  /** A draft with no text is removed. */
  saveDraft(name: string, draft: SavedDraft): Promise<void> {
    return draft.text.trim() === '' ? this.ledgers.drafts.remove(name) : this.ledgers.drafts.add(name, draft);
  }

  createTopic(target: CommentTarget): Promise<Topic> {
    return createTopic(this.reading, target, this.host);
  }

  placeTopics(topics: readonly Topic[]): Promise<CommentPlace[]> {
    return placeTopics(this.reading, topics, this.host);
  }

  private async addMarks(items: readonly ReviewItem[]): Promise<void> {
    await mapInBatches(items, MAX_OPEN_FILES, (item) => this.ledgers.marks.add(...markItem(this.reading, item)));
  }

  /** The name sorts after all that are stored, so that an edit follows its comment even where clocks disagree. */
  private async nameNextEvent(): Promise<string> {
    return createTimedName([...(await this.ledgers.comments.read()).values.keys()].at(-1));
  }

  private async record(event: WithoutTime<CommentEvent>, name?: string): Promise<void> {
    await this.ledgers.comments.add(name ?? (await this.nameNextEvent()), { ...event, at: Date.now() }, event.thread);
  }

  /** Threads in excluded files are only counted, since they would look outdated. */
  private async loadThreads(
    events: LedgerEntries<CommentEvent>,
    copies: LedgerEntries<ForgeCopy>,
  ): Promise<Pick<ReviewState, 'threads' | 'excludedThreads'>> {
    const { snapshot, scope } = this.reading.capture;
    const excluded = new Set<string | null>(snapshot.excluded);
    // A branch may have had several pull requests. Of each, the latest copy counts.
    const latest = new Map([...copies.values.values()].map((copy) => [copy.pull, copy]));
    const shown = scope.pull ? toPullKey(scope.pull.url) : [...copies.values.values()].at(-1)?.pull;
    const joined = [...latest.values()].map((copy) => (copy.pull === shown ? copy : { ...copy, threads: [] }));
    const all = joinThreads(events.values, joined).filter(({ topic }) => !scope.review?.apart.includes(topic.snapshot));
    return {
      threads: await this.placeThreads(all.filter(({ topic }) => !excluded.has(topic.path))),
      excludedThreads: all.filter(({ topic, resolved }) => !resolved && excluded.has(topic.path)).length,
    };
  }

  private async placeThreads(threads: readonly Thread[]): Promise<PlacedThread[]> {
    const { capture, whole } = this.reading;
    const toKey = ({ id, topic }: Thread): string => `${id} ${topic.snapshot} ${topic.lines?.anchor.start}`;
    const unplaced = threads.filter((thread) => !this.places.has(toKey(thread)));
    const places = await this.placeTopics(unplaced.map(({ topic }) => topic));
    for (const [index, thread] of unplaced.entries()) {
      const place = places[index];
      if (place) this.places.set(toKey(thread), await checkUncommitted(capture, thread.topic, place, this.host));
    }
    const placed = threads.flatMap((thread) => {
      const place = this.places.get(toKey(thread));
      return place ? { ...thread, place } : [];
    });
    const rank = ({ entry, path }: CommentPlace): number =>
      entry ? whole.order.indexOf(entry) : path === null ? -1 : whole.order.length;
    const line = ({ rows, near }: CommentPlace): number => (rows[0] ?? near)?.line ?? 0;
    return placed.sort((a, b) => rank(a.place) - rank(b.place) || line(a.place) - line(b.place));
  }
}

function indexClaims({ values }: LedgerEntries<CitedLines>, lastLine: number): Map<number, string[]> {
  const claims = new Map<number, string[]>();
  for (const { claim, start, end, against } of [...values.values()].flatMap(({ spans }) => spans)) {
    const label = `${against === undefined ? 'about' : against ? 'against' : 'for'} ${claim}`;
    for (let line = Math.max(1, start); line <= Math.min(end, lastLine); line++) {
      claims.set(line, [...new Set([...(claims.get(line) ?? []), label])]);
    }
  }
  return claims;
}

function explainReadOnly(error: unknown): never {
  if (!['EACCES', 'EPERM', 'EROFS'].includes(errorCode(error) ?? '')) throw error;
  const problem = 'That mark is in a store that cannot be written, so it stays.';
  throw new Refusal('artifact_invalid', `${problem} Make the repository's .git folder writable.`);
}

function validateBody(body: string): string {
  const isValid = body.trim() !== '' && body.length <= MAX_COMMENT_LENGTH;
  return isValid ? body : refuse(`A comment has 1 to ${formatNumber(MAX_COMMENT_LENGTH)} characters.`);
}
