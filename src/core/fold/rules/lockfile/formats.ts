import { isRegularFile, type DiffFile } from '../../../diff/model.ts';

/** How to tell, line by line, which package a lockfile is talking about. */
export interface LockfileFormat {
  readonly files: RegExp;
  /** The step of indentation that the patterns assume, where files differ in it. */
  readonly indent?: string;
  /** Starts an entry. It may capture `name`, `version` and `scope`. */
  readonly opens: RegExp;
  /** Ends one, if it is not followed directly by the next. */
  readonly closes: RegExp;
  /** Captures the version, where that has a line of its own. */
  readonly version?: RegExp;
  /** An entry with no version is about the first one of its name. */
  readonly namesVersionOnce?: boolean;
  /** For a manifest, the lines that its tool keeps. The others are the author's. */
  readonly onlyLines?: RegExp;
}

const JSON_VERSION = /^\s*"version": "=*([^"]+)"/;

const FORMATS: readonly LockfileFormat[] = [
  {
    files: /^(?:package-lock|npm-shrinkwrap)\.json$/,
    indent: '  ',
    opens: /^ {4}"(?:.*node_modules\/)?(?<name>[^"]*)": \{/,
    closes: /^ {0,2}\S/,
    version: JSON_VERSION,
  },
  {
    files: /^yarn\.lock$/,
    opens: /^"?(?<name>@?[^\s@"#]+)@.*:\r?$/,
    closes: /^\S/,
    version: /^ {2}version:? "?([^"\s]+)/,
  },
  {
    files: /^pnpm-lock\.yaml$/,
    // A package, or under `importers` one of the project's own folders.
    opens: /^ {2}'?\/?(?:(?<name>@?[^\s@']+)[@/](?<version>\d[^\s(':_]*)\S*|[\w./-]+'?):(?: \{\})?\r?$/,
    closes: /^ {0,2}\S/,
  },
  {
    files: /^bun\.lock$/,
    opens: /^ {4}"[^"]+": \["(?<name>@?[^@"]+)@(?<version>[^"]+)"/,
    closes: /\S/,
  },
  {
    files: /^(?:(?:Cargo|poetry|uv|pdm)\.lock|pylock\.(?:\w+\.)?toml)$/,
    opens: /^name = "(?<name>[^"]+)"/,
    closes: /^\[(?!\[?packages?[.\]])/,
    version: /^version = "([^"]+)"/,
  },
  {
    files: /^go\.(?:work\.)?sum$/,
    opens: /^(?<name>\S+) (?<version>v[^\s/]+)(?:\/go\.mod)? h1:\S+\r?$/,
    closes: /\S/,
  },
  {
    files: /^go\.mod$/,
    opens: /^(?:require)?\s+(?<name>[^\s/]\S*) (?<version>v\S+)(?: +\/\/ indirect)?\r?$/,
    closes: /\S/,
    onlyLines: /\/\/ indirect\r?$/,
  },
  {
    files: /^(?:Gemfile|gems)\.lock(?:ed)?$/,
    opens: /^ {2}(?: {2})?(?<name>[\w.-]+) \((?<version>\d[^)]*)\)/,
    closes: /^ {0,2}\S/,
  },
  {
    files: /^composer\.lock$/,
    opens: /^ {12}"name": "(?<name>[^"]+)"/,
    closes: /^ {0,4}\S/,
    version: JSON_VERSION,
  },
  {
    files: /^Pipfile\.lock$/,
    opens: /^ {8}"(?!hash"|requires")(?<name>[^"]+)": \{/,
    closes: /^ {0,4}\S/,
    version: JSON_VERSION,
  },
  {
    files: /^packages\.lock\.json$/,
    opens: /^ {6}"(?<name>[^"]+)": \{/,
    closes: /^ {0,4}\S/,
    version: /^\s*"resolved": "([^"]+)"/,
  },
  {
    files: /^pubspec\.lock$/,
    opens: /^ {2}(?<name>\w+):\r?$/,
    closes: /^\S/,
    version: /^ {4}version: "([^"]+)"/,
  },
  {
    files: /^mix\.lock$/,
    opens: /^ {2}"(?<name>[^"]+)": \{:hex, :"?[\w-]+"?, "(?<version>[^"]+)"/,
    closes: /\S/,
  },
  {
    files: /^(?:[\w-]*gradle)\.lockfile$/,
    opens: /^(?<name>[\w.-]+:[\w.-]+):(?<version>[\w.+-]+)=(?<scope>[\w,]*)\r?$/,
    closes: /\S/,
  },
  {
    files: /^Package\.resolved$/,
    opens: /^ {6,8}"(?:identity|package)" ?: "(?<name>[^"]+)"/,
    closes: /^ {0,2}\S/,
    version: /^\s*"version" ?: "([^"]+)"/,
  },
  {
    files: /^Podfile\.lock$/,
    // A pod, or further down its checksum.
    opens: /^ {2}(?:- )?"?(?<name>[\w./+-]+)(?: \((?<version>\d[^)]*)\)"?:?|"?: [0-9a-f]{40})\r?$/,
    closes: /^ {0,2}\S/,
    namesVersionOnce: true,
  },
  {
    files: /^\.terraform\.lock\.hcl$/,
    opens: /^provider "(?<name>[^"]+)" \{/,
    closes: /^\S/,
    version: /^ {2}version += "([^"]+)"/,
  },
  {
    files: /^deno\.lock$/,
    opens: /^ {4}"(?<name>@?[\w./-]+)@(?<version>\d[^"_]*)[^"]*": \{\r?$/,
    closes: /^ {0,2}\S/,
  },
  {
    files: /^conan\.lock$/,
    opens: /^ {8}"(?<name>[\w.+-]+)\/(?<version>[\w.+-]+)#[0-9a-f]{32}%[\d.]+",?\r?$/,
    closes: /\S/,
  },
];

/** Both names must agree: a file does not become a lockfile by being renamed. */
export function findLockfileFormat(file: DiffFile): LockfileFormat | undefined {
  if (file.content !== 'text' || !isRegularFile(file)) return undefined;
  const names = [file.path, file.oldPath ?? file.path].map((path) => path.slice(path.lastIndexOf('/') + 1));
  return FORMATS.find((format) => names.every((name) => format.files.test(name)));
}
