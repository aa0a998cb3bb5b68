/** Undefined unless the text is whole JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A call with no arguments is streamed as no text at all. */
export function parseToolInput(text: string): unknown {
  return text.trim() === '' ? {} : parseJson(text);
}

/** Both protocols take only an object as the input of an earlier call. */
export function replayableInput(input: unknown): object {
  return typeof input === 'object' && input !== null && !Array.isArray(input) ? input : {};
}

/** Half of a surrogate pair, as is left when text is cut, makes a server refuse the whole request. */
export function wellFormed<Body extends object>(body: Body): Body {
  const mend = (_name: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\ufffd') : value;
  return JSON.parse(JSON.stringify(body, mend)) as Body;
}
