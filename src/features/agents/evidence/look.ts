// A change's shape, and then its full diff.
import { count } from '../../../core/common/words.ts';
import { escapeForTerminal, escapeLabel } from '../../../core/diff/escape.ts';
import { describeStatus, signedCounts } from '../../../core/reading/describe.ts';
import { toText } from '../../../core/reading/text.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeNotes, describeResult, describeScope } from '../../reading/summary.ts';

export function lookText({ capture, whole, receipt }: Reading, withheld: ReadonlySet<string> = new Set()): string {
  const shape = whole.order.map((entry) => {
    const facts = [
      describeStatus(entry.file),
      signedCounts(entry),
      entry.hunks.length > 0 && count(entry.hunks.length, 'hunk'),
      withheld.has(entry.file.path) && 'withheld, so its lines are not below',
    ];
    return `${entry.id} ${escapeLabel(entry.file.path)}: ${facts.filter(Boolean).join(', ') || 'no lines'}`;
  });
  const head = [
    `${describeScope(capture.scope)}. ${describeResult(receipt)}.`,
    `Snapshot ${capture.snapshot.id}`,
    ...describeNotes(receipt),
    ...shape,
  ];
  const body = toText(whole, ({ file }) => !withheld.has(file.path)).lines.map(escapeForTerminal);
  // A patch's own text starts with # too, and no row of the body is empty.
  return [...head.map((line) => `# ${line}`), '', ...body].map((line) => `${line}\n`).join('');
}
