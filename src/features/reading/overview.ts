// The overview: what a change is and where its risk lies, in groups of rows that fit one screen.
import { groupBy, sumBy } from '../../core/common/collections.ts';
import { count, formatNumber, keepEnd, listSome, truncate, wrapWords } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { fileRole } from '../../core/languages/paths.ts';
import { describeUnchecked } from '../../core/plan/guide.ts';
import { signedCounts } from '../../core/reading/describe.ts';
import type { ChangedDeclaration, ChangedTest, ChangeFacts, Chapter, Fact } from '../../core/reading/facts.ts';
import { countChanged, type FileEntry } from '../../core/reading/inventory.ts';
import {
  describeFindingPlace,
  mergeFindings,
  visibilityTest,
  visibleFindings,
  type LocatedFinding,
} from './findings.ts';
import { listPullRows } from './pull-overview.ts';
import type { Reading } from './reading.ts';

/** A file of the change with perhaps a diff line, a line of the new tree, or a commit. */
export type OverviewTarget =
  | { readonly entry: FileEntry; readonly line: number | null }
  | { readonly path: string; readonly line: number }
  | { readonly commit: string };

export interface OverviewItem {
  /** It is already escaped. */
  readonly text: string;
  readonly target?: OverviewTarget;
  /** What it stands for, one by one. */
  readonly parts?: readonly OverviewItem[];
}

export interface OverviewGroup {
  readonly title: string;
  readonly items: readonly OverviewItem[];
}

export interface Overview {
  readonly summary: string;
  readonly groups: readonly OverviewGroup[];
}

/** Says which files an agent may be told about. */
type PathTest = (path: string) => boolean;

const MAX_OPENING_ROWS = 4;
const OPENING_WIDTH = 80;
const TRAILER = /^[\w-]+-[bB]y: |^[A-Z]\w*(?:-\w+)+: \S+(?:$| [\w-]+: )|^🤖|^-{3,}/u;
const CONTRACT_ORDER: readonly ChangedDeclaration['change'][] = ['removed', 'renamed', 'signature', 'body'];

export function buildOverview(reading: Reading, allows: PathTest = () => true): Overview {
  const { whole, abridged, pull, capture } = reading;
  const isVisible = visibilityTest(reading);
  const keep = <T extends Omit<Fact, 'text'>>(facts: readonly T[]): T[] =>
    facts.filter(({ file, line }) => {
      const entry = whole.files[file];
      return entry && allows(entry.file.path) && isVisible(entry, line);
    });
  const toItem = ({ file, line }: Omit<Fact, 'text'>, text: string, parts?: readonly OverviewItem[]): OverviewItem => ({
    text: escapeLabel(text),
    target: { entry: whole.files[file] as FileEntry, line },
    ...(parts && parts.length > 1 && { parts }),
  });
  const fileName = (file: number): string => whole.files[file]?.file.path.replace(/.*\//, '') ?? '';
  const { facts } = whole;
  const declarations = keep(facts.declarations);
  const findings = visibleFindings(reading).filter(({ path, entry }) => allows(path) && allows(entry.file.path));
  const shown = groupBy(abridged.parts, ({ chapter }) => chapter);
  const chapters = facts.chapters.map((chapter, index) => {
    const own = shown.get(index);
    if (!own) return [];
    const [{ entry, hunks, place }] = own;
    const size = `${count(own.length, 'file')}, ${count(
      sumBy(own, (part) => abridged.shownInPart(part)),
      'line',
    )} shown`;
    const isAllowed = chapter.parts.every(({ file }) => allows(whole.files[file]?.file.path ?? ''));
    const name = isAllowed ? nameChapter(chapter) : 'Partly withheld';
    const line = (place && hunks[0]?.hunk.span.start) ?? null;
    return toItem(
      { file: entry.index, line },
      [`${index + 1} ${name}`, size, isAllowed && chapter.summary].filter(Boolean).join(' · '),
    );
  });
  const groups = {
    'Pull request': pull
      ? listPullRows(pull, capture.scope.head?.commit).map((row) => ({ text: escapeLabel(row) }))
      : [],
    Summary: listSummary(facts),
    Intent: listIntent(reading),
    'Worth a look': mergeFindings(findings).map((merged) => ({
      ...toFindingItem(merged),
      ...(merged.parts.length > 1 && { parts: merged.parts.map(toFindingItem) }),
    })),
    Contracts: listContracts(declarations, keep(facts.surface), toItem, fileName),
    Logic: listLogic(declarations, fileName).map((each) => toItem(each, each.text)),
    Tests: listTests(keep(facts.tests), toItem),
    Mechanical: keep(facts.mechanical).map((fact) => toItem(fact, fact.text)),
    Chapters: chapters.length > 1 || facts.chapters[0]?.by ? chapters.flat() : [],
  };
  return {
    summary: summarise(reading),
    groups: Object.entries(groups).flatMap(([title, items]) => (items.length > 0 ? { title, items } : [])),
  };
}

type ToItem = (place: Omit<Fact, 'text'>, text: string, parts?: readonly OverviewItem[]) => OverviewItem;

function summarise({ whole: { files }, commits = [] }: Reading): string {
  const roles = {
    schema: 'source',
    types: 'source',
    source: 'source',
    test: 'tests',
    config: 'configuration',
    docs: 'docs',
  };
  const shares = [...groupBy(files, ({ file }) => roles[fileRole(file.path)])]
    .map(([role, entries]) => ({ role, lines: sumBy(entries, countChanged) }))
    .filter(({ lines }) => lines > 0)
    .sort((a, b) => b.lines - a.lines);
  const counts = signedCounts({
    added: sumBy(files, ({ added }) => added),
    removed: sumBy(files, ({ removed }) => removed),
  });
  const split =
    shares.length > 1 ? ` (${shares.map(({ role, lines }) => `${role} ${formatNumber(lines)}`).join(', ')})` : '';
  return [commits.length > 0 && count(commits.length, 'commit'), count(files.length, 'file'), counts + split]
    .filter(Boolean)
    .join(' · ');
}

export function nameChapter({ title, by }: Chapter): string {
  return by ? `${title} (${describeUnchecked(by)})` : title;
}

function listSummary({ summary }: ChangeFacts): OverviewItem[] {
  const rows = summary ? wrapWords(`${describeUnchecked(summary.by)}: ${summary.text}`, OPENING_WIDTH) : [];
  return rows.map((text) => ({ text: escapeLabel(text) }));
}

function listIntent({ commits = [] }: Reading): OverviewItem[] {
  const [only, second] = commits;
  const told = commits.filter(({ subject }) => !/^Merge (?:branch|remote-tracking|pull request) /.test(subject));
  if (!only || second)
    return told.map(({ id, subject }) => ({ text: escapeLabel(subject), ...(id && { target: { commit: id } }) }));
  const paragraphs = only.body.split(/\r?\n\s*\n/).map((text) => text.replace(/\s+/g, ' '));
  const opening = paragraphs.filter(
    (text) => !TRAILER.test(text) && !/^#+ \w+$/.test(text) && !text.endsWith(only.subject.replace(/ \(#\d+\)$/, '')),
  );
  const rows = wrapWords(opening.slice(0, 2).join(' '), OPENING_WIDTH);
  const cut = rows
    .slice(0, MAX_OPENING_ROWS)
    .map((row, index) => (index === MAX_OPENING_ROWS - 1 && rows[index + 1] ? `${row} …` : row));
  return [only.subject, ...cut.map((row) => `  ${row}`)].map((text) => ({ text: escapeLabel(text) }));
}

function toFindingItem(finding: LocatedFinding): OverviewItem {
  const { kind, entry, diffLine, path, line, text } = finding;
  const place = describeFindingPlace({ ...finding, path: path.replace(/^.{6,}?(?=(?:\/[^/]+){2}$)/, '…') });
  return {
    text: `${place}: ${escapeLabel(text)}`,
    target: kind === 'stale_reference' ? { path, line: line ?? 1 } : { entry, line: diffLine },
  };
}

/** What can break a caller comes first, and what is only new comes last. */
function listContracts(
  declarations: readonly ChangedDeclaration[],
  surface: readonly Fact[],
  toItem: ToItem,
  fileName: (file: number) => string,
): OverviewItem[] {
  const whole = new Set(
    declarations.flatMap(({ name, change, file }) =>
      change === 'body' || change === 'signature' ? [] : `${file} ${name}`,
    ),
  );
  // The members of a type that comes or goes go with it.
  const own = declarations.filter(
    ({ name, file }) => !whole.has(`${file} ${name.replace(/\.[^.]*$|$/, (tail) => (tail ? '' : ' '))}`),
  );
  const isContract = ({ isPublic, kind, difference }: ChangedDeclaration): boolean =>
    isPublic || (kind === 'value' && !!difference);
  const byChange = groupBy(own.filter(isContract), ({ change }) => change);
  const listByFile = (change: 'added' | 'removed', verb: string): OverviewItem[] =>
    [...groupBy(byChange.get(change) ?? [], ({ file }) => file)].map(([file, all]) => {
      const parts = all.map((each) => toItem(each, `${verb} ${fileName(file)}: ${each.name}`));
      return toItem(
        all[0],
        `${verb} ${fileName(file)}: ${listSome(
          all.map(({ name }) => name),
          5,
        )}`,
        parts,
      );
    });
  const edited = CONTRACT_ORDER.slice(1).flatMap((change) => byChange.get(change) ?? []);
  return [
    ...surface.filter(({ leads }) => leads).map((fact) => toItem(fact, fact.text)),
    ...listByFile('removed', 'removed from'),
    ...edited.flatMap((each) => {
      const text = each.oldName ? `${each.oldName} → ${each.difference ?? each.name}` : each.difference;
      return text ? toItem(each, text) : [];
    }),
    ...surface.filter(({ leads }) => !leads).map((fact) => toItem(fact, fact.text)),
    ...listByFile('added', 'new in'),
  ];
}

function listLogic(declarations: readonly ChangedDeclaration[], fileName: (file: number) => string): Fact[] {
  const isLogic = ({ kind, change, size }: ChangedDeclaration): boolean =>
    kind === 'function' && change !== 'removed' && size > (change === 'moved' || change === 'renamed' ? 2 : 0);
  return declarations
    .filter(isLogic)
    .sort((a, b) => b.size - a.size)
    .map(({ file, line, name, change, size, tests }) => {
      const tested =
        tests.length > 0
          ? `in ${listSome(
              tests.map((test) => truncate(test, 40)),
              1,
            )}`
          : 'no changed test mentions it';
      const verb =
        change === 'added' ? 'new' : change === 'moved' || change === 'renamed' ? `${change} and changed` : 'changed';
      return {
        file,
        line,
        text: `${keepEnd(name, 50)} · ${verb}, ${count(size, 'line')} · ${tested} · ${fileName(file)}`,
      };
    });
}

function listTests(tests: readonly ChangedTest[], toItem: ToItem): OverviewItem[] {
  const byChange = groupBy(tests, ({ change }) => change);
  return (['removed', 'changed', 'new'] as const).flatMap((change) => {
    const all = byChange.get(change);
    if (!all) return [];
    const names = all.map(({ name }) => truncate(name, 45));
    const parts = all.map((test) => toItem(test, `${change}: ${test.name}`));
    return toItem(
      all[0],
      `${formatNumber(all.length)} ${change}: ${listSome(names, names.slice(0, 3).join().length > 100 ? 2 : 3)}`,
      parts,
    );
  });
}
