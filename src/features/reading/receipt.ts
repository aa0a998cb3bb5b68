// The receipt says what one run established, what it did not, and what it cost. It is public, as JSON.
import type { ModelAccount, Usage } from './model-account.ts';
import { groupBy, sumBy } from '../../core/common/collections.ts';
import { errorMessage, Refusal, type Note } from '../../core/common/errors.ts';
import { count, listSome } from '../../core/common/words.ts';
import type { DiffFile } from '../../core/diff/model.ts';
import { hasStrayBytes } from '../../core/diff/text.ts';
import type { Settings } from '../../core/fold/settings.ts';
import type { Author } from '../../core/plan/plan.ts';
import type { AbridgedDiff } from '../../core/reading/abridged-diff.ts';
import { describeReason } from '../../core/reading/describe.ts';
import type { Folds, Unparsed } from '../../core/reading/folds.ts';
import { countChanged } from '../../core/reading/inventory.ts';
import type { Omission } from '../../core/reading/omission.ts';

export interface ReceiptCheck {
  readonly check: string;
  readonly state: 'passed' | 'failed' | 'not_performed' | 'unavailable';
  readonly detail: string;
}

export interface ReasonTotal {
  readonly by: Author;
  readonly reason: string;
  readonly lines: number;
}

interface Run {
  readonly diagnostics: readonly Note[];
  readonly usage: Usage;
  readonly elapsedMs: number;
}

export interface Receipt extends Run {
  readonly outcome: 'complete' | 'partial' | 'cancelled';
  readonly delivery: 'fresh' | 'cache' | 'resumed';
  /** `fallback`: at least one partition has the local reading in place of a model's. */
  readonly candidate: 'accepted' | 'fallback' | 'external' | 'not_applicable';
  readonly artifact: 'reading';
  readonly settings: Settings;
  readonly lines: { readonly changed: number; readonly shown: number; readonly omitted: readonly ReasonTotal[] };
  /** Files, by how they were dealt with. */
  readonly coverage: {
    readonly handled: number;
    readonly passthrough: number;
    readonly unsupported: number;
    readonly excluded: number;
  };
  readonly validation: readonly ReceiptCheck[];
  readonly guards: readonly { readonly guard: string; readonly by: Author; readonly diffLines: readonly number[] }[];
  readonly repairs: readonly string[];
  readonly model?: ModelAccount;
}

export interface StoppedReceipt extends Run {
  readonly outcome: 'failed' | 'cancelled';
  readonly artifact: 'none';
}

const UNPARSED: Readonly<Record<Unparsed, string>> = {
  'no source': 'Less is folded where only the hunks could be read',
  'too complex': 'Too large or complex to parse, so shown unfolded unless generated or folded by a setting or plan',
  'parse error': 'Less is folded where the parser found an error near a change',
};
const NO_MODEL = { calls: 0, attempts: 0 };

/** A model words each reason anew, so its omissions are counted together. */
export function totalKey({ by, reason }: Pick<Omission, 'by' | 'reason'>): Pick<ReasonTotal, 'by' | 'reason'> {
  return { by, reason: by === 'model' ? 'judged routine' : reason };
}

export interface ReceiptInput {
  readonly folds: Folds;
  readonly settings: Settings;
  readonly notes: readonly Note[];
  readonly elapsedMs: number;
  /** The repairs to a plan. Undefined when no plan was given. */
  readonly repairs?: readonly string[];
}

export function writeReceipt(
  abridged: AbridgedDiff,
  { folds, settings, repairs, notes, elapsedMs }: ReceiptInput,
  excluded: number,
): Receipt {
  const { files } = abridged.diff;
  const diagnostics = [...notes, ...diagnose(files)];
  const changed = sumBy(abridged.files, countChanged);
  const shown = sumBy(abridged.files, (entry) => sumBy(entry.hunks, (hunk) => abridged.shownInHunk(hunk)));
  const omitted = [...groupBy(abridged.omissions, (omission) => describeReason(totalKey(omission))).values()]
    .map((group) => ({ ...totalKey(group[0]), lines: sumBy(group, countChanged) }))
    .filter(({ lines }) => lines > 0)
    .sort((a, b) => b.lines - a.lines);
  if (shown + sumBy(omitted, ({ lines }) => lines) !== changed) {
    throw new Error(
      'Shown and omitted lines do not add up to the diff. Use a depth of "none", and please report this.',
    );
  }
  const filesWith = (...contents: DiffFile['content'][]): number =>
    files.filter((file) => contents.includes(file.content)).length;
  const restored = groupBy(folds.restored, ({ guard, by }) => `${guard} ${by}`);
  return {
    outcome: diagnostics.some((note) => note.partial) ? 'partial' : 'complete',
    delivery: 'fresh',
    candidate: repairs ? 'external' : 'not_applicable',
    artifact: 'reading',
    settings,
    lines: { changed, shown, omitted },
    coverage: {
      handled: filesWith('text', 'submodule'),
      passthrough: filesWith('binary', 'summary'),
      unsupported: filesWith('unsupported'),
      excluded,
    },
    validation: listChecks(folds, filesWith('binary')),
    guards: [...restored.values()].map((group) => ({
      guard: group[0].guard,
      by: group[0].by,
      diffLines: group.map(({ line }) => line),
    })),
    repairs: repairs ?? [],
    diagnostics,
    usage: NO_MODEL,
    elapsedMs: Math.round(elapsedMs),
  };
}

export function stoppedReceipt(error: unknown, cancelled: boolean, elapsedMs: number): StoppedReceipt {
  const note = cancelled
    ? { code: 'cancelled', message: 'Cancelled before anything was folded.' }
    : { code: error instanceof Refusal ? error.code : 'failed', message: errorMessage(error) };
  const outcome = cancelled ? 'cancelled' : 'failed';
  return { outcome, artifact: 'none', diagnostics: [note], usage: NO_MODEL, elapsedMs: Math.round(elapsedMs) };
}

export function diagnose(files: readonly DiffFile[]): Note[] {
  const about = (code: string, partial: boolean, matches: (file: DiffFile) => boolean, what: string): Note[] => {
    const paths = files.filter(matches).map((file) => file.path);
    return paths.length > 0
      ? [{ code, message: `${count(paths.length, 'file')} ${what}: ${listSome(paths)}.`, partial }]
      : [];
  };
  return [
    ...about('conflicted', true, (file) => file.status === 'conflicted', 'with unresolved conflicts'),
    ...about('unsupported_diff', true, (file) => file.content === 'unsupported', 'could not be abridged'),
    ...about(
      'not_utf8',
      false,
      (file) => file.hunks.some(({ rows }) => rows.some((row) => hasStrayBytes(row.text))),
      'with lines that are not UTF-8',
    ),
  ];
}

export function describeUnparsed(files: Folds['unparsed']): string[] {
  return [...groupBy(files, ({ why }) => why)].map(
    ([why, group]) => `${UNPARSED[why]}: ${listSome(group.map(({ path }) => path))}.`,
  );
}

function listChecks({ parsedFiles, unparsed }: Folds, binaries: number): ReceiptCheck[] {
  const checks: ReceiptCheck[] = [
    { check: 'accounting', state: 'passed', detail: 'Every changed line is shown or belongs to one omission.' },
  ];
  if (parsedFiles > 0) {
    checks.push({ check: 'syntax', state: 'passed', detail: `${count(parsedFiles, 'source file')} parsed whole.` });
  }
  for (const detail of describeUnparsed(unparsed)) checks.push({ check: 'syntax', state: 'unavailable', detail });
  if (binaries > 0) {
    checks.push({
      check: 'binary',
      state: 'not_performed',
      detail: `The content of ${count(binaries, 'binary file')}.`,
    });
  }
  const detail = 'Whether the change builds, passes its tests or is correct.';
  return [...checks, { check: 'behaviour', state: 'not_performed', detail }];
}
