// The editor's own language models, such as Copilot's.
import * as vscode from 'vscode';
import { errorMessage } from '../../../core/common/errors.ts';
import { truncate } from '../../../core/common/words.ts';
import {
  EDITOR_ABILITIES,
  ModelError,
  type Backend,
  type ModelErrorKind,
  type ModelReply,
  type ModelRequest,
  type ModelRoute,
  type ModelTurn,
  type SendOptions,
  type ToolCall,
} from '../../../platform/llm/backend.ts';
import { maxOutputTokens } from '../../../platform/llm/providers.ts';

const ERROR_KINDS: Readonly<Record<string, ModelErrorKind>> = {
  NoPermissions: 'auth',
  Blocked: 'auth',
  NotFound: 'not_found',
};
/** Copilot's own errors, by name. Every other request would meet them too. */
const SPENT_ALLOWANCES: Readonly<Record<string, string>> = {
  ChatQuotaExceeded: "Copilot's allowance is used up. Choose another model, or resume once it is renewed.",
  ChatRateLimited: 'Copilot is limiting the rate. Resume the run later.',
};
/** The editor takes no limit on an answer, so an endless one is ended here. */
const MAX_ANSWER_LENGTH = 2 ** 20;

export function toModelName({ vendor, id }: vscode.LanguageModelChat): string {
  return `${vendor}/${id}`;
}

/** Older editors do not pass a cancellation on to the provider once its answer has begun. */
export function describeCancelling({ backend }: ModelRoute): string[] {
  const isPassedOn = vscode.version.localeCompare('1.127', 'en', { numeric: true }) >= 0;
  return backend === 'vscode' && !isPassedOn
    ? ['Before VS Code 1.127, Cancel ends the run, but the provider still finishes the answers that it has begun.']
    : [];
}

export function createEditorBackend(model: vscode.LanguageModelChat, contextTokens: number | undefined): Backend {
  const outputTokens = maxOutputTokens(contextTokens ?? model.maxInputTokens);
  return {
    route: { backend: 'vscode', model: toModelName(model), endpoint: null },
    abilities: EDITOR_ABILITIES,
    contextTokens: contextTokens ?? model.maxInputTokens + outputTokens,
    outputTokens,
    send: (request, options) => send(model, request, options),
  };
}

async function send(
  model: vscode.LanguageModelChat,
  request: ModelRequest,
  { signal, quietMs }: SendOptions,
): Promise<ModelReply> {
  signal.throwIfAborted();
  const source = new vscode.CancellationTokenSource();
  let giveUp: (reason: unknown) => void = () => undefined;
  // A provider need not heed its token, so the wait ends here whatever it does.
  const givenUp = new Promise<never>((_, reject) => {
    giveUp = reject;
  });
  const onAbort = (): void => giveUp(signal.reason);
  const stalled = new ModelError('stalled', `The editor's model said nothing for ${quietMs / 1000} s.`);
  const quiet = setTimeout(() => giveUp(stalled), quietMs);
  signal.addEventListener('abort', onAbort);
  try {
    return await Promise.race([streamReply(model, request, source.token, () => quiet.refresh()), givenUp]);
  } finally {
    signal.removeEventListener('abort', onAbort);
    source.cancel();
    source.dispose();
    clearTimeout(quiet);
  }
}

async function streamReply(
  model: vscode.LanguageModelChat,
  { system, tools, turns }: ModelRequest,
  token: vscode.CancellationToken,
  onActivity: () => void,
): Promise<ModelReply> {
  // The editor has no system role.
  const messages = [vscode.LanguageModelChatMessage.User(system), ...turns.map(toMessage)];
  const options = { tools: [...tools], justification: 'Abridge asks about the change under review.' };
  let text = '';
  const calls: ToolCall[] = [];
  try {
    const { stream } = await model.sendRequest(messages, options, token);
    for await (const part of stream) {
      if (token.isCancellationRequested) break;
      onActivity();
      if (part instanceof vscode.LanguageModelTextPart) text += part.value;
      if (part instanceof vscode.LanguageModelToolCallPart)
        calls.push({ id: part.callId, name: part.name, input: part.input });
      if (text.length > MAX_ANSWER_LENGTH) return { stop: 'truncated', text: '', calls: [], tokens: undefined };
    }
  } catch (error) {
    const known = error instanceof vscode.LanguageModelError ? ERROR_KINDS[error.code] : undefined;
    const message = `The editor's model failed: ${truncate(errorMessage(error), 300).replace(/\.?$/, '.')}`;
    const spent = error instanceof Error ? SPENT_ALLOWANCES[error.name] : undefined;
    if (spent) throw new ModelError('rate_limited', message, { isFinal: true, advice: spent });
    throw new ModelError(known ?? 'unavailable', message, { mayBeBilled: !known });
  }
  return { stop: 'finished', text, calls, tokens: undefined };
}

function toMessage(turn: ModelTurn): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = vscode;
  if (turn.role === 'user') return Message.User(turn.text);
  if (turn.role === 'tools') {
    const results = turn.answers.map(
      ({ callId, text }) => new vscode.LanguageModelToolResultPart(callId, [new Text(text)]),
    );
    // Copilot's Auto model refuses a last message that has no text.
    return Message.User([...results, new Text('Those are the results of your calls.')]);
  }
  const calls = turn.calls.map(
    ({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, Object(input) as object),
  );
  return Message.Assistant([...(turn.text ? [new Text(turn.text)] : []), ...calls]);
}
