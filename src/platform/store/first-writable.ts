/** Writes to the first place that allows it. If none does, the first one's failure is the one to tell. */
export async function inFirstWritable<Place, T>(
  places: readonly Place[],
  write: (place: Place) => Promise<T>,
): Promise<T> {
  let failure: unknown;
  for (const place of places) {
    try {
      return await write(place);
    } catch (error) {
      failure ??= error;
    }
  }
  throw failure;
}
