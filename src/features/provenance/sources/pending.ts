import { isFields, jsonOf, type Fields } from './fields.ts';

/** Parsing takes several times a record's size, so a longer one is counted as unreadable. */
export const MAX_RECORD_BYTES = 12 << 20;

export interface Sink {
  take(record: Fields, line: number): void;
  /** `isCutOff` if the text ended within it. */
  unreadable(isCutOff: boolean): void;
}

/** The bytes of one record, in a buffer that is used again for the next. */
export class Pending {
  private buffer = Buffer.allocUnsafe(1 << 16);
  private length = 0;

  add(chunk: Buffer, from: number, to: number): void {
    const length = this.length + to - from;
    if (length <= MAX_RECORD_BYTES) {
      // Pages that are never written take no memory.
      if (length > this.buffer.length) this.grow(length > 1 << 20 ? MAX_RECORD_BYTES : 1 << 20);
      chunk.copy(this.buffer, this.length, from, to);
    }
    this.length = length;
  }

  isTooLong(): boolean {
    return this.length > MAX_RECORD_BYTES;
  }

  /** Null if it is blank, and undefined if it cannot be read. */
  parse(): Fields | null | undefined {
    const { length } = this;
    this.length = 0;
    if (length > MAX_RECORD_BYTES) return undefined;
    const source = this.buffer.toString('utf8', 0, length).trim();
    if (source === '') return null;
    const value = source.startsWith('{') ? jsonOf(source) : undefined;
    return isFields(value) ? value : undefined;
  }

  private grow(size: number): void {
    const larger = Buffer.allocUnsafe(size);
    this.buffer.copy(larger, 0, 0, this.length);
    this.buffer = larger;
  }
}
