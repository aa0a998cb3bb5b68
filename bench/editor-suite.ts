// The half of editor.ts that runs inside the extension host.
import fs from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';

const WINDOW_SETTLES_MS = 12_000;
/** Decorations, the outline and colours follow the text. */
const AFTERMATH_MS = 5000;

export async function run() {
  await vscode.commands.executeCommand('workbench.view.extension.abridge');
  await delay(WINDOW_SETTLES_MS);
  const blocks = monitorEventLoopDelay({ resolution: 1 });
  blocks.enable();
  // Nothing is measured before its first tick.
  await delay(50);
  const started = Date.now();
  await vscode.commands.executeCommand('abridge.revision', process.env.BENCH_RANGE);
  await delay(AFTERMATH_MS);
  blocks.disable();
  await vscode.commands.executeCommand('workbench.action.showRuntimeExtensions');
  await delay(AFTERMATH_MS);
  fs.writeFileSync(process.env.BENCH_REPORT, JSON.stringify({ started, longestBlock: blocks.max / 1e6 }));
}
