// A review as one file that runs no script and loads nothing. It holds every line of the diff, once.
import { createHash } from 'node:crypto';
import { groupBy, splitRuns } from '../../../core/common/collections.ts';
import { count, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { spanLines, type Diff, type Span } from '../../../core/diff/model.ts';
import { hasText, splitSections, type AbridgedDiff, type FilePart } from '../../../core/reading/abridged-diff.ts';
import { describeChapter } from '../../reading/overview-rows.ts';
import type { Reading } from '../../reading/reading.ts';
import { describeNotes, describeScope, describeSettings } from '../../reading/summary.ts';
import type { ReviewState } from '../../review/review-store.ts';
import { listReviewNotes } from '../../review/reviewing.ts';
import {
  describeComments,
  describePlace,
  describeProgress,
  describeSince,
  formatReproduceCommand,
} from '../../review/text.ts';
import { describeFolded, describeModelRun, describeOutcome } from '../outcome.ts';
import { Annotations, drawThread, toThreadId } from './annotations.ts';
import { drawGoneRows, drawRawRow, FileSection, toFileId } from './file.ts';
import { tag, toHtml, type HtmlContent, type Markup } from './markup.ts';
import { drawOverview } from './overview.ts';
import { STYLE } from './style.ts';

type Classifier = (part: FilePart) => 'shown' | 'folded' | 'seen';

const SIDE_BY_SIDE_SWITCH: Markup = { html: '<input type="checkbox" id="columns" accesskey="v">' };
const COLLAPSED = { folded: 'wholly folded', seen: 'with nothing new' } as const;

export function formatHtmlPage(reading: Reading, state: ReviewState): string {
  const annotations = new Annotations(reading, state);
  const classify = createClassifier(reading.abridged, annotations);
  const drawList = (parts: readonly FilePart[]): HtmlContent =>
    drawChapters(reading.whole, parts, 'h3', (own) =>
      tag(
        'ol',
        own.map((part) => drawListItem(part, annotations)),
      ),
    );
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  return [
    '<!doctype html>',
    '<html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    toHtml(tag('title', `${reading.capture.scope.title} · Abridge`)),
    `<style>${STYLE}</style></head><body>`,
    toHtml(drawMasthead(reading, annotations)),
    toHtml(tag('nav', [tag('h2', 'Files, in reading order'), drawGroups(reading.whole.parts, classify, drawList)])),
    toHtml(tag('main', [drawOverview(reading), drawComments(annotations), drawChange(reading, annotations, classify)])),
    '</body></html>\n',
  ].join('\n');
}

/** A file with a comment, or with lines that are gone, is never collapsed. */
function createClassifier(abridged: AbridgedDiff, annotations: Annotations): Classifier {
  const visible = new Set(abridged.order);
  const { afterFile, afterLine } = abridged.asides;
  const withGoneLines = new Set([...afterLine.keys()].map((line) => abridged.fileAt(line)));
  return ({ entry }) => {
    if (annotations.threadsByFile.has(entry.id) || afterFile.has(entry) || withGoneLines.has(entry)) return 'shown';
    return !visible.has(entry) ? 'seen' : abridged.isWhollyFolded(entry) ? 'folded' : 'shown';
  };
}

function drawChapters(
  whole: AbridgedDiff,
  parts: readonly FilePart[],
  heading: 'h2' | 'h3',
  draw: (own: FilePart[]) => HtmlContent,
): HtmlContent {
  return splitRuns(parts, (previous, next) => previous.chapter === next.chapter).map((own) => {
    const title = describeChapter(whole, own[0]);
    return [title && tag(`${heading}.chapter`, title), draw(own)];
  });
}

function drawGroups(
  parts: readonly FilePart[],
  classify: Classifier,
  draw: (group: FilePart[]) => HtmlContent,
): HtmlContent {
  const groups = groupBy(parts, classify);
  const collapsed = (['folded', 'seen'] as const).map((name) => {
    const group = groups.get(name);
    const summary = group && tag('summary', `${count(group.length, 'file')} ${COLLAPSED[name]}`);
    return group && tag('details.group', [summary, draw(group)]);
  });
  return [draw(groups.get('shown') ?? []), collapsed];
}

function drawListItem(part: FilePart, annotations: Annotations): Markup {
  const path = escapeLabel(part.entry.file.path);
  const nameStart = path.lastIndexOf('/') + 1;
  const progress = annotations.measureProgress(part);
  const total = progress.items.length;
  const isRead = progress.read.size === total;
  const name = [tag('span.aside', path.slice(0, nameStart)), tag('span', path.slice(nameStart))];
  const tally = isRead ? '✓' : `${progress.read.size}/${total}`;
  return tag('li', [
    tag('a', name, { href: `#${toFileId(part)}` }),
    total > 0 && tag(isRead ? 'span.end.read' : 'span.end', tally, { title: describeProgress(progress) }),
  ]);
}

/** In a series of patches, each file stays under its own commit's message. */
function drawChange({ abridged, whole, since }: Reading, annotations: Annotations, classify: Classifier): HtmlContent {
  const { diff, files, asides } = abridged;
  const sections = splitSections(diff, files);
  const lastStarts = sections.map((section) => section.findLast(({ file }) => file.span)?.file.span?.start ?? 0);
  const before = groupBy(diff.envelopes, ({ end }) => lastStarts.findIndex((start) => end < start));
  const draw = (parts: readonly FilePart[]): HtmlContent =>
    drawChapters(whole, parts, 'h2', (own) =>
      own.map((part) => new FileSection(abridged, since?.news, annotations, part).draw()),
    );
  const sectionOf = new Map(sections.flatMap((own, index) => own.map((entry) => [entry, index])));
  const parts = groupBy(whole.parts, ({ entry }) => sectionOf.get(entry));
  return [
    sections.map((_, index) => [
      before.get(index)?.map((span) => drawEnvelope(diff, span)),
      drawGroups(parts.get(index) ?? [], classify, draw),
    ]),
    before.get(-1)?.map((span) => drawEnvelope(diff, span)),
    asides.atEnd.length > 0 && tag('section.envelope', drawGoneRows(asides.atEnd)),
  ];
}

function drawEnvelope(diff: Diff, span: Span): Markup {
  const rows = spanLines(span).map((line) => drawRawRow(diff, line));
  return tag('section.envelope', rows, { hidden: !hasText(diff, span) });
}

function drawMasthead(reading: Reading, { state }: Annotations): Markup {
  const { capture, receipt, since } = reading;
  const notes = new Set([
    ...describeNotes(receipt),
    ...listReviewNotes(state).map(({ message }) => escapeLabel(message)),
  ]);
  const status = [describeOutcome(receipt), describeProgress(state), describeComments(state.threads)];
  return tag('header', [
    tag('h1', capture.scope.title),
    capture.scope.base !== null && tag('p.aside', describeScope(capture.scope)),
    tag('p.standing', status.join(' · ')),
    since && tag('p.note', describeSince(since)),
    [describeFolded(receipt), ...describeSettings(receipt.settings), ...describeModelRun(receipt)].map(
      (line) => line && tag('p', line),
    ),
    [...notes].map((note) => tag('p.note', note)),
    tag('p.aside', ['Snapshot ', tag('code', capture.snapshot.id)]),
    drawReceipt(reading),
    tag('label', [SIDE_BY_SIDE_SWITCH, ' Side by side']),
  ]);
}

function drawReceipt({ capture, receipt }: Reading): Markup {
  const { base, head } = capture.scope;
  const facts = {
    Base: base?.commit,
    Head: head?.commit,
    Elsewhere: formatReproduceCommand(capture) ?? 'Uncommitted work cannot be captured elsewhere.',
  };
  return tag('details.receipt', [
    tag('summary', 'Commits, and what was checked'),
    tag('dl', [
      Object.entries(facts).map(([name, value]) => !!value && [tag('dt', name), tag('dd', tag('code', value))]),
      receipt.validation.map(({ state, detail }) => [tag('dt', state.replace('_', ' ')), tag('dd', detail)]),
    ]),
  ]);
}

/** A thread in a file of the change gets a link. The others have no place elsewhere, so they are drawn here. */
function drawComments({ state: { threads } }: Annotations): HtmlContent {
  const items = threads.flatMap((thread) => {
    if (thread.resolved || !thread.place.entry) return [];
    const [start = ''] = thread.comments[0]?.body.trim().split(/\r?\n/) ?? [];
    const link = tag('a', describePlace(thread), { href: `#${toThreadId(thread)}` });
    return tag('li', [link, ` · ${truncate(start, 100)}`]);
  });
  const boxes = threads.filter(({ place }) => !place.entry).map(drawThread);
  const parts = [tag('h2', 'Comments'), items.length > 0 && tag('ul', items), boxes];
  return items.length + boxes.length > 0 && tag('section.overview', parts);
}
