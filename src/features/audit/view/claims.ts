// An audit's rows and its unclaimed hunks, in plain words. Outside text is escaped here.
import { groupBy } from '../../../core/common/collections.ts';
import { formatNumber, truncate } from '../../../core/common/words.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { signedCounts } from '../../../core/reading/describe.ts';
import { isUncited, type Row } from '../compare.ts';
import type { RowFinding } from '../findings.ts';
import type { Citation, Quotation, Ruling, Status, Unclaimed } from '../record.ts';
import { squeezed } from '../sources.ts';
import type { AuditState, ClaimState, Place, Side } from './messages.ts';

const FINDING_WORDS: Readonly<Record<RowFinding, string>> = {
  disagreement: 'the sides disagree',
  contradicted: 'contradicted',
  label_only: 'may be only a label',
  overruled: 'overruled',
  unverified: 'unverified evidence',
  undecided: 'cannot tell',
  unscored: 'not scored',
};
const GROUPS: Readonly<Record<Unclaimed['why'], { title: string; isFinding: boolean }>> = {
  'no claim': { title: 'Changed without saying so', isFinding: true },
  'not shown': { title: 'Changed, and not read by the model', isFinding: true },
  document: { title: 'Documentation that no claim rests on', isFinding: false },
  mechanical: { title: 'Mechanical changes that no claim covers', isFinding: false },
};
const MAX_QUOTE_LENGTH = 300;

export function claimState(row: Row, isScored: boolean): ClaimState {
  const { id, description, headline, findings, quotation, vision, implementation: code, ruling } = row;
  const uncited: Place[] =
    code && isUncited(code)
      ? [{ label: '', text: '', warning: 'unverified: it cites no line', destination: null }]
      : [];
  return {
    ...{ id, description: prose(description), headline, findings: findings.map((each) => FINDING_WORDS[each]) },
    quotation: quotation && quoted(quotation),
    sides: isScored
      ? [
          sideOf('From the documents', vision, vision?.citations.map(quoted)),
          sideOf('From the code', code, code ? [...code.citations.map(cited), ...uncited] : []),
        ]
      : [],
    ruling: ruling ? describeRuling(ruling) : '',
  };
}

export function groupsOf(unclaimed: readonly Unclaimed[]): AuditState['groups'] {
  const byReason = groupBy(unclaimed, ({ why }): string => why);
  return Object.entries(GROUPS).flatMap(([why, { title, isFinding }]) => {
    const places = byReason.get(why)?.map(unclaimedPlace);
    return places ? { title: `${title} (${formatNumber(places.length)})`, isFinding, places } : [];
  });
}

function sideOf(
  title: string,
  score: { status: Status; evidence: string; criterion: string | null } | null,
  places: Place[] = [],
): Side {
  const status = score?.status.replace('-', ' ') ?? 'not scored';
  return { title, status, evidence: prose(score?.evidence ?? ''), criterion: prose(score?.criterion ?? ''), places };
}

function describeRuling({ verdict, rulesOutSubstitute, reason }: Ruling): string {
  const substitute =
    rulesOutSubstitute === null ? '' : ` The easier substitute is ${rulesOutSubstitute ? '' : 'not '}ruled out.`;
  return `${verdict.replace('-', ' ')}.${substitute} ${prose(reason)}`;
}

function quoted({ source, quote, line, problem }: Quotation): Place {
  return {
    label: escapeLabel(line === null ? source : `${source}:${line}`),
    text: excerpt(quote),
    warning: problem ? `unverified: ${problem}` : '',
    destination: line === null ? null : { kind: 'source', name: source, line },
  };
}

function cited({ path, tree, line, endLine, quote, against, problem, excerpt: found }: Citation): Place {
  return {
    label: `${escapeLabel(path)}:${line}${endLine > line ? `-${endLine}` : ''}${tree === 'before' ? ' (before)' : ''}`,
    text: excerpt(quote ?? ''),
    warning: problem ? `unverified: ${problem}` : against ? 'against' : '',
    destination: found === null ? null : { kind: 'code', path, tree, line },
  };
}

function unclaimedPlace({ path, symbol, at, does, ...counts }: Unclaimed): Place {
  const parts = [symbol && escapeLabel(truncate(symbol, 100)), signedCounts(counts), does && `model: ${prose(does)}`];
  return {
    label: `${escapeLabel(path)}${at ? `:${at.line}` : ''}${at?.tree === 'before' ? ' (before)' : ''}`,
    text: parts.filter(Boolean).join(' · '),
    warning: '',
    destination: { kind: 'code', path, tree: at?.tree ?? 'after', line: at?.line ?? null },
  };
}

function prose(text: string): string {
  return escapeLabel(squeezed(text));
}

function excerpt(text: string): string {
  return text && `“${prose(truncate(text, MAX_QUOTE_LENGTH))}”`;
}
