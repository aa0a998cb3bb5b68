// Folds a captured diff by the rules, or takes the result of the last time that was done.
import { setImmediate } from 'node:timers/promises';
import type { Diff } from '../diff/model.ts';
import type { Settings } from '../rules/settings.ts';
import type { Capture } from '../snapshot/capture.ts';
import type { Note } from '../snapshot/selection.ts';
import { Derived } from '../store/derived.ts';
import { count, grouped } from '../words.ts';
import type { Analysis, AnalysisRequest } from './analysis.ts';
import { readContext, settingsFor, type SettingsRequest } from './context.ts';
import type { Host } from './host.ts';
import { submoduleRemarks } from './submodules.ts';

export interface Folded {
  readonly analysis: Analysis;
  readonly settings: Settings;
  readonly notes: readonly Note[];
  /** Git lacked something that it may have next time. */
  readonly isProvisional?: boolean;
}

export interface FoldRequest {
  readonly capture: Capture;
  readonly diff: Diff;
  readonly settings: SettingsRequest;
  readonly plans?: Pick<AnalysisRequest, 'planned' | 'modelled'>;
  /** Called while a large diff is being worked through, with a result that folds nothing. */
  readonly meanwhile?: (unfolded: Folded) => void;
}

/** A smaller diff is folded before a reader would notice. */
const LEAST_SLOW_LINES = 2000;
export const NOT_FOLDED_YET: Note = {
  code: 'not_folded_yet',
  message: 'Nothing is folded or pointed out, as the rules have not finished.',
  partial: true,
};

export async function fold(request: FoldRequest, host: Host): Promise<Folded> {
  const [folded, commits] = await Promise.all([
    foldOnce(request, host),
    submoduleRemarks(request.capture, request.diff, host),
  ]);
  return { ...folded, analysis: { ...folded.analysis, remarks: [...folded.analysis.remarks, ...commits] } };
}

async function foldOnce(request: FoldRequest, host: Host): Promise<Folded> {
  const { capture, diff, settings, plans } = request;
  if (plans || diff.lines.length < LEAST_SLOW_LINES) return foldAfresh({ ...request, meanwhile: undefined }, host);
  const { snapshot, repository } = capture;
  const earlier = new Derived<Folded>([snapshot.id, JSON.stringify(settings)], repository?.commonDir, host.env);
  const found = await earlier.load();
  if (found) return found;
  const folded = await foldAfresh(request, host);
  if (!folded.isProvisional) await earlier.save(folded);
  return folded;
}

async function foldAfresh(
  { capture, diff, settings: asked, plans, meanwhile }: FoldRequest,
  host: Host,
): Promise<Folded> {
  const files = count(diff.files.length, 'file');
  host.onProgress?.({ stage: 'read', message: `Reading ${files}` });
  const context = await readContext(capture, diff, host);
  const { settings, notes } = settingsFor(asked, diff, context);

  const folding = 'Folding the noise';
  host.onProgress?.({ stage: 'fold', message: folding });
  const onFile = (done: number): void =>
    host.onProgress?.({ stage: 'fold', message: `${folding}: ${grouped(done)} of ${files}` });
  const analysing = host.analyst.analyze(
    { diff, context, settings, planned: [], ...plans },
    { signal: host.signal, onFile },
  );
  // Each in a turn of its own, since the editor's thread is shared.
  const telling = setImmediate().then(() =>
    meanwhile?.({ analysis: nothingFolded(diff), settings, notes: [NOT_FOLDED_YET, ...notes] }),
  );
  const [analysis] = await Promise.all([analysing, telling]);
  const lacksSource = !!capture.snapshot.trees && analysis.unparsed.some(({ why }) => why === 'no source');
  return { analysis, settings, notes, isProvisional: lacksSource || !!context.baseGap };
}

function nothingFolded({ files }: Diff): Analysis {
  const none = { omissions: [], restored: [], remarks: [], moves: [], findings: [], unparsed: [] };
  return { ...none, symbols: new Map(), order: files.map((_, index) => index), parsedFiles: 0 };
}
