import { fileRows, isChange, MARKERS } from '../../../src/core/diff/model.ts';
import { ReviewStore } from '../../../src/features/review/review-store.ts';
import { host, readRepo } from '../../support/reading.ts';
import { Repo } from '../../support/repository.ts';
import { text, times } from '../../support/text.ts';

/** `line 1` to `line N`. The indent keeps git from making headings of them. */
export const numbered = (length) => text(times(length, (index) => `  line ${index + 1}`));

/** Replaces `line N` with its text, or with nothing for null. */
export const changed = (file, lines) =>
  file.replace(/^ {2}line (\d+)\n/gm, (whole, line) =>
    lines[line] === undefined ? whole : lines[line] === null ? '' : `${lines[line]}\n`,
  );

/** Stretches that no hunk can tell apart. Those in `edited` have another middle line. */
export const twins = (length, edited = []) =>
  text(
    times(length, (index) => [
      ` a${index}`,
      ' b',
      ' c',
      ' d',
      edited.includes(index) ? ' new' : ' old',
      ' e',
      ' f',
      ' g',
      ' h',
    ]),
  );

export const label = (row) => MARKERS[row.kind] + row.text.trim();

export class Branch extends Repo {
  /** `topic` turns each file's first text into its second. */
  static of(files) {
    return new Branch(Repo.withBranch(files).folder);
  }

  amend(files = {}) {
    this.write(files);
    this.git('add', '-A');
    this.git('commit', '-q', '--amend', '--allow-empty', '--no-edit');
  }

  moveMain(files) {
    this.git('checkout', '-q', 'main');
    this.commit(files, 'Elsewhere');
    this.git('checkout', '-q', 'topic');
  }

  rebaseOver(files) {
    this.moveMain(files);
    this.git('rebase', '-q', 'main');
  }

  /** Through the index too, for a file system without modes. */
  chmod(file, flag) {
    this.git('config', 'core.fileMode', 'false');
    this.git('update-index', `--chmod=${flag}`, file);
    this.amend();
  }

  async open(selection, options) {
    return new Opened(await readRepo(this, selection, options), { ...host, ...options?.host });
  }
}

/** One window on a change. An item is named by its last changed row, or by its file. */
export class Opened {
  constructor(reading, itsHost = host) {
    this.reading = reading;
    this.store = new ReviewStore(reading, itsHost);
  }

  async mark(wanted = () => true, read = true) {
    const { items } = await this.store.load();
    const isWanted = typeof wanted === 'string' ? (item) => nameOf(item) === wanted : wanted;
    await this.store.setRead(items.filter(isWanted), read);
    return this;
  }

  async progress() {
    const { items, read } = await this.store.load();
    return { read: [...read].map(nameOf), unread: items.filter((item) => !read.has(item)).map(nameOf) };
  }

  /** From the `nth` row labelled `first` to the next labelled `last`. */
  comment(first, { last = first, nth = 0, body = 'Why?' } = {}) {
    const entry = this.reading.whole.files.find(({ file }) => fileRows(file).some((row) => label(row) === first));
    const all = fileRows(entry.file);
    const rest = all.slice(all.indexOf(all.filter((row) => label(row) === first)[nth]));
    return this.store.comment({ entry, rows: rest.slice(0, rest.findIndex((row) => label(row) === last) + 1) }, body);
  }

  async threads() {
    return (await this.store.load()).threads;
  }
}

function nameOf({ hunk, entry }) {
  return hunk ? label(hunk.hunk.rows.findLast(isChange)) : entry.file.path;
}
