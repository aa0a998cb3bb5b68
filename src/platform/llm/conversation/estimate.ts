// Tokens, before any provider has counted them. Code runs at three to four bytes a token, so this errs high.
import type { ModelRequest, Reply } from '../backend.ts';

export const BYTES_PER_TOKEN = 3;
/** What a provider adds around messages and tools. */
const FRAMING_TOKENS = 300;

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function tokensInRequest({ system, tools, turns }: Omit<ModelRequest, 'outputTokens'>): number {
  const texts = turns.map((turn) => {
    if (turn.role === 'tools') return turn.answers.map(({ text }) => text).join('');
    return turn.role === 'user' ? turn.text : JSON.stringify(turn.native ?? [turn.text, turn.calls]);
  });
  return FRAMING_TOKENS + tokensIn(system + JSON.stringify(tools) + texts.join(''));
}

export function tokensInReply({ text, calls }: Reply): number {
  return tokensIn(text + JSON.stringify(calls));
}
