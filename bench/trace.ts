// tsx bench/trace.ts: how many of entireio/cli's added lines are linked with each commit's own checkpoints, and how
// many with the transcripts of other work.
import fc from 'fast-check';
import { groupBy, sumBy } from '../src/core/common/collections.ts';
import { findCheckpointTranscripts } from '../src/features/provenance/git/checkpoints.ts';
import { findCheckpointIds } from '../src/features/provenance/git/history.ts';
import { buildTrace } from '../src/features/provenance/graph/build.ts';
import { withRelativePaths } from '../src/features/provenance/graph/roots.ts';
import { mergeSessions } from '../src/features/provenance/sources/merge.ts';
import { readTranscript } from '../src/features/provenance/sources/transcript.ts';
import { readChange } from '../src/features/provenance/trace/gather.ts';
import { findSources } from '../src/features/provenance/trace/sources.ts';
import { readDiff } from '../src/features/reading/reading.ts';
import { captureFromGit } from '../src/features/snapshot/capture.ts';
import { listCommitRange } from '../src/features/snapshot/history.ts';
import { withBlobStream } from '../src/platform/git/history-objects.ts';
import { openRepository } from '../src/platform/git/repository.ts';
import { cleanEnv, scratch } from '../test/support/scratch.ts';
import { borrow, requireClone } from './clones.ts';

const CHECKPOINTS = 'refs/heads/entire/checkpoints/v1';
const STRANGERS = 5;
const TARGETS = { own: 0.8, unrelated: 0.01 };

const gitDir = requireClone(process.env.CLONES, 'entireio/cli');
const repo = borrow(gitDir);
const [head, checkpointsTip] = repo.git('--git-dir', gitDir, 'rev-parse', 'HEAD', CHECKPOINTS).trim().split('\n');
repo.git('update-ref', CHECKPOINTS, checkpointsTip);
const host = { gitPath: 'git', env: cleanEnv({ ABRIDGE_HOME: scratch() }) };
const repository = await openRepository(repo.folder, host);

const folders = repo.git('ls-tree', '-r', '-d', '--name-only', CHECKPOINTS).match(/^\w{2}\/\w+$/gm);
const stored = await findCheckpointTranscripts(
  repository,
  host,
  folders.map((folder) => folder.replace('/', '')),
);
const present = stored.filter(({ blobs }) => blobs.length > 0);
const parsed = new Map();
const failures = [];
for (const { source, blobs } of present) {
  if (parsed.has(blobs.join())) continue;
  const reading = withBlobStream(repository, host, blobs, (bytes) => readTranscript({ source, bytes }));
  const sessions = await reading.catch((error) => {
    failures.push(error.message);
    return [];
  });
  parsed.set(blobs.join(), sessions);
}
const sessionsIn = ({ blobs }) => parsed.get(blobs.join()) ?? [];
const byCheckpoint = groupBy(stored, ({ checkpoint }) => checkpoint);
const everySession = [...groupBy([...parsed.values()].flat(), ({ id }) => id).values()].flatMap(mergeSessions);

const merges = new Set(repo.git('rev-list', '--merges', head).split('\n'));
const log = await listCommitRange(repository, host, { base: null, head, max: 100_000 });
const commits = log.filter((commit) => !merges.has(commit.id) && findCheckpointIds(commit).length > 0);

const pick = (items, seed) =>
  items.length === 0
    ? []
    : fc.sample(
        fc.shuffledSubarray(items, {
          minLength: Math.min(STRANGERS, items.length),
          maxLength: Math.min(STRANGERS, items.length),
        }),
        { seed, numRuns: 1, unbiased: true },
      )[0];

const rows = [];
for (const [seed, commit] of commits.entries()) {
  const capture = await captureFromGit(repository, { kind: 'revision', spec: commit.id }, host);
  const { change } = await readChange(await findSources(capture, {}, host), readDiff(capture.snapshot).diff, host);
  const common = { change, head: commit.id, branch: null, worktrees: [], since: 0, results: [], notes: [] };
  const transcripts = findCheckpointIds(commit).flatMap((id) => byCheckpoint.get(id) ?? []);
  const own = mergeSessions(transcripts.flatMap(sessionsIn));
  const checkpointed = transcripts.flatMap((each) => sessionsIn(each).map(({ id }) => ({ ...each, session: id })));
  const trace = buildTrace({ ...common, sessions: own, given: new Set(), checkpointed });

  const named = new Set(
    [...own, ...transcripts.flatMap(({ session }) => session ?? [])].map(({ nativeId }) => nativeId),
  );
  const unrelated = everySession.filter(({ nativeId }) => !named.has(nativeId));
  const editsItsFiles = (session) => {
    const edits = session.actions.flatMap((action) => action.edits);
    return (
      edits.some((edit) => change.files.some((file) => edit.path.endsWith(file.path))) &&
      withRelativePaths(session, change, []).actions.some((action) =>
        action.edits.some((edit) => change.byName.has(edit.path)),
      )
    );
  };
  // As with --transcript, which is the most trusting way to give a session that no commit names.
  const linkedBy = (sessions) =>
    buildTrace({ ...common, sessions, given: new Set(sessions.map(({ id }) => id)), checkpointed: [] }).coverage
      .linkedLines;
  rows.push({
    commit,
    isReadable: own.length > 0,
    added: trace.coverage.addedLines,
    own: trace.coverage.linkedLines,
    unrelated: linkedBy(pick(unrelated, seed)),
    sameFiles: linkedBy(pick(unrelated.filter(editsItsFiles), seed)),
    facts: trace.hunks.flatMap(({ facts }) => facts.map(({ kind }) => kind)),
    hunks: trace.hunks.length,
  });
}

const readable = rows.filter(({ isReadable }) => isReadable);
const share = (some, key) => sumBy(some, (row) => row[key]) / sumBy(some, ({ added }) => added);
const figure = (some, key) => ({
  commits: some.length,
  'added lines': sumBy(some, ({ added }) => added),
  linked: sumBy(some, (row) => row[key]),
  share: `${(100 * share(some, key)).toFixed(2)}%`,
});
const worst = (title, amountOf) => {
  console.log(title);
  for (const row of readable.toSorted((a, b) => amountOf(b) - amountOf(a)).slice(0, 8))
    console.log(`  ${row.commit.id.slice(0, 8)} ${amountOf(row)} of ${row.added}`);
};

worst('Most lines left unlinked:', ({ added, own }) => added - own);
worst('Most lines linked to other sessions that edited the same files:', ({ sameFiles }) => sameFiles);
console.log(
  `\n${present.length} of ${stored.length} transcripts are in this clone, with ${everySession.length} sessions; ${failures.length} failed to import.`,
);
for (const failure of failures) console.log(`  ${failure}`);
console.table({
  'own checkpoints, where one is readable': figure(readable, 'own'),
  'own checkpoints, every commit that names one': figure(rows, 'own'),
  [`${STRANGERS} unrelated sessions`]: figure(readable, 'unrelated'),
  [`up to ${STRANGERS} that edited the same files`]: figure(readable, 'sameFiles'),
});
const facts = groupBy(
  readable.flatMap((row) => row.facts),
  (kind) => kind,
);
console.log(
  `Of ${sumBy(readable, ({ hunks }) => hunks)} hunks: ${[...facts].map(([kind, each]) => `${each.length} ${kind}`).join(', ')}.`,
);
if (failures.length > 0 || share(readable, 'own') < TARGETS.own || share(readable, 'unrelated') > TARGETS.unrelated)
  process.exitCode = 1;
