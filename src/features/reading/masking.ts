// Masks the secrets in a reading, for a model or an agent.
import { contains, spanLines, type Diff, type Span } from '../../core/diff/model.ts';
import { REMARK_WORDS } from '../../core/reading/describe.ts';
import type { Fact } from '../../core/reading/facts.ts';
import { MASK, maskSecrets } from '../../core/secrets/find.ts';
import { createReading, type Reading } from './reading.ts';

/** Shorter words are too common to tell a secret by. */
const TELLING_PARTS = /[\p{L}\d]{6,}/gu;
const CUT_PARTS = /[\p{L}\d]{4,}(?=…)|(?<=…)[\p{L}\d]{4,}/gu;
const MIN_VALUE_LENGTH = 6;
const NEAR_SECRET = 'not quoted, since it is near a secret';

/** Lays the same folds over `masked`, which is the reading's diff from `maskDiff`. */
export function maskReading(reading: Reading, masked: Diff): Reading {
  const { diff, folds, pull } = reading;
  const hasMask = (span: Span): boolean =>
    spanLines(span).some((line) => diff.lines[line - 1] !== masked.lines[line - 1]);
  const closed = diff.files.flatMap(({ span }) => (span && hasMask(span) ? span : []));
  const hidden = new Set(
    diff.lines.flatMap((text, index) => {
      const shown = masked.lines[index] ?? '';
      return text === shown ? [] : (text.match(TELLING_PARTS) ?? []).filter((part) => !shown.includes(part));
    }),
  );
  // The rules' own words quote lines, sometimes in part and sometimes from another file.
  const values = diff.lines.flatMap((text, index) => listMaskedValues(text, masked.lines[index] ?? ''));
  const allHidden = [...hidden].join(' ');
  const quotesSecret = (text = ''): boolean =>
    values.some((value) => text.includes(value)) ||
    !!text.match(TELLING_PARTS)?.some((part) => hidden.has(part)) ||
    !!text.match(CUT_PARTS)?.some((part) => allHidden.includes(part));
  const isUnsafe = (line = 0, text = ''): boolean => closed.some((span) => contains(span, line)) || quotesSecret(text);
  const omissions = folds.omissions.map((omission) => ({
    ...omission,
    detail: isUnsafe(omission.spans[0]?.start, omission.detail) ? undefined : omission.detail,
  }));
  const remarks = folds.remarks.map((remark) => ({
    ...remark,
    text: isUnsafe(remark.line, remark.text) ? REMARK_WORDS[remark.kind] : maskSecrets(remark.text, ''),
  }));
  const symbols = folds.symbols.map(
    ([line, name]) => [line, quotesSecret(name ?? '') ? null : name && maskSecrets(name, '')] as const,
  );
  const mask = (text: string, line?: number | null): string =>
    isUnsafe(line ?? 0, text) ? NEAR_SECRET : maskSecrets(text, '');
  const maskFact = <T extends Fact>(fact: T): T => ({ ...fact, text: mask(fact.text, fact.line) });
  const facts = folds.facts && {
    ...folds.facts,
    declarations: folds.facts.declarations.map((each) => ({
      ...each,
      name: mask(each.name),
      difference: each.difference && mask(each.difference, each.line),
      tests: each.tests.map((name) => mask(name)),
    })),
    chapters: folds.facts.chapters.map((each) => ({
      ...each,
      title: mask(each.title),
      summary: each.summary && mask(each.summary),
    })),
    summary: folds.facts.summary && { ...folds.facts.summary, text: mask(folds.facts.summary.text) },
    surface: folds.facts.surface.map(maskFact),
    mechanical: folds.facts.mechanical.map(maskFact),
    tests: folds.facts.tests.map((each) => ({ ...each, name: mask(each.name) })),
  };
  const findings = folds.findings.map((each) => (each.kind === 'secret' ? each : maskFact(each)));
  return createReading({
    ...reading,
    diff: masked,
    folds: { ...folds, omissions, remarks, symbols, facts, findings },
    commits: reading.commits?.map((each) => ({ ...each, subject: mask(each.subject), body: mask(each.body) })),
    // Whoever gets a masked reading needs the claims, and not what other people have said of them.
    pull: pull && {
      ...pull,
      title: maskSecrets(pull.title, ''),
      description: maskSecrets(pull.description, ''),
      threads: [],
      reviews: [],
      conversation: [],
    },
    staleReferences: reading.staleReferences?.map((each) => ({ ...each, text: mask(each.text, each.cause.line) })),
  });
}

/** Returns what each mask in `shown` stands for. */
function listMaskedValues(text: string, shown: string): string[] {
  const [first = '', ...rest] = text === shown ? [] : shown.split(MASK);
  let start = first.length;
  return rest.flatMap((kept, index) => {
    const end = index === rest.length - 1 ? text.length - kept.length : text.indexOf(kept, start + 1);
    const value = text.slice(start, end);
    start = end + kept.length;
    return value.length >= MIN_VALUE_LENGTH ? value : [];
  });
}
