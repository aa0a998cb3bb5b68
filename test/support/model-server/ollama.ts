// What Ollama answers beside the OpenAI protocol.
export interface Ollama {
  readonly models: readonly string[];
  /** Older versions do not say it. */
  readonly context?: number;
  readonly loaded?: string[];
}

/** Returns undefined for a 404. */
export function answerAsOllama({ models, context, loaded = [] }: Ollama, path: string, body): object | undefined {
  if (path === '/api/tags') return { models: models.map((name) => ({ name })) };
  if (path === '/api/ps') return { models: loaded.map((name) => ({ name, context_length: context })) };
  const name = models.find((each) => [body?.model, `${body?.model}:latest`].includes(each));
  if (path !== '/api/generate' || !name) return undefined;
  loaded.push(name);
  return { model: name, done: true, done_reason: 'load' };
}
