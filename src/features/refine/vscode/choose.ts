// Leads from no settings at all to a model that can be called.
import * as vscode from 'vscode';
import { errorMessage, Refusal } from '../../../core/common/errors.ts';
import type { Backend, BackendInfo, BackendName } from '../../../platform/llm/backend.ts';
import { createProvider, parseEndpoint, PROTOCOLS, type ProviderName } from '../../../platform/llm/providers.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import type { ModelAccess } from './access.ts';
import { createEditorBackend, toModelName } from './editor-backend.ts';
import { readModelSettings, saveModelChoice, type ModelChoice } from './settings.ts';

export interface ChosenModel {
  readonly facts: BackendInfo;
  readonly connect: () => Promise<Backend>;
}

const BACKENDS: readonly (vscode.QuickPickItem & { readonly backend: BackendName })[] = [
  { backend: 'vscode', label: "The editor's models", detail: 'Such as those of GitHub Copilot. No key is needed.' },
  { backend: 'anthropic', label: 'Anthropic', detail: 'Claude, with your API key.' },
  {
    backend: 'openai',
    label: 'An OpenAI-compatible server',
    detail: 'Ollama or llama.cpp, which keep your code on this machine, or a hosted one.',
  },
];
const LOCAL_ENDPOINT = 'http://localhost:11434/v1';

/** Returns the configured model, after asking for whatever is missing. Resolves to undefined if the user backs out. */
export async function ensureModel(access: ModelAccess): Promise<ChosenModel | undefined> {
  const before = readModelSettings();
  const isChosen = before.backend === 'anthropic' || (before.backend && before.model);
  if (!isChosen && !(await chooseModel(access, before.backend))) return undefined;

  const { backend, model, endpoint, contextTokens } = readModelSettings();
  if (backend === undefined) return undefined;
  if (backend === 'vscode') {
    const found = (await vscode.lm.selectChatModels()).find((each) =>
      [toModelName(each), each.id].includes(model ?? ''),
    );
    const next = 'Sign in to its provider, or run "Abridge: Choose Model".';
    if (!found) throw new Refusal('capability_unavailable', `The editor has no model ${model} at present. ${next}`);
    const facts = createEditorBackend(found, contextTokens);
    return { facts, connect: () => Promise.resolve(facts) };
  }
  const provider = createProvider({ backend, model, endpoint, contextTokens });
  if (provider.needsKey && !(await access.getKey(provider)) && !(await access.askForKey(provider))) return undefined;
  return { facts: provider, connect: async () => provider.connect(await access.getKey(provider)) };
}

/** No setting changes unless every step is answered. */
export async function chooseModel(access: ModelAccess, known?: BackendName): Promise<boolean> {
  const options = {
    title: 'Abridge: which model should be used?',
    placeHolder: 'Nothing is sent before you have seen a forecast and agreed',
  };
  const backend = known ?? (await vscode.window.showQuickPick(BACKENDS, options))?.backend;
  const choice = backend && (await (backend === 'vscode' ? chooseEditorModel() : chooseProvider(backend, access)));
  if (choice) await saveModelChoice(choice);
  return !!choice;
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
