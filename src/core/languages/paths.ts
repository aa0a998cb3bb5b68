// What a file's path says about its part in a project.
import { anyOf } from './language.ts';

const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|e2e)\/|\.Tests?\/|(?:^|\/)specs?\/.*(?:\.rb|Spec\.\w+)$/;
const TEST_FILE =
  /(?:^|\/)test_[^/]*\.py$|[._]tests?\.\w+$|\.specs?\.\w+$|_spec\.(?:rb|lua)$|\.Tests\.ps1$|Tests\/.*Tests?\.(?:swift|m)$/;
const PROSE_PATH =
  /\.(?:md|mdx|mdc|markdown|rst|adoc)$|(?:^|\/)(?:README|LICENSE|LICENCE|NOTICE|CHANGELOG|CHANGES|AUTHORS)(?:\.txt)?$/;
const AGENT_INSTRUCTIONS = anyOf(
  /(?:^|\/)(?:(?:AGENTS?|CLAUDE|GEMINI|SKILL)(?:\.\w+)?\.md|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules)$/,
  /\.(?:instructions|prompt|agent)\.md$|\.mdc$/,
  /(?:^|\/)(?:\.(?:claude|cursor|codex|gemini|agents|windsurf|clinerules)|skills)\/.*\.md$/,
);
const LOCKFILE = anyOf(
  /[.-]lock(?:file|ed)?(?:\.(?:json|ya?ml|toml|hcl))?$/,
  /(?:^|\/)(?:Package\.resolved|npm-shrinkwrap\.json|pylock\.(?:\w+\.)?toml)$/,
);

/** Declares what another file implements. */
export const HEADER_FILE = /\.(?:d\.[cm]?ts|pyi|h|hh|hpp|hxx|mli)$/;
const SOURCE_EXTENSION = /(?:\.d)?\.(?:[cm]?[jt]sx?|pyi?|rs|rb|java|kt|scala|php|cs|dart|lua)$/;
const FOLDER_ENTRY = /\/(?:index|__init__|mod)$/;

/** Returns "a/b" for a/b.ts and for a/b/index.ts. */
export function modulePath(path: string): string {
  return path.replace(SOURCE_EXTENSION, '').replace(FOLDER_ENTRY, '');
}

/** Returns "cart" for cart.go, cart_test.go, test_cart.py, cart.spec.ts and CartTest.java. */
export function testSubject(path: string): string {
  return fileStem(path.replace(/\/(?:__init__\.py|mod\.rs)$/, ''))
    .replace(/^test_|_(?:test|spec)s?$|(?:Test|Spec)s?$/, '')
    .toLowerCase();
}

/** Folding relies on this, so it is narrower than the role `test`. The product may have a class named LabTest. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

export function isProsePath(path: string): boolean {
  return PROSE_PATH.test(path);
}

/** Such a file is prose, but it decides what an agent does. */
export function instructsAgents(path: string): boolean {
  return AGENT_INSTRUCTIONS.test(path);
}

/** This holds whether or not the lockfile's format is known. */
export function isLockfilePath(path: string): boolean {
  return LOCKFILE.test(path);
}

export function isMigrationPath(path: string): boolean {
  return /(?:^|\/)(?:migrations?[\w-]*|db\/migrate|alembic\/versions)\/.*(?:\.sql|(?<![^/])V?\d[^/]*)$/.test(path);
}

export function isNotebookPath(path: string): boolean {
  return path.endsWith('.ipynb');
}

/** The editor can show these. */
export function isImagePath(path: string): boolean {
  return /\.(?:png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(path);
}

/** "a/b" for a/b/c.ts, and "" at the root. */
export function folderName(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** "cart" for a/cart.d.ts. */
export function fileStem(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)\..*/, '');
}

/** A `schema` binds code in any language. `types` declare things for the code around them. */
export type Role = 'schema' | 'types' | 'source' | 'test' | 'config' | 'docs';

const TEST_SUPPORT =
  /(?:^|\/)(?:testdata|__(?:snapshots|mocks|fixtures)__|conftest\.py$|mock_[^/]+$)|\.(?:feature|bats|robot)$|[._]mocks?\.\w+$|(?:Test|Spec)s?\.(?:kt|scala|swift|groovy)$|(?:^|\/)Tests\/|^(?!(?:.*\/)?src\/main\/).*(?:\wTests?|[a-z]IT)\.(?:java|cs|php)$/;
const SCHEMA =
  /\.(?:proto|graphqls?|gql|thrift|avsc|capnp|fbs|prisma|xsd|wsdl|idl|smithy)$|(?:^|\/)(?:migrations?|db\/migrate|alembic\/versions)\/.*(?:\.sql|(?<![^/])V?\d[^/]*)$|(?:^|[/.])(?:schema|openapi|swagger)\.(?:json|ya?ml|sql)$|(?:^|\/)db\/schema\.rb$/;
const TYPES =
  /\.(?:d\.[cm]?ts|pyi|h|hh|hpp|hxx|mli)$|(?:^|[/._-])(?:types?|typings?|interfaces?|schemas?|contracts?|models?)(?:\/[^/]+)?\.\w+$/i;
const CONFIG =
  /\.(?:json[c5]?|ya?ml|toml|tf|tfvars|hcl|ini|cfg|conf|env|properties|lock|xml|plist|gradle(?:\.kts)?|\w+proj|sln|props|targets|gemspec|cmake|mk|bazel|nix)$|(?:^|\/)(?:\.[^/]+|go\.(?:mod|sum|work(?:\.sum)?)|(?:Docker|Make|Gem|Rake|Pip|Proc|Jenkins)file(?:\.\w+)?|CMakeLists\.txt|CODEOWNERS|MANIFEST\.in|setup\.py|[^/]+\.config\.[cm]?[jt]s|(?:requirements|constraints)[^/]*(?:\/[^/]+)?\.(?:txt|in))$|^\.[^/]+\//;
const DOCS_FOLDER = /^(?:docs?|documentation)\//;
const PICTURE_OR_TEXT = /\.(?:png|jpe?g|gif|svg|webp|ico|pdf|txt)$/i;

export function fileRole(path: string): Role {
  if (instructsAgents(path)) return 'source';
  if (isProsePath(path)) return 'docs';
  if (isTestPath(path) || TEST_SUPPORT.test(path)) return 'test';
  if (SCHEMA.test(path)) return 'schema';
  if (DOCS_FOLDER.test(path)) return 'docs';
  if (CONFIG.test(path)) return 'config';
  if (PICTURE_OR_TEXT.test(path)) return 'docs';
  return TYPES.test(path) ? 'types' : 'source';
}
