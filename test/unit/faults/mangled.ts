// Generators of input that is nearly right, which gets further into a reader than noise does.
import assert from 'node:assert/strict';
import fc from 'fast-check';

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom(undefined, '', ' ', '\0', '..', 'e1', '__proto__', -1, 0, 0.5, 2 ** 53 - 1),
);

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** The sample, with up to three of its values replaced or taken away. */
export const mangledJson = (sample) =>
  fc.array(fc.tuple(fc.nat(), oddValue), { maxLength: 3 }).map((changes) => {
    const copy = structuredClone(sample);
    const places = placesIn(copy);
    for (const [at, value] of changes) Reflect.set(...places[at % places.length], value);
    return copy;
  });

const splinter = fc.oneof(fc.string({ unit: 'binary', maxLength: 3 }), fc.constantFrom(...'\n\r\0"\\<>{}[]-,09 '));

/** The sample, with stretches of it replaced by odd characters or by other stretches. */
export const mangledText = (sample) =>
  fc
    .array(fc.noBias(fc.tuple(fc.nat(sample.length), fc.nat(12), fc.oneof(splinter, fc.nat(sample.length)))), {
      minLength: 1,
      maxLength: 4,
    })
    .map((changes) =>
      changes.reduce(
        (text, [at, length, put]) =>
          text.slice(0, at) + (typeof put === 'string' ? put : sample.slice(put, put + 30)) + text.slice(at + length),
        sample,
      ),
    );

/** A function from a text to its bytes, in any mix of the ways in which editors and shells save. */
export const waysOfSaving = fc
  .record({
    mark: fc.constantFrom('', '\ufeff'),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    blankLines: fc.nat(3),
    encoding: fc.constantFrom('utf8', 'utf16le', 'utf16be'),
  })
  .filter(({ mark, encoding }) => mark !== '' || encoding === 'utf8')
  .map((way) => {
    const save = (text) => {
      const saved = (way.mark + text + '\n'.repeat(way.blankLines)).replaceAll('\n', way.lineEnd);
      return way.encoding === 'utf16be' ? Buffer.from(saved, 'utf16le').swap16() : Buffer.from(saved, way.encoding);
    };
    return Object.assign(save, { [fc.toStringMethod]: () => JSON.stringify(way) });
  });

/** Undefined for a refusal. Any other error fails the test. */
export async function unlessRefused(read) {
  try {
    return await read();
  } catch (error) {
    assert.equal(error.name, 'Refusal', error);
    return undefined;
  }
}
