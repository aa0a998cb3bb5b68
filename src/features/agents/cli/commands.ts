// The commands by which an agent takes part in a review.
import fs from 'node:fs';
import path from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { refuse } from '../../../core/common/errors.ts';
import { escapeLabel } from '../../../core/diff/escape.ts';
import { decodeSavedFile } from '../../../core/diff/text.ts';
import { parsePlanJson } from '../../../core/plan/read-plan.ts';
import { DEFAULT_LIMITS } from '../../../platform/llm/conversation/limits.ts';
import { readInput } from '../../../platform/terminal/input.ts';
import { joinLines, print, say } from '../../../platform/terminal/output.ts';
import {
  addJson,
  collect,
  type CliCommand,
  type CommandHost,
  type CommandOutcome,
  type JsonOption,
} from '../../abridge/cli/command.ts';
import { toJson } from '../../reading/json.ts';
import { parseModelName, parseQuestion, parseSeconds } from '../../refine/cli/model.ts';
import { describeCapabilities } from '../capabilities.ts';
import { maskSubject } from '../evidence/subject.ts';
import { AGENT_NAMES, AGENTS } from '../../../platform/agents/agents.ts';
import { explain, type ExplainRequest } from '../explain/explain.ts';
import { describeExplanation, explanationLabel } from '../explain/explanation.ts';
import { refuseIfInsideAgent } from '../../../platform/agents/readiness.ts';
import { proposePlan } from '../proposals.ts';
import { describeEffect } from '../text.ts';
import {
  addPacketOptions,
  addSnapshot,
  escapeLines,
  preparePacket,
  selectSubject,
  type PacketOptions,
  type SnapshotOptions,
} from './evidence.ts';

type ExplainOptions = PacketOptions & Pick<ExplainRequest, 'agent' | 'model' | 'question' | 'maxSeconds'>;
type ProposeOptions = SnapshotOptions & { readonly plan: string; readonly as?: string };
type McpOptions = { readonly folder?: string[]; readonly neverSend?: string[] };

const UNNAMED = 'unnamed';

export function addExplainCommand(program: CliCommand): void {
  program
    .operation('explain', 'It starts afresh, on its own login, and is sent the packet.')
    .addOption(new Option('--agent <name>', 'the agent command to run').choices(AGENT_NAMES).makeOptionMandatory())
    .option('--model <name>', "the model; the agent's default unless given", parseModelName)
    .option('--question <text>', 'what you want to know', parseQuestion)
    .option('--max-seconds <n>', `how long the agent may take (${DEFAULT_LIMITS.seconds})`, parseSeconds)
    .use(addPacketOptions)
    .handle(async (host, revision: string | undefined, options: ExplainOptions) => {
      // This check comes first, because the selection could wait on the calling agent's standard input.
      refuseIfInsideAgent(host.env);
      const { agent, model, question, maxSeconds } = options;
      const { subject, request } = await preparePacket(revision, options, host, 'mechanical');
      const onSend = (): void => say(`Asking ${AGENTS[agent].title}…`);
      // The text is not streamed, because only the agent's exit code tells its answer from its error.
      const explanation = await explain(subject, { ...request, agent, model, question, maxSeconds, onSend }, host);
      const { text, receipt } = explanation;
      if (options.json) await print(toJson(explanation));
      else if (text) await print(`${explanationLabel(receipt)}\n\n${escapeLines(text.trimEnd())}\n`);
      describeExplanation(receipt).forEach(say);
      return receipt.outcome;
    });
}

export function addAgentCommands(program: CliCommand): void {
  program
    .operation('propose', 'It folds nothing until they apply it.')
    .use(addSnapshot)
    .requiredOption('--plan <file>', 'an edit plan, or - for standard input')
    .addOption(createAgentNameOption())
    .use(addJson)
    .handle(propose);

  program
    .operation('mcp')
    .option('--folder <path>', 'a repository to serve; the working folder unless given', collect)
    .option('--never-send <glob>', 'withhold these files', collect)
    .handle(serveMcp);

  program.operation('capabilities').use(addJson).handle(printCapabilities);
}

export function createAgentNameOption(): Option {
  return new Option('--as <name>', "an agent's name; the words are then shown as that agent's").argParser((name) => {
    if (/^\S.{0,79}$/.test(name)) return name;
    throw new InvalidArgumentError('Give a name of 1 to 80 characters.');
  });
}

async function propose(host: CommandHost, options: ProposeOptions): Promise<CommandOutcome> {
  const plan = parsePlanJson(decodeSavedFile(await readInput(options.plan, 'plan', host.signal)));
  const subject = await maskSubject(
    await selectSubject(undefined, options, host),
    { workingFolder: process.cwd() },
    host,
  );
  const proposal = await proposePlan(subject, plan, options.as ?? UNNAMED, host);
  const restored = proposal.putBack.map(({ guard, diffLines }) => {
    const ranges = diffLines.map((range) => [...new Set(range)].join('-'));
    return `Put back, as ${guard}: ${ranges.join(', ')}`;
  });
  const lines = [
    `Proposed. It ${describeEffect(proposal.lines.folded)} if the reviewer applies it in the editor.`,
    ...restored,
    ...proposal.repairs.map((repair) => `Repaired ${repair}.`),
  ];
  await print(options.json ? toJson(proposal) : joinLines(lines.map(escapeLabel)));
  return 'complete';
}

async function serveMcp({ onProgress, ...host }: CommandHost, options: McpOptions): Promise<CommandOutcome> {
  const folders = (options.folder ?? ['.']).map((folder) => path.resolve(folder));
  for (const folder of folders)
    if (!fs.existsSync(folder)) refuse(`The folder ${folder} does not exist. Check the path.`);
  const neverSend = (options.neverSend ?? []).flatMap((glob) =>
    path.isAbsolute(glob) ? folders.map((folder) => path.relative(folder, glob).replaceAll(path.sep, '/')) : glob,
  );
  if (process.stdin.isTTY) say('Serving MCP on standard input and output. An agent starts this; Ctrl+C ends it.');
  const { serveOverStdio } = await import('../mcp-server.ts');
  await serveOverStdio(
    ({ client, signal }) => ({
      agent: client?.trim() || UNNAMED,
      folders: () => Promise.resolve(folders),
      createHost: () => ({ ...host, signal: AbortSignal.any([signal, host.signal]) }),
      neverSend: () => neverSend,
    }),
    host.signal,
  );
  return 'complete';
}

async function printCapabilities(_host: CommandHost, { json }: JsonOption): Promise<CommandOutcome> {
  const all = describeCapabilities();
  const operations = all.operations.map(({ name, schema, does }) => `  ${name.padEnd(13)}${schema.padEnd(24)}${does}`);
  const backends = all.backends.map(({ name, availableIn, enforces, abilities }) =>
    formatRunner(name, `in the ${availableIn.join(' and the ')}; reports usage ${abilities.reportsUsage}`, enforces),
  );
  const agents = all.agents.map(({ name, enforces }) =>
    formatRunner(name, 'for explain; coverage and usage are not observed', enforces),
  );
  const lines = [
    `Abridge ${all.version}`,
    'Operations:',
    ...operations,
    'Backends:',
    ...backends,
    'Agents:',
    ...agents,
  ];
  await print(json ? toJson(all) : joinLines(lines));
  return 'complete';
}

function formatRunner(name: string, facts: string, enforces: Readonly<Record<string, string>>): string {
  const weak = Object.entries(enforces).filter(([, support]) => support !== 'supported');
  const exceptions = weak.map(([limit, support]) => `${limit} ${support}`).join(', ');
  return `  ${name.padEnd(13)}${facts}; enforces every limit but: ${exceptions}`.replaceAll('_', ' ');
}
