// Gathers one session as its records go by, and keeps none of their text but excerpts.
import { sumBy } from '../../../core/common/collections.ts';
import type { Action, Actor, FileEdit, FileRead, Origin, Session, Turn, Usage } from '../activity.ts';
import { printOf } from '../print.ts';
import { editOf, fitted, NONE } from './edits.ts';
import { detached, promptExcerpt, summaryExcerpt } from './excerpts.ts';
import type { Fields } from './fields.ts';
import { KINDS, readWith, type Deed, type Proof } from './kinds.ts';
import { resolvePath } from './paths.ts';
import { settle, type Draft, type Ending } from './settle.ts';

/** Turns the records of one format into sessions. */
export interface Adapter {
  take(record: Fields, line: number): void;
  finish(): Session[];
}

export interface Format {
  recognizes(record: Fields): boolean;
  open(source: string): Adapter;
}

export interface Call {
  readonly id: string | null | undefined;
  readonly tool: string;
  readonly deed: Deed;
  readonly at: number | null;
  readonly line: number;
  /** Calls with the same batch were made together. */
  readonly batch?: string | number | null;
  readonly model?: string | null;
  readonly subagent?: string | null;
  readonly actor?: Actor;
  /** Where it is not the latest. */
  readonly turn?: string | null;
}

/** Some providers number their calls from 1 in every session. */
const RANDOM_ID = /[A-Za-z0-9]{12}/;
const MAX_SHARED = 20_000;
const MAX_UNKNOWN_TYPES = 100;

export function tokensOf(usage: readonly Usage[]): Session['tokens'] {
  if (usage.length === 0) return null;
  return { input: sumBy(usage, ({ input }) => input), output: sumBy(usage, ({ output }) => output) };
}

export class Recorder {
  nativeId: string | undefined;
  parent: string | null = null;
  startCommit: string | null = null;
  folder: string | null = null;
  readonly branches = new Set<string>();
  readonly pullRequests = new Set<number>();
  private readonly folders = new Set<string>();
  private readonly turns = new Map<string, Turn>();
  private readonly actions = new Map<string, Draft>();
  private open = new Map<string, { action: Draft; proof: Proof | undefined }>();
  private readonly contexts = new Map<string | null, { step: number; epoch: number; batch: unknown }>();
  private readonly usage = new Map<number, Usage>();
  private readonly unknown = new Map<string, number>();
  private readonly strings = new Map<string, string>();
  private unanswered = 0;
  private turn: string | null = null;
  private givenFolder: string | undefined;
  private readonly agent: string;
  private readonly source: string;

  constructor(agent: string, source: string) {
    this.agent = agent;
    this.source = source;
  }

  enter(folder: string | null | undefined): void {
    if (!folder || folder === this.givenFolder) return;
    this.givenFolder = folder;
    this.folder = resolvePath(null, folder);
    this.folders.add(this.folder);
  }

  prompt(given: string | null | undefined, text: string | null, at: number | null, line: number): void {
    const id = this.idOf(given, at, printOf(text ?? '') ?? 0, line);
    this.turn = id;
    if (!this.turns.has(id))
      this.turns.set(id, { id, at, prompt: text ? promptExcerpt(text) : null, origin: this.originAt(line) });
  }

  /** Undefined for a copy of a call that is already recorded. */
  call(call: Call): Draft | undefined {
    const { deed, at, line, subagent = null } = call;
    const id = this.idOf(call.id, at, deed.inputPrint, line);
    if (this.actions.has(id)) return undefined;
    const context = this.contextOf(subagent);
    if (!call.batch || call.batch !== context.batch) context.step++;
    context.batch = call.batch;
    const { family, operation, resource, effect } = KINDS[deed.kind];
    const action: Draft = {
      id,
      turn: call.turn ?? this.turn,
      step: context.step,
      epoch: context.epoch,
      at,
      endedAt: null,
      tool: this.shared(call.tool),
      family,
      operation,
      resource,
      effect,
      actor: call.actor ?? (subagent ? 'sub-agent' : 'primary-agent'),
      subagent: subagent && this.shared(subagent),
      model: call.model ? this.shared(call.model) : null,
      outcome: 'unknown',
      reads: this.keptReads(deed.reads),
      edits: this.keptEdits(deed.edits),
      commits: NONE,
      inputPrint: deed.inputPrint,
      summary: this.shared(summaryExcerpt(deed.summary)),
      result: '',
      origin: this.originAt(line),
    };
    if (deed.proof?.tests || operation === 'test') action.tests = deed.proof?.tests?.otherwise ?? 'unknown';
    if (deed.proof?.testedIn) action.testedIn = this.shared(deed.proof.testedIn);
    this.actions.set(id, action);
    if (this.open.has(call.id ?? id)) this.unanswered++;
    this.open.set(call.id ?? id, { action, proof: deed.proof });
    return action;
  }

  /** The call with this id of the host's, if it has no result yet. */
  waiting(id: string | null | undefined): Action | undefined {
    return this.open.get(id ?? '')?.action;
  }

  find(id: string | null | undefined): Draft | undefined {
    return this.open.get(id ?? '')?.action ?? this.actions.get(id ?? '');
  }

  end(id: string | null | undefined, ending: Ending): void {
    const call = this.open.get(id ?? '');
    if (!call) return;
    this.open.delete(id ?? '');
    // A long-lived map keeps what was deleted from it alive until the next full collection.
    if (this.open.size === 0) this.open = new Map();
    settle(call.action, call.proof, ending);
    if (ending.edits) call.action.edits = this.keptEdits(call.action.edits);
    call.action.result = this.shared(call.action.result);
  }

  /** A call that is recorded together with its result. */
  completed(call: Call, ending: Ending): void {
    const action = this.call(call);
    if (action) this.end(call.id ?? action.id, ending);
  }

  compact(subagent: string | null = null): void {
    this.contextOf(subagent).epoch++;
  }

  /** A response that is written in parts repeats its usage, and the output grows. */
  spend(response: string, input: number, output: number): void {
    const id = printOf(response) ?? 0;
    if (input + output > 0 && output >= (this.usage.get(id)?.output ?? 0)) this.usage.set(id, { id, input, output });
  }

  skip(type: unknown): void {
    const name = typeof type === 'string' ? summaryExcerpt(type.slice(0, 80)) : '(no type)';
    const key = this.unknown.size < MAX_UNKNOWN_TYPES || this.unknown.has(name) ? name : '(other)';
    this.unknown.set(key, (this.unknown.get(key) ?? 0) + 1);
  }

  session(): Session {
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
      tokens: tokensOf(usage),
      usage,
      gaps: {
        unknownRecords: Object.fromEntries(this.unknown),
        unreadableLines: 0,
        halfWrittenEnd: false,
        callsWithoutResult: this.unanswered + this.open.size,
      },
    };
  }

  /** Made of what a copy repeats, so not of the session's id where there is a time. */
  private idOf(given: string | null | undefined, at: number | null, print: number, line: number): string {
    if (given && RANDOM_ID.test(given)) return given;
    const place = at ?? `${this.nativeId ?? this.source}:${given ? '' : line}`;
    return detached(`${given ?? this.agent}@${printOf(`${place}:${print}`)?.toString(36)}`);
  }

  private contextOf(subagent: string | null): { step: number; epoch: number; batch: unknown } {
    const context = this.contexts.get(subagent) ?? { step: 0, epoch: 0, batch: undefined };
    this.contexts.set(subagent, context);
    return context;
  }

  private originAt(line: number): Origin {
    return { source: this.source, line };
  }

  private keptReads(reads: readonly FileRead[] = NONE): readonly FileRead[] {
    return fitted(reads.map((read) => readWith(read, { path: this.shared(read.path) })));
  }

  private keptEdits(edits: readonly FileEdit[] = NONE): readonly FileEdit[] {
    return fitted(
      edits.map((edit) =>
        editOf(this.shared(edit.path), edit.kind, edit, edit.movedFrom && this.shared(edit.movedFrom)),
      ),
    );
  }

  /** One copy of a string that recurs, cut loose from the record it came from. */
  private shared(text: string): string {
    const known = this.strings.get(text);
    if (known !== undefined) return known;
    const copy = detached(text);
    if (this.strings.size < MAX_SHARED) this.strings.set(copy, copy);
    return copy;
  }
}
