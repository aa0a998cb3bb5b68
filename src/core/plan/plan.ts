import * as z from 'zod';

const line = z.int().min(1);
const reason = z.string().trim().max(500).nullish();
export const rangeSchema = z.strictObject({ start_line: line, end_line: line, reason });
export const replacementSchema = z.strictObject({ line, old: z.string().min(1), new: z.string(), reason });
const spanSchema = rangeSchema.omit({ reason: true });
export const groupSchema = z.strictObject({ example: spanSchema, ranges: z.array(spanSchema).min(1), reason });
export const planNoteSchema = z.strictObject({ line, text: z.string().trim().min(1) });
export const chapterSchema = z.strictObject({
  title: z.string().trim().min(1),
  summary: z.string().nullish(),
  ranges: z.array(spanSchema),
});
export const unfoldSchema = line;

/** Meat's edit plan, with optional reasons. Lines are the original diff's, 1-based and inclusive. */
export interface EditPlan {
  readonly remove: readonly z.infer<typeof rangeSchema>[];
  readonly fold: readonly z.infer<typeof rangeSchema>[];
  readonly replace: readonly z.infer<typeof replacementSchema>[];
}

export const authorSchema = z.enum(['rule', 'setting', 'plan', 'model']);
export type Author = z.infer<typeof authorSchema>;

/**
 * A plan's `fold` takes a row, its `remove` does when that saves rows, and `elide` shortens a line.
 * A rule's `whole` is hidden all or not at all, under one marker. The marker of `apart` is under the file's heading.
 * `spacing` has none.
 */
export const formSchema = z.enum(['spacing', 'remove', 'fold', 'elide', 'whole', 'apart']);
export type Form = z.infer<typeof formSchema>;

/** A marker interrupts the code, so it has to stand for this many lines. */
export const MIN_FOLDED_LINES = 3;

/** Every rule and plan comes down to edits: these rows are hidden for this reason. An edit holds none of the diff's text. */
export interface Edit {
  readonly by: Author;
  /** A rule's name, or a plan's own words. */
  readonly reason: string;
  /** What a reviewer can check the reason against. */
  readonly detail?: string;
  /** The names that follow the detail. Edits with one detail share a marker, which lists the names of all. */
  readonly items?: readonly string[];
  /** The rows are proved to be noise, so a hunk of nothing else needs no reading. */
  readonly mechanical: boolean;
  readonly form: Form;
  /** Diff lines, ascending. */
  readonly lines: readonly number[];
  /** For `elide`: the stretches of the one line to leave out. */
  readonly cuts?: readonly Cut[];
  /** Each line is proved to be the same as another in the diff: moved, repeated or only reformatted. */
  readonly repeats?: boolean;
  /** The lines that stand in for these, which have to stay visible. */
  readonly examples?: readonly number[];
  /** For a repeat: how its example links to it. */
  readonly site?: Link;
  readonly links?: readonly Link[];
}

/** Leads to another line of the diff. */
export interface Link {
  readonly label: string;
  readonly line: number;
}

/**
 * `odd` breaks a pattern and `example` stands for one. `source` quotes a copy's original, `commit` a submodule's log, and
 * `words` what changed in a paragraph. A `note` is a plan's.
 */
export const remarkKindSchema = z.enum(['odd', 'example', 'source', 'commit', 'words', 'note']);

/** Something that a rule points out about a line that it leaves visible. */
export interface Remark {
  readonly line: number;
  readonly kind: z.infer<typeof remarkKindSchema>;
  readonly text: string;
  readonly links?: readonly Link[];
}

/** UTF-16 offsets into a row's text, the end exclusive. */
export interface Cut {
  readonly start: number;
  readonly end: number;
  readonly placeholder: string;
}

const PLACEHOLDER = /(\.{3}|…)/;

/**
 * The stretches of `original` that `elided` leaves out, or undefined if it says anything that
 * `original` does not. Each placeholder stands for one character or more.
 */
export function findCuts(original: string, elided: string): Cut[] | undefined {
  const [head = '', ...rest] = elided.split(PLACEHOLDER);
  if (rest.length === 0 || !original.startsWith(head)) return undefined;
  const cuts: Cut[] = [];
  let start = head.length;
  for (let index = 0; index < rest.length; index += 2) {
    const [placeholder = '', kept = ''] = rest.slice(index, index + 2);
    const isLast = index === rest.length - 2;
    const end = isLast ? original.length - kept.length : original.indexOf(kept, start + 1);
    if (end <= start || !original.startsWith(kept, end)) return undefined;
    cuts.push({ start, end, placeholder });
    start = end + kept.length;
  }
  return cuts;
}

export function applyCuts(text: string, cuts: readonly Cut[]): string {
  let result = '';
  let from = 0;
  for (const { start, end, placeholder } of cuts) {
    result += text.slice(from, start) + placeholder;
    from = end;
  }
  return result + text.slice(from);
}
