// Only the key that a connection was given is ever sent.
import { ModelError } from './model-error.ts';
import type { Connection } from './providers.ts';

/** Checked here because the error for a bad header value would quote it. */
export function keyOf(connection: Connection): string | undefined {
  const key = connection.key?.trim();
  if (!key) return undefined;
  if (/[^ -~]/.test(key)) {
    throw new ModelError('auth', 'The key has a line break or another character that cannot be sent. Enter it again.');
  }
  return key;
}

/** Each SDK's constructor reads headers from a variable, which can replace the key. No option turns that off. */
export function withoutVariable<Client>(name: string, construct: () => Client): Client {
  const value = process.env[name];
  if (value === undefined) return construct();
  delete process.env[name];
  try {
    return construct();
  } finally {
    process.env[name] = value;
  }
}
