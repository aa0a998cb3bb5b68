import { textsOf } from './fields.ts';

const INJECTED_TAGS =
  /<(system-reminder|ide_[a-z_]{1,30}|local-command-[a-z]{1,10}|bash-(?:input|stdout|stderr)|(?:task|agent|bash)-notification|user-prompt-submit-hook|teammate-message|command-message)\b[^<>]{0,200}>[^]*?(?:<\/\1>|$)/g;
const NOT_A_PERSON =
  /^\s*(?:\[Request interrupted by user|This session is being continued from a previous|Caveat: The messages below|Stop hook feedback:|<(?:task|agent|bash)-notification>)/;

export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end);
}

/** What a person typed, of all that Claude Code sends in their name. */
export function wordsOf(content: unknown): string {
  const parts = textsOf(content).map((part) => {
    if (NOT_A_PERSON.test(part)) return '';
    const command = /^\s*<command-/.test(part) ? tagged(part, 'command-name') : undefined;
    return command ? `${command} ${tagged(part, 'command-args') ?? ''}` : part.replace(INJECTED_TAGS, '');
  });
  return parts
    .map((part) => part.trim())
    .filter((part) => part !== '')
    .join('\n');
}
