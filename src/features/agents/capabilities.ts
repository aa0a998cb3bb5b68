// `abridge.capabilities/1`: what this version can do. It needs no repository, key or network.
import { version } from '../../../package.json';
import { DIFF_LIMIT } from '../../core/diff/parse.ts';
import { AGENT_ABILITIES, EDITOR_ABILITIES, type Abilities, type BackendName } from '../../platform/llm/backend.ts';
import { DEFAULT_LIMITS } from '../../platform/llm/conversation/limits.ts';
import { PROTOCOLS } from '../../platform/llm/providers.ts';
import { EVIDENCE_PAGE_BYTES } from './evidence/evidence.ts';
import { INVENTORY_BYTES } from './evidence/inventory.ts';
import { TEXT_PAGE_BYTES } from './evidence/paging.ts';
import { TREE_ANSWER_BYTES } from './evidence/subject.ts';
import { MAX_ANSWER_BYTES } from '../../platform/agents/agent-process.ts';
import { AGENT_NAMES, AGENTS, type AgentName, type AgentRestrictions } from '../../platform/agents/agents.ts';
import { MAX_PACKET_BYTES } from './explain/explain.ts';

/** Each key is a command's name, apart from `read`, the root command. `does` is also its description in the help. */
export const OPERATIONS = {
  read: { schema: 'abridge.reading/1', does: 'print a reading diff; it calls a model only with --backend' },
  overview: { schema: 'abridge.overview/1', does: 'say on one screen what a change is, and where to look first' },
  inventory: { schema: 'abridge.inventory/1', does: 'list what a change holds, in small pages' },
  evidence: { schema: 'abridge.evidence/1', does: "print an entry's exact bytes" },
  look: { schema: 'abridge.reading/1', does: "print a change's shape, and its full diff" },
  packet: { schema: 'abridge.packet/1', does: 'print what an agent needs to explain or abridge a change' },
  explain: { schema: 'abridge.explanation/1', does: 'have your own agent explain a change, read-only' },
  file: { schema: 'abridge.tree/1', does: 'read a file as it is before or after the change' },
  search: { schema: 'abridge.tree/1', does: 'find text before or after the change' },
  propose: { schema: 'abridge.proposal/1', does: 'offer an edit plan to the reviewer' },
  mcp: { schema: 'mcp', does: 'serve evidence and comments to an agent, on standard streams' },
  status: { schema: 'abridge.status/1', does: 'say what is read, and list the open comments' },
  comments: { schema: 'abridge.comments/1', does: 'print the comments, as Markdown or for GitHub' },
  comment: { schema: 'abridge.thread/1', does: 'write, answer, resolve or reopen a comment' },
  mark: { schema: 'abridge.marked/1', does: 'mark a hunk or a file as read' },
  pulls: { schema: 'abridge.pulls/1', does: 'list the pull requests that wait for your review' },
  submit: { schema: 'abridge.submission/1', does: 'post your review to a pull request' },
  trace: { schema: 'abridge.trace/1', does: 'say which prompt and edit each hunk came from' },
  reads: { schema: 'skopos.report.v1', does: 'keep a ledger of what agents read, and report on it' },
  audit: { schema: 'abridge.audit/1', does: 'check what a change claims against what its code does' },
  'audit resume': { schema: 'abridge.audit/1', does: 'go on with an audit, or print its next packet' },
  'audit answer': { schema: 'abridge.audit/1', does: "read back the answer to an audit's packet" },
  'audit show': { schema: 'abridge.audit/1', does: 'print an audit again, offline' },
  'audit list': { schema: 'abridge.audits/1', does: 'list the audits, and say which are stale' },
  'audit forget': { schema: 'abridge.audit-forgotten/1', does: 'delete an audit' },
  'audit diff': { schema: 'resection diff, version 1', does: "compare two reports in resection's format, offline" },
  plan: { schema: 'abridge.forecast/1', does: 'forecast what a model would be sent, offline' },
  runs: { schema: 'abridge.runs/1', does: "list a model's earlier runs" },
  replay: { schema: 'abridge.reading/1', does: 'print an earlier run again, offline' },
  forget: { schema: 'abridge.forgotten/1', does: 'delete an earlier run' },
  capabilities: { schema: 'abridge.capabilities/1', does: 'list operations, schemas and backends' },
} as const;
export type OperationName = keyof typeof OPERATIONS;

type Support = 'supported' | 'best_effort';

interface BackendCapability {
  readonly name: BackendName;
  readonly availableIn: readonly ('command' | 'editor')[];
  readonly defaultModel: string | null;
  readonly abilities: Abilities;
  /** How well the backend can enforce each limit. */
  readonly enforces: Record<keyof typeof DEFAULT_LIMITS | 'outputTokens', Support | 'unsupported'>;
}

interface AgentCapability {
  readonly name: AgentName;
  readonly enforces: AgentRestrictions & { readonly seconds: 'supported' } & Record<'calls' | 'tokens', 'unsupported'>;
  readonly observes: Record<'version' | 'login' | 'coverage' | 'usage', boolean>;
  readonly notEnforced: readonly string[];
}

interface Capabilities {
  readonly schema: 'abridge.capabilities/1';
  readonly version: string;
  readonly operations: readonly { readonly name: string; readonly schema: string; readonly does: string }[];
  readonly errorSchema: 'abridge.error/1';
  readonly backends: readonly BackendCapability[];
  /** The agents that `explain` can run, whether they are installed or not. */
  readonly agents: readonly AgentCapability[];
  readonly defaultBudget: typeof DEFAULT_LIMITS;
  readonly limits: Readonly<Record<string, number>>;
}

export function describeCapabilities(): Capabilities {
  return {
    schema: 'abridge.capabilities/1',
    version,
    operations: Object.entries(OPERATIONS).map(([name, operation]) => ({ name, ...operation })),
    errorSchema: 'abridge.error/1',
    backends: [
      describeBackend('anthropic', PROTOCOLS.anthropic),
      describeBackend('openai', PROTOCOLS.openai),
      ...AGENT_NAMES.map((name) => describeBackend(name, { abilities: AGENT_ABILITIES })),
      describeBackend('vscode', { abilities: EDITOR_ABILITIES }),
    ],
    agents: AGENT_NAMES.map(describeAgent),
    defaultBudget: DEFAULT_LIMITS,
    limits: {
      diffBytes: DIFF_LIMIT.bytes,
      firstInventoryPageBytes: INVENTORY_BYTES.firstPage,
      inventoryPageBytes: INVENTORY_BYTES.page,
      evidencePageBytes: EVIDENCE_PAGE_BYTES,
      toolTextPageBytes: TEXT_PAGE_BYTES,
      treeAnswerBytes: TREE_ANSWER_BYTES,
      explainPacketBytes: MAX_PACKET_BYTES,
      explanationBytes: MAX_ANSWER_BYTES,
    },
  };
}

function describeAgent(name: AgentName): AgentCapability {
  const { restraints, notEnforced } = AGENTS[name];
  return {
    name,
    enforces: { ...restraints, seconds: 'supported', calls: 'unsupported', tokens: 'unsupported' },
    observes: { version: true, login: true, coverage: false, usage: false },
    notEnforced,
  };
}

function describeBackend(
  name: BackendName,
  { abilities, model }: { abilities: Abilities; model?: string },
): BackendCapability {
  return {
    name,
    availableIn: name === 'vscode' ? ['editor'] : ['command', 'editor'],
    defaultModel: model ?? null,
    abilities,
    enforces: {
      seconds: 'supported',
      calls: 'supported',
      attempts: abilities.seesAttempts ? 'supported' : 'best_effort',
      toolBytes: 'supported',
      // Tokens are reserved by an estimate before a call is sent.
      tokens: 'best_effort',
      outputTokens: abilities.limitsOutput ? 'supported' : 'unsupported',
    },
  };
}
