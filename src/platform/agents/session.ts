// Runs the user's agent afresh, with its own login, in an empty folder that holds no settings.
import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { Refusal, refuse } from '../../core/common/errors.ts';
import { runAgent, type AgentCall, type AgentExit, type AgentLaunch } from './agent-process.ts';
import { AGENTS, type AgentLogin, type AgentName, type AgentProfile } from './agents.ts';
import { refuseIfInsideAgent, requireInstalled, requireLogin, requireVersion } from './readiness.ts';

export interface AgentHost {
  readonly env: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
  readonly log?: (line: string) => void;
}

interface AgentQuestion extends AgentCall {
  /** The JSON Schema that the answer has to follow. */
  readonly schema?: object;
  readonly signal?: AbortSignal;
}

/** This is the only text from the user that goes on a command line. */
const MODEL_NAME = /^\w[\w.:/@[\]-]{0,199}$/;

export class AgentSession {
  /** The features that this version of the agent turned out not to have. */
  private readonly absentFeatures = new Set<string>();

  private constructor(
    readonly agent: AgentProfile,
    private readonly launch: Omit<AgentLaunch, 'folder'>,
    private readonly model: string | undefined,
    private readonly host: AgentHost,
    readonly facts: { version: string | null; login: AgentLogin; keysHeldBack: readonly string[] },
  ) {}

  /** Refuses unless the agent is installed, recent enough and logged in. Nothing is sent. */
  static async open(
    name: AgentName,
    { model, workingFolder }: { readonly model?: string; readonly workingFolder: string },
    host: AgentHost,
  ): Promise<AgentSession> {
    refuseIfInsideAgent(host.env);
    if (model !== undefined && !MODEL_NAME.test(model))
      refuse("The model cannot be used. A model's name starts with a letter or a digit, and holds those and _.:/@[]-");
    const agent = AGENTS[name];
    const { program, env, keysHeldBack } = requireInstalled(name, host.env, workingFolder);
    // Building the arguments reads the agent's settings, which may be a reason to refuse.
    agent.args({ model, env });
    const facts = await inEmptyFolder({ program, env, signal: host.signal }, async (launch) => ({
      version: await requireVersion(agent, launch),
      login: await requireLogin(agent, launch, keysHeldBack),
      keysHeldBack,
    }));
    return new AgentSession(agent, { program, env }, model, host, facts);
  }

  /** An agent rejects a flag before it reads its prompt, so nothing has been spent when this throws. */
  ask({ schema, signal = this.host.signal, ...call }: AgentQuestion): Promise<AgentExit> {
    const { agent, model, absentFeatures } = this;
    return inEmptyFolder({ ...this.launch, signal }, async (launch) => {
      const answering = schema && agent.answering(schema);
      for (const [name, text] of Object.entries(answering?.files ?? {}))
        await fs.writeFile(path.join(launch.folder, name), text);
      for (;;) {
        const args = agent.args({ model, env: launch.env, absentFeatures, output: answering?.args });
        this.host.log?.(`${launch.program} ${args.join(' ')}`);
        const exit = await runAgent(launch, args, call);
        const rejection = exit.exitCode ? agent.unknownFlag.exec(exit.stderr)?.[0].trim() : undefined;
        if (!rejection) return exit;
        const feature = agent.optionalFeatures.find((name) => rejection.endsWith(` ${name}`) && args.includes(name));
        if (!feature) throw this.refuseVersion(rejection);
        absentFeatures.add(feature);
      }
    });
  }

  private refuseVersion(said: string): Refusal {
    const { title } = this.agent;
    const cause = `${title} ${this.facts.version ?? 'of an unknown version'} cannot be held to read-only, so it was not asked.`;
    const next = `Update ${title} if it is old, and Abridge if it is not.`;
    return new Refusal('capability_unavailable', `${cause} It said "${said}". ${next}`);
  }
}

async function inEmptyFolder<T>(
  launch: Omit<AgentLaunch, 'folder'>,
  use: (launch: AgentLaunch) => Promise<T>,
): Promise<T> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'abridge-agent-'));
  try {
    return await use({ ...launch, folder, env: { ...launch.env, PWD: folder } });
  } finally {
    // Windows can hold a folder for a moment after its process has gone, which must not cost the answer.
    await fs.rm(folder, { recursive: true, force: true, maxRetries: 5 }).catch(() => undefined);
  }
}
