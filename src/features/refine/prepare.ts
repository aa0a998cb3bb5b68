// From a local reading to a job that is ready to send. Nothing here uses a key or a network.
import { Refusal } from '../../core/common/errors.ts';
import type { Note } from '../../core/common/note.ts';
import { alwaysShown } from '../../core/fold/rules/index.ts';
import type { Settings } from '../../core/fold/settings.ts';
import { maskDiff } from '../../core/secrets/in-diff.ts';
import { Exclusions } from '../../core/secrets/withheld.ts';
import type { BackendFacts } from '../../platform/llm/backend.ts';
import { DEFAULT_LIMITS, NOTHING_SPENT, withLimits, type Amounts } from '../../platform/llm/conversation/limits.ts';
import type { FoldRequest } from '../../platform/workers/analyzer.ts';
import { readContext } from '../reading/context.ts';
import { neverSentByRepository } from '../reading/exclusions.ts';
import type { Host } from '../reading/host.ts';
import { maskReading } from '../reading/masking.ts';
import { createReading, type Reading } from '../reading/reading.ts';
import { TreeReader } from '../snapshot/trees.ts';
import { Job, type Part } from './job.ts';
import { differenceBetween } from './reuse.ts';
import type { RunRecord } from './run-record.ts';
import { RunStore } from './run-store.ts';

export const MAX_QUESTION_LENGTH = 2000;

export interface RefineRequest {
  readonly backend: BackendFacts;
  /** One that is not given is the resumed run's, or the default. */
  readonly limits: Partial<Amounts>;
  readonly question?: string;
  readonly neverSend: readonly string[];
  /** The exclusions in its settings, and in those of the folders above it, hold too. */
  readonly workingFolder?: string;
  readonly reuse: boolean;
  readonly resume: boolean;
}

export interface Prepared {
  readonly local: Reading;
  readonly job: Job;
  readonly parts: readonly Part[];
  readonly limits: Amounts;
  readonly carried: Amounts;
  readonly neverSend: readonly string[];
  readonly resumed: RunRecord | undefined;
  readonly latest: RunRecord | undefined;
  readonly store: RunStore;
  /** The local reading's, to be given the plans. */
  readonly analysis: FoldRequest;
  readonly notes: readonly Note[];
}

/** Reading older runs would cost more time than their plans are likely to save. */
const MAX_RUNS_CONSULTED = 200;

export async function prepareRefinement(local: Reading, request: RefineRequest, host: Host): Promise<Prepared> {
  const { capture, diff } = local;
  const store = new RunStore(capture.repository, host.env);
  const [context, { runs, unreadable }] = await Promise.all([
    readContext(capture, diff, host),
    store.list(MAX_RUNS_CONSULTED),
  ]);
  const resumed = request.resume ? stoppedRun(runs, capture.snapshot.id, request) : undefined;
  const ofRepository = await neverSentByRepository(
    capture,
    { diff, context, workingFolder: request.workingFolder },
    host,
  );
  const neverSend = [...new Set([...request.neverSend, ...(resumed?.neverSend ?? []), ...ofRepository])];

  const analysis = { diff, context, settings: local.settings, planned: [] };
  const settings: Settings =
    local.settings.depth === 'outline' ? { ...local.settings, depth: 'mechanical' } : local.settings;
  const mechanical =
    settings === local.settings
      ? local.folds
      : await host.analyzer.fold({ ...analysis, settings }, { signal: host.signal });
  const leftovers = createReading({ ...local, settings, folds: mechanical });
  const job = new Job({
    leftovers: maskReading(leftovers, maskDiff(diff, context.sources)).whole,
    moves: mechanical.moves,
    isAlwaysShown: alwaysShown(settings),
    exclusions: new Exclusions(neverSend, diff.files, context.sources),
    backend: request.backend,
    question: request.question ?? resumed?.question ?? null,
    trees: (signal) => new TreeReader(capture, { ...host, signal }),
    preview: (only, planned, signal) => host.analyzer.fold({ ...analysis, settings, planned, only }, { signal }),
  });
  const usable = [...(resumed ? [resumed] : []), ...(request.reuse ? runs : [])];
  const parts = await job.divide({ runs: usable, resumed, reuseIsOff: !request.reuse }, host.signal);

  const notes = unreadable.map(({ id, why }) => ({
    code: 'artifact_invalid',
    message: `The record of run ${id} ${why}, so its plans are not reused. "abridge forget ${id}" deletes it.`,
  }));
  if (request.resume && !resumed) {
    notes.push({
      code: 'nothing_to_resume',
      message: 'No stopped run of this change has this model, so this run has a new budget.',
    });
  }
  const limits = withLimits(resumed?.limits ?? DEFAULT_LIMITS, request.limits);
  return {
    local,
    job,
    parts,
    limits,
    carried: resumed?.spent ?? NOTHING_SPENT,
    neverSend,
    resumed,
    latest: runs[0],
    store,
    analysis,
    notes,
  };
}

function stoppedRun(
  runs: readonly RunRecord[],
  snapshot: string,
  { backend, question }: RefineRequest,
): RunRecord | undefined {
  const last = runs.find(
    (run) =>
      run.snapshot === snapshot &&
      !differenceBetween({ ...run, route: backend.route, question: question ?? run.question }, run),
  );
  if (last?.state === 'running') {
    throw new Refusal(
      'invalid_request',
      `Run ${last.id} is still going, in process ${last.pid}. Wait for it, or cancel it.`,
    );
  }
  return last?.state === 'complete' ? undefined : last;
}
