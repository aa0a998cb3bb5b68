// What git remembers of a branch or of HEAD. A branch's log goes with it to a new name, and ends when it is deleted.
import type { Branch, Refs } from './refs.ts';

export interface ReflogEntry {
  readonly commit: string;
  readonly tree: string;
  readonly time: string;
  readonly message: string;
}

const WALK = ['log', '--walk-reflogs', '--no-show-signature', '--no-color'];
const RENAMED = /^Branch: renamed refs\/heads\/(.+) to /i;

/** Newest first. Empty where git keeps no log. */
export async function reflogOf(refs: Refs, ref: string): Promise<ReflogEntry[]> {
  const log = await refs.askOrNothing(...WALK, '-500', '--date=unix', '--format=%H %T %gd %gs', ref, '--');
  const entries = [...(log ?? '').matchAll(/^(\w+) (\w+) \S+@\{(\d+)\} (.*)$/gm)];
  return entries.map(([, commit = '', tree = '', time = '', message = '']) => ({ commit, tree, time, message }));
}

/** Latest first. */
export function formerNames(reflog: readonly ReflogEntry[]): string[] {
  return reflog.flatMap(({ message }) => RENAMED.exec(message)?.[1] ?? []);
}

/** The branch that had this name before it was renamed. */
export async function renamedFrom(refs: Refs, name: string): Promise<Branch | undefined> {
  const renamed = `--grep-reflog=renamed refs/heads/${name} to `;
  const log = await refs.askOrNothing(...WALK, '--branches', '--fixed-strings', renamed, '-1', '--format=%gD', '--');
  return log ? refs.branchNamed(log.replace(/@\{.*/s, '')) : undefined;
}
