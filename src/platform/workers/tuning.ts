// V8's defaults suit programs that run for minutes. Flags hold for a whole process, so none is set in the extension host.
// V8 prints an error for a flag that it does not know, so each must exist in every supported Node.
import { setFlagsFromString } from 'node:v8';

/** Any change of flags makes Node compile its own modules afresh, which a smaller diff does not win back. */
const MIN_TUNED_BYTES = 500_000;

/** V8 would let the heap reach four times what is in use, which over a long transcript is hundreds of megabytes. */
export function tuneForTranscripts(): void {
  setFlagsFromString('--heap-growing-percent=15 --semi-space-growth-factor=1');
}

/** V8 would spend seconds optimising a grammar's one huge lexing function, and the process could not exit meanwhile. */
export function tuneForGrammars(): void {
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
}

/** In a run of seconds, inlining costs more processor time than it saves. A slower-growing heap saves a sixth of the memory. */
export function tuneForDiff(bytes: number): void {
  if (bytes >= MIN_TUNED_BYTES) setFlagsFromString('--no-turbo-inlining --heap-growing-percent=50');
}
