// Parses the sides of one changed file. Jobs and their facts are plain data, so that other threads can do this.
import type { Span } from '../diff/model.ts';
import { detectLanguage } from '../languages/index.ts';
import type { Parsers, Revision } from './parsers.ts';
import { readTree, type TreeFacts } from './tree-facts.ts';

export interface SideJob {
  readonly path: string;
  readonly text: string;
  /** The lines that the diff holds. */
  readonly spans: readonly Span[];
}

export interface ParseJob {
  readonly old: SideJob | undefined;
  readonly new: SideJob | undefined;
  /** What turns the new text into the old. */
  readonly undo: Revision['changes'];
}

/** A side is undefined if it was not asked for, or if the parser gave up. */
export interface ParsedFile {
  readonly old?: TreeFacts;
  readonly new?: TreeFacts;
}

export async function parseFile({ old, new: current, undo }: ParseJob, parsers: Parsers): Promise<ParsedFile> {
  const language = current && detectLanguage(current.path);
  if (!old || !language || language !== detectLanguage(old.path))
    return { old: await parseSide(old, parsers), new: await parseSide(current, parsers) };
  const [after, before] = await parsers.parseBoth(
    language,
    current.text,
    { source: old.text, changes: undo },
    (root, isRevision) => readTree(root, language, (isRevision ? old : current).spans),
  );
  return { old: before, new: after };
}

async function parseSide(side: SideJob | undefined, parsers: Parsers): Promise<TreeFacts | undefined> {
  const language = side && detectLanguage(side.path);
  return language && parsers.parse(language, side.text, (root) => readTree(root, language, side.spans));
}
