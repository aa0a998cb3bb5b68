// The overview, at the head of the page. What does not fit opens in place.
import { formatNumber } from '../../../core/common/words.ts';
import { layOutOverview } from '../../reading/overview-rows.ts';
import { buildOverview, type OverviewItem } from '../../reading/overview.ts';
import type { Reading } from '../../reading/reading.ts';
import { toFileId, toLineId } from './file.ts';
import { tag, type HtmlContent, type Markup } from './markup.ts';

export function drawOverview(reading: Reading): HtmlContent {
  const overview = buildOverview(reading);
  const fitting = new Set(layOutOverview(overview).map(({ item }) => item));
  const groups = overview.groups.map(({ title, items }) => {
    const rest = items.filter((item) => !fitting.has(item));
    const more =
      rest.length > 0 && tag('details', [tag('summary', `${formatNumber(rest.length)} more`), drawList(rest)]);
    return [tag('dt', title), tag('dd', [drawList(items.filter((item) => fitting.has(item))), more])];
  });
  return tag('section.overview', [tag('h2', 'Overview'), tag('p.aside', overview.summary), tag('dl', groups)]);
}

function drawList(items: readonly OverviewItem[]): Markup {
  return tag('ul', items.map(drawItem));
}

/** A commit or a file outside the change has no place on the page. */
function drawItem({ text, target, parts }: OverviewItem): Markup {
  if (parts) return tag('li', tag('details', [tag('summary', text), drawList(parts)]));
  if (!target || !('entry' in target)) return tag('li', text);
  return tag('li', tag('a', text, { href: `#${target.line === null ? toFileId(target) : toLineId(target.line)}` }));
}
