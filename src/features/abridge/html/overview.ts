// The top of the page: what this is, what it leaves out, and where to look first.
import { formatNumber, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeNotes, describeScope, describeSettings } from '../../reading/summary.ts';
import { reproductionOf } from '../../review/json.ts';
import { notesOn } from '../../review/reviewing.ts';
import { describeComments, describePlace, describeProgress, describeSince } from '../../review/text/progress.ts';
import { describeFindingPlace, describeFolded, describeModelRun, describeOutcome } from '../overview.ts';
import type { Annotations } from './annotations.ts';
import { idOfFile } from './file.ts';
import { tag, type Content, type Markup } from './markup.ts';
import { idOfLine } from './rows.ts';
import { idOfThread, threadBox } from './thread.ts';

const MAX_FINDINGS_OPEN = 12;

export function masthead(reading: Reading, { state }: Annotations): Markup {
  const { capture, receipt, since } = reading;
  const notes = new Set([...describeNotes(receipt), ...notesOn(state).map(({ message }) => escapeLabel(message))]);
  const standing = [describeOutcome(receipt), describeProgress(state), describeComments(state.threads)];
  return tag('header', [
    tag('h1', capture.scope.title),
    capture.scope.base !== null && tag('p.aside', describeScope(capture.scope)),
    tag('p.standing', standing.join(' · ')),
    since && tag('p.note', describeSince(since)),
    [describeFolded(receipt), ...describeSettings(receipt.settings), ...describeModelRun(receipt)].map(
      (line) => line && tag('p', line),
    ),
    [...notes].map((note) => tag('p.note', note)),
    tag('p.aside', ['Snapshot ', tag('code', capture.snapshot.id)]),
    receiptOf(reading),
  ]);
}

function receiptOf({ capture, receipt }: Reading): Markup {
  const { base, head } = capture.scope;
  const facts = {
    Base: base?.commit,
    Head: head?.commit,
    Elsewhere: reproductionOf(capture) ?? 'Uncommitted work cannot be captured elsewhere.',
  };
  return tag('details.receipt', [
    tag('summary', 'Commits, and what was checked'),
    tag('dl', [
      Object.entries(facts).map(([name, value]) => !!value && [tag('dt', name), tag('dd', tag('code', value))]),
      receipt.validation.map(({ state, detail }) => [tag('dt', state.replace('_', ' ')), tag('dd', detail)]),
    ]),
  ]);
}

export function worthALook({ findings }: Annotations): Content {
  const items = findings.map((finding) => {
    const target = finding.diffLine === null ? idOfFile(finding.entry) : idOfLine(finding.diffLine);
    return tag('li', [tag('a', describeFindingPlace(finding), { href: `#${target}` }), ` · ${finding.text}`]);
  });
  const rest = items.splice(MAX_FINDINGS_OPEN);
  const more =
    rest.length > 0 && tag('details.group', [tag('summary', `${formatNumber(rest.length)} more`), tag('ul', rest)]);
  return items.length > 0 && tag('section.overview', [tag('h2', 'Worth a look'), tag('ul', items), more]);
}

/** Those in a file are linked to. The rest have no other place, so they stand here. */
export function commentList({ state: { threads } }: Annotations): Content {
  const items = threads.flatMap((thread) => {
    if (thread.resolved || !thread.place.entry) return [];
    const [start = ''] = thread.comments[0]?.body.trim().split(/\r?\n/) ?? [];
    return tag('li', [
      tag('a', describePlace(thread), { href: `#${idOfThread(thread)}` }),
      ` · ${truncate(start, 100)}`,
    ]);
  });
  const boxes = threads.filter(({ place }) => !place.entry).map(threadBox);
  const parts = [tag('h2', 'Comments'), items.length > 0 && tag('ul', items), boxes];
  return items.length + boxes.length > 0 && tag('section.overview', parts);
}
