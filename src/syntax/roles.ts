// The part that a file plays in a change, as far as its path tells.
import { isProsePath, isTestPath } from './paths.ts';

/** A `schema` binds code in any language. `types` declare things for the code around them. */
export type Role = 'schema' | 'types' | 'source' | 'test' | 'config' | 'docs';

const TEST_SUPPORT =
  /(?:^|\/)(?:testdata|__(?:snapshots|mocks|fixtures)__|conftest\.py$|mock_[^/]+$)|\.(?:feature|bats|robot)$|[._]mocks?\.\w+$|(?:Test|Spec)s?\.(?:kt|scala|swift|groovy)$|(?:^|\/)Tests\/|^(?!(?:.*\/)?src\/main\/).*(?:\wTests?|[a-z]IT)\.(?:java|cs|php)$/;
const SCHEMA =
  /\.(?:proto|graphqls?|gql|thrift|avsc|capnp|fbs|prisma|xsd|wsdl|idl|smithy)$|(?:^|\/)(?:migrations?|db\/migrate|alembic\/versions)\/.*(?:\.sql|(?<![^/])V?\d[^/]*)$|(?:^|[/.])(?:schema|openapi|swagger)\.(?:json|ya?ml|sql)$|(?:^|\/)db\/schema\.rb$/;
const TYPES =
  /\.(?:d\.[cm]?ts|pyi|h|hh|hpp|hxx|mli)$|(?:^|[/._-])(?:types?|typings?|interfaces?|schemas?|contracts?|models?)(?:\/[^/]+)?\.\w+$/i;
const CONFIG =
  /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|env|properties|lock|xml|plist|gradle(?:\.kts)?|\w+proj|sln|props|targets|gemspec|cmake|mk|bazel|nix)$|(?:^|\/)(?:\.[^/]+|go\.(?:mod|sum|work(?:\.sum)?)|(?:Docker|Make|Gem|Rake|Pip|Proc|Jenkins)file(?:\.\w+)?|CMakeLists\.txt|CODEOWNERS|MANIFEST\.in|setup\.py|[^/]+\.config\.[cm]?[jt]s|(?:requirements|constraints)[^/]*(?:\/[^/]+)?\.(?:txt|in))$|^\.[^/]+\//;
const DOCS_FOLDER = /^(?:docs?|documentation)\//;
const PICTURE_OR_TEXT = /\.(?:png|jpe?g|gif|svg|webp|ico|pdf|txt)$/i;

export function roleOf(path: string): Role {
  if (isProsePath(path)) return 'docs';
  if (isTestPath(path) || TEST_SUPPORT.test(path)) return 'test';
  if (SCHEMA.test(path)) return 'schema';
  if (DOCS_FOLDER.test(path)) return 'docs';
  if (CONFIG.test(path)) return 'config';
  if (PICTURE_OR_TEXT.test(path)) return 'docs';
  return TYPES.test(path) ? 'types' : 'source';
}
