// Finds the smallest part of a change in which an omission is still made, and writes it as a file that anyone can run.
import { toCasePlan } from './case-plan.ts';
import { version } from '../../../package.json';
import { singleQuoted } from '../../core/common/words.ts';
import { escapeLabel } from '../../core/diff/escape.ts';
import { rowSide, sidePath, spanLines, type Diff, type DiffFile, type Hunk, type Span } from '../../core/diff/model.ts';
import { parseDiff } from '../../core/diff/parse.ts';
import { decodeText, encodeText } from '../../core/diff/text.ts';
import type { Settings } from '../../core/fold/settings.ts';
import { readPlan } from '../../core/plan/read-plan.ts';
import { describeOmission, signedCounts } from '../../core/reading/describe.ts';
import type { Omission } from '../../core/reading/omission.ts';
import type { TreeContext } from '../../platform/workers/analyzer.ts';
import { readContext } from './context.ts';
import type { Host } from './host.ts';
import type { Reading } from './reading.ts';

/** Lines of the whole diff, ascending. */
type Excerpt = readonly number[];

interface Trial {
  readonly excerpt: Excerpt;
  readonly settings: Settings;
  /** A model's omissions, to be made again by a plan. */
  readonly choices?: readonly Omission[];
}

/** The account, the way to reproduce and an empty line. */
const CASE_HEAD_LINES = 4;
const NO_CONTEXT: TreeContext = {
  sources: new Map(),
  oversized: new Set(),
  copySources: new Map(),
  base: { attributes: new Map(), vendored: new Map() },
};

/** A plain patch where that is enough. Otherwise two commits for `git am`, the first of which holds the base's files. */
export async function foldCase(reading: Reading, omission: Omission, host: Host): Promise<Uint8Array> {
  const { diff } = reading.abridged;
  const context = reading.capture.snapshot.trees ? await readContext(reading.capture, diff, host) : undefined;
  const textOf = (excerpt: Excerpt): string => excerpt.map((line) => `${diff.lines[line - 1]}\n`).join('');

  const reproduces = async ({ excerpt, settings, choices }: Trial, beyond: TreeContext): Promise<boolean> => {
    const part = parseDiff(textOf(excerpt));
    const planned = choices ? readPlan(toCasePlan(diff, choices, excerpt, 0), part, 'plan').edits : [];
    const request = { diff: part, context: beyond, settings, planned };
    const { omissions } = await host.analyzer.fold(request, { signal: host.signal });
    const alike = omissions.filter(({ by, reason }) => (choices ? by === 'plan' : reason === omission.reason));
    const hidden = new Set(alike.flatMap(({ spans }) => spans.flatMap(spanLines)).map((line) => excerpt[line - 1]));
    return omission.spans.flatMap(spanLines).every((line) => hidden.has(line));
  };
  const command = ({ excerpt, settings, choices }: Trial, selection: string, linesAbove: number): string => {
    const plan = choices && JSON.stringify(toCasePlan(diff, choices, excerpt, linesAbove));
    return `abridge${formatFlags(settings)} ${selection}${plan ? ` --plan PLAN, where PLAN holds ${plan}` : ''}\n`;
  };
  const account = describeCase(reading, omission);
  const asPatch = (trial: Trial): Uint8Array =>
    encodeText(`${account}To reproduce: ${command(trial, '--patch FILE', CASE_HEAD_LINES)}\n${textOf(trial.excerpt)}`);
  const asCommits = (trial: Trial, given: TreeContext): Uint8Array => {
    const steps = `To reproduce, in a new and empty folder: git init && git am --keep-cr FILE && ${command(trial, 'HEAD', 0)}`;
    const change = textOf(trial.excerpt);
    return encodeText(
      commit('The base', account + steps, createBasePatch(parseDiff(change), given)) + commit('The change', '', change),
    );
  };

  const [smallest, files, alike, all] = listTrials(reading, omission);
  if (await reproduces(smallest, NO_CONTEXT)) return asPatch(smallest);
  for (const trial of [files, alike]) {
    if (await reproduces(trial, NO_CONTEXT)) return asPatch(trial);
    if (context && (await reproduces(trial, context))) return asCommits(trial, context);
  }
  return context ? asCommits(all, context) : asPatch(all);
}

/** The excerpts grow up to the whole change, since a guard may allow a fold only because of what is folded near it. */
function listTrials(reading: Reading, omission: Omission): [Trial, Trial, Trial, Trial] {
  const { hunks, files, alike, all } = listExcerpts(reading, omission);
  const { settings } = reading.receipt;
  if (omission.by !== 'model') {
    const trial = (excerpt: Excerpt): Trial => ({ excerpt, settings });
    return [trial(hunks), trial(files), trial(alike), trial(all)];
  }
  const choices = reading.abridged.omissions.filter(({ by }) => by === 'model');
  const depth = settings.depth === 'none' ? 'none' : 'mechanical';
  const trial = (excerpt: Excerpt): Trial => ({ excerpt, settings: { ...settings, depth }, choices });
  return [{ ...trial(hunks), choices: [omission] }, trial(files), trial(alike), trial(all)];
}

function listExcerpts({ abridged }: Reading, omission: Omission): Record<'hunks' | 'files' | 'alike' | 'all', Excerpt> {
  const linked = (omission.links ?? []).flatMap(({ line }) => [
    line,
    // A pattern needs a few sites, so this takes two more of those that an example stands for.
    ...abridged.remarksOn({ line }).flatMap(({ links = [] }) => links.slice(0, 2).map((link) => link.line)),
  ]);
  const related = [...omission.spans, ...linked.map((line) => ({ start: line, end: line }))];
  const alike = abridged.omissions.flatMap(({ reason, spans }) => (reason === omission.reason ? spans : []));
  const touches = (spans: readonly Span[], span: Span | null): boolean =>
    !!span && spans.some(({ start, end }) => start <= span.end && span.start <= end);
  const excerpt = (wanted: (file: DiffFile, hunk: Hunk) => boolean): Excerpt =>
    abridged.diff.files.flatMap((file) => {
      const kept = file.hunks.filter((hunk) => wanted(file, hunk));
      if (!file.span || !file.hunks[0] || kept.length === 0) return [];
      const header = { start: file.span.start, end: file.hunks[0].span.start - 1 };
      return [header, ...kept.map(({ span }) => span)].flatMap(spanLines);
    });
  return {
    hunks: excerpt((_, hunk) => touches(related, hunk.span)),
    files: excerpt((file) => touches(related, file.span)),
    alike: excerpt((file) => touches([...related, ...alike], file.span)),
    all: excerpt(() => true),
  };
}

function describeCase({ abridged }: Reading, omission: Omission): string {
  const entry = abridged.files[omission.file];
  const row = entry && abridged.omittedRows(entry).get(omission)?.[0];
  const place = entry && row ? `${escapeLabel(entry.file.path)}:${row[rowSide(row)]}` : '';
  const what = `${place} ${signedCounts(omission)}`.trim();
  return `This should not be folded: ${what}\nAbridge ${version} folds it as ${describeOmission(omission)}\n`;
}

function formatFlags({ depth, disabledRules, alwaysShow, alwaysFold }: Settings): string {
  const quoted = (glob: string): string => singleQuoted(escapeLabel(glob));
  return [
    ` --depth ${depth}`,
    ...disabledRules.map((rule) => ` --disable-rule ${rule}`),
    ...alwaysShow.map((glob) => ` --always-show ${quoted(glob)}`),
    ...alwaysFold.map((glob) => ` --always-fold ${quoted(glob)}`),
  ].join('');
}

function commit(subject: string, body: string, patch: string): string {
  const headers = [
    'From: Abridge <case@abridge.invalid>',
    'Date: Mon, 1 Jan 2001 00:00:00 +0000',
    `Subject: ${subject}`,
  ];
  return `From ${'0'.repeat(40)} Mon Sep 17 00:00:00 2001\n${headers.join('\n')}\n\n${body}---\n${patch}\n`;
}

function createBasePatch({ files }: Diff, { sources, base, copySources }: TreeContext): string {
  const isAbove = (folder: string): boolean => files.some((file) => sidePath(file, 'old').startsWith(folder));
  // Git makes no empty commit.
  const signs = [...base.vendored].flatMap(([folder, name]) => (isAbove(folder) ? folder + name : []));
  const created = new Map(['.keep', ...signs].map((path) => [path, { mode: '100644', text: '' }]));
  for (const [folder, text] of base.attributes) {
    if (isAbove(folder)) created.set(`${folder}.gitattributes`, { mode: '100644', text });
  }
  for (const file of files) {
    const [blob, copied] = [sources.get(file.old.blob ?? ''), copySources.get(file.path)];
    if (copied) created.set(copied.path, { mode: '100644', text: copied.text });
    if (blob) created.set(sidePath(file, 'old'), { mode: file.old.mode ?? '100644', text: decodeText(blob) });
  }
  return [...created].map(([path, { mode, text }]) => creation(path, mode, text)).join('');
}

function creation(path: string, mode: string, text: string): string {
  const escaped = path.replace(/["\\\n\r\t]/g, (character) => JSON.stringify(character).slice(1, -1));
  const header = `diff --git "a/${escaped}" "b/${escaped}"\nnew file mode ${mode}\n`;
  if (text === '') return header;
  const lines = text.replace(/\n$/, '').split('\n');
  const body =
    lines.map((line) => `+${line}\n`).join('') + (text.endsWith('\n') ? '' : '\\ No newline at end of file\n');
  return `${header}--- /dev/null\n+++ "b/${escaped}"\n@@ -0,0 +1,${lines.length} @@\n${body}`;
}
