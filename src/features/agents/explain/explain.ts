// Asks the user's own agent to explain a change: once, afresh, and in an empty folder that holds no settings.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { Refusal, refuse, type Note } from '../../../core/common/errors.ts';
import { count, formatNumber } from '../../../core/common/words.ts';
import { DEFAULT_LIMITS, secondsSchema } from '../../../platform/llm/conversation/limits.ts';
import type { Host } from '../../reading/host.ts';
import { MAX_QUESTION_LENGTH } from '../../refine/prepare.ts';
import { buildPacket, type PacketRequest } from '../evidence/packet.ts';
import type { EvidenceSubject } from '../evidence/subject.ts';
import { MAX_ANSWER_BYTES, runAgent, summarizeOutput, type AgentExit } from './agent-process.ts';
import { agentNameSchema, AGENTS, type AgentLogin, type AgentName, type AgentProfile } from './agents.ts';
import { UNOBSERVED, type Explanation, type ExplanationReceipt } from './explanation.ts';
import { refuseIfInsideAgent, requireInstalled, requireLogin, requireVersion, tooOldRefusal } from './readiness.ts';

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
  // This is the only text from the user that goes on a command line.
  model: z
    .string()
    .regex(/^\w[\w.:/@[\]-]{0,199}$/, "A model's name starts with a letter or a digit, and holds those and _.:/@[]-")
    .optional(),
  question: z.string().max(MAX_QUESTION_LENGTH).optional(),
  maxSeconds: secondsSchema.optional(),
});

const NO_CHANGES: AgentReply = { outcome: 'complete', text: '', notes: [], version: null, login: null };

/**
 * The subject's depth is `mechanical`, as for any packet. This throws only while nothing has been sent. After that a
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
  const agent = AGENTS[request.agent];
  const { program, env, keysHeldBack } = requireInstalled(request.agent, host.env, request.workingFolder);
  const args = agent.args(request.model, env);
  const seconds = request.maxSeconds ?? DEFAULT_LIMITS.seconds;
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-agent-'));
  try {
    const launch = { program, folder, env: { ...env, PWD: folder }, signal: host.signal };
    const version = await requireVersion(agent, launch);
    const login = await requireLogin(agent, launch, keysHeldBack);
    request.onSend?.();
    host.log?.(`${program} ${args.join(' ')}`);
    const exit = await runAgent(launch, args, { seconds, input: prompt, onText: request.onText });
    const rejectedFlag = exit.exitCode ? agent.unknownFlag.exec(exit.stderr)?.[0] : undefined;
    if (rejectedFlag) throw tooOldRefusal(agent, version, `It said "${rejectedFlag.trim()}".`);
    const answer = interpretExit(agent, exit, seconds);
    const keyNotes = keysHeldBack.map((key) => ({
      code: 'key_held_back',
      message: `${key} is set, but was kept from ${agent.title} so that it would use its own login.`,
    }));
    return { ...answer, notes: [...answer.notes, ...keyNotes], version, login };
  } finally {
    // Windows can hold a folder for a moment after its process has gone, which must not cost the answer.
    await fs.rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined);
  }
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
