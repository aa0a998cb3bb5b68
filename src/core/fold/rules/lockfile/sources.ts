import type { Entry } from './entries.ts';

const CHECKSUM = /\b(?:sha\d{1,3}[-:=]|h1:|md5:)[\w+/=]+|\b[0-9a-f]{32,}\b|(?<=contentHash": ")[^"]+/g;
const LOCATION =
  /\b(?:[a-z][\w+]*:\/\/|(?:file|link|github|gitlab|patch|portal):|git@)[^\s"',)}\]]+|(?<=\bpath"? ?[:=] ?")[^"]+|(?<=^ {2}resolution: ")[^"]+/g;
/** Lines that say where code is fetched from, as against a home page. */
const SOURCE_LINE =
  /\b(?:resolved|resolution|tarball|source|url|remote|registry|git|repo|path|version)\b|^\s*"[^"]+": \["/;

export function checksumsOn(text: string): string[] {
  return text.match(CHECKSUM) ?? [];
}

/**
 * Where a line fetches its package from, with the package's own name, version and hashes blanked out.
 * Every package that comes from one registry in the usual way then has the same source.
 */
export function sourcesOn(text: string, { name, version }: Entry): string[] {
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
