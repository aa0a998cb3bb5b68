import { refuse } from '../../../core/common/errors.ts';
import type { Session } from '../activity.ts';
import { claudeCode } from './claude.ts';
import { codex } from './codex.ts';
import { copilotChat } from './copilot-chat.ts';
import { copilotStream } from './copilot-stream.ts';
import type { Bytes } from './encoding.ts';
import type { Fields } from './fields.ts';
import { gemini } from './gemini.ts';
import type { Sink } from './pending.ts';
import { pi } from './pi.ts';
import type { Adapter, Format } from './recorder.ts';
import { readRecords } from './records.ts';
import { skopos } from './skopos.ts';

const FORMATS: readonly Format[] = [skopos, codex, pi, copilotStream, copilotChat, claudeCode, gemini];

/** Whatever its format. Refuses only what is no transcript at all. */
export async function readTranscript(
  { source, bytes }: { readonly source: string; readonly bytes: Bytes },
  signal?: AbortSignal,
): Promise<Session[]> {
  const reader = new Reader(source);
  await readRecords(bytes, reader, signal);
  return reader.sessions();
}

class Reader implements Sink {
  private adapter: Adapter | undefined;
  private recordsBeforeFormat = 0;
  private unreadableLines = 0;
  private halfWrittenEnd = false;
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  take(record: Fields, line: number): void {
    this.adapter ??= FORMATS.find((format) => format.recognizes(record))?.open(this.source);
    if (!this.adapter) this.recordsBeforeFormat++;
    try {
      this.adapter?.take(record, line);
    } catch (error) {
      // JSON can be parsed that is nested too deeply to be walked.
      if (!(error instanceof RangeError)) throw error;
      this.unreadableLines++;
    }
  }

  unreadable(isCutOff: boolean): void {
    if (isCutOff) this.halfWrittenEnd = true;
    else this.unreadableLines++;
  }

  sessions(): Session[] {
    const { source, recordsBeforeFormat, unreadableLines, halfWrittenEnd } = this;
    if (!this.adapter && recordsBeforeFormat + unreadableLines === 0 && !halfWrittenEnd)
      refuse(`${source} is empty. Choose an agent's transcript.`);
    const [first, ...others] = this.adapter?.finish() ?? [];
    if (!first)
      refuse(
        `${source} is not a transcript. Choose one from Claude Code, Codex, Pi, Copilot Chat or Gemini CLI, or a file of skopos.event.v1 events.`,
      );
    const before = recordsBeforeFormat > 0 ? { '(before the first known record)': recordsBeforeFormat } : undefined;
    const unknownRecords = { ...first.gaps.unknownRecords, ...before };
    return [{ ...first, gaps: { ...first.gaps, unknownRecords, unreadableLines, halfWrittenEnd } }, ...others];
  }
}
