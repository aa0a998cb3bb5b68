// Puts the scope and the receipt into plain words.
import { groupBy, sumBy } from '../../core/common/collections.ts';
import { Refusal } from '../../core/common/errors.ts';
import { count, formatNumber, shortenIds } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import type { CaptureScope, PathFilter } from '../snapshot/selection.ts';
import type { Receipt } from './receipt.ts';

type Settings = Receipt['settings'];

export function describeEnd(end: { label: string; commit: string | null }): string {
  const label = escapeLabel(shortenIds(end.label));
  return end.commit && !end.commit.startsWith(end.label) ? `${label} (${end.commit.slice(0, 8)})` : label;
}

export function describeScope({ title, base }: Pick<CaptureScope, 'title' | 'base'>): string {
  const name = escapeLabel(shortenIds(title));
  return base ? `${name}, compared with ${describeEnd(base)}: ${escapeLabel(base.why)}` : name;
}

export function describeResult({ lines: { changed, shown }, coverage }: Receipt): string {
  const { excluded, ...included } = coverage;
  const files = sumBy(Object.values(included), (amount) => amount);
  const rest = excluded > 0 ? `; ${count(excluded, 'file')} excluded` : '';
  if (files === 0) return excluded > 0 ? `No changes pass the filter${rest}` : 'No changes';
  if (changed === 0) return `${count(files, 'file')}, with no lines to count${rest}`;
  return `${formatNumber(shown)} of ${count(changed, 'changed line')} shown, in ${count(files, 'file')}${rest}`;
}

/** Returns the selection as it is typed in the editor. */
export function describeFilter({ include, exclude }: PathFilter): string {
  return [...include, ...exclude.map((glob) => `!${glob}`)].join(', ');
}

/** Describes the settings in force, apart from the depth. */
function describeExceptions({ disabledRules, alwaysShow, alwaysFold }: Settings): string[] {
  const lists = { 'rules off': disabledRules, 'always shown': alwaysShow, 'always folded': alwaysFold };
  return Object.entries(lists).flatMap(([name, values]) =>
    values.length > 0 ? `${name}: ${escapeLabel(values.join(', '))}` : [],
  );
}

/** Returns nothing for the default settings. */
export function describeSettings(settings: Settings): string[] {
  const exceptions = describeExceptions(settings);
  if (settings.depth === 'outline' && exceptions.length === 0) return [];
  return [`${[`Depth: ${settings.depth}`, ...exceptions].join('; ')}.`];
}

/** Lists what the compiler did to plans, and anything else that the reader should know. */
export function describeNotes({ diagnostics, guards, repairs }: Receipt): string[] {
  const overruled = guards.filter(({ by }) => by !== 'rule');
  return [
    ...diagnostics.map((note) => note.message),
    ...[...groupBy(overruled, ({ by }) => by)].map(([by, group]) => {
      const lines = count(
        sumBy(group, ({ diffLines }) => diffLines.length),
        'line',
      );
      const each = group.map(({ guard, diffLines }) =>
        group.length > 1 ? `${guard} (${formatNumber(diffLines.length)})` : guard,
      );
      return `Put back ${lines} that the ${by} hid: ${each.join('; ')}.`;
    }),
    ...repairs.map((repair) => `Repaired ${repair}.`),
  ].map(escapeLabel);
}

export function describeTime(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** Returns an error's message as escaped lines. Only a list of faults has several, and no fault can add one. */
export function errorLines(error: unknown, message: string): string[] {
  const faults = error instanceof Refusal ? error.faults : [];
  if (faults.length === 0) return [escapeLabel(message)];
  const whole = faults
    .filter((fault) => fault.includes('\n'))
    .reduce((text, fault) => text.replace(fault, () => escapeLabel(fault)), message);
  return whole.split(/\n(?=- )/).map(escapeLabel);
}
