// Finds and masks the secrets among a diff's rows.
import {
  fileRows,
  isOnSide,
  MARKERS,
  sidePath,
  SIDES,
  sliceLines,
  type Diff,
  type DiffFile,
  type Row,
  type Side,
  type Sources,
} from '../diff/model.ts';
import { decodeText } from '../diff/text.ts';
import { isConfiguration } from './configuration.ts';
import { linesWithSecrets, maskSecrets } from './find.ts';

/** Every line keeps its number. A file with no secret stays the same object. */
export function maskDiff(diff: Diff, sources: Sources): Diff {
  const lines = [...diff.lines];
  const unparsed = diff.files.flatMap(({ span, content }) => (span && content === 'unsupported' ? span : []));
  for (const span of [...diff.envelopes, ...unparsed]) {
    const masked = maskSecrets(sliceLines(diff, span).join('\n'), '').split('\n');
    masked.forEach((text, offset) => (lines[span.start - 1 + offset] = text));
  }
  const files = diff.files.map((file) => {
    const texts = maskedRows(file, sources);
    const headings = file.hunks.map(({ heading }) => maskSecrets(heading, file.path));
    if (texts.size === 0 && file.hunks.every(({ heading }, index) => heading === headings[index])) return file;
    for (const [row, text] of texts) lines[row.line - 1] = MARKERS[row.kind] + text;
    // Git cuts a heading short, which can leave part of a secret that no pattern knows.
    for (const { span } of file.hunks) lines[span.start - 1] = /^@@.*?@@/.exec(lines[span.start - 1] ?? '')?.[0] ?? '';
    const masked = (row: Row): Row => ({ ...row, text: texts.get(row) ?? row.text });
    return { ...file, hunks: file.hunks.map((hunk) => ({ ...hunk, heading: '', rows: hunk.rows.map(masked) })) };
  });
  return { ...diff, lines, files };
}

/** Finds the rows of one side at which a likely secret starts. */
export function rowsWithSecrets(file: DiffFile, side: Side, sources: Sources): Row[] {
  const { text, rows } = readSideText(file, side, sources);
  return [...new Set(linesWithSecrets(text, sidePath(file, side)))].flatMap((line) => rows.get(line) ?? []);
}

function maskedRows(file: DiffFile, sources: Sources): Map<Row, string> {
  const texts = new Map<Row, string>();
  for (const side of SIDES) {
    const { text, rows } = readSideText(file, side, sources);
    const lines = maskSecrets(text, sidePath(file, side)).split('\n');
    for (const [line, row] of rows) if (lines[line - 1] !== row.text) texts.set(row, lines[line - 1] ?? '');
  }
  return texts;
}

/** The text to search, and the rows by their line in it. A value's key may lie above its hunk, so data is read whole. */
function readSideText(file: DiffFile, side: Side, sources: Sources): { text: string; rows: Map<number, Row> } {
  const rows = fileRows(file).filter((row) => isOnSide(row, side));
  const whole = isConfiguration(sidePath(file, side)) ? sources.get(file[side].blob ?? '') : undefined;
  return whole
    ? { text: decodeText(whole), rows: new Map(rows.map((row) => [row[side], row])) }
    : { text: rows.map(({ text }) => text).join('\n'), rows: new Map(rows.map((row, index) => [index + 1, row])) };
}
