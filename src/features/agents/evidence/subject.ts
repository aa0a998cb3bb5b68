// The snapshot that a question is about.
import type { Note } from '../../../core/common/note.ts';
import type { Diff } from '../../../core/diff/model.ts';
import { settingsSchema, type Settings } from '../../../core/fold/settings.ts';
import { maskDiff } from '../../../core/secrets/in-diff.ts';
import type { Exclusions } from '../../../core/secrets/withheld.ts';
import { readContext } from '../../reading/context.ts';
import { readCapture } from '../../reading/folding.ts';
import type { Host } from '../../reading/host.ts';
import { maskReading } from '../../reading/masking.ts';
import { readDiff, type Reading } from '../../reading/reading.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { exclusionsFor, type Excluding } from './trees.ts';

export interface Subject {
  readonly capture: Capture;
  readonly diff: Diff;
  readonly notes: readonly Note[];
  /** What omissions depend on. */
  readonly settings: Settings;
  /** The paths of changed files whose lines the caller may not have. */
  readonly withheld: ReadonlySet<string>;
  /** Secrets are masked in `diff`, so it differs from the snapshot's bytes. */
  readonly isMasked?: boolean;
  /** Parses the source and runs the rules, which most questions do not need. */
  read(): Promise<Reading>;
}

export function subjectOf(capture: Capture, given: Partial<Settings>, host: Host): Subject {
  const { diff, notes } = readDiff(capture.snapshot);
  const settings = settingsSchema.parse(given);
  const read = (): Promise<Reading> =>
    readCapture(capture, { request: { inForce: settings }, started: performance.now() }, host);
  return { capture, diff, notes: [...capture.scope.notes, ...notes], settings, withheld: new Set(), read };
}

/** For a caller that is a model. */
export async function withholding(
  subject: Subject,
  excluding: Excluding,
  host: Host,
): Promise<Subject & { readonly exclusions: Exclusions }> {
  const context = await readContext(subject.capture, subject.diff, host);
  const exclusions = await exclusionsFor(subject, excluding, host, context);
  const diff = maskDiff(subject.diff, context.sources);
  return {
    ...subject,
    diff,
    exclusions,
    withheld: new Set(exclusions.files.map(({ path }) => path)),
    isMasked: diff.lines.some((text, index) => text !== subject.diff.lines[index]),
    read: async () => maskReading(await subject.read(), diff),
  };
}
