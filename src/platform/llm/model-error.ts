export type ModelErrorKind =
  /** The key or the account is not accepted, or the user withheld consent. */
  | 'auth'
  /** No such model or endpoint, or the endpoint does not speak this protocol. */
  | 'not_found'
  | 'unreachable'
  | 'rate_limited'
  /** Overloaded, or another fault on the provider's side. */
  | 'unavailable'
  /** This request is refused as it stands, so sending it again is no use. */
  | 'rejected'
  /** The answer began, and ended before it was whole. */
  | 'cut'
  | 'stalled';

/** One attempt that failed. The message is a whole sentence, and holds no key. */
export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly retryAfterMs: number | undefined;
  /** The model may have done work that is billed, though none was reported. */
  readonly mayBeBilled: boolean;

  constructor(kind: ModelErrorKind, message: string, more: { retryAfterMs?: number; mayBeBilled?: boolean } = {}) {
    super(message);
    this.name = 'ModelError';
    this.kind = kind;
    this.retryAfterMs = more.retryAfterMs;
    this.mayBeBilled = more.mayBeBilled ?? (kind === 'cut' || kind === 'stalled');
  }
}
