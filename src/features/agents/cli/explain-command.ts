import { escapeForTerminal } from '../../../core/diff/escape.ts';
import { print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import type { Handler } from '../../abridge/cli/local.ts';
import { toJson } from '../../reading/json.ts';
import { agentNameSchema } from '../explain/agent.ts';
import { AGENTS } from '../explain/agents.ts';
import { explain as explainSubject } from '../explain/explain.ts';
import { refuseIfInsideAgent } from '../explain/nesting.ts';
import { describeExplanation, explanationLabel } from '../explain/text.ts';
import { packetAsAsked } from './evidence-commands.ts';

/** It prints at the end, since only the exit code tells an agent's answer from its error. */
export const explain: Handler = async (options, host) => {
  // Before the selection, which could wait on the agent's own input.
  refuseIfInsideAgent(host.env);
  const agent = agentNameSchema.parse(options.agent);
  const { model, question, maxSeconds } = options;
  const { subject, request } = await packetAsAsked(options, host);
  const onSend = (): void => say(`Asking ${AGENTS[agent].title}…`);
  const explanation = await explainSubject(subject, { ...request, agent, model, question, maxSeconds, onSend }, host);
  const { text, receipt } = explanation;
  sayInPassing('');
  if (options.json) await print(toJson(explanation));
  else if (text)
    await print(`${explanationLabel(receipt)}\n\n${text.trimEnd().split('\n').map(escapeForTerminal).join('\n')}\n`);
  describeExplanation(receipt).forEach(say);
  return receipt.outcome;
};
