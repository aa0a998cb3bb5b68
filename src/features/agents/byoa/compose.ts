// Checks what the person wants to send against the wire's limits and what the session declared.
import { randomBytes } from 'node:crypto';
import { errorMessage, Refusal } from '../../../core/common/errors.ts';
import { count } from '../../../core/common/words.ts';
import type { Draft } from './api.ts';
import { KIB, LIMITS } from './limits.ts';
import { displayName, MESSAGE_LENGTH, type MessageCommand, type Registration } from './wire.ts';

export function commandFor(draft: Draft, capabilities: Registration['capabilities']): MessageCommand {
  const { id = `msg_${randomBytes(12).toString('hex')}`, text, from, kind = 'chat', set = {} } = draft;
  if (!/^[\w-]{1,128}$/.test(id)) refuse('A message id has up to 128 letters, digits, "_" and "-".');
  if (text.trim() === '') refuse('The message is empty.');
  if (text.length > MESSAGE_LENGTH) refuse(`The message is over ${count(MESSAGE_LENGTH, 'character')}. Shorten it.`);
  if (text.startsWith('/')) refuse('Agents refuse a message that begins with "/". Begin it with a word.');
  if (!displayName.safeParse(from).success)
    refuse("The sender's name must be one line of 1 to 255 visible characters.");
  if (draft.interruptFirst && !capabilities.interrupt)
    throw new Refusal('capability_unavailable', 'This agent cannot be interrupted. Send the message to wait its turn.');
  for (const [settingId, value] of Object.entries(set)) {
    const setting = capabilities.settings.find((each) => each.id === settingId);
    if (!setting) refuse(`This agent has no setting "${settingId}".`);
    if (!setting.choices.some((choice) => choice.value === value))
      refuse(`This agent does not offer "${value}" for ${setting.name}.`);
  }
  return {
    type: 'message',
    message_id: id,
    kind,
    from: { display_name: from },
    text,
    interrupt_first: draft.interruptFirst ?? false,
    stream: capabilities.stream,
    ...(Object.keys(set).length > 0 && { set: { ...set } }),
  };
}

/** A copy as it will be after a reload. */
export function storableContext(context: unknown): unknown {
  let json: string | undefined;
  try {
    json = JSON.stringify(context);
  } catch (error) {
    refuse(`The message's context cannot be stored: ${errorMessage(error)}`);
  }
  if (json === undefined) return undefined;
  if (Buffer.byteLength(json) > LIMITS.contextBytes)
    refuse(`The message's context is over ${LIMITS.contextBytes / KIB} KiB. Select less.`);
  return JSON.parse(json);
}

function refuse(message: string): never {
  throw new Refusal('invalid_request', message);
}
