// What a lockfile's change does to its packages, with what is most worth knowing first.
import { groupBy } from '../../../common/collections.ts';
import { formatNumber, listSome } from '../../../common/words.ts';
import { rowSide, type Row } from '../../../diff/model.ts';
import { findEntry, type Lockfile, type Sides } from './entries.ts';
import { CRATE_USE, type Risk } from './risks.ts';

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
  // Git may count an entry's brackets or heading as part of its neighbour.
  const telling = changed.filter(({ text }) => !/^[\s{}[\],]*$|^\[\[packages?\]\]/.test(text));
  const findOwner = (row: Row): string | undefined =>
    findEntry(row, sides)?.name ?? (CRATE_USE.test(row.text) ? UNNAMED : undefined);
  const items = [...groupBy(telling, findOwner)].flatMap(([name, rows]): Item[] => {
    const own = [...describeVersionChanges(name, sides), ...describeSwitchedDependencies(name, rows, sides)];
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

function describeVersionChanges(name: string, sides: Sides): Item[] {
  if (name === '') return [];
  const [before, after] = [listVersions(sides.old, name), listVersions(sides.new, name)];
  // Where several versions are locked, an entry that keeps its key says which became which.
  const now = versionsByKey(sides.new, name);
  const switches = [...versionsByKey(sides.old, name)].flatMap(([key, from]) => {
    const to = now.get(key) ?? from;
    return to === from ? [] : { from, to };
  });
  const left = before.filter((version) => !after.includes(version) && !switches.some(({ from }) => from === version));
  const fresh = after.filter((version) => !before.includes(version) && !switches.some(({ to }) => to === version));
  while (left.length > 0 && fresh.length > 0) {
    const to = fresh.pop() as string;
    const major = majorVersion(to);
    const [from = ''] = left.splice(
      left.findLastIndex((each) => majorVersion(each) === major),
      1,
    );
    switches.push({ from, to });
  }
  return [
    ...switches.map(({ from, to }) => describeSwitch(name, from, to)),
    ...fresh.map((version): Item => ({ verb: 'added', text: `${name} ${version}` })),
    ...left.map((version): Item => ({ verb: 'removed', text: `${name} ${version}` })),
  ];
}

/** Finds a package's dependencies that switch to a version that was already locked, which no other line would say. */
function describeSwitchedDependencies(user: string, rows: readonly Row[], sides: Sides): Item[] {
  const uses = rows.flatMap((row) => {
    const [named, version] = USES.exec(row.text)?.slice(1).filter(Boolean) ?? [];
    const entry = findEntry(row, sides);
    // A pnpm project names its dependency two lines above the version.
    const above = entry?.lines[row[rowSide(row)] - entry.firstLine - 2];
    const name = named === 'version' ? /^ +'?([^\s']+?)'?:\s*$/.exec(above ?? '')?.[1] : named;
    return name && version ? { name, version, side: rowSide(row) } : [];
  });
  return [...groupBy(uses, ({ name }) => name)].flatMap(([name, own]) => {
    const [from, to] = (['old', 'new'] as const).map((side) => own.find((use) => use.side === side)?.version);
    const isTold =
      !listVersions(sides.new, name).includes(from ?? '') &&
      !listVersions(sides.old, name).includes(to ?? '') &&
      sides.new.byName.has(name);
    return from && to && from !== to && !isTold && name !== 'specifier' ? describeSwitch(name, from, to, user) : [];
  });
}

function describeSwitch(name: string, from: string, to: string, user = ''): Item {
  const verb =
    compareVersions(to, from) < 0
      ? 'downgraded'
      : majorVersion(from) === majorVersion(to)
        ? 'bumped'
        : 'to a new major version';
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
function listVersions(lockfile: Lockfile, name: string): string[] {
  return [...new Set(lockfile.byName.get(name)?.flatMap((entry) => entry.version ?? []))].sort(compareVersions);
}

/** Before 1.0, npm and Cargo take the second number for the major one. Go's tools, whose versions start with v, do not. */
function majorVersion(version: string): string | undefined {
  return /^0\.\d+|\d+/.exec(version)?.[0];
}

/** Semantic versions, Python's and Ruby's agree that 2.0.0-rc.1, 2.0.0rc1 and 2.0.0.rc1 come before 2.0.0. */
function compareVersions(one: string, other: string): number {
  const [a, b] = [parseVersion(one), parseVersion(other)];
  return compareNumerically(a.release, b.release) || a.stage - b.stage || compareNumerically(a.rest, b.rest);
}

/** `localeCompare` with options would build a collator for each call. */
let collator: Intl.Collator | undefined;

function compareNumerically(one: string, other: string): number {
  collator ??= new Intl.Collator('en', { numeric: true });
  return collator.compare(one, other);
}

function parseVersion(version: string): { release: string; stage: number; rest: string } {
  const [, release = '', rest = ''] = /^\D*([\d.]*\d)?(.*)$/.exec(version.replace(/\+.*/, '')) ?? [];
  return {
    release: release.replace(/(?:\.0+)+$/, ''),
    stage: rest === '' ? 0 : /^[-.]?(?:post|p\d|patch)/.test(rest) ? 1 : -1,
    rest,
  };
}
