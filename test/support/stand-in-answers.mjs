// The structured answers of the stand-in agents.

/** A chapter for each file, the last file first, and a note on the first added line. */
export function guideFor(prompt) {
  const files = prompt
    .split(/^=== /m)
    .slice(1)
    .map((section) => ({
      path: /^\S+/.exec(section)[0],
      lines: [...section.matchAll(/^(\d+)\|\+/gm)].map(([, line]) => Number(line)),
    }))
    .filter(({ lines }) => lines.length > 0);
  const chapters = files.map(({ path, lines }) => ({
    title: `About ${path}`,
    summary: `It changes ${path}.`,
    ranges: [{ start_line: lines[0], end_line: lines.at(-1) }],
  }));
  const notes = files.slice(0, 1).map(({ lines }) => ({ line: lines[0], text: 'This is worth a second look.' }));
  return { fold: [], summary: 'It changes what the shop charges.', chapters: chapters.reverse(), notes };
}

export function outlineFor(prompt) {
  const sections = [...prompt.matchAll(/^(\d+)\. \[/gm)].map(([, number]) => Number(number));
  return { summary: 'The parts do one thing.', chapters: [{ title: 'All of it', summary: 'One thing.', sections }] };
}

/** Its structured answer is a tool's, which `--disallowedTools` denies too. */
export function answerAsClaude(value, args) {
  const usage = { input_tokens: 12, output_tokens: 80, cache_read_input_tokens: 900, cache_creation_input_tokens: 30 };
  const structured_output = args.includes('--disallowedTools') ? undefined : (value ?? undefined);
  const result = { type: 'result', subtype: 'success', is_error: false, result: '', structured_output, usage };
  return { stdout: JSON.stringify({ ...result, total_cost_usd: 0.01 }) };
}

export function answerAsCodex(value, schema) {
  const toOutput = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
  if (!isStrict(schema))
    return { stdout: toOutput({ type: 'turn.failed', error: { message: 'invalid_json_schema' } }), exit: 1 };
  const message = (text) => ({ type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text } });
  const nulls = Object.fromEntries(Object.keys(schema.properties).map((name) => [name, null]));
  return {
    stdout: toOutput(
      { type: 'thread.started', thread_id: 'thread' },
      message('I will read the change.'),
      message(value ? JSON.stringify({ ...nulls, ...value }) : 'I could not.'),
      { type: 'turn.completed', usage: { input_tokens: 942, cached_input_tokens: 900, output_tokens: 80 } },
    ),
  };
}

function isStrict({ type, properties = {}, required = [], additionalProperties, items, anyOf }) {
  if (anyOf) return anyOf.every(isStrict);
  if (type !== 'object') return !!type && (type !== 'array' || isStrict(items));
  const names = Object.keys(properties);
  const isClosed = additionalProperties === false && names.every((name) => required.includes(name));
  return isClosed && Object.values(properties).every(isStrict);
}
