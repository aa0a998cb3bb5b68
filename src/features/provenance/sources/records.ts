// Splits a stream of bytes into JSON objects, holding only one of them at a time.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { pauser } from '../../../core/common/async.ts';
import { tryParseJson } from '../../../core/common/json.ts';
import { decodeSavedFile } from '../../../core/diff/text.ts';
import { isRecord, type JsonRecord } from './fields.ts';

export type ByteStream = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

interface RecordSink {
  take(record: JsonRecord, line: number): void;
  /** `isCutOff` says that the input ended inside the record. */
  unreadable?(isCutOff: boolean): void;
}

/** Parsing takes several times a record's size, so a longer record is counted as unreadable. */
export const MAX_RECORD_BYTES = 12 << 20;
export const UTF16_HINT = 'UTF-16 needs a byte order mark.';
const HEAD_BYTES = 4096;
const MAX_CHUNK_BYTES = 1 << 18;
/** The start of one JSON value that spans many lines, or of a chat that was saved whole on one line. */
const DOCUMENT = /^\s*\{(?:[ \t\r]*\n\s*"|"version":\d+,"(?:requester|responder|requests|initialLocation|sessionId))/;

/** Returns the first `size` bytes, and the whole stream again from its start. A pipe cannot be opened twice. */
export async function peekBytes(source: ByteStream, size: number): Promise<{ head: Buffer; bytes: ByteStream }> {
  const rest = (async function* () {
    yield* source;
  })();
  const chunks: Uint8Array[] = [];
  let length = 0;
  while (length < size) {
    const next = await rest.next();
    if (next.done) break;
    chunks.push(next.value);
    length += next.value.length;
  }
  async function* replay(): AsyncGenerator<Uint8Array> {
    try {
      yield* chunks;
      yield* rest;
    } finally {
      await rest.return();
    }
  }
  return { head: Buffer.concat(chunks, Math.min(length, size)), bytes: replay() };
}

export async function readRecords(source: ByteStream, sink: RecordSink, signal?: AbortSignal): Promise<void> {
  const { head, bytes } = await peekBytes(source, HEAD_BYTES);
  const decoder = new TextDecoder(getBOMEncoding(head) ?? 'utf-8');
  const splitter = DOCUMENT.test(decodeSavedFile(head)) ? new DocumentSplitter(sink) : new LineSplitter(sink);
  const pause = pauser();
  for await (const chunk of bytes) {
    // Without small steps and pauses, bytes that are already in memory would block the editor until they end.
    for (let at = 0; at < chunk.length; at += MAX_CHUNK_BYTES) {
      signal?.throwIfAborted();
      splitter.write(decoder.decode(chunk.subarray(at, at + MAX_CHUNK_BYTES), { stream: true }));
      await pause();
    }
  }
  splitter.write(decoder.decode());
  splitter.end();
}

/** Collects the text of one record. */
class RecordBuffer {
  private text = '';
  private bytes = 0;

  add(text: string): void {
    this.bytes += Buffer.byteLength(text);
    this.text = this.bytes > MAX_RECORD_BYTES ? '' : this.text + text;
  }

  /** Parses the record, and empties the buffer for the next one. */
  parse(): JsonRecord | 'blank' | 'too long' | 'invalid' {
    const text = this.text.trim();
    const isTooLong = this.bytes > MAX_RECORD_BYTES;
    this.text = '';
    this.bytes = 0;
    if (text === '') return isTooLong ? 'too long' : 'blank';
    const value = text.startsWith('{') ? tryParseJson(text) : undefined;
    return isRecord(value) ? value : 'invalid';
  }
}

class LineSplitter {
  private readonly buffer = new RecordBuffer();
  private line = 0;
  /** An invalid line is reported late, because it only counts as cut off if no other line follows. */
  private isLastInvalid = false;

  constructor(private readonly sink: RecordSink) {}

  write(chunk: string): void {
    for (const [index, piece] of chunk.split('\n').entries()) {
      if (index > 0) this.endLine();
      this.buffer.add(piece);
    }
  }

  end(): void {
    this.endLine();
    if (this.isLastInvalid) this.sink.unreadable?.(true);
  }

  private endLine(): void {
    this.line++;
    const record = this.buffer.parse();
    if (record === 'blank') return;
    if (this.isLastInvalid) this.sink.unreadable?.(false);
    this.isLastInvalid = record === 'invalid';
    if (record === 'too long') this.sink.unreadable?.(false);
    else if (record !== 'invalid') this.sink.take(record, this.line);
  }
}

/**
 * Emits each object in the document's top-level lists, and then the document without them. A streaming JSON parser would
 * not give an object's line, bound its size, or read on after a damaged one.
 */
class DocumentSplitter {
  private readonly outline = new RecordBuffer();
  private readonly item = new RecordBuffer();
  private line = 1;
  private itemLine = 1;
  private depth = 0;
  private isInList = false;
  private isInString = false;
  private isEscaped = false;

  constructor(private readonly sink: RecordSink) {}

  write(chunk: string): void {
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const char = chunk[at];
      if (this.isInString) {
        this.isInString = this.isEscaped || char !== '"';
        this.isEscaped = !this.isEscaped && char === '\\';
      } else if (char === '"') this.isInString = true;
      else if (char === '\n') this.line++;
      else if (char === '{' || char === '[') {
        this.depth++;
        if (this.depth === 2 && char === '[') {
          this.outline.add(chunk.slice(from, at + 1));
          this.isInList = true;
        } else if (this.depth === 3 && this.isInList) {
          from = at;
          this.itemLine = this.line;
        }
      } else if (char === '}' || char === ']') {
        this.depth--;
        if (this.depth === 1 && this.isInList) {
          from = at;
          this.isInList = false;
        } else if (this.depth === 2 && this.isInList) {
          this.item.add(chunk.slice(from, at + 1));
          this.emit(this.item, this.itemLine, false);
        }
      }
    }
    if (!this.isInList) this.outline.add(chunk.slice(from));
    else if (this.depth > 2) this.item.add(chunk.slice(from));
  }

  end(): void {
    if (this.isInList) {
      // The document is cut off, but what came before the list still names the session.
      this.outline.add(']}');
      this.sink.unreadable?.(true);
    }
    this.emit(this.outline, 1, this.depth > 0);
  }

  private emit(buffer: RecordBuffer, line: number, isCutOff: boolean): void {
    const record = buffer.parse();
    if (typeof record === 'string') this.sink.unreadable?.(isCutOff);
    else this.sink.take(record, line);
  }
}
