// The editor knows a comment by its object, and drops what was typed into one that is replaced.
import type { Comment } from '../../comments.ts';

/** Each of `editing` takes the place of its fresh version, or comes last if it was deleted meanwhile. */
export function keepEdits<T extends { readonly stored: Comment }>(fresh: readonly T[], editing: readonly T[]): T[] {
  const byId = new Map([...fresh, ...editing].map((each) => [each.stored.id, each]));
  return [...byId.values()];
}
