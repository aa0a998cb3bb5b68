// The lines of a lockfile that change where code comes from, or what it is, in a way that no version shows.
import { memoized } from '../../../common/collections.ts';
import { rowSide, type Row } from '../../../diff/model.ts';
import type { Entry, Sides } from './entries.ts';

const RUNS_ON_INSTALL = /hasInstallScript|requiresBuild|"composer-plugin"|"scripts": true/;
/** A branch or a pull request can hold anything, whatever version it declares. */
const GIT_SOURCE = /\bgit[+@]|\bgit = |\bgit(?:hub|lab):|codeload\./;

/** Outside any package: a digest of the manifest, the project's own version and the tool's. */
const BOOKKEEPING =
  /^\[\[packages?\]\]|^PODFILE CHECKSUM:|^\s*"?(?:content[-_]hash|originHash|sha256|plugin-api-version)"? ?[:=]|^(?: {2}|\t)"version":|^(?:version|revision) = \d+\s*$|^# This file is automatically @generated|^ {3}\d[\d.]*\s*$/;

/** A line of a crate's list of dependencies. */
export const CRATE_USE = /^ "[\w-]+(?: \d\S*)?",\r?$/;

const CHECKSUM = /\b(?:sha\d{1,3}[-:=]|h1:|md5:)[\w+/=]+|\b[0-9a-f]{32,}\b|(?<=contentHash": ")[^"]+/g;
const LOCATION =
  /\b(?:[a-z][\w+]*:\/\/|(?:file|link|github|gitlab|patch|portal):|git@)[^\s"',)}\]]+|(?<=\bpath"? ?[:=] ?")[^"]+|(?<=^ {2}resolution: ")[^"]+/g;
/** Lines that say where code is fetched from, as against a home page. */
const SOURCE_LINE =
  /\b(?:resolved|resolution|tarball|source|location|repositoryURL|url|remote|registry|git|repo|path|version)\b|^\s*"[^"]+": \["/;

/** Why a line has to be seen. The first two are also the summary's words. */
export type Risk = 'from another source' | 'with other content' | 'unexplained';

/** Finds the changed rows that have to stay visible. */
export function findRisks(changed: readonly Row[], sides: Sides): Map<Row, Risk> {
  const listSources = memoized((entry: Entry): string[] => entry.lines.flatMap((text) => findSources(text, entry)));
  const known = new Set([...sides.old.byName.values()].flat().flatMap(listSources));
  const isFirstLock = known.size === 0;

  const judge = (row: Row): Risk | undefined => {
    const { text } = row;
    const side = rowSide(row);
    const entry = sides[side].entryAt.get(row[side]);
    if (!entry) return /\w/.test(text) && !BOOKKEEPING.test(text) && !CRATE_USE.test(text) ? 'unexplained' : undefined;
    const others = sides[side === 'old' ? 'new' : 'old'].byName.get(entry.name) ?? [];
    const sums = findChecksums(text);
    if (sums.length > 0 && entry.version === undefined) return 'unexplained';
    if (replacesChecksum(sums, entry, others)) return 'with other content';
    if (others.length > 0 && others.every((other) => other.remote !== entry.remote)) return 'from another source';
    if (others.length > 0 && others.every((other) => other.scope !== entry.scope)) return 'unexplained';
    const key = findOwnField(entry, row[side]);
    const sources = /^(?:funding|support)$/.test(key ?? '') ? [] : findSources(text, entry);

    if (side === 'old') {
      if (sources.length > 0 && others.some((other) => listSources(other).length === 0)) return 'from another source';
      const isChecked = ({ lines }: Entry): boolean => lines.some((line) => findChecksums(line).length > 0);
      const isUnchecked = (other: Entry): boolean =>
        !isChecked(other) && !(other.hasChecksumApart && others.some(isChecked));
      return sums.length > 0 && others.some(isUnchecked) ? 'unexplained' : undefined;
    }
    const isSameVersion = entry.version !== undefined && others.some((other) => other.version === entry.version);
    if (RUNS_ON_INSTALL.test(text) || (key === 'bin' && isSameVersion)) return 'unexplained';
    const earlier = others.flatMap(listSources);
    const hasEarlier = others.length > 0 && known.size > 0;
    const isNew = sources.some((source) => (hasEarlier ? !earlier.includes(source) : !known.has(source)));
    // With no sources to compare with, each is shown once.
    if (isFirstLock) for (const source of sources) known.add(source);
    if (isNew && !isFirstLock) return 'from another source';
    return isNew || (sources.length > 0 && GIT_SOURCE.test(text)) ? 'unexplained' : undefined;
  };
  return new Map(changed.map((row) => [row, judge(row)] as const).filter((pair): pair is [Row, Risk] => !!pair[1]));
}

/** The same version, with a checksum that the other side lacks. Go keeps a line of its own for each module's manifest. */
function replacesChecksum(sums: readonly string[], entry: Entry, others: readonly Entry[]): boolean {
  const isManifest = ({ lines }: Entry): boolean => !!lines[0]?.includes('/go.mod ');
  const same = others.filter((other) => other.version === entry.version && isManifest(other) === isManifest(entry));
  const isThere = (sum: string): boolean => same.some((other) => other.lines.some((line) => line.includes(sum)));
  return same.length > 0 && !sums.every(isThere);
}

/** In JSON, the entry's own field that a line is or is inside. */
function findOwnField(entry: Entry, line: number): string | undefined {
  const indent = (text = ''): number => text.search(/\S/);
  const field = entry.lines
    .slice(0, line - entry.firstLine + 1)
    .findLast((text) => indent(text) <= indent(entry.lines[1]));
  return /^\s*"(\w+)":/.exec(field ?? '')?.[1];
}

function findChecksums(text: string): string[] {
  return text.match(CHECKSUM) ?? [];
}

/**
 * Finds where a line fetches its package from, with the package's own name, version and hashes blanked out.
 * Every package that comes from one registry in the usual way then has the same source.
 */
function findSources(text: string, { name, version }: Entry): string[] {
  const index = /^\s*"index": "([^"]+)"/.exec(text)?.[1];
  if (index) return [`index ${index}`];
  const [, hexName, repository] = /\{:hex, :"?([\w-]+)"?,.*\], "([^"]+)"/.exec(text) ?? [];
  if (hexName) return [`hex ${repository} ${hexName === name ? 'NAME' : hexName}`];
  const locations = SOURCE_LINE.test(text) ? (text.match(LOCATION) ?? []) : [];
  const plain = (part: string): string =>
    part.toLowerCase().replace(/%2f/g, '/').replace(/%2b/g, '+').replace(/[_.]/g, '-');
  return locations.map((location) => {
    const [, host = '', rest = ''] = /^(.+?:\/\/[^/]+)?(.*)$/.exec(location) ?? [];
    let path = plain(rest.replace(/#.*/, '').replace(/(?:\/[0-9a-f]{2}){0,2}\/[0-9a-f]{32,}/g, '/HASH'));
    // What follows the version in an archive's name only says which platform it is for.
    const archive = path.lastIndexOf(`/${plain(`${name.split('/').at(-1)}-${version}`)}-`);
    if (archive >= 0) path = `${path.slice(0, archive)}/ARCHIVE`;
    path = `/${path}/`.replace(`/${plain(name)}/`, '/NAME/').replace(`/${plain(`${name}@npm:${version}`)}/`, '/NAME');
    return host + path;
  });
}
