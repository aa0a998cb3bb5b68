import * as z from 'zod';
import type { DiffFile, Row } from '../../diff/model.ts';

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
  ]),
  /** An index into the diff's files. */
  file: z.int(),
  /** A diff line. Null for a fact about the whole file. */
  line: z.int().nullable(),
  /** A few plain words, such as "new dependency: left-pad 1.3.0". Outside text in them is not yet escaped. */
  text: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

/** A finding that has yet to be given its file's index. */
export interface Fact {
  readonly kind: Finding['kind'];
  readonly file: DiffFile;
  readonly row?: Row;
  readonly text: string;
}

/** More facts than this of one kind in one file are told as one. */
export const MOST_IN_FILE = 3;
