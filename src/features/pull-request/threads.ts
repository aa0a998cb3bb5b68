// Copies a pull request's threads into its review, where the forge's copy of a posted comment replaces the draft.
import { digest } from '../../core/common/digest.ts';
import type { GitHost } from '../../platform/git/run.ts';
import { createTimedName } from '../../platform/store/ledger.ts';
import { readDiff } from '../reading/reading.ts';
import { FORGE_ID_PREFIX, type ForgeCopy } from '../review/forge-copy.ts';
import { openLedgers } from '../review/ledgers.ts';
import type { Capture } from '../snapshot/capture.ts';
import { toPullKey, type StoredPull } from '../snapshot/pull-requests.ts';
import { Posts } from './posts.ts';
import { createTopics } from './topics.ts';

export async function copyThreads(capture: Capture, pull: StoredPull, host: GitHost): Promise<void> {
  const key = toPullKey(pull.url);
  const posts = await new Posts(capture, pull.url, host.env).settle(pull);
  const parts = posts.flatMap((post) => post.parts);
  const copied = parts.filter(({ twin }) => twin !== undefined);
  // A thread that began here keeps its id, and with it whatever an agent has answered.
  const localIds = new Map(
    copied.filter(({ thread, comments }) => comments.includes(thread)).map(({ twin, thread }) => [twin, thread]),
  );
  const topics = await createTopics(capture, readDiff(capture.snapshot).diff, pull.threads, host);
  const copy: ForgeCopy = {
    pull: key,
    posted: Object.fromEntries(
      posts.flatMap(({ at, parts: own }) => own.flatMap(({ comments }) => comments.map((id) => [id, at]))),
    ),
    replaced: [...copied.flatMap(({ comments }) => comments), ...posts.flatMap(({ events }) => events)],
    threads: pull.threads.flatMap(({ id, resolved, outdated, comments }, index) => {
      const topic = topics[index];
      const own = localIds.get(id) ?? FORGE_ID_PREFIX + digest(key, id).slice(0, 16);
      return topic ? { id: own, topic, forge: { id, resolved, outdated }, comments } : [];
    }),
  };
  const { copies } = openLedgers(capture, host.env);
  const stored = [...(await copies.read()).values].filter(([, { pull: other }]) => other === key);
  const version = digest(JSON.stringify(copy)).slice(0, 16);
  if (stored.length === 1 && stored[0]?.[0].endsWith(version)) return;
  const name = `${createTimedName(stored.at(-1)?.[0])}-${version}`;
  await copies.add(name, copy);
  for (const [earlier] of stored) await copies.remove(earlier);
}
