// A branch in which one file serves two features that have nothing to do with each other.
import { text, times } from './text.ts';

const body = (word, length) => times(length, (index) => `  total += ${word}(${index}) * ${index + 2};`);
const declare = (name, word, length) => [
  `export function ${name}(total) {`,
  ...body(word, length),
  '  return total;',
  '}',
  '',
];
const filler = times(12, (index) => `export const spare${index} = ${index};`);
const shared = (isNew) =>
  text(
    ...declare('roundPrice', isNew ? 'ceilCents' : 'floorCents', 4),
    ...filler,
    '',
    ...declare('trimSubject', isNew ? 'dropPrefix' : 'keepPrefix', 2),
  );

export const TWO_FEATURES = {
  'shared/helpers.ts': [shared(false), shared(true)],
  'billing/invoice.ts': [
    null,
    text("import { roundPrice } from '../shared/helpers';", '', ...declare('buildInvoice', 'roundPrice', 120)),
  ],
  'mail/digest.ts': [
    null,
    text("import { trimSubject } from '../shared/helpers';", '', ...declare('sendDigest', 'trimSubject', 90)),
  ],
};
