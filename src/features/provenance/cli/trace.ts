// The handler of `abridge trace`.
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { settingsSchema } from '../../../core/fold/settings.ts';
import { print, say, showProgress } from '../../../platform/terminal/output.ts';
import { captureSelection } from '../../abridge/abridge.ts';
import type { CommandHost, CommandOutcome, JsonOption } from '../../abridge/cli/command.ts';
import { readSelection, type SelectionOptions } from '../../abridge/cli/selection.ts';
import { readCapture } from '../../reading/folding.ts';
import { FETCHING } from '../../reading/host.ts';
import { readDiff } from '../../reading/reading.ts';
import type { Capture } from '../../snapshot/capture.ts';
import { lacksSource, type Trace, type Verdict } from '../trace.ts';
import { attachFile } from '../trace/attach.ts';
import { gatherTrace } from '../trace/gather.ts';
import { traceToJson, type TraceReport } from '../trace/json.ts';
import { findSources } from '../trace/sources.ts';
import {
  applyStoredDecisions,
  listAttachments,
  removeAttachment,
  saveDecision,
  setSearchesLocally,
} from '../trace/store.ts';
import { formatTrace } from '../trace/text.ts';

type TextFlag = 'attach' | 'commit' | 'detach' | 'accept' | 'reject' | 'reset' | 'note';

export interface TraceOptions extends JsonOption, SelectionOptions, Partial<Record<TextFlag, string>> {
  readonly transcript?: string[];
  readonly findTranscripts?: boolean;
  readonly unmapped?: boolean;
}

export async function trace(
  host: CommandHost,
  revision: string | undefined,
  options: TraceOptions,
): Promise<CommandOutcome> {
  const { note, transcript: files = [], unmapped: onlyUnmapped = false } = options;
  const verdict = findVerdict(options);
  if (note !== undefined && !verdict) refuse('--note needs a link: add --accept, --reject or --reset with its id.');
  if (options.commit !== undefined && options.attach === undefined) refuse('--commit needs --attach.');
  const capture = await captureSelection(process.cwd(), await readSelection(revision, options, host.signal), host);
  await updateSources(capture, options, host);

  showProgress('Tracing…');
  const { diff } = readDiff(capture.snapshot);
  const sources = await findSources(capture, { files }, host);
  const gathered = await gatherTrace(sources, diff, { ...host, onFetch: () => say(`${FETCHING.message}.`) });
  if (verdict)
    await saveDecision(capture, findEdgeId(verdict.id, gathered), { review: verdict.review, note }, host.env);

  const report = {
    capture,
    diff,
    trace: await applyStoredDecisions(gathered, capture, host.env),
    attachments: await listAttachments(capture, host.env, sources.commits),
    searchesLocally: sources.searchesLocally,
    onlyUnmapped,
  };
  for (const { message } of capture.scope.notes) say(escapeLabel(message));
  await print(options.json ? traceToJson(report) : formatTrace(report, await listInReadingOrder(report, host)));
  const lacksLines =
    capture.scope.notes.some(({ partial }) => partial) || diff.files.some(({ content }) => content === 'unsupported');
  return lacksLines || lacksSource(report.trace) ? 'partial' : 'complete';
}

async function listInReadingOrder({ capture, trace }: TraceReport, host: CommandHost): Promise<string[]> {
  if (trace.hunks.length < 2) return [];
  const { abridged } = await readCapture(
    capture,
    { request: { inForce: settingsSchema.parse({}) }, started: performance.now() },
    host,
  );
  return abridged.parts.flatMap(({ hunks }) => hunks.map(({ id }) => id));
}

function findVerdict({ accept, reject, reset }: TraceOptions): { id: string; review: Verdict } | undefined {
  if (accept !== undefined) return { id: accept, review: 'accepted' };
  if (reject !== undefined) return { id: reject, review: 'rejected' };
  return reset === undefined ? undefined : { id: reset, review: 'pending' };
}

async function updateSources(capture: Capture, options: TraceOptions, host: CommandHost): Promise<void> {
  if (options.findTranscripts !== undefined) await setSearchesLocally(capture, options.findTranscripts, host.env);
  if (options.detach !== undefined) await removeAttachment(capture, options.detach, host.env);
  if (options.attach === undefined) return;
  try {
    const { id, summary } = await attachFile(capture, options.attach, { commit: options.commit }, host);
    say(escapeLabel(`Attached as ${id}. ${summary}.`));
  } catch (error) {
    if (!(error instanceof Refusal && error.faults.includes('commit'))) throw error;
    const message = 'The file does not say which commit it is for. Add --commit, such as --commit HEAD.';
    throw new Refusal(error.code, message, error.faults);
  }
}

function findEdgeId(name: string, { edges }: Trace): string {
  const start = name.startsWith('e:') ? name : `e:${name}`;
  const [edge, another] = start.length < 6 ? [] : edges.filter(({ id }) => id.startsWith(start));
  if (another) refuse(`Several links start with ${name}. Give more of the id.`);
  if (edge) return edge.id;
  const next = 'Take an id that "abridge trace" prints, with the same selection and transcripts.';
  refuse(`This change has no link ${name} to decide on. ${next}`);
}
