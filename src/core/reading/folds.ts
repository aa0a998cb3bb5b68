// The result of folding a diff. It is plain JSON data, so it can cross threads and be stored.
import * as z from 'zod';
import type { Diff } from '../diff/model.ts';
import type { Author, Remark } from '../plan/plan.ts';
import type { ChangeFacts } from './facts.ts';
import type { HunkSymbols } from './inventory.ts';
import type { Omission } from './omission.ts';

export interface Folds {
  /** In the diff's order. No line is in two omissions, and every other line is shown. */
  readonly omissions: readonly Omission[];
  readonly restored: readonly Restored[];
  readonly remarks: readonly Remark[];
  readonly symbols: HunkSymbols;
  readonly moves: readonly Move[];
  /** The indexes of the files, in reading order. */
  readonly order: readonly number[];
  readonly findings: readonly Finding[];
  /** Absent where no rule has run. */
  readonly facts?: ChangeFacts;
  readonly parsedFiles: number;
  readonly unparsed: readonly { readonly path: string; readonly why: Unparsed }[];
}

/** A line that an author hid and a guard put back. */
export interface Restored {
  readonly guard: string;
  readonly by: Author;
  readonly line: number;
}

/** The diff lines at which a move's two ends start and end, and how many lines it kept. */
export interface Move {
  readonly from: number;
  readonly to: number;
  readonly fromEnd: number;
  readonly toEnd: number;
  readonly lines: number;
}

/** Why a file in a known language was not parsed, or not cleanly. A file in any language can be nested too deeply. */
export type Unparsed = 'no source' | 'too complex' | 'parse error';

export const findingSchema = z.object({
  kind: z.enum([
    'assertion',
    'skipped_test',
    'import',
    'odd',
    'silenced',
    'directive',
    'invisible',
    'addressed',
    'dependency',
    'executable',
    'secret',
    'empty_test',
    'removed_check',
    'swallowed',
    'unfinished',
    'workflow',
    'note',
  ]),
  /** An index into the diff's files. */
  file: z.int(),
  /** A diff line. Null for a fact about the whole file. */
  line: z.int().nullable(),
  /** A few plain words, such as "new dependency: left-pad 1.3.0". Outside text in them is not yet escaped. */
  text: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

export function nothingFolded({ files }: Diff): Folds {
  const none = { omissions: [], restored: [], remarks: [], moves: [], findings: [], unparsed: [] };
  return { ...none, symbols: [], order: files.map((_, index) => index), parsedFiles: 0 };
}
