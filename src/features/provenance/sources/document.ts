import { Pending, type Sink } from './pending.ts';

const [NEWLINE, QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('\n"\\[]{}');

/** Gives each object in the document's own lists, and last the document without them. */
export class DocumentCutter {
  private readonly outline = new Pending();
  private readonly item = new Pending();
  private line = 1;
  private itemLine = 1;
  private depth = 0;
  private isInList = false;
  private isInString = false;
  private isEscaped = false;
  private readonly sink: Sink;

  constructor(sink: Sink) {
    this.sink = sink;
  }

  write(chunk: Buffer): void {
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.isInString) {
        this.isInString = this.isEscaped || byte !== QUOTE;
        this.isEscaped = !this.isEscaped && byte === BACKSLASH;
      } else if (byte === QUOTE) this.isInString = true;
      else if (byte === NEWLINE) this.line++;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        this.depth++;
        if (this.depth === 2 && byte === OPEN_LIST) {
          this.outline.add(chunk, from, at + 1);
          this.isInList = true;
        } else if (this.depth === 3 && this.isInList) [from, this.itemLine] = [at, this.line];
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        this.depth--;
        if (this.depth === 1 && this.isInList) [from, this.isInList] = [at, false];
        else if (this.depth === 2 && this.isInList) {
          this.item.add(chunk, from, at + 1);
          this.give(this.item, this.itemLine, false);
        }
      }
    }
    if (!this.isInList) this.outline.add(chunk, from, chunk.length);
    else if (this.depth > 2) this.item.add(chunk, from, chunk.length);
  }

  end(): void {
    if (this.isInList) {
      // What came before the list still names the session.
      this.outline.add(Buffer.from(']}'), 0, 2);
      this.sink.unreadable(true);
    }
    this.give(this.outline, 1, this.depth > 0);
  }

  private give(pending: Pending, line: number, isCutOff: boolean): void {
    const record = pending.parse();
    if (record) this.sink.take(record, line);
    else this.sink.unreadable(isCutOff);
  }
}
