// The flags that choose a model and bound what it may spend.
import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';
import { formatNumber } from '../../../core/common/words.ts';
import { BACKEND_NAMES, backendNameSchema } from '../../../platform/llm/backend.ts';
import {
  contextTokensSchema,
  DEFAULT_LIMITS,
  DEFAULT_PARALLEL,
  DEFAULT_QUIET_SECONDS,
  DIMENSIONS,
  LIMIT_NAMES,
  limitSchema,
  parallelSchema,
  secondsSchema,
} from '../../../platform/llm/conversation/limits.ts';
import { AGENT_NAMES, agentNameSchema } from '../../agents/explain/agent.ts';
import { MAX_QUESTION_LENGTH } from '../prepare.ts';

export const modelOptionsSchema = z.object({
  backend: backendNameSchema.optional(),
  agent: agentNameSchema.optional(),
  model: z.string().optional(),
  endpoint: z.string().optional(),
  question: z.string().optional(),
  neverSend: z.array(z.string()).default([]),
  maxSeconds: z.number().optional(),
  maxCalls: z.number().optional(),
  maxAttempts: z.number().optional(),
  maxToolBytes: z.number().optional(),
  maxTokens: z.number().optional(),
  maxQuietSeconds: z.number().optional(),
  parallel: z.number().optional(),
  contextTokens: z.number().optional(),
  cache: z.boolean().default(true),
  resume: z.boolean().default(false),
});
export type ModelOptions = z.infer<typeof modelOptionsSchema>;

export const MODEL_GROUP = 'With a model:';

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, text(1000)(value)];
}

function text(most: number): (value: string) => string {
  return (value) => {
    if (value.trim() === '' || value.length > most)
      throw new InvalidArgumentError(`Give 1 to ${formatNumber(most)} characters.`);
    return value;
  };
}

function amount(schema: z.ZodNumber, wanted: string): (value: string) => number {
  return (value) => {
    const result = schema.safeParse(value.trim() === '' ? NaN : Number(value));
    if (!result.success) throw new InvalidArgumentError(`Give ${wanted}.`);
    return result.data;
  };
}

const seconds = amount(secondsSchema, 'a number of seconds above 0, up to a day');

export function addAgentOptions(command: Command): Command {
  return command
    .addOption(new Option('--agent <name>', 'the agent command to run').choices(AGENT_NAMES).makeOptionMandatory())
    .option('--model <name>', "the model; the agent's default unless given", text(200))
    .option('--question <text>', 'what you want to know', text(MAX_QUESTION_LENGTH))
    .option('--max-seconds <n>', `how long the agent may take (${DEFAULT_LIMITS.seconds})`, seconds);
}

export function addBackendOptions(command: Command, purpose: string): Command {
  command
    .optionsGroup(MODEL_GROUP)
    .addOption(new Option('--backend <name>', purpose).choices(BACKEND_NAMES))
    .option('--model <name>', "the model; anthropic's default is claude-sonnet-5-6", text(200))
    .option('--endpoint <url>', "another server that speaks the backend's protocol");
  for (const dimension of DIMENSIONS) {
    const { flag, label } = LIMIT_NAMES[dimension];
    const parse = dimension === 'seconds' ? seconds : amount(limitSchema, 'a whole number, 0 or more');
    command.option(`${flag} <n>`, `${label} for the whole request (${formatNumber(DEFAULT_LIMITS[dimension])})`, parse);
  }
  return command
    .option('--max-quiet-seconds <n>', `how long an answer may stall (${DEFAULT_QUIET_SECONDS})`, seconds)
    .option(
      '--context-tokens <n>',
      "the size of the model's context",
      amount(contextTokensSchema, 'a whole number, 4000 or more'),
    );
}

export function addModelOptions(command: Command): Command {
  return addBackendOptions(command, 'send what the rules leave to a model')
    .option('--question <text>', 'what you want to know; lines that bear on it stay', text(MAX_QUESTION_LENGTH))
    .option('--never-send <glob>', 'keep these files from the model and its tools', collect)
    .option(
      '--parallel <n>',
      `partitions sent at once (${DEFAULT_PARALLEL})`,
      amount(parallelSchema, 'a whole number from 1 to 16'),
    )
    .option('--no-cache', 'reuse no earlier plan')
    .option('--resume', 'go on with the stopped run of this change, on what is left of its budget');
}
