import path from 'node:path';
import { errorMessage, Refusal } from '../../core/common/errors.ts';
import type { Progress } from '../../features/reading/host.ts';
import { errorToJson } from '../../features/reading/json.ts';
import { stoppedReceipt } from '../../features/reading/receipt.ts';
import { errorLines } from '../../features/reading/summary.ts';
import { findGitOnPath } from '../../platform/git/run.ts';
import { print, say, showProgress } from '../../platform/terminal/output.ts';
import { LocalAnalyzer } from '../../platform/workers/analyzer.ts';
import { tuneForDiff, tuneForGrammars, tuneForTranscripts } from '../../platform/workers/tuning.ts';
import { parseCommandLine } from './program.ts';

const EXIT = { complete: 0, failed: 1, refused: 2, partial: 3, findings: 4, cancelled: 130 } as const;
/** A wrapper such as npx passes on a signal that the terminal has sent to us as well. */
const REPEATED_SIGNAL_MS = 200;

export async function run(args: readonly string[], distDir: string): Promise<number> {
  const started = performance.now();
  const cancel = new AbortController();
  // Git runs in its own session, so the terminal's signals reach it only through us.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => cancel.abort());
  // A cancelled run still compiles the plans that it has. A second Ctrl+C exits without waiting for that.
  cancel.signal.addEventListener('abort', () => {
    setTimeout(() => process.on('SIGINT', () => process.exit(EXIT.cancelled)), REPEATED_SIGNAL_MS).unref();
  });
  // Stream errors are ignored, because `print` checks its own writes and the help may go into a closed pipe.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  try {
    if (args[0] === 'reads' || args[0] === 'trace') tuneForTranscripts();
    const job = parseCommandLine(args);
    if (!job) return EXIT.complete;
    const analyzer = new LocalAnalyzer(path.join(distDir, 'wasm'), tuneForGrammars);
    const host = {
      gitPath: findGitOnPath(process.env),
      env: process.env,
      signal: cancel.signal,
      analyzer,
      onProgress,
      onDiffSize: tuneForDiff,
    };
    return EXIT[await job(host)];
  } catch (error) {
    const receipt = stoppedReceipt(error, cancel.signal.aborted, performance.now() - started);
    const message = receipt.diagnostics[0]?.message ?? errorMessage(error);
    say(`abridge: ${errorLines(error, message).join('\n')}`);
    if (args.includes('--json')) await print(errorToJson(error, receipt)).catch(() => undefined);
    return error instanceof Refusal && receipt.outcome === 'failed' ? EXIT.refused : EXIT[receipt.outcome];
  }
}

function onProgress({ stage, message }: Progress): void {
  if (stage === 'fetch') say(`${message}.`);
  else showProgress(`${message}…`);
}
