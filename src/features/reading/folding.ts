// Makes a reading of a captured snapshot, by the rules and perhaps a plan.
import { setImmediate } from 'node:timers/promises';
import type { Note } from '../../core/common/errors.ts';
import { count, formatNumber } from '../../core/common/words.ts';
import { settingsSchema } from '../../core/fold/settings.ts';
import { readPlan } from '../../core/plan/read-plan.ts';
import { nothingFolded } from '../../core/reading/folds.ts';
import { Cache } from '../../platform/store/cache.ts';
import type { FoldRequest } from '../../platform/workers/analyzer.ts';
import type { Capture } from '../snapshot/capture.ts';
import { loadScopePull } from '../snapshot/pull-requests.ts';
import { TreeReader } from '../snapshot/trees.ts';
import { readCommits } from './commits.ts';
import { readContext, resolveSettings, type SettingsRequest } from './context.ts';
import type { Host } from './host.ts';
import type { Proposal } from './proposals.ts';
import { findStaleReferences } from './stale-references.ts';
import { submoduleRemarks } from './submodules.ts';
import { createReading, readDiff, type Reading } from './reading.ts';

interface ReadOptions {
  readonly request: SettingsRequest;
  readonly planJson?: unknown;
  readonly proposal?: Proposal;
  readonly started: number;
}

type Result = Pick<Reading, 'folds' | 'settings' | 'notes' | 'staleReferences'>;

/** A smaller diff is folded before a reader would notice. */
export const MIN_SLOW_LINES = 2000;
export const NOT_FOLDED_YET: Note = {
  code: 'not_folded_yet',
  message: 'Nothing is folded or pointed out, as the rules have not finished.',
  partial: true,
};

export function readUnfolded(capture: Capture, started: number): Reading {
  const { diff, notes } = readDiff(capture.snapshot);
  return createReading({
    capture,
    diff,
    folds: nothingFolded(diff),
    settings: settingsSchema.parse({ depth: 'none' }),
    notes: [...capture.scope.notes, ...notes],
    elapsedMs: performance.now() - started,
  });
}

export async function readCapture(
  capture: Capture,
  { request, proposal, planJson = proposal?.plan, started }: ReadOptions,
  host: Host,
): Promise<Reading> {
  host.onDiffSize?.(capture.snapshot.bytes.length);
  const { diff, notes } = readDiff(capture.snapshot);
  const plan = planJson === undefined ? undefined : readPlan(planJson, diff, 'plan');
  const toReading = (result: Result & Pick<Reading, 'commits' | 'pull'>): Reading =>
    createReading({
      ...result,
      capture,
      diff,
      repairs: plan?.repairs,
      proposal,
      notes: [...capture.scope.notes, ...notes, ...result.notes, ...(proposal ? [describeProposal(proposal)] : [])],
      elapsedMs: performance.now() - started,
    });

  const isSlow = !plan && diff.lines.length >= MIN_SLOW_LINES;
  const cacheKey = Cache.key(capture.snapshot.id, JSON.stringify(request));
  const cache = isSlow ? Cache.open(capture.repository?.commonDir, host.env) : undefined;
  const fold = async (): Promise<Result> => {
    host.onProgress?.({ stage: 'read', message: `Reading ${count(diff.files.length, 'file')}` });
    const context = await readContext(capture, diff, host);
    const { settings, notes } = resolveSettings(request, diff, context);
    const planned = plan?.edits ?? [];
    const unfolded = { folds: nothingFolded(diff), settings, notes: [NOT_FOLDED_YET, ...notes] };
    const [folds] = await Promise.all([
      foldWithProgress({ diff, context, settings, planned, guide: plan?.guide }, host),
      // The preview waits for a turn of its own, because the editor's thread is shared.
      isSlow && setImmediate().then(() => host.onUnfolded?.(toReading(unfolded))),
    ]);
    const staleReferences = await findStaleReferences(
      new TreeReader(capture, host),
      diff,
      folds.facts?.declarations ?? [],
    );
    const result = { folds, settings, notes, staleReferences };
    // Git may have next time what it lacked now, so such a result is not kept.
    const lacksSource = !!capture.snapshot.trees && folds.unparsed.some(({ why }) => why === 'no source');
    if (!lacksSource && !context.baseGap && context.searchedForCopies)
      await cache?.saveAll([[cacheKey, JSON.stringify(result)]]);
    return result;
  };

  const cached = cache?.load(cacheKey);
  const [result, remarks, commits, pull] = await Promise.all([
    cached ? (JSON.parse(cached) as Result) : fold(),
    submoduleRemarks(capture, diff, host),
    readCommits(capture, diff, host),
    loadScopePull(capture, host.env),
  ]);
  host.signal?.throwIfAborted();
  return toReading({
    ...result,
    commits,
    pull,
    folds: { ...result.folds, remarks: [...result.folds.remarks, ...remarks] },
  });
}

function foldWithProgress(request: FoldRequest, { analyzer, onProgress, signal }: Host): Promise<Reading['folds']> {
  const [message, files] = ['Folding the noise', count(request.diff.files.length, 'file')];
  onProgress?.({ stage: 'fold', message });
  const onFile = (done: number): void =>
    onProgress?.({ stage: 'fold', message: `${message}: ${formatNumber(done)} of ${files}` });
  return analyzer.fold(request, { signal, onFile });
}

function describeProposal({ agent }: Proposal): Note {
  const message = `Folded by a plan that the agent ${agent} proposed. Its words are unchecked.`;
  return { code: 'agent_plan', message };
}
