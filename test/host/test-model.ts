// A language model registered with the editor, which answers from a script.
import * as vscode from 'vscode';
import { standInModel } from '../support/stand-in-model.ts';

export const TEST_MODEL = 'abridge-test/scripted';

const INFORMATION = {
  id: 'scripted',
  name: 'Scripted',
  family: 'scripted',
  version: '1',
  maxInputTokens: 100_000,
  maxOutputTokens: 16_000,
  capabilities: { toolCalling: true },
};

const joinText = (parts) => parts.map((part) => part.value ?? '').join('');
const readBrief = (messages) => joinText(messages[1].content);

/** Before 1.127 the editor keeps a late cancel from the provider, so tokens are watched where they are handed in. */
function watchTokens(sent) {
  const { selectChatModels } = vscode.lm;
  vscode.lm.selectChatModels = async (selector) =>
    (await selectChatModels(selector)).map((chat) => ({
      ...chat,
      sendRequest(messages, options, token) {
        sent.push({ brief: readBrief(messages), token });
        return chat.sendRequest(messages, options, token);
      },
    }));
  return { dispose: () => Object.assign(vscode.lm, { selectChatModels }) };
}

/** Its `script` takes a request, and throws or gives `{ calls }` or `{ fault: 'stall' }`, which never ends. */
export function registerTestModel() {
  const model = { script: standInModel, requests: [], sent: [] };
  const registration = vscode.lm.registerLanguageModelChatProvider('abridge-test', {
    provideLanguageModelChatInformation: () => [INFORMATION],
    provideTokenCount: async () => 1,
    async provideLanguageModelChatResponse(_, messages, { tools }, progress) {
      // Copilot's Auto model does this.
      if (joinText(messages.at(-1).content).trim() === '') throw new Error('The last message has no text.');
      const parts = messages.flatMap(({ content }) => content);
      const request = {
        brief: readBrief(messages),
        tools: tools.map(({ name }) => name),
        calls: parts.filter((part) => part instanceof vscode.LanguageModelToolCallPart),
        answers: parts
          .filter((part) => part instanceof vscode.LanguageModelToolResultPart)
          .map(({ callId, content }) => ({ callId, text: joinText(content) })),
      };
      const id = model.requests.push(request);
      const { calls, fault } = await model.script(request);
      progress.report(new vscode.LanguageModelTextPart('Reading it.'));
      if (fault === 'stall') await new Promise(() => undefined);
      for (const [index, { name, input }] of calls.entries())
        progress.report(new vscode.LanguageModelToolCallPart(`call-${id}-${index}`, name, input));
    },
  });
  const all = vscode.Disposable.from(registration, watchTokens(model.sent));
  return Object.assign(model, { dispose: () => all.dispose() });
}
