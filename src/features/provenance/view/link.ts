// The six questions that any link must answer.
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Basis, Edge } from '../trace.ts';
import { keyOf, type TraceLookup } from './lookup.ts';
import type { DrawerLink } from './messages.ts';
import { describeEntity, oneLine } from './words.ts';

const BASES: Readonly<Record<Basis, { readonly why: string; readonly stronger: string; readonly wrong: string }>> = {
  'explicit-ref': {
    why: 'One names the other.',
    stronger: 'a second source that names the same',
    wrong: 'the name was copied from elsewhere, or means something else',
  },
  'provider-checkpoint': {
    why: 'A record that travels with git says so.',
    stronger: 'a recorded edit with the same lines',
    wrong: 'the commit was amended or squashed since that record was made',
  },
  'content-match': {
    why: 'The recorded edit has the same lines as the hunk, in the same file.',
    stronger: 'a checkpoint or a note in git that names this session',
    wrong: 'the edit was undone, and someone else wrote the same lines',
  },
  'exact-path-overlap': {
    why: 'They touch the same path, which alone proves nothing.',
    stronger: 'an edit whose lines are in the diff',
    wrong: 'someone else changed that file',
  },
  'time-window': {
    why: 'They are close in time, which alone proves nothing.',
    stronger: "a recorded command that prints the commit's id",
    wrong: 'other work went on at the same time, or a rebase changed the times',
  },
  'semantic-overlap': {
    why: 'Their words are alike, which alone proves nothing.',
    stronger: 'an explicit reference',
    wrong: 'the likeness is chance',
  },
};
const CIRCUMSTANTIAL: ReadonlySet<Basis> = new Set(['exact-path-overlap', 'time-window', 'semantic-overlap']);
const ASSERTIONS = {
  declared: 'Declared: a source says so, and Abridge has not checked it',
  observed: 'Observed in the records',
  candidate: 'Inferred: it is only a candidate',
} as const;
const VERDICTS = {
  accepted: 'Accepted.',
  rejected: 'Rejected, so it counts for nothing.',
  pending: 'Not yet.',
} as const;

export function describeLink(lookup: TraceLookup, edge: Edge): DrawerLink {
  const { id, from, relation, to, assertion, basis, confidence, resolver, review, note, sources } = edge;
  const ends = [from, to].map((end) => ({ key: keyOf(end), label: describeEntity(lookup, end) }));
  const strong = basis.filter((each) => !CIRCUMSTANTIAL.has(each));
  const bases = (strong.length > 0 ? strong : basis).map((each) => BASES[each]);
  const facts = sources.map(
    ({ fact, source, line }) => `${oneLine(fact, 400)} (${escapeLabel(source)}${line === null ? '' : `:${line}`})`,
  );
  return {
    id,
    title: ends.map(({ label }) => label).join(` ${relation.replace('-', ' ')} `),
    standing: [assertion, review !== 'pending' && review].filter(Boolean).join(', '),
    verdict: review,
    ends,
    answers: [
      { question: 'Why are these linked?', lines: bases.map(({ why }) => why) },
      { question: 'Declared, observed or inferred?', lines: [`${ASSERTIONS[assertion]}. Confidence: ${confidence}.`] },
      { question: 'Which facts support it?', lines: facts },
      { question: 'Which resolver made it?', lines: [`${resolver.name}, version ${resolver.version}`] },
      {
        question: 'Has a reviewer decided?',
        lines: [VERDICTS[review], ...(note ? [`Note: ${oneLine(note, Infinity)}`] : [])],
      },
      {
        question: 'What would change it?',
        lines: bases.slice(0, 1).flatMap(({ stronger, wrong }) => [`Stronger with ${stronger}.`, `Wrong if ${wrong}.`]),
      },
    ],
  };
}
