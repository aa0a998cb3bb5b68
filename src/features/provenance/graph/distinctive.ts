// How much a line's text says about who wrote it.

/** Keywords and stock names, which any two authors will both write. */
const STOCK_WORDS = new Set(
  `and as assert async await bool boolean break case catch class const context continue ctx def default defer do done e
  elif else end enum err error esac except expect export extends false fi final finally fn for func function go helper
  i if impl in int interface is it let mut new nil no none not null of ok or parallel pass private protected pub public
  raise range result return self some static str string struct super switch t testing then this throw true try type
  undefined unwrap value var void when while with yield`.split(/\s+/),
);
const IMPORT =
  /^(?:import\b|from \S+ import\b|(?:use|using|package|require|#\s*include) [^ ]+$|\} from |(?:\w+ )?"[\w./-]+"$)|= require\(/;
const MAX_WEIGHT = 4;
const COUNTED_LENGTH = 8;

/** The number of its own words, up to a few, so that no one line outweighs a passage. */
export function weightOf(text: string): number {
  const line = text.trim().slice(0, 400);
  if (IMPORT.test(line)) return 0;
  const words = new Set(line.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
  // Scripts without spaces say several words in one run.
  const unspaced = line.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{4}/gu)?.length ?? 0;
  return Math.min([...words].filter((word) => !STOCK_WORDS.has(word)).length + unspaced, MAX_WEIGHT);
}

/** Whether coverage counts it. */
export function isCounted(text: string): boolean {
  const line = text.trim();
  return line.length >= 2 * COUNTED_LENGTH || [...line].length >= COUNTED_LENGTH;
}
