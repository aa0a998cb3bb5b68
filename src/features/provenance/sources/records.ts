// Cuts a stream of bytes into JSON objects, holding one at a time.
import { setImmediate } from 'node:timers/promises';
import { DocumentCutter } from './document.ts';
import { asUtf8, type Bytes } from './encoding.ts';
import { Pending, type Sink } from './pending.ts';

const BYTES_BETWEEN_PAUSES = 2 << 20;
/** One JSON value over many lines, or a chat that was saved whole on one. */
const DOCUMENT = /^\s*\{(?:[ \t\r]*\n\s*"|"version":\d+,"(?:requester|responder|requests|initialLocation|sessionId))/;

export async function readRecords(bytes: Bytes, sink: Sink, signal?: AbortSignal): Promise<void> {
  let cutter: LineCutter | DocumentCutter | undefined;
  let sincePause = 0;
  for await (const chunk of asUtf8(bytes)) {
    signal?.throwIfAborted();
    cutter ??= DOCUMENT.test(chunk.toString('latin1', 0, 1024)) ? new DocumentCutter(sink) : new LineCutter(sink);
    cutter.write(chunk);
    sincePause += chunk.length;
    if (sincePause < BYTES_BETWEEN_PAUSES) continue;
    // Bytes that are already in memory would otherwise hold up the editor until they end.
    sincePause = 0;
    await setImmediate();
  }
  cutter?.end();
}

class LineCutter {
  private readonly pending = new Pending();
  private line = 0;
  /** Whether a bad line is the last is only known once another follows. */
  private isLastBad = false;
  private readonly sink: Sink;

  constructor(sink: Sink) {
    this.sink = sink;
  }

  write(chunk: Buffer): void {
    let from = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', from)) {
      this.pending.add(chunk, from, end);
      this.flush();
      from = end + 1;
    }
    this.pending.add(chunk, from, chunk.length);
  }

  end(): void {
    this.flush();
    if (this.isLastBad) this.sink.unreadable(true);
  }

  private flush(): void {
    this.line++;
    const isTooLong = this.pending.isTooLong();
    const record = this.pending.parse();
    if (record === null) return;
    if (this.isLastBad) this.sink.unreadable(false);
    this.isLastBad = !record && !isTooLong;
    if (record) this.sink.take(record, this.line);
    else if (isTooLong) this.sink.unreadable(false);
  }
}
