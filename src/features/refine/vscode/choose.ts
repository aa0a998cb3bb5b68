// Leads from no settings at all to a model that can be called.
import os from 'node:os';
import * as vscode from 'vscode';
import { errorMessage, Refusal } from '../../../core/common/errors.ts';
import { AGENTS, listInstalledAgents } from '../../../platform/agents/agents.ts';
import type { AgentHost } from '../../../platform/agents/session.ts';
import { createAgentBackend, isAgentName } from '../../../platform/llm/agent-backend.ts';
import type { Backend, BackendInfo, BackendName } from '../../../platform/llm/backend.ts';
import { findLocalOllama } from '../../../platform/llm/ollama.ts';
import {
  createProvider,
  inspectProvider,
  parseEndpoint,
  PROTOCOLS,
  type ProviderName,
} from '../../../platform/llm/providers.ts';
import { listLocalFolders, requireTrust } from '../../abridge/vscode/workbench/git.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import type { ModelAccess } from './access.ts';
import { createEditorBackend, toModelName } from './editor-backend.ts';
import { readModelSettings, saveModelChoice, type ModelChoice } from './settings.ts';

export interface ChosenModel {
  readonly facts: BackendInfo;
  readonly connect: () => Promise<Backend>;
}

type BackendItem = vscode.QuickPickItem & { readonly choose?: () => Promise<ModelChoice | undefined> };

const LOCAL_ENDPOINT = 'http://localhost:11434/v1';

/** Returns the configured model, after asking for whatever is missing. Resolves to undefined if the user backs out. */
export async function ensureModel(
  access: ModelAccess,
  folder: string | null,
  host: AgentHost,
): Promise<ChosenModel | undefined> {
  const before = readModelSettings();
  const isChosen = before.backend && (before.model ?? (before.backend !== 'vscode' && before.backend !== 'openai'));
  if (!isChosen && !(await chooseModel(access, before.backend))) return undefined;

  const { backend, model, endpoint, contextTokens, workspaceId } = readModelSettings();
  if (backend === undefined) return undefined;
  if (isAgentName(backend)) {
    requireTrust('An agent is not run in an untrusted workspace. Trust it, or choose another model.');
    const workingFolder = folder ?? listLocalFolders()[0] ?? os.homedir();
    const agent = createAgentBackend({ backend, model, contextTokens, workingFolder }, host);
    return { facts: agent, connect: () => agent.connect() };
  }
  if (backend === 'vscode') {
    const found = (await vscode.lm.selectChatModels()).find((each) =>
      [toModelName(each), each.id].includes(model ?? ''),
    );
    const next = 'Sign in to its provider, or run "Abridge: Choose Model".';
    if (!found) throw new Refusal('capability_unavailable', `The editor has no model ${model} at present. ${next}`);
    const facts = createEditorBackend(found, contextTokens);
    return { facts, connect: () => Promise.resolve(facts) };
  }
  const provider = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Abridge: reaching the model' },
    () => inspectProvider({ backend, model, endpoint, contextTokens, workspaceId }, host.signal),
  );
  if (provider.needsKey && !(await access.getKey(provider)) && !(await access.askForKey(provider))) return undefined;
  return { facts: provider, connect: async () => provider.connect(await access.getKey(provider)) };
}

/** No setting changes unless every step is answered. */
export async function chooseModel(access: ModelAccess, known?: BackendName): Promise<boolean> {
  const options = {
    title: 'Abridge: which model should be used?',
    placeHolder: 'Nothing is sent before you have seen a forecast and agreed',
  };
  const choose =
    known === 'vscode'
      ? chooseEditorModel
      : known === 'openai'
        ? (): Promise<ModelChoice | undefined> => chooseProvider(known, access)
        : (await vscode.window.showQuickPick(listBackends(access), options))?.choose;
  const choice = await choose?.();
  if (choice) await saveModelChoice(choice);
  return !!choice;
}

/** What is on this machine already comes first. Looking starts no program and sends no code. */
async function listBackends(access: ModelAccess): Promise<BackendItem[]> {
  const [editorModels, ollama] = await Promise.all([vscode.lm.selectChatModels(), findLocalOllama(process.env)]);
  const editor = {
    label: "The editor's models",
    detail: 'Such as those of GitHub Copilot. No key is needed.',
    choose: chooseEditorModel,
  };
  const ready: BackendItem[] = [
    ...(editorModels.length > 0 ? [editor] : []),
    ...listInstalledAgents(process.env, listLocalFolders()[0]).map((backend) => ({
      label: AGENTS[backend].title,
      detail: "Your installed agent, with its own login and under its maker's terms. No key is needed.",
      choose: () => Promise.resolve({ backend }),
    })),
    ...(ollama?.models ?? []).map((model) => ({
      label: inertLabel(`Ollama: ${model}`),
      choose: () => Promise.resolve({ backend: 'openai' as const, model, endpoint: ollama?.endpoint }),
    })),
  ];
  const separator = (label: string): BackendItem => ({ label, kind: vscode.QuickPickItemKind.Separator });
  return [
    ...(ready.length > 0 ? [separator('on this machine'), ...ready, separator('to set up')] : []),
    { label: 'Anthropic', detail: 'Claude, with your API key.', choose: () => chooseProvider('anthropic', access) },
    {
      label: 'An OpenAI-compatible server',
      detail: 'OpenAI, Gemini, DeepSeek, a gateway or a local server.',
      choose: () => chooseProvider('openai', access),
    },
    ...(editorModels.length > 0 ? [] : [editor]),
  ];
}

async function chooseEditorModel(): Promise<ModelChoice | undefined> {
  const models = await vscode.lm.selectChatModels();
  if (models.length === 0) {
    const next = 'Sign in to GitHub Copilot or another provider, or choose a backend that takes a key.';
    throw new Refusal('capability_unavailable', `The editor has no language model. ${next}`);
  }
  const items = models.map((each) => ({
    label: inertLabel(each.name),
    description: inertLabel(toModelName(each)),
    model: toModelName(each),
  }));
  const picked = await vscode.window.showQuickPick(items, { title: "Abridge: which of the editor's models?" });
  return picked && { backend: 'vscode', model: picked.model };
}

async function chooseProvider(backend: ProviderName, access: ModelAccess): Promise<ModelChoice | undefined> {
  const settings = readModelSettings();
  const current = (settings.backend ?? backend) === backend ? settings : undefined;
  let endpoint = current?.endpoint;
  if (backend === 'openai') {
    const prompt = `Ollama's is ${LOCAL_ENDPOINT}, and OpenAI's is ${PROTOCOLS.openai.endpoint}.`;
    endpoint = await askForText('Endpoint', prompt, endpoint ?? LOCAL_ENDPOINT, parseEndpoint);
    if (endpoint === undefined) return undefined;
  }
  const prompt = 'Its name, as the server knows it. It has to support tools.';
  const model = await askForText('Model', prompt, current?.model ?? PROTOCOLS[backend].model);
  if (model === undefined || !(await access.askForKey(createProvider({ backend, model, endpoint })))) return undefined;
  return { backend, endpoint, model: model === PROTOCOLS[backend].model ? undefined : model };
}

async function askForText(
  title: string,
  prompt: string,
  value = '',
  check?: (text: string) => unknown,
): Promise<string | undefined> {
  const validateInput = (text: string): string | undefined => {
    try {
      check?.(text.trim());
      return text.trim() === '' ? 'This cannot be empty.' : undefined;
    } catch (error) {
      return inertLabel(errorMessage(error));
    }
  };
  const options = { title: `Abridge: ${title}`, prompt, value, validateInput, ignoreFocusOut: true };
  return (await vscode.window.showInputBox(options))?.trim();
}
