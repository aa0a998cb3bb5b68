// Turns the place of a forge's thread into a topic, which then follows its lines like any other comment's.
import { MARKERS, type Diff, type Side, type Span } from '../../core/diff/model.ts';
import { commitIdSchema, type ForgeThread } from '../../platform/forge/forge.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { createAnchor, type FileLines } from '../review/anchor.ts';
import type { Topic } from '../review/comments.ts';
import { readLines } from '../review/placing.ts';
import type { Capture } from '../snapshot/capture.ts';
import { nameBlob } from '../snapshot/trees.ts';

/** A version of the file, and the lines that the thread may be on there. */
interface Candidate {
  readonly name: string;
  readonly lines: Span;
  readonly isPresent: boolean;
  /** How many of the hunk's last lines must be there too. */
  readonly proof: number;
}

const LINES_OF_PROOF = 4;

/** A forge's line numbers are believed only where the file has the text that the thread's own hunk ends with. */
export async function createTopics(
  capture: Capture,
  diff: Diff,
  threads: readonly ForgeThread[],
  host: GitHost,
): Promise<Topic[]> {
  const candidates = threads.map((thread) => listCandidates(capture, diff, thread));
  const files = await readLines(capture, [...new Set(candidates.flat().map(({ name }) => name))], host);
  return threads.map(({ path, side, original }, index): Topic => {
    if (!original.lines) return { path, lines: null, quote: [], snapshot: capture.snapshot.id };
    const rows = listSideRows(original.hunk, side);
    const texts = rows.map((row) => row.slice(1));
    const found = candidates[index]?.find((each) => agrees(files.get(each.name), each, texts));
    const lines = found?.lines ?? original.lines;
    const file = (found && files.get(found.name)) ?? placeLines(texts, lines.end);
    const anchor = createAnchor(file, lines);
    const quote = anchor.lines.map((text, at) => (rows.at(at - anchor.lines.length)?.[0] ?? MARKERS.context) + text);
    const snapshot = found?.isPresent ? capture.snapshot.id : '';
    return { path, lines: { side, blob: found?.name ?? `${original.commit}:${path}`, anchor }, quote, snapshot };
  });
}

function listCandidates(capture: Capture, diff: Diff, { path, side, original, lines }: ForgeThread): Candidate[] {
  if (!original.lines) return [];
  const file = diff.files.find((each) => each.path === path) ?? diff.files.find((each) => each.oldPath === path);
  const present = { name: nameBlob(capture, file ?? path, side), isPresent: true };
  const then = { lines: original.lines, proof: LINES_OF_PROOF };
  const isHead = original.commit === capture.scope.head?.commit;
  const hasCommit = commitIdSchema.safeParse(original.commit).success;
  const written = { ...then, name: `${original.commit}${side === 'old' ? '^' : ''}:${path}`, isPresent: false };
  return [
    ...(lines ? [{ ...present, lines, proof: 1 }] : []),
    // The base is seldom another than it was, whereas the head has usually moved.
    ...(isHead || side === 'old' ? [{ ...present, ...then, proof: isHead ? 1 : LINES_OF_PROOF }] : []),
    ...(hasCommit ? [written] : []),
  ];
}

function listSideRows(hunk: string, side: Side): string[] {
  const other = side === 'old' ? MARKERS.added : MARKERS.removed;
  const rows = hunk.split('\n').filter((row) => !/^(?:@@ |\\)/.test(row) && !row.startsWith(other));
  return hunk === '' ? [] : rows.map((row) => row || MARKERS.context);
}

function agrees(file: FileLines | undefined, { lines, proof }: Candidate, texts: readonly string[]): boolean {
  if (!file || lines.end > file.length) return false;
  const last = texts.slice(-proof);
  return last.every((text, at) => file[lines.end - last.length + at]?.trim() === text.trim());
}

function placeLines(texts: readonly string[], end: number): FileLines {
  const kept = texts.slice(-end);
  return [...Array.from({ length: end - kept.length }, () => undefined), ...kept];
}
