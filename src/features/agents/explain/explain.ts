// Asks the user's own agent to explain a change: once, afresh, and in an empty folder that holds no settings.
import * as z from 'zod';
import { Refusal, refuse, type Note } from '../../../core/common/errors.ts';
import { count, formatNumber } from '../../../core/common/words.ts';
import { DEFAULT_LIMITS, secondsSchema } from '../../../platform/llm/conversation/limits.ts';
import type { Host } from '../../reading/host.ts';
import { MAX_QUESTION_LENGTH } from '../../refine/prepare.ts';
import { buildPacket, type PacketRequest } from '../evidence/packet.ts';
import type { EvidenceSubject } from '../evidence/subject.ts';
import { MAX_ANSWER_BYTES, summarizeOutput, type AgentExit } from '../../../platform/agents/agent-process.ts';
import {
  agentNameSchema,
  AGENTS,
  type AgentLogin,
  type AgentName,
  type AgentProfile,
} from '../../../platform/agents/agents.ts';
import { UNOBSERVED, type Explanation, type ExplanationReceipt } from './explanation.ts';
import { refuseIfInsideAgent } from '../../../platform/agents/readiness.ts';
import { AgentSession } from '../../../platform/agents/session.ts';

export interface ExplainRequest extends Omit<PacketRequest, 'audience'> {
  readonly agent: AgentName;
  readonly model?: string;
  readonly question?: string;
  readonly workingFolder: string;
  /** The limit for the answer. The checks before it have a limit of their own. */
  readonly maxSeconds?: number;
  /** Called when the checks have passed, and the packet is about to be sent. */
  readonly onSend?: () => void;
  /** Gets raw output that may not be an answer, since a failing agent can print its error here. */
  readonly onText?: (chunk: string) => void;
}

interface AgentReply extends AgentAnswer {
  readonly version: string | null;
  readonly login: AgentLogin | null;
}

/** About what a context of 200,000 tokens holds, with room to answer. */
export const MAX_PACKET_BYTES = 400_000;

const requestSchema = z.object({
  agent: agentNameSchema,
  question: z.string().max(MAX_QUESTION_LENGTH).optional(),
  maxSeconds: secondsSchema.optional(),
});

const NO_CHANGES: AgentReply = { outcome: 'complete', text: '', notes: [], version: null, login: null };

/**
 * The subject's depth is `mechanical`, since the agent can open no fold. This throws only while nothing has been sent. After that a
 * failure or a cancel is an outcome, since something may have been spent.
 */
export async function explain(subject: EvidenceSubject, request: ExplainRequest, host: Host): Promise<Explanation> {
  const started = performance.now();
  refuseIfInsideAgent(host.env);
  const [fault] = requestSchema.safeParse(request).error?.issues ?? [];
  if (fault) refuse(`The ${String(fault.path[0])} cannot be used. ${fault.message}`);

  const reading = await subject.read();
  const { snapshot, text, outcome, withheld, leftOut, crossingMoves } = await buildPacket(
    { ...subject, read: () => Promise.resolve(reading) },
    { ...request, audience: 'alone' },
    host,
  );
  const absent = new Set([...withheld, ...leftOut].map((file) => file.path));
  const prompt = text + formatQuestion(request.question);
  const files = subject.diff.files.filter((file) => !absent.has(file.path)).length;
  const sent = subject.diff.files.length > 0 ? { files, bytes: Buffer.byteLength(prompt) } : null;
  if (sent) requireSendable(sent);
  const reply = sent ? await ask(prompt, request, host) : NO_CHANGES;
  return {
    schema: 'abridge.explanation/1',
    snapshot,
    text: reply.text,
    receipt: {
      outcome: reply.outcome === 'complete' ? outcome : reply.outcome,
      artifact: reply.text ? 'explanation' : 'none',
      agent: { name: request.agent, version: reply.version, model: request.model ?? null, login: reply.login },
      sent,
      ...UNOBSERVED,
      withheld,
      leftOut,
      crossingMoves,
      notEnforced: sent ? AGENTS[request.agent].notEnforced : [],
      diagnostics: [...reply.notes, ...reading.receipt.diagnostics],
      elapsedMs: Math.round(performance.now() - started),
    },
  };
}

function formatQuestion(question: string | undefined): string {
  return question?.trim() ? `\n## The reviewer's question\n\nAnswer this first: ${JSON.stringify(question)}\n` : '';
}

function requireSendable({ files, bytes }: { files: number; bytes: number }): void {
  if (files === 0) {
    refuse('Every file asked for is withheld, so there is nothing to explain. "abridge packet" says why for each.');
  }
  if (bytes > MAX_PACKET_BYTES) {
    throw new Refusal(
      'budget_exhausted',
      `The packet of ${count(files, 'file')} has ${formatNumber(bytes)} bytes, ` +
        `and an agent is sent at most ${formatNumber(MAX_PACKET_BYTES)}. ` +
        'Choose fewer commits, or some files with --only; "abridge inventory --kind file" lists them.',
    );
  }
}

async function ask(prompt: string, request: ExplainRequest, host: Host): Promise<AgentReply> {
  const session = await AgentSession.open(request.agent, request, host);
  const { version, login, keysHeldBack } = session.facts;
  const seconds = request.maxSeconds ?? DEFAULT_LIMITS.seconds;
  request.onSend?.();
  const exit = await session.ask({ seconds, input: prompt, onText: request.onText });
  const answer = interpretExit(session.agent, exit, seconds);
  const keyNotes = keysHeldBack.map((key) => ({
    code: 'key_held_back',
    message: `${key} is set, but was kept from ${session.agent.title} so that it would use its own login.`,
  }));
  return { ...answer, notes: [...answer.notes, ...keyNotes], version, login };
}

interface AgentAnswer {
  readonly outcome: ExplanationReceipt['outcome'];
  readonly text: string;
  readonly notes: readonly Note[];
}

function interpretExit({ title }: AgentProfile, exit: AgentExit, seconds: number): AgentAnswer {
  const text = exit.stdout.trim() === '' ? '' : exit.stdout;
  const cutShort = (message: string): AgentAnswer => ({
    outcome: text ? 'partial' : 'failed',
    text,
    notes: [{ code: 'budget_exhausted', message, partial: true }],
  });
  const failed = (message: string): AgentAnswer => ({
    outcome: 'failed',
    text: '',
    notes: [{ code: 'provider_failure', message }],
  });
  const stopped = `${title} was stopped`;
  if (exit.stopped === 'cancelled') {
    return { outcome: 'cancelled', text, notes: [{ code: 'cancelled', message: `Cancelled; ${stopped}.` }] };
  }
  if (exit.stopped === 'time') {
    const advice = 'Allow more with --max-seconds, or abridge.maxSeconds in the editor.';
    return cutShort(`${stopped} after ${count(seconds, 'second')}. ${advice}`);
  }
  if (exit.stopped === 'size') {
    return cutShort(`${stopped} after ${formatNumber(MAX_ANSWER_BYTES)} bytes. Ask a narrower question.`);
  }
  if (exit.exitCode === 0) {
    return text ? { outcome: 'complete', text, notes: [] } : failed(`${title} gave an empty answer. Try again.`);
  }
  const how = exit.exitCode === null ? 'was ended by a signal' : `failed with exit code ${exit.exitCode}`;
  const output = summarizeOutput(exit);
  return failed(output ? `${title} ${how}: ${output}` : `${title} ${how}, and gave no cause.`);
}
