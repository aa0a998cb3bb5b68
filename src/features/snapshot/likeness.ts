// How alike two files are, from 0 to 1.
import { posix } from 'node:path';
import { memoized } from '../../core/common/collections.ts';
import { fileRows, type DiffFile } from '../../core/diff/model.ts';

export interface Content {
  readonly path: string;
  readonly text: string;
}

/** The words of `passPrinter` and `pass_printer` are the same two. */
const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+|[^\s_]/gu;
const SAMPLE_SIZE = 48;
const COMMENT = /^\s*(?:\/\/|#\s|\/?\*)/;

/** Of a file that was added or deleted, whose diff holds all of it. */
export function contentOf(file: DiffFile): Content {
  return {
    path: file.path,
    text: fileRows(file)
      .map(({ text }) => text)
      .join('\n'),
  };
}

/** The share of their runs of three words that two files have in common. A word of a file's own name stands for any. */
export function renamedLikeness(old: Content, current: Content): number {
  return overlap(phrasesIn(old), phrasesIn(current));
}

/** The share of their lines that two files have in common. A licence or a bracket makes no copy. */
export function copiedShare(source: Content, copy: Content): number {
  return overlap(linesIn(source), linesIn(copy));
}

function wordsIn(text: string): string[] {
  return text.match(WORD)?.map((word) => word.toLowerCase()) ?? [];
}

function codeIn({ text }: Content): string[] {
  return text.split('\n').filter((line) => !COMMENT.test(line) && /[\p{L}\d]/u.test(line));
}

const phrasesIn = memoized((content: Content): ReadonlySet<string> => {
  const own = new Set(wordsIn(posix.parse(content.path).name));
  const words = wordsIn(codeIn(content).join('\n')).map((word) => (own.has(word) ? '' : word));
  return new Set(words.slice(2).map((word, index) => `${words[index]} ${words[index + 1]} ${word}`));
});

const linesIn = memoized((content: Content): ReadonlySet<string> => new Set(codeIn(content)));

/** Most pairs are unalike, which a sample shows, so those count as 0. */
function overlap(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  const [small, large] = one.size < other.size ? [one, other] : [other, one];
  const sharedOf = (items: Iterable<string>): number => [...items].filter((item) => large.has(item)).length;
  const sample = sampleOf(small);
  if (large.size > 3 * small.size || sharedOf(sample) < sample.length / 4) return 0;
  return (2 * sharedOf(small)) / (one.size + other.size || 1);
}

const sampleOf = memoized((items: ReadonlySet<string>) =>
  [...items].filter((_, index) => index % Math.ceil(items.size / SAMPLE_SIZE) === 0),
);
