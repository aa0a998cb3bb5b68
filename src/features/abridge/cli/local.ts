import type { Settings } from '../../../core/fold/settings.ts';
import type { Options } from '../../../hosts/cli/options.ts';
import { readInput } from '../../../platform/terminal/input.ts';
import { say } from '../../../platform/terminal/output.ts';
import type { Host } from '../../reading/host.ts';
import type { Reading } from '../../reading/reading.ts';
import type { Receipt } from '../../reading/receipt.ts';
import type { Reader } from '../../review/visits.ts';
import { abridge } from '../abridge.ts';
import { selectionFrom } from './selection.ts';

export type CommandHost = Host & { readonly signal: AbortSignal };
export type Handler = (options: Options, host: CommandHost) => Promise<Receipt['outcome'] | 'failed' | 'findings'>;

/** The reading that the flags select, with no model. */
export async function readLocally(options: Options, host: CommandHost): Promise<Reading> {
  const selection = await selectionFrom(options, host.signal, say);
  const plan = options.plan === undefined ? undefined : await readInput(options.plan, 'plan', host.signal);
  return abridge({ folder: process.cwd(), selection, settings: settingsIn(options), plan }, host);
}

export function settingsIn({ depth, disableRule: disabledRules, alwaysShow, alwaysFold }: Options): Partial<Settings> {
  return { depth, disabledRules, alwaysShow, alwaysFold };
}

export function readerOf({ json }: { readonly json: boolean }): Reader {
  return json ? 'json' : process.stdout.isTTY ? 'terminal' : 'command';
}
