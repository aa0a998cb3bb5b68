import path from 'node:path';
import { Refusal } from '../../../core/common/errors.ts';
import type { Session } from '../activity.ts';
import { bytesOfFile, filesUnder, firstIn } from './disk.ts';
import { mergeSessions } from './merge.ts';
import { readTranscript } from './transcript.ts';
import { foldersOfChat } from './workspace.ts';

export const SUBAGENT_FILE = /^agent-.+\.jsonl(?:\.gz|\.zst)?$/;
const EXTENSION = /\.jsonl(?:\.gz|\.zst)?$/;

/** With the files of its subagents, where Claude Code keeps them. */
export async function readTranscriptFile(file: string, signal?: AbortSignal): Promise<Session[]> {
  const sessions = await readTranscript({ source: file, bytes: bytesOfFile(file) }, signal);
  const [main] = sessions;
  if (main?.agent === 'copilot' && main.folders.length === 0) return [{ ...main, folders: await foldersOfChat(file) }];
  if (main?.agent !== 'claude-code' || main.parent !== null) return sessions;
  const subagents: Session[] = [];
  for (const other of await subagentFilesOf(file, main.nativeId, signal))
    subagents.push(...(await readSubagent(other, main, signal)));
  return subagents.length === 0 ? sessions : mergeSessions([...sessions, ...subagents]);
}

async function subagentFilesOf(file: string, id: string, signal?: AbortSignal): Promise<string[]> {
  const folder = path.dirname(file);
  // The id comes from the file, so it may name only a folder right here.
  const names = new Set([path.basename(file).replace(EXTENSION, ''), ...(/^[\w-]+$/.test(id) ? [id] : [])]);
  const nested = await Promise.all(
    [...names].map((name) => filesUnder(path.join(folder, name, 'subagents'), SUBAGENT_FILE, 3)),
  );
  const files = nested.flat();
  for (const other of await filesUnder(folder, SUBAGENT_FILE, 0))
    if (other !== file && (await firstIn(other, ({ sessionId }) => sessionId, signal)) === id) files.push(other);
  return files;
}

async function readSubagent(file: string, main: Session, signal?: AbortSignal): Promise<Session[]> {
  try {
    const sessions = await readTranscript({ source: file, bytes: bytesOfFile(file) }, signal);
    const spawner = await firstIn(file.replace(EXTENSION, '.meta.json'), ({ toolUseId }) => toolUseId, signal);
    const startedBy = typeof spawner === 'string' ? spawner : undefined;
    return sessions.map((session) =>
      session.id === main.id ? session : { ...session, parent: main.nativeId, startedBy },
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const gaps = {
      unknownRecords: { '(subagent file)': 1 },
      unreadableLines: 0,
      halfWrittenEnd: false,
      callsWithoutResult: 0,
    };
    const empty = { sources: [file], turns: [], actions: [], usage: [], gaps };
    return [{ ...main, ...empty, id: `${main.agent}:${file}`, nativeId: file, parent: main.nativeId }];
  }
}
