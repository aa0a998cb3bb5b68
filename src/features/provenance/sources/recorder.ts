// Builds one session as its records go by, keeping only excerpts of their text.
import { getOrCreate, Multiset, sumBy } from '../../../core/common/collections.ts';
import {
  NO_GAPS,
  type Actor,
  type AgentAction,
  type FileEdit,
  type FileRead,
  type Session,
  type TokenUsage,
  type Turn,
} from '../activity.ts';
import { hashText } from '../hash.ts';
import { isAssent } from './assent.ts';
import { applyResult, type CallResult, type MutableAction } from './call-result.ts';
import { createEditFormatter } from './edit-text.ts';
import { createEdit, NONE, shrinkToFit } from './edits.ts';
import { copyString, promptExcerpt, proposalExcerpt, summaryExcerpt } from './excerpts.ts';
import type { JsonRecord } from './fields.ts';
import { resolvePath } from './paths.ts';
import { KINDS, updateRead, type ShellAnalysis, type ToolIntent } from './tool-intent.ts';

/** Turns the records of one format into sessions. */
export interface TranscriptAdapter {
  take(record: JsonRecord, line: number): void;
  finish(): Session[];
}

/** The base of adapters for formats that hold one session in a file. */
export abstract class SingleSessionAdapter implements TranscriptAdapter {
  constructor(protected readonly recorder: SessionRecorder) {}

  abstract take(record: JsonRecord, line: number): void;

  finish(): Session[] {
    return [this.recorder.toSession()];
  }
}

export interface TranscriptFormat {
  recognizes(record: JsonRecord): boolean;
  open(source: string): TranscriptAdapter;
}

export interface RecordedCall {
  readonly id: string | null | undefined;
  readonly tool: string;
  readonly intent: ToolIntent;
  readonly at: number | null;
  readonly line: number;
  /** Calls with the same batch were made together. */
  readonly batch?: string | number | null;
  readonly model?: string | null;
  readonly subagent?: string | null;
  readonly actor?: Actor;
  /** The call's turn, if that is not the latest one. */
  readonly turn?: string | null;
}

/** Only an id that looks random is unique: some providers number their calls from 1 in every session. */
const RANDOM_ID = /[A-Za-z0-9]{12}/;
const MAX_SHARED = 20_000;
const MAX_UNKNOWN_TYPES = 100;

export function sumTokens(usage: readonly TokenUsage[]): Session['tokens'] {
  if (usage.length === 0) return null;
  return { input: sumBy(usage, ({ input }) => input), output: sumBy(usage, ({ output }) => output) };
}

export class SessionRecorder {
  nativeId: string | undefined;
  parent: string | null = null;
  startCommit: string | null = null;
  folder: string | null = null;
  readonly branches = new Set<string>();
  readonly pullRequests = new Set<number>();
  readonly formatEdit = createEditFormatter();
  private readonly folders = new Set<string>();
  private readonly turns = new Map<string, Turn>();
  private readonly actions = new Map<string, MutableAction>();
  private open = new Map<string, { action: MutableAction; shell: ShellAnalysis | undefined }>();
  private readonly contexts = new Map<string | null, { step: number; epoch: number; batch: unknown }>();
  private readonly usage = new Map<number, TokenUsage>();
  private readonly unknown = new Multiset<string>();
  private readonly strings = new Map<string, string>();
  private unanswered = 0;
  private reply = '';
  private turn: string | null = null;
  private givenFolder: string | undefined;

  constructor(
    private readonly agent: string,
    readonly source: string,
  ) {}

  enterFolder(folder: string | null | undefined): void {
    if (!folder || folder === this.givenFolder) return;
    this.givenFolder = folder;
    this.folder = resolvePath(null, folder);
    this.folders.add(this.folder);
  }

  addPrompt(given: string | null | undefined, text: string | null, at: number | null, line: number): void {
    const id = this.createId(given, at, hashText(text ?? '') ?? 0, line);
    this.turn = id;
    const accepted = text && this.reply && isAssent(text) && { proposal: proposalExcerpt(this.reply) };
    this.reply = '';
    const origin = { source: this.source, line };
    if (!this.turns.has(id))
      this.turns.set(id, { id, at, prompt: text ? promptExcerpt(text) : null, ...accepted, origin });
  }

  /** Notes what the agent said to the user, which the next prompt may accept. */
  addReply(text: string): void {
    if (text.trim() !== '') this.reply = text;
  }

  /** Returns undefined for a copy of a call that is already recorded. */
  startCall(call: RecordedCall): MutableAction | undefined {
    const { intent, at, line, subagent = null } = call;
    const id = this.createId(call.id, at, intent.inputHash, line);
    if (this.actions.has(id)) return undefined;
    const context = this.getContext(subagent);
    if (!call.batch || call.batch !== context.batch) context.step++;
    context.batch = call.batch;
    const { family, operation, resource, effect } = KINDS[intent.kind];
    const action: MutableAction = {
      id,
      turn: call.turn ?? this.turn,
      step: context.step,
      epoch: context.epoch,
      at,
      endedAt: null,
      tool: this.intern(call.tool),
      family,
      operation,
      resource,
      effect,
      actor: call.actor ?? (subagent ? 'sub-agent' : 'primary-agent'),
      subagent: subagent && this.intern(subagent),
      model: call.model ? this.intern(call.model) : null,
      outcome: 'unknown',
      reads: this.internReads(intent.reads),
      edits: this.internEdits(intent.edits),
      commits: NONE,
      inputHash: intent.inputHash,
      summary: this.intern(summaryExcerpt(intent.summary)),
      result: '',
      origin: { source: this.source, line },
    };
    if (intent.shell?.tests || operation === 'test') action.tests = intent.shell?.tests?.otherwise ?? 'unknown';
    if (intent.shell?.testedIn) action.testedIn = this.intern(intent.shell.testedIn);
    const editText = intent.editText ?? this.formatEdit(intent);
    if (editText !== undefined) action.editText = editText;
    this.actions.set(id, action);
    if (this.open.has(call.id ?? id)) this.unanswered++;
    this.open.set(call.id ?? id, { action, shell: intent.shell });
    return action;
  }

  /** Returns the call that has this id in the transcript, if it has no result yet. */
  findOpenCall(id: string | null | undefined): AgentAction | undefined {
    return this.open.get(id ?? '')?.action;
  }

  findCall(id: string | null | undefined): MutableAction | undefined {
    return this.open.get(id ?? '')?.action ?? this.actions.get(id ?? '');
  }

  endCall(id: string | null | undefined, result: CallResult): void {
    const call = this.open.get(id ?? '');
    if (!call) return;
    this.open.delete(id ?? '');
    // A long-lived map keeps what was deleted from it alive until the next full collection.
    if (this.open.size === 0) this.open = new Map();
    applyResult(call.action, call.shell, result);
    if (result.edits) call.action.edits = this.internEdits(call.action.edits);
    call.action.result = this.intern(call.action.result);
  }

  /** Records a call together with its result. */
  addCall(call: RecordedCall, result: CallResult): void {
    const action = this.startCall(call);
    if (action) this.endCall(call.id ?? action.id, result);
  }

  compact(subagent: string | null = null): void {
    this.getContext(subagent).epoch++;
  }

  /** A response that is written in parts repeats its usage, and the output grows. */
  addUsage(response: string, input: number, output: number): void {
    const id = hashText(response) ?? 0;
    if (input + output > 0 && output >= (this.usage.get(id)?.output ?? 0)) this.usage.set(id, { id, input, output });
  }

  countUnknown(type: unknown): void {
    const name = typeof type === 'string' ? summaryExcerpt(type.slice(0, 80)) : '(no type)';
    const { counts } = this.unknown;
    this.unknown.add(counts.size < MAX_UNKNOWN_TYPES || counts.has(name) ? name : '(other)');
  }

  toSession(): Session {
    const [first] = this.turns.size > 0 ? this.turns.keys() : this.actions.keys();
    const nativeId = this.nativeId ?? first ?? this.source;
    const usage = [...this.usage.values()];
    return {
      id: `${this.agent}:${nativeId}`,
      agent: this.agent,
      nativeId,
      parent: this.parent,
      folders: [...this.folders],
      branches: [...this.branches],
      startCommit: this.startCommit,
      pullRequests: [...this.pullRequests],
      sources: [this.source],
      turns: [...this.turns.values()],
      actions: [...this.actions.values()],
      tokens: sumTokens(usage),
      usage,
      gaps: {
        ...NO_GAPS,
        unknownRecords: Object.fromEntries(this.unknown.counts),
        callsWithoutResult: this.unanswered + this.open.size,
      },
    };
  }

  /** A copy in a fork must get the same id, so the session's id is used only if there is no time. */
  private createId(given: string | null | undefined, at: number | null, hash: number, line: number): string {
    if (given && RANDOM_ID.test(given)) return given;
    const place = at ?? `${this.nativeId ?? this.source}:${given ? '' : line}`;
    return copyString(`${given ?? this.agent}@${hashText(`${place}:${hash}`)?.toString(36)}`);
  }

  private getContext(subagent: string | null): { step: number; epoch: number; batch: unknown } {
    return getOrCreate(this.contexts, subagent, () => ({ step: 0, epoch: 0, batch: undefined }));
  }

  private internReads(reads: readonly FileRead[] = NONE): readonly FileRead[] {
    return shrinkToFit(reads.map((read) => updateRead(read, { path: this.intern(read.path) })));
  }

  private internEdits(edits: readonly FileEdit[] = NONE): readonly FileEdit[] {
    return shrinkToFit(
      edits.map((edit) =>
        createEdit(this.intern(edit.path), edit.kind, edit, edit.movedFrom && this.intern(edit.movedFrom)),
      ),
    );
  }

  /** Returns one shared copy of a recurring string, which does not keep its record alive. */
  private intern(text: string): string {
    const known = this.strings.get(text);
    if (known !== undefined) return known;
    const copy = copyString(text);
    if (this.strings.size < MAX_SHARED) this.strings.set(copy, copy);
    return copy;
  }
}
