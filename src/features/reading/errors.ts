import { Refusal } from '../../core/common/errors.ts';
import { escapeLabel } from '../../core/diff/escape.ts';

/** An error's message as inert lines. Only a list of faults has several, and no fault can add one. */
export function errorLines(error: unknown, message: string): string[] {
  const faults = error instanceof Refusal ? error.faults : [];
  if (faults.length === 0) return [escapeLabel(message)];
  const whole = faults
    .filter((fault) => fault.includes('\n'))
    .reduce((text, fault) => text.replace(fault, () => escapeLabel(fault)), message);
  return whole.split(/\n(?=- )/).map(escapeLabel);
}
