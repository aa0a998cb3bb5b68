import { Refusal, refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Options } from '../../../hosts/cli/options.ts';
import { print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import { captureSelection } from '../../abridge/abridge.ts';
import type { CommandHost, Handler } from '../../abridge/cli/local.ts';
import { selectionFrom } from '../../abridge/cli/selection.ts';
import { FETCHING } from '../../reading/host.ts';
import { readDiff } from '../../reading/reading.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Trace, Verdict } from '../trace.ts';
import { attach, attachments, decide, detach, findSources, gather, setSearchesLocally } from '../trace/index.ts';
import { traceToJson } from '../trace/json.ts';
import { withDecisions } from '../trace/store.ts';
import { traceText } from '../trace/text.ts';

/** These say that a source is missing from the result, where the others only remark on one that was read. */
const MISSING = /_(?:unreadable|absent|capped)$/;

export const trace: Handler = async (options, host) => {
  const verdict = verdictIn(options);
  if (options.note !== undefined && !verdict)
    refuse('--note needs a link: add --accept, --reject or --reset with its id.');
  if (options.commit !== undefined && options.attach === undefined) refuse('--commit needs --attach.');
  const capture = await captureSelection(process.cwd(), await selectionFrom(options, host.signal, say), host);
  await changeSources(capture, options, host);

  sayInPassing('Tracing…');
  const { diff } = readDiff(capture.snapshot);
  const sources = await findSources(capture, { files: options.transcript }, host);
  const onFetch = (): void => say(`${FETCHING.message}.`);
  const gathered = await gather(sources, diff, { ...host, onFetch });
  if (verdict)
    await decide(capture, edgeNamed(verdict.id, gathered), { review: verdict.review, note: options.note }, host.env);

  const report = {
    capture,
    diff,
    trace: await withDecisions(gathered, capture, host.env),
    attachments: await attachments(capture, host.env, sources.commits),
    searchesLocally: sources.searchesLocally,
    onlyUnmapped: options.unmapped,
  };
  sayInPassing('');
  for (const { message } of capture.scope.notes) say(escapeLabel(message));
  await print(options.json ? traceToJson(report) : traceText(report));
  const lacksLines =
    capture.scope.notes.some(({ partial }) => partial) || diff.files.some(({ content }) => content === 'unsupported');
  return lacksLines || report.trace.notes.some(({ code }) => MISSING.test(code)) ? 'partial' : 'complete';
};

function verdictIn({ accept, reject, reset }: Options): { id: string; review: Verdict } | undefined {
  if (accept !== undefined) return { id: accept, review: 'accepted' };
  if (reject !== undefined) return { id: reject, review: 'rejected' };
  return reset === undefined ? undefined : { id: reset, review: 'pending' };
}

async function changeSources(capture: Capture, options: Options, host: CommandHost): Promise<void> {
  if (options.findTranscripts !== undefined) await setSearchesLocally(capture, options.findTranscripts, host.env);
  if (options.detach !== undefined) await detach(capture, options.detach, host.env);
  if (options.attach === undefined) return;
  const { id, summary } = await attach(capture, options.attach, { commit: options.commit }, host).catch(
    (error: unknown) => {
      if (!(error instanceof Refusal && error.faults.includes('commit'))) throw error;
      throw new Refusal(
        error.code,
        'The file does not say which commit it is for. Add --commit, such as --commit HEAD.',
        error.faults,
      );
    },
  );
  say(escapeLabel(`Attached as ${id}. ${summary}.`));
}

function edgeNamed(name: string, { edges }: Trace): string {
  const start = name.startsWith('e:') ? name : `e:${name}`;
  const [edge, another] = start.length < 6 ? [] : edges.filter(({ id }) => id.startsWith(start));
  if (another) refuse(`Several links start with ${name}. Give more of the id.`);
  if (!edge)
    refuse(
      `This change has no link ${name} to decide on. Take an id that "abridge trace" prints, with the same selection and transcripts.`,
    );
  return edge.id;
}
