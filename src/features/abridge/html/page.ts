// A review as one file that runs no script and loads nothing. It holds every line of the diff, once.
import { createHash } from 'node:crypto';
import { groupBy } from '../../../core/common/collections.ts';
import { count } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Diff, Span } from '../../../core/diff/model.ts';
import { spanLines } from '../../../core/diff/spans.ts';
import { hasText, sectionsOf, type AbridgedDiff } from '../../../core/reading/abridged-diff.ts';
import type { FileEntry } from '../../../core/reading/inventory.ts';
import type { Reading } from '../../reading/reading.ts';
import type { ReviewState } from '../../review/review-store.ts';
import { describeProgress } from '../../review/text/progress.ts';
import { Annotations } from './annotations.ts';
import { FileSection, goneRows, idOfFile } from './file.ts';
import { tag, toHtml, type Content, type Markup } from './markup.ts';
import { commentList, masthead, worthALook } from './overview.ts';
import { rawRow } from './rows.ts';
import { STYLE } from './style.ts';

type Group = 'shown' | 'folded' | 'seen';
type GroupOf = (entry: FileEntry) => Group;

const COLLAPSED = { folded: 'wholly folded', seen: 'with nothing new' } as const;

export function readingAsHtml(reading: Reading, state: ReviewState): string {
  const annotations = new Annotations(reading, state);
  const groupOf = grouping(reading.abridged, annotations);
  const list = (entries: readonly FileEntry[]): Markup =>
    tag(
      'ol',
      entries.map((entry) => listItem(entry, annotations)),
    );
  const policy = `default-src 'none'; style-src '${integrityOf(STYLE)}'; base-uri 'none'; form-action 'none'`;
  return [
    '<!doctype html>',
    '<html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    toHtml(tag('title', `${reading.capture.scope.title} · Abridge`)),
    `<style>${STYLE}</style></head><body>`,
    toHtml(masthead(reading, annotations)),
    toHtml(tag('nav', [tag('h2', 'Files, in reading order'), inGroups(reading.whole.order, groupOf, list)])),
    toHtml(tag('main', [worthALook(annotations), commentList(annotations), change(reading, annotations, groupOf)])),
    '</body></html>\n',
  ].join('\n');
}

/** A file with a comment, or with lines that are gone, is never collapsed. */
function grouping(abridged: AbridgedDiff, annotations: Annotations): GroupOf {
  const onShow = new Set(abridged.order);
  const { afterFile, afterLine } = abridged.asides;
  const withGoneLines = new Set([...afterLine.keys()].map((line) => abridged.fileAt(line)));
  return (entry) => {
    if (annotations.threadsIn(entry).length > 0 || afterFile.has(entry) || withGoneLines.has(entry)) return 'shown';
    return !onShow.has(entry) ? 'seen' : abridged.isWhollyFolded(entry) ? 'folded' : 'shown';
  };
}

function inGroups(entries: readonly FileEntry[], groupOf: GroupOf, draw: (group: FileEntry[]) => Content): Content {
  const groups = groupBy(entries, groupOf);
  const collapsed = (['folded', 'seen'] as const).map((name) => {
    const group = groups.get(name);
    return (
      group && tag('details.group', [tag('summary', `${count(group.length, 'file')} ${COLLAPSED[name]}`), draw(group)])
    );
  });
  return [draw(groups.get('shown') ?? []), collapsed];
}

function listItem(entry: FileEntry, annotations: Annotations): Markup {
  const path = escapeLabel(entry.file.path);
  const nameStart = path.lastIndexOf('/') + 1;
  const progress = annotations.progressIn(entry);
  const [read, total] = [progress.read.size, progress.stops.length];
  return tag('li', [
    tag('a', [tag('span.aside', path.slice(0, nameStart)), tag('span', path.slice(nameStart))], {
      href: `#${idOfFile(entry)}`,
    }),
    total > 0 &&
      tag(read === total ? 'span.end.read' : 'span.end', read === total ? '✓' : `${read}/${total}`, {
        title: describeProgress(progress),
      }),
  ]);
}

/** In a series of patches, each file stays under its own commit's message. */
function change({ abridged, whole, since }: Reading, annotations: Annotations, groupOf: GroupOf): Content {
  const { diff, files, asides } = abridged;
  const ranks = new Map(whole.order.map((entry, rank) => [entry, rank]));
  const sections = sectionsOf(diff, files);
  const lastStarts = sections.map((section) => section.findLast(({ file }) => file.span)?.file.span?.start ?? 0);
  const before = groupBy(diff.envelopes, ({ end }) => lastStarts.findIndex((start) => end < start));
  const draw = (entries: readonly FileEntry[]): Content =>
    entries.map((entry) => new FileSection(abridged, since?.news, annotations, entry).draw());
  return [
    sections.map((section, index) => [
      before.get(index)?.map((span) => envelope(diff, span)),
      inGroups(
        section.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0)),
        groupOf,
        draw,
      ),
    ]),
    before.get(-1)?.map((span) => envelope(diff, span)),
    asides.atEnd.length > 0 && tag('section.envelope', goneRows(asides.atEnd)),
  ];
}

function envelope(diff: Diff, span: Span): Markup {
  const rows = spanLines(span).map((line) => rawRow(diff, line));
  return tag('section.envelope', rows, { hidden: !hasText(diff, span) });
}

/** How a content security policy names the one text that it allows. */
export function integrityOf(text: string): string {
  return `sha256-${createHash('sha256').update(text).digest('base64')}`;
}
