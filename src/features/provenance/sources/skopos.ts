// Skopos events have a published schema, so an event that breaks it is counted as a gap and not used at all.
import { getOrCreate } from '../../../core/common/collections.ts';
import { refuse } from '../../../core/common/errors.ts';
import type { Session } from '../activity.ts';
import { hashText } from '../hash.ts';
import { eventSchema, type LedgerEvent } from '../ledger/event.ts';
import { createEdit } from './edits.ts';
import { summaryExcerpt } from './excerpts.ts';
import { time, type JsonRecord } from './fields.ts';
import { resolvePath } from './paths.ts';
import { SessionRecorder, type TranscriptAdapter, type TranscriptFormat } from './recorder.ts';
import type { ToolIntent } from './tool-intent.ts';

export const skopos: TranscriptFormat = {
  recognizes: ({ schema }) => schema === 'skopos.event.v1',
  open: (source) => new SkoposAdapter(source),
};

class SkoposAdapter implements TranscriptAdapter {
  private readonly recorders = new Map<string, SessionRecorder>();
  private invalid = 0;
  private firstFault = '';

  constructor(private readonly source: string) {}

  take(record: JsonRecord, line: number): void {
    const { data: event, error } = eventSchema.safeParse(record);
    if (!event) {
      const [issue] = error.issues;
      this.invalid++;
      this.firstFault ||= summaryExcerpt(`line ${line}, ${issue?.path.join('.') || 'event'}: ${issue?.message}`);
      return;
    }
    const recorder = this.getRecorder(event);
    const intent = toToolIntent(event);
    if (!intent) return;
    const at = time.parse(event.timestamp);
    const call = { id: event.event_id, tool: event.data.kind, intent, at, line, model: event.model };
    const action = recorder.startCall(call);
    if (!action) return;
    recorder.endCall(event.event_id, { at, outcome: 'success' });
    action.step = event.step;
    action.epoch = event.epoch;
  }

  finish(): Session[] {
    const [first] = this.recorders.values();
    if (!first) refuse(`${this.source} has no valid skopos.event.v1 event (${this.firstFault}).`);
    for (let left = this.invalid; left > 0; left--) first.countUnknown('invalid event');
    return Array.from(this.recorders.values(), (recorder) => recorder.toSession());
  }

  private getRecorder({ agent_id: agent, session_id: id, worktree, revision }: LedgerEvent): SessionRecorder {
    const recorder = getOrCreate(this.recorders, `${agent}\n${id}`, () => new SessionRecorder(agent, this.source));
    recorder.nativeId = id;
    recorder.enterFolder(worktree);
    if (revision && /^[0-9a-f]{7,64}$/.test(revision)) recorder.startCommit ??= revision;
    return recorder;
  }
}

function toToolIntent({ data, worktree, event_id: id }: LedgerEvent): ToolIntent | undefined {
  if (data.kind !== 'read' && data.kind !== 'edit') return undefined;
  const path = resolvePath(worktree, data.path);
  // The events do not say whether two edits were the same, so each gets its own hash and neither is a retry.
  if (data.kind === 'edit')
    return { kind: 'edit', summary: path, inputHash: hashText(id) ?? 0, edits: [createEdit(path, 'unknown')] };
  const { requested, delivered, bytes, output_sha256: sha256, truncated, provenance } = data;
  const inferred = provenance.confidence === 'inferred' || provenance.exposure === 'filesystem_only';
  const inputHash = hashText(`${path}:${requested?.start}:${requested?.end}`) ?? 0;
  const reads = [{ path, inferred, requested, delivered, bytes, sha256, truncated }];
  return { kind: 'read', summary: path, inputHash, reads };
}
