// What a lockfile's change does to its packages, with what is most worth knowing first.
import { groupBy } from '../../../common/collections.ts';
import { formatNumber, listSome } from '../../../common/words.ts';
import { sideOf, type Row } from '../../../diff/model.ts';
import type { Entry, Lockfile } from './entries.ts';
import { CRATE_USE, type Risk, type Sides } from './risks.ts';

const NEVER_CUT = ['from another source', 'with other content', 'downgraded', 'to a new major version'] as const;
const VERBS = [...NEVER_CUT, 'added', 'removed', 'bumped', 'edited'] as const;
const MAX_NAMED = 4;
const UNNAMED = 'a package that the patch does not name';
/** An entry's own dependency, where it names a version: in Cargo's, uv's and pnpm's spelling. */
const USES = /^ +(?:"(\S+) (\d[^\s"]*)|\{ name = "([^"]+)", version = "([^"]+)"|'?([^\s']+)'?: (\d[^\s(]*))/;

interface Item {
  readonly verb: (typeof VERBS)[number];
  readonly text: string;
}

export function summarise(changed: readonly Row[], risks: ReadonlyMap<Row, Risk>, sides: Sides): string {
  const entryOf = (row: Row): Entry | undefined => sides[sideOf(row)].entryAt.get(row[sideOf(row)]);
  // Git may count an entry's brackets or heading as part of its neighbour.
  const telling = changed.filter(({ text }) => !/^[\s{}[\],]*$|^\[\[package\]\]/.test(text));
  const ownerOf = (row: Row): string | undefined =>
    entryOf(row)?.name ?? (CRATE_USE.test(row.text) ? UNNAMED : undefined);
  const items = [...groupBy(telling, ownerOf)].flatMap(([name, rows]): Item[] => {
    const own = [...versionChanges(name, sides), ...turnsWithin(name, rows, entryOf, sides)];
    const risky = rows.flatMap((row) => risks.get(row) ?? []).filter((risk) => risk !== 'unexplained');
    const label = name || 'the project itself';
    return [
      ...risky.map((verb) => ({ verb, text: label })),
      ...(own.length + risky.length > 0 ? own : [{ verb: 'edited', text: label } as const]),
    ];
  });
  const byVerb = groupBy(items, ({ verb }) => verb);
  const parts = VERBS.flatMap((verb, rank) => {
    const texts = [...new Set(byVerb.get(verb)?.map(({ text }) => text))];
    const most = rank < NEVER_CUT.length ? Infinity : MAX_NAMED;
    return texts.length > 0 ? `${formatNumber(texts.length)} ${verb} (${listSome(texts, most)})` : [];
  });
  return parts.join('; ') || 'no package changes';
}

function versionChanges(name: string, sides: Sides): Item[] {
  if (name === '') return [];
  const [before, after] = [versionsIn(sides.old, name), versionsIn(sides.new, name)];
  // Where several versions are locked, an entry that keeps its key says which became which.
  const now = versionsByKey(sides.new, name);
  const turns = [...versionsByKey(sides.old, name)].flatMap(([key, from]) => {
    const to = now.get(key) ?? from;
    return to === from ? [] : { from, to };
  });
  const left = before.filter((version) => !after.includes(version) && !turns.some(({ from }) => from === version));
  const fresh = after.filter((version) => !before.includes(version) && !turns.some(({ to }) => to === version));
  for (let to; left.length > 0 && (to = fresh.pop());) {
    const major = majorOf(to);
    const [from = ''] = left.splice(
      left.findLastIndex((each) => majorOf(each) === major),
      1,
    );
    turns.push({ from, to });
  }
  return [
    ...turns.map(({ from, to }) => turn(name, from, to)),
    ...fresh.map((version): Item => ({ verb: 'added', text: `${name} ${version}` })),
    ...left.map((version): Item => ({ verb: 'removed', text: `${name} ${version}` })),
  ];
}

/** A package that turns to a version which was locked already. Nothing comes or goes, so no other line says it. */
function turnsWithin(
  user: string,
  rows: readonly Row[],
  entryOf: (row: Row) => Entry | undefined,
  sides: Sides,
): Item[] {
  const uses = rows.flatMap((row) => {
    const [named, version] = USES.exec(row.text)?.slice(1).filter(Boolean) ?? [];
    const entry = entryOf(row);
    // A pnpm project names its dependency two lines above the version.
    const above = entry?.lines[row[sideOf(row)] - entry.firstLine - 2];
    const name = named === 'version' ? /^ +'?([^\s']+?)'?:\s*$/.exec(above ?? '')?.[1] : named;
    return name && version ? { name, version, side: sideOf(row) } : [];
  });
  return [...groupBy(uses, ({ name }) => name)].flatMap(([name, own]) => {
    const [from, to] = (['old', 'new'] as const).map((side) => own.find((use) => use.side === side)?.version);
    const isTold =
      !versionsIn(sides.new, name).includes(from ?? '') &&
      !versionsIn(sides.old, name).includes(to ?? '') &&
      sides.new.byName.has(name);
    return from && to && from !== to && !isTold && name !== 'specifier' ? turn(name, from, to, user) : [];
  });
}

function turn(name: string, from: string, to: string, user = ''): Item {
  const verb =
    compareVersions(to, from) < 0 ? 'downgraded' : majorOf(from) === majorOf(to) ? 'bumped' : 'to a new major version';
  return { verb, text: `${name} ${from} → ${to}${user && ` for ${user}`}` };
}

/** By the line that opens an entry, or each range that yarn lists on it, for those that no other entry has. */
function versionsByKey(lockfile: Lockfile, name: string): Map<string, string> {
  const keyed = (lockfile.byName.get(name) ?? []).flatMap(({ lines: [opening = ''], version }) =>
    (/^\S.*:\s*$/.test(opening) ? opening.replace(/"|:\s*$/g, '').split(', ') : [opening]).map((key) => ({
      key,
      version,
    })),
  );
  const byKey = groupBy(keyed, ({ key }) => key);
  return new Map([...byKey].flatMap(([key, [{ version }, other]]) => (version && !other ? [[key, version]] : [])));
}

/** Oldest first. */
function versionsIn(lockfile: Lockfile, name: string): string[] {
  return [...new Set(lockfile.byName.get(name)?.flatMap((entry) => entry.version ?? []))].sort(compareVersions);
}

/** Before 1.0, npm and Cargo take the second number for the major one. Go's tools, whose versions start with v, do not. */
function majorOf(version: string): string | undefined {
  return /^0\.\d+|\d+/.exec(version)?.[0];
}

/** Semantic versions, Python's and Ruby's agree that 2.0.0-rc.1, 2.0.0rc1 and 2.0.0.rc1 come before 2.0.0. */
function compareVersions(one: string, other: string): number {
  const [a, b] = [partsOf(one), partsOf(other)];
  return (
    a.release.localeCompare(b.release, 'en', { numeric: true }) ||
    a.stage - b.stage ||
    a.rest.localeCompare(b.rest, 'en', { numeric: true })
  );
}

function partsOf(version: string): { release: string; stage: number; rest: string } {
  const [, release = '', rest = ''] = /^\D*([\d.]*\d)?(.*)$/.exec(version.replace(/\+.*/, '')) ?? [];
  return {
    release: release.replace(/(?:\.0+)+$/, ''),
    stage: rest === '' ? 0 : /^[-.]?(?:post|p\d|patch)/.test(rest) ? 1 : -1,
    rest,
  };
}
