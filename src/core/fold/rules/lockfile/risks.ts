// The lines of a lockfile that change where code comes from, or what it is, in a way that no version shows.
import { sideOf, type Row } from '../../../diff/model.ts';
import type { Entry, Lockfile } from './entries.ts';
import { checksumsOn, sourcesOn } from './sources.ts';

const RUNS_ON_INSTALL = /hasInstallScript|requiresBuild|"composer-plugin"/;
/** A branch or a pull request can hold anything, whatever version it declares. */
const GIT_SOURCE = /\bgit[+@]|\bgit = |\bgit(?:hub|lab):|codeload\./;

/** Outside any package: a digest of the manifest, the project's own version and the tool's. */
const BOOKKEEPING =
  /^\[\[package\]\]|^\s*"?(?:content[-_]hash|sha256|plugin-api-version)"? ?[:=]|^(?: {2}|\t)"version":|^(?:version|revision) = \d+\s*$|^# This file is automatically @generated|^ {3}\d[\d.]*\s*$/;

/** A line of a crate's list of dependencies. */
export const CRATE_USE = /^ "[\w-]+(?: \d\S*)?",\r?$/;

export interface Sides {
  readonly old: Lockfile;
  readonly new: Lockfile;
}

/** Why a line has to be seen. The first two are also the summary's words. */
export type Risk = 'from another source' | 'with other content' | 'unexplained';

/** Returns what makes a changed row stay visible, if anything does. Ask it about rows in order. */
export function riskyRowTest(sides: Sides): (row: Row) => Risk | undefined {
  const sourcesOf = (entry: Entry): string[] => entry.lines.flatMap((text) => sourcesOn(text, entry));
  const known = new Set([...sides.old.byName.values()].flat().flatMap(sourcesOf));
  const isFirstLock = known.size === 0;

  return (row) => {
    const { text } = row;
    const side = sideOf(row);
    const entry = sides[side].entryAt.get(row[side]);
    if (!entry) return /\w/.test(text) && !BOOKKEEPING.test(text) && !CRATE_USE.test(text) ? 'unexplained' : undefined;
    const others = sides[side === 'old' ? 'new' : 'old'].byName.get(entry.name) ?? [];
    const sums = checksumsOn(text);
    if (sums.length > 0 && entry.version === undefined) return 'unexplained';
    if (replacesChecksum(sums, entry, others)) return 'with other content';
    if (others.length > 0 && others.every((other) => other.remote !== entry.remote)) return 'from another source';
    const key = keyAbove(entry, row[side]);
    const sources = /^(?:funding|support)$/.test(key ?? '') ? [] : sourcesOn(text, entry);

    if (side === 'old') {
      if (sources.length > 0 && others.some((other) => sourcesOf(other).length === 0)) return 'from another source';
      const isUnchecked = (other: Entry): boolean => other.lines.every((line) => checksumsOn(line).length === 0);
      return sums.length > 0 && others.some(isUnchecked) ? 'unexplained' : undefined;
    }
    const isSameVersion = entry.version !== undefined && others.some((other) => other.version === entry.version);
    if (RUNS_ON_INSTALL.test(text) || (key === 'bin' && isSameVersion)) return 'unexplained';
    const earlier = others.flatMap(sourcesOf);
    const hasEarlier = others.length > 0 && known.size > 0;
    const isNew = sources.some((source) => (hasEarlier ? !earlier.includes(source) : !known.has(source)));
    // With no sources to compare with, each is shown once.
    if (isFirstLock) for (const source of sources) known.add(source);
    if (isNew && !isFirstLock) return 'from another source';
    return isNew || (sources.length > 0 && GIT_SOURCE.test(text)) ? 'unexplained' : undefined;
  };
}

/** The same version, with a checksum that the other side lacks. Go keeps a line of its own for each module's manifest. */
function replacesChecksum(sums: readonly string[], entry: Entry, others: readonly Entry[]): boolean {
  const isManifest = ({ lines }: Entry): boolean => !!lines[0]?.includes('/go.mod ');
  const same = others.filter((other) => other.version === entry.version && isManifest(other) === isManifest(entry));
  const isThere = (sum: string): boolean => same.some((other) => other.lines.some((line) => line.includes(sum)));
  return same.length > 0 && !sums.every(isThere);
}

/** In JSON, the entry's own field that a line is or is inside. */
function keyAbove(entry: Entry, line: number): string | undefined {
  const indent = (text = ''): number => text.search(/\S/);
  const field = entry.lines
    .slice(0, line - entry.firstLine + 1)
    .findLast((text) => indent(text) <= indent(entry.lines[1]));
  return /^\s*"(\w+)":/.exec(field ?? '')?.[1];
}
