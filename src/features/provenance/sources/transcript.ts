// Reads a transcript in any of the known formats.
import path from 'node:path';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { NO_GAPS, type Session } from '../activity.ts';
import { claudeCode } from './claude.ts';
import { codex } from './codex.ts';
import { copilotChat } from './copilot-chat.ts';
import { copilotStream } from './copilot-stream.ts';
import { cursor } from './cursor.ts';
import { findFiles, findInRecords, streamFile } from './disk.ts';
import type { JsonRecord } from './fields.ts';
import { findChatFolders, SUBAGENT_FILE, TRANSCRIPT_EXTENSION } from './find.ts';
import { gemini } from './gemini.ts';
import { mergeSessions } from './merge.ts';
import { pi } from './pi.ts';
import type { TranscriptAdapter, TranscriptFormat } from './recorder.ts';
import { readRecords, UTF16_HINT, type ByteStream } from './records.ts';
import { skopos } from './skopos.ts';

const KNOWN_FORMATS =
  'Choose one from Claude Code, Codex, Copilot, Cursor, Pi or Gemini CLI, or a file of skopos.event.v1 events.';
const FORMATS: readonly TranscriptFormat[] = [
  skopos,
  codex,
  pi,
  copilotStream,
  copilotChat,
  claudeCode,
  gemini,
  cursor,
];

/** Refuses only input that is not a transcript at all. Whatever else cannot be read is counted as a gap. */
export async function readTranscript(
  { source, bytes }: { readonly source: string; readonly bytes: ByteStream },
  signal?: AbortSignal,
): Promise<Session[]> {
  let adapter: TranscriptAdapter | undefined;
  let recordsBeforeFormat = 0;
  const gaps = { unreadableLines: 0, halfWrittenEnd: false };
  const take = (record: JsonRecord, line: number): void => {
    adapter ??= FORMATS.find((format) => format.recognizes(record))?.open(source);
    if (!adapter) recordsBeforeFormat++;
    try {
      adapter?.take(record, line);
    } catch (error) {
      // JSON that parses can still be nested too deeply to walk.
      if (!(error instanceof RangeError)) throw error;
      gaps.unreadableLines++;
    }
  };
  const unreadable = (isCutOff: boolean): void => {
    if (isCutOff) gaps.halfWrittenEnd = true;
    else gaps.unreadableLines++;
  };
  await readRecords(bytes, { take, unreadable }, signal);

  if (!adapter && recordsBeforeFormat + gaps.unreadableLines === 0 && !gaps.halfWrittenEnd)
    refuse(`${source} is empty. Choose an agent's transcript.`);
  const [first, ...others] = adapter?.finish() ?? [];
  if (!first) refuse(`${source} is not a transcript. ${KNOWN_FORMATS} ${UTF16_HINT}`);
  const before = recordsBeforeFormat > 0 ? { '(before the first known record)': recordsBeforeFormat } : undefined;
  const unknownRecords = { ...first.gaps.unknownRecords, ...before };
  return [{ ...first, gaps: { ...first.gaps, ...gaps, unknownRecords } }, ...others];
}

/** Also reads the files in which Claude Code keeps the session's subagents. */
export async function readTranscriptFile(file: string, signal?: AbortSignal): Promise<Session[]> {
  const sessions = await readTranscript({ source: file, bytes: streamFile(file) }, signal);
  const [main] = sessions;
  if (main?.agent === 'copilot' && main.folders.length === 0)
    return [{ ...main, folders: await findChatFolders(file) }];
  if (main?.agent !== 'claude-code' || main.parent !== null) return sessions;
  const subagents: Session[] = [];
  for (const other of await findSubagentFiles(file, main.nativeId, signal))
    subagents.push(...(await readSubagent(other, main, signal)));
  return subagents.length === 0 ? sessions : mergeSessions([...sessions, ...subagents]);
}

async function findSubagentFiles(file: string, id: string, signal?: AbortSignal): Promise<string[]> {
  const folder = path.dirname(file);
  // The id is outside data, so it must not be able to name a path outside this folder.
  const names = new Set([path.basename(file).replace(TRANSCRIPT_EXTENSION, ''), ...(/^[\w-]+$/.test(id) ? [id] : [])]);
  const nested = await Promise.all(
    [...names].map((name) => findFiles(path.join(folder, name, 'subagents'), SUBAGENT_FILE, 3)),
  );
  const files = nested.flat();
  for (const other of await findFiles(folder, SUBAGENT_FILE, 0))
    if (other !== file && (await findInRecords(other, ({ sessionId }) => sessionId, signal)) === id) files.push(other);
  return files;
}

async function readSubagent(file: string, main: Session, signal?: AbortSignal): Promise<Session[]> {
  try {
    const sessions = await readTranscript({ source: file, bytes: streamFile(file) }, signal);
    const metaFile = file.replace(TRANSCRIPT_EXTENSION, '.meta.json');
    const spawner = await findInRecords(metaFile, ({ toolUseId }) => toolUseId, signal);
    const startedBy = typeof spawner === 'string' ? spawner : undefined;
    return sessions.map((session) =>
      session.id === main.id ? session : { ...session, parent: main.nativeId, startedBy },
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const gaps = { ...NO_GAPS, unknownRecords: { '(subagent file)': 1 } };
    const empty = { sources: [file], turns: [], actions: [], usage: [], gaps };
    return [{ ...main, ...empty, id: `${main.agent}:${file}`, nativeId: file, parent: main.nativeId }];
  }
}
