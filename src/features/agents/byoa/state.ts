// Which port a workspace has, who holds it, and whether the app is on. Light enough to read at every activation.
// Each choice of a port is a new file, `port-N.json`, so that of two windows choosing at once only one succeeds.
import path from 'node:path';
import * as z from 'zod';
import { loadRecord, type Loaded, type RecordFormat } from '../../../platform/store/records.ts';
import { loadOrRefuse, namesIn } from './private-files.ts';

const portRecord = z.object({
  port: z.int().min(1024).max(65_535),
  on: z.boolean(),
  /** Left behind only by a process that did not close. */
  holderPid: z.int().positive().optional(),
});
export type PortRecord = z.infer<typeof portRecord>;
export const PORT_FORMAT: RecordFormat<PortRecord> = { name: 'byoa-port', version: 1, schema: portRecord };

export function portFile(folder: string, choice: number): string {
  return path.join(folder, `port-${choice}.json`);
}

export async function latestChoice(folder: string): Promise<{ choice: number; record: Loaded<PortRecord> }> {
  const choice = Math.max(0, ...(await choicesIn(folder)));
  return {
    choice,
    record: choice === 0 ? { state: 'missing' } : await loadOrRefuse(portFile(folder, choice), PORT_FORMAT),
  };
}

/** True also when the record cannot be read, so that the app is started and says what is wrong. */
export async function isSetUp(folder: string): Promise<boolean> {
  return latestChoice(folder).then(
    ({ record }) => (record.state === 'found' ? record.value.on : record.state === 'unreadable'),
    () => true,
  );
}

/** Those of this workspace and its siblings. Ports that were given up count, as connectors may still call them. */
export async function rememberedPorts(folder: string): Promise<Set<number>> {
  const parent = path.dirname(folder);
  const ports = new Set<number>();
  for (const name of await namesIn(parent)) {
    const sibling = path.join(parent, name);
    for (const choice of await choicesIn(sibling).catch(() => [])) {
      const record = await loadRecord(portFile(sibling, choice), PORT_FORMAT);
      if (record.state === 'found') ports.add(record.value.port);
    }
  }
  return ports;
}

async function choicesIn(folder: string): Promise<number[]> {
  return (await namesIn(folder)).flatMap((name) => /^port-([1-9]\d{0,8})\.json$/.exec(name)?.[1] ?? []).map(Number);
}
