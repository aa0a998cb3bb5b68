// These events have a published schema, so one that breaks it is counted and none of it is used.
import { refuse } from '../../../core/common/errors.ts';
import type { Session } from '../activity.ts';
import { eventSchema, type LedgerEvent } from '../ledger/event.ts';
import { printOf } from '../print.ts';
import { editOf } from './edits.ts';
import { summaryExcerpt } from './excerpts.ts';
import { timeOf, type Fields } from './fields.ts';
import type { Deed } from './kinds.ts';
import { resolvePath } from './paths.ts';
import { Recorder, type Adapter, type Format } from './recorder.ts';

export const skopos: Format = {
  recognizes: ({ schema }) => schema === 'skopos.event.v1',
  open: (source) => new Skopos(source),
};

class Skopos implements Adapter {
  private readonly recorders = new Map<string, Recorder>();
  private invalid = 0;
  private firstFault = '';
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  take(record: Fields, line: number): void {
    const { data: event, error } = eventSchema.safeParse(record);
    if (!event) {
      const [issue] = error.issues;
      if (this.invalid++ === 0)
        this.firstFault = summaryExcerpt(`line ${line}, ${issue?.path.join('.') || 'event'}: ${issue?.message}`);
      return;
    }
    const recorder = this.recorderOf(event);
    const deed = deedOf(event);
    if (!deed) return;
    const at = timeOf(event.timestamp);
    const call = { id: event.event_id, tool: event.data.kind, deed, at, line, model: event.model };
    const action = recorder.call(call);
    if (!action) return;
    recorder.end(event.event_id, { at, outcome: 'success' });
    [action.step, action.epoch] = [event.step, event.epoch];
  }

  finish(): Session[] {
    const [first] = this.recorders.values();
    if (!first) refuse(`${this.source} has no valid skopos.event.v1 event (${this.firstFault}).`);
    for (let left = this.invalid; left > 0; left--) first.skip('invalid event');
    return Array.from(this.recorders.values(), (recorder) => recorder.session());
  }

  private recorderOf({ agent_id: agent, session_id: id, worktree, revision }: LedgerEvent): Recorder {
    const key = `${agent}\n${id}`;
    const recorder = this.recorders.get(key) ?? new Recorder(agent, this.source);
    this.recorders.set(key, recorder);
    recorder.nativeId = id;
    recorder.enter(worktree);
    if (revision && /^[0-9a-f]{7,64}$/.test(revision)) recorder.startCommit ??= revision;
    return recorder;
  }
}

function deedOf({ data, worktree, event_id: id }: LedgerEvent): Deed | undefined {
  if (data.kind !== 'read' && data.kind !== 'edit') return undefined;
  const path = resolvePath(worktree, data.path);
  // Nothing says that two edits were the same, so neither is a retry.
  if (data.kind === 'edit')
    return { kind: 'edit', summary: path, inputPrint: printOf(id) ?? 0, edits: [editOf(path, 'unknown')] };
  const { requested, delivered, bytes, output_sha256: sha256, truncated, provenance } = data;
  const inferred = provenance.confidence === 'inferred' || provenance.exposure === 'filesystem_only';
  const inputPrint = printOf(`${path}:${requested?.start}:${requested?.end}`) ?? 0;
  return {
    kind: 'read',
    summary: path,
    inputPrint,
    reads: [{ path, inferred, requested, delivered, bytes, sha256, truncated }],
  };
}
