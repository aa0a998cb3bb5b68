// Commits cannot tell whether lines that they lack are gone, or are still to be committed. The working tree can.
import fs from 'node:fs/promises';
import path from 'node:path';
import { decodeText } from '../../core/diff/text.ts';
import type { GitHost } from '../../platform/git/run.ts';
import type { Capture } from '../snapshot/capture.ts';
import { checkoutOf, hasUncommittedWork } from '../snapshot/uncommitted.ts';
import { follow } from './anchor.ts';
import type { Topic } from './comments.ts';
import type { Place } from './placing.ts';

export async function amongCommits(
  { repository, scope }: Capture,
  topic: Topic,
  place: Place,
  host: GitHost,
): Promise<Place> {
  const isInCommits = place.state === 'current' || (place.state === 'outside' && !!topic.lines);
  if (!topic.uncommitted || isInCommits || !repository || !scope.head?.commit || place.path === null) return place;
  const workTree = await checkoutOf(repository, host, scope.branch);
  if (!workTree || !(await hasUncommittedWork(workTree, host, place.path))) return place;
  const file = path.join(workTree, place.path);
  const isPlain = !!(await fs.lstat(file).catch(() => undefined))?.isFile();
  const lines = isPlain ? decodeText(await fs.readFile(file)).split('\n') : [];
  const isThere = topic.lines?.side !== 'new' || !!follow(lines, topic.lines.anchor);
  return isThere ? { ...place, state: 'uncommitted' } : place;
}
