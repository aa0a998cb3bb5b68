// The user's own Claude Code or Codex as a backend. It runs its own turns with no tools, and gives one structured answer.
import { Refusal } from '../../core/common/errors.ts';
import { toOneLine } from '../../core/common/words.ts';
import { summarizeOutput, type AgentExit } from '../agents/agent-process.ts';
import { AGENTS, type AgentName } from '../agents/agents.ts';
import { AgentSession, type AgentHost } from '../agents/session.ts';
import {
  AGENT_ABILITIES,
  ModelError,
  type Backend,
  type BackendInfo,
  type ModelReply,
  type ModelRequest,
  type SendOptions,
} from './backend.ts';
import { CHECK_CONTEXT } from './conversation/failure.ts';
import { maxOutputTokens } from './providers.ts';

interface AgentChoice {
  readonly backend: AgentName;
  readonly model?: string;
  readonly contextTokens?: number;
  readonly workingFolder: string;
}

export const AGENT_DEFAULT_MODEL = 'default';
const CONTEXT_TOKENS = 200_000;
const LIMIT_REACHED = /usage limit|rate.?limit|limit reached|hit your .*limit|quota|credit balance|\b429\b/i;
const LOGIN_LOST = /\blog ?in\b|unauthori[sz]ed|authenticat|\b401\b/i;
const TOO_LONG = /prompt is too long|context (?:window|length)/i;
const MODEL_UNKNOWN = /model.*(?:not (?:exist|found|supported|available))|issue with the selected model/i;

export function createAgentBackend(
  { backend, model, contextTokens = CONTEXT_TOKENS, workingFolder }: AgentChoice,
  host: AgentHost,
): BackendInfo & { connect(): Promise<Backend> } {
  const facts = {
    route: { backend, model: model ?? AGENT_DEFAULT_MODEL, endpoint: null },
    abilities: AGENT_ABILITIES,
    contextTokens,
    outputTokens: maxOutputTokens(contextTokens),
    isSilent: true,
  };
  return {
    ...facts,
    async connect() {
      const session = await AgentSession.open(backend, { model, workingFolder }, host);
      return { ...facts, send: (request, options) => send(session, request, options) };
    },
  };
}

async function send(
  session: AgentSession,
  request: ModelRequest,
  { signal, quietMs }: SendOptions,
): Promise<ModelReply> {
  const [submit] = request.tools;
  if (!submit) throw new Error('An agent needs the schema of its answer.');
  const input = [
    request.system,
    `You have no tools here, whatever is said above, and can read nothing else. Answer once, with the JSON for ${submit.name}:`,
    JSON.stringify(submit.inputSchema),
    ...request.turns.flatMap((turn) => (turn.role === 'user' ? turn.text : [])),
  ].join('\n\n');
  const exit = await session
    .ask({ input, schema: submit.inputSchema, seconds: quietMs / 1000, signal })
    .catch((error: unknown) => {
      throw error instanceof Refusal ? new ModelError('not_found', error.message, { advice: '' }) : error;
    });
  const { value, tokens, error } = session.agent.readAnswer(exit.stdout);
  if (exit.exitCode === 0 && !error) {
    return { stop: 'finished', text: '', calls: [{ id: 'answer', name: submit.name, input: value }], tokens };
  }
  signal.throwIfAborted();
  throw Object.assign(toModelError(session, exit, error), { tokens });
}

/** The agent has retried by itself, so nothing is tried again. */
function toModelError({ agent }: AgentSession, exit: AgentExit, error: string | undefined): ModelError {
  const { title, loginCommand } = agent;
  if (exit.stopped === 'time') return new ModelError('stalled', `${title} did not answer in time.`, { isFinal: true });
  const said = toOneLine(exit.stopped ? 'its output was too long' : (error ?? summarizeOutput(exit)), 300);
  const message = `${title} failed: ${(said || `exit code ${exit.exitCode}`).replace(/\.?$/, '.')}`;
  if (LIMIT_REACHED.test(said)) return new ModelError('rate_limited', message, { isFinal: true });
  if (LOGIN_LOST.test(said)) return new ModelError('auth', message, { advice: `Run "${loginCommand}", then resume.` });
  if (TOO_LONG.test(said)) return new ModelError('rejected', message, { advice: CHECK_CONTEXT });
  if (MODEL_UNKNOWN.test(said)) return new ModelError('not_found', message, { advice: "Check the model's name." });
  return new ModelError('rejected', message, {
    mayBeBilled: true,
    advice: `Check that ${title} works by itself, then resume.`,
  });
}

export function isAgentName(name: string): name is AgentName {
  return name in AGENTS;
}
