// `abridge.packet/1`: all that an agent needs to explain a change, or to write an edit plan for it.
import { Refusal } from '../../../core/common/errors.ts';
import { globMatcher } from '../../../core/common/globs.ts';
import { count } from '../../../core/common/words.ts';
import { escapeLabel, escapeLine } from '../../../core/diff/escape.ts';
import { MARKERS, sideOf } from '../../../core/diff/model.ts';
import {
  describeOmission,
  describeReason,
  describeRemarks,
  describeStatus,
  signedCounts,
} from '../../../core/reading/describe.ts';
import type { FileEntry } from '../../../core/reading/inventory.ts';
import { layOut, type ReadingRow } from '../../../core/reading/layout.ts';
import { sizeOf } from '../../../core/reading/text.ts';
import { MASK } from '../../../core/secrets/find.ts';
import type { Withheld } from '../../../core/secrets/withheld.ts';
import type { Host } from '../../reading/host.ts';
import type { Reading } from '../../reading/reading.ts';
import { instructions, type Audience } from './packet-instructions.ts';
import { withholding, type Subject } from './subject.ts';

export interface PacketRequest {
  /** Ids of files, or globs. All files if empty. */
  readonly only: readonly string[];
  readonly neverSend: readonly string[];
  readonly workingFolder?: string;
  /** `shell` unless given. */
  readonly audience?: Audience;
}

export interface Packet {
  readonly schema: 'abridge.packet/1';
  readonly snapshot: { readonly id: string };
  readonly outcome: Reading['receipt']['outcome'];
  readonly text: string;
  readonly leftOut: readonly { readonly id: string; readonly path: string }[];
  readonly withheld: readonly Withheld[];
  readonly crossingMoves: readonly {
    readonly id: string;
    readonly from: string;
    readonly to: string;
    readonly lines: number;
  }[];
}

/** The subject's depth is `mechanical`, since a plan takes the place of the outline rules. */
export async function packet(subject: Subject, request: PacketRequest, host: Host): Promise<Packet> {
  const screened = await withholding(subject, request, host);
  const [reading, withheld] = [await screened.read(), screened.exclusions.files];
  const { whole, folds, receipt } = reading;
  const asked = subsetOf(whole.files, request.only);
  const included = new Set([...asked].filter(({ file }) => !withheld.some(({ path }) => path === file.path)));
  const leftOut = whole.files.filter((entry) => !asked.has(entry)).map(({ id, file }) => ({ id, path: file.path }));
  const crossingMoves = folds.moves.flatMap(({ from, to, lines }) => {
    const [start, end] = [whole.fileAt(from), whole.fileAt(to)];
    const crosses = start && end && included.has(start) !== included.has(end);
    return crosses ? { id: `m:${from}:${to}`, from: start.file.path, to: end.file.path, lines } : [];
  });
  const missing = [
    ...receipt.diagnostics.map(({ message }) => message),
    ...withheld.map(({ path, why }) => `Withheld: ${path}, which ${why.replace(/^excluded/, 'is excluded')}.`),
    ...(screened.isMasked || subject.isMasked
      ? [`Secrets: each is written as ${MASK}, which the files do not hold.`]
      : []),
    ...leftOut.map(({ id, path }) => `Not asked for: ${path} (${id}).`),
    ...crossingMoves.map(
      ({ id, from, to, lines }) =>
        `A move of ${count(lines, 'line')} from ${from} to ${to} has only one end here (${id}).`,
    ),
  ];
  const rows = layOut(whole, { noHints: true }).filter((row) => row.kind === 'envelope' || included.has(row.entry));
  const text = [
    instructions(reading, request.audience ?? 'shell'),
    ...(missing.length > 0
      ? [['## Not in this packet\n', ...missing.map((line) => `- ${escapeLabel(line)}`)].join('\n')]
      : []),
    ['## The change\n', ...rows.flatMap((row) => rowText(row, withheld.length === 0))].join('\n'),
  ].join('\n\n');
  const snapshot = { id: subject.capture.snapshot.id };
  return {
    schema: 'abridge.packet/1',
    snapshot,
    outcome: receipt.outcome,
    text: `${text}\n`,
    leftOut,
    withheld,
    crossingMoves,
  };
}

function subsetOf(files: readonly FileEntry[], only: readonly string[]): Set<FileEntry> {
  const matching = (name: string): FileEntry[] => {
    const matches = globMatcher(name);
    const found = files.filter(({ id, file: { path } }) => id === name || path === name || matches(path));
    if (found.length > 0) return found;
    throw new Refusal(
      'invalid_request',
      `No changed file matches ${name}. "abridge inventory --kind file" lists them.`,
    );
  };
  return new Set(only.length > 0 ? only.flatMap(matching) : files);
}

/** The details of markers and remarks can quote another file, so they go only where none is withheld. */
function rowText(row: ReadingRow, withDetails: boolean): string[] {
  const inert = (text: string): string => escapeLine(text.replace(/\r$/, '')).text;
  switch (row.kind) {
    case 'envelope':
      return [`# ${inert(row.text)}`];
    case 'file': {
      const { id, file } = row.entry;
      return [
        `=== ${escapeLabel(file.path)} (${[id, describeStatus(file), signedCounts(row.entry)].filter(Boolean).join(', ')})`,
      ];
    }
    case 'fact':
    case 'raw':
      return [`! ${inert(row.text)}`];
    case 'hunk': {
      const [first] = row.rows;
      return [`@@ ${first ? `line ${first[sideOf(first)]} ` : ''}${escapeLabel(row.hunk.symbol ?? '')}`.trim()];
    }
    case 'marker':
      return [
        `~ ${sizeOf(row.gap)} ${(withDetails ? describeOmission : describeReason)(row.gap.omission)} (${row.gap.omission.id})`,
      ];
    case 'line': {
      // A copy's source is outside the change, and may be one that is never sent.
      const remarks =
        withDetails && row.remarks.every(({ kind }) => kind !== 'source')
          ? row.remarks.map(({ text }) => `^ ${escapeLabel(text)}`)
          : describeRemarks(row.remarks);
      return [`${row.row.line}|${MARKERS[row.row.kind]}${inert(row.text)}`, ...remarks];
    }
  }
}
