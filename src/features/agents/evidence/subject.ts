// The snapshot that an agent asks about, and what of it a model may see.
import * as z from 'zod';
import { groupBy } from '../../../core/common/collections.ts';
import { refuse, type Note } from '../../../core/common/errors.ts';
import { SETTINGS_FILE } from '../../../core/common/globs.ts';
import { sidePath, SIDES, type Diff, type DiffFile, type Sources } from '../../../core/diff/model.ts';
import { settingsSchema, type Settings } from '../../../core/fold/settings.ts';
import { maskDiff } from '../../../core/secrets/in-diff.ts';
import { Exclusions } from '../../../core/secrets/withheld.ts';
import { MAX_SOURCE_BYTES } from '../../../core/syntax/parsers.ts';
import { renderToolResult, runModelTool, type ToolStatus } from '../../../platform/llm/tool.ts';
import { readContext } from '../../reading/context.ts';
import { readNeverSendSettings } from '../../reading/exclusions.ts';
import { readCapture } from '../../reading/folding.ts';
import type { Host } from '../../reading/host.ts';
import { maskReading } from '../../reading/masking.ts';
import { readDiff, type Reading } from '../../reading/reading.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { createTreeTools } from '../../snapshot/tree-tools.ts';
import { readSources, TreeReader } from '../../snapshot/trees.ts';

export interface EvidenceSubject {
  readonly capture: Capture;
  readonly diff: Diff;
  readonly notes: readonly Note[];
  /** The settings that omissions depend on. */
  readonly settings: Settings;
  /** The paths of changed files whose lines the caller may not have. */
  readonly withheld: ReadonlySet<string>;
  /** Secrets are masked in `diff`, so it differs from the snapshot's bytes. */
  readonly isMasked?: boolean;
  /** Parses the source and runs the rules, which most questions do not need. */
  read(): Promise<Reading>;
}

export function createSubject(capture: Capture, given: Partial<Settings>, host: Host): EvidenceSubject {
  const { diff, notes } = readDiff(capture.snapshot);
  const settings = settingsSchema.parse(given);
  const read = (): Promise<Reading> =>
    readCapture(capture, { request: { inForce: settings }, started: performance.now() }, host);
  return { capture, diff, notes: [...capture.scope.notes, ...notes], settings, withheld: new Set(), read };
}

/**
 * Withholds files and masks secrets, for a caller that is a model. If `files` are given, only they are checked and
 * masked, so nothing of the other files may be passed on.
 */
export async function maskSubject(
  subject: EvidenceSubject,
  excluding: ExclusionOptions,
  host: Host,
  files?: readonly DiffFile[],
): Promise<EvidenceSubject & { readonly exclusions: Exclusions }> {
  const checked = files ? addFilesSharingNames(files, subject.diff) : subject.diff.files;
  const { exclusions, sources } = await loadExclusions(subject, excluding, host, checked);
  const masked = maskDiff({ ...subject.diff, files: checked }, sources);
  const maskedFiles = new Map(checked.map((file, index) => [file, masked.files[index]]));
  const diff = { ...masked, files: subject.diff.files.map((file) => maskedFiles.get(file) ?? file) };
  return {
    ...subject,
    diff,
    exclusions,
    withheld: new Set(exclusions.files.map(({ path }) => path)),
    isMasked: diff.lines.some((text, index) => text !== subject.diff.lines[index]),
    read: async () => maskReading(await subject.read(), diff),
  };
}

/** A file is withheld under every name that it has had, so any section with one of those names can decide it. */
function addFilesSharingNames(files: readonly DiffFile[], diff: Diff): DiffFile[] {
  const bySide = SIDES.map((side) => groupBy(diff.files, (file) => sidePath(file, side)));
  const found = new Set(files);
  for (const file of found) {
    const others = SIDES.flatMap((side) => bySide.flatMap((byName) => byName.get(sidePath(file, side)) ?? []));
    for (const other of others) found.add(other);
  }
  return diff.files.filter((file) => found.has(file));
}

/** `abridge.tree/1`: a read or a search in one of a snapshot's trees, with the result that a model's tool gives. */
interface TreeAnswer {
  readonly schema: 'abridge.tree/1';
  readonly snapshot: { readonly id: string };
  readonly status: Exclude<ToolStatus, 'error'>;
  /** The source of the lines, or why there are none. */
  readonly note: string;
  readonly lines: readonly string[];
}

export interface ExclusionOptions {
  readonly neverSend?: readonly string[];
  readonly workingFolder?: string;
}

export const treeSchema = z.enum(['before', 'after']);
export const TREE_ANSWER_BYTES = 32_000;
const SOURCE_LIMITS = { eachBytes: MAX_SOURCE_BYTES, totalBytes: 128 * 2 ** 20 };

/** An agent is a model too, so it gets the same exclusions. Also returns the blobs of `files`, which it had to read. */
export async function loadExclusions(
  { capture, diff }: Pick<EvidenceSubject, 'capture' | 'diff'>,
  { neverSend = [], workingFolder }: ExclusionOptions,
  host: Host,
  files = diff.files,
): Promise<{ exclusions: Exclusions; sources: Sources }> {
  const textFiles = files.filter(({ content }) => content === 'text');
  const blobIds = textFiles.flatMap((file) => SIDES.flatMap((side) => file[side].blob ?? []));
  // Of the context, only the base's version of the changed settings files is needed.
  const settingsFiles = diff.files.filter((file) => SIDES.some((side) => SETTINGS_FILE.test(sidePath(file, side))));
  const [{ blobs }, context] = await Promise.all([
    readSources(capture, host, blobIds, SOURCE_LIMITS),
    readContext(capture, { ...diff, files: settingsFiles }, host),
  ]);
  const fromRepository = await readNeverSendSettings(capture, { diff, context, workingFolder }, host);
  return { exclusions: new Exclusions([...neverSend, ...fromRepository], files, blobs), sources: blobs };
}

export async function queryTree(
  subject: EvidenceSubject,
  question: ExclusionOptions & { readonly tool: 'read_file' | 'search'; readonly input: object },
  host: Host,
): Promise<TreeAnswer> {
  const { capture } = subject;
  const { exclusions } = await loadExclusions(subject, question, host);
  const tool = createTreeTools(new TreeReader(capture, host), exclusions).find(({ name }) => name === question.tool);
  const answer = tool && renderToolResult(await runModelTool(tool, question.input), TREE_ANSWER_BYTES);
  if (!answer) throw new Error(`The ${question.tool} tool gave no answer.`);
  const { status } = answer;
  const [note = '', ...lines] = answer.text.slice(`${status}: `.length).split('\n');
  if (status === 'error') refuse([note, ...lines].join(' '));
  return { schema: 'abridge.tree/1', snapshot: { id: capture.snapshot.id }, status, note, lines };
}
