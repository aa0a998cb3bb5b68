import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { signalOf } from '../../abridge/vscode/signal.ts';
import { TOOLS } from '../tools/index.ts';
import { editorToolName } from '../tools/manifest.ts';
import type { ToolHosts } from './tool-hosts.ts';

export function chatTool(name: string, desks: ToolHosts): vscode.LanguageModelTool<unknown> {
  const tool = TOOLS.find((each) => editorToolName(each) === name) ?? refuse(`Abridge has no tool named ${name}.`);
  return {
    prepareInvocation: () => ({ invocationMessage: `Abridge: ${tool.title}` }),
    async invoke({ input }, token) {
      const { text, isError } = await tool.call(input, desks.for('Chat', signalOf(token)));
      if (isError) throw new Error(text);
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
    },
  };
}
