// What a file's path says about its part in a project.

const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|e2e)\/|\.Tests?\/|(?:^|\/)specs?\/.*(?:\.rb|Spec\.\w+)$/;
const TEST_FILE = /(?:^|\/)test_[^/]*\.py$|[._]tests?\.\w+$|\.specs?\.\w+$|_spec\.(?:rb|lua)$/;
const PROSE_PATH =
  /\.(?:md|mdx|markdown|rst|adoc)$|(?:^|\/)(?:README|LICENSE|LICENCE|NOTICE|CHANGELOG|CHANGES|AUTHORS)(?:\.txt)?$/;

/** A name such as LabTest.php is not enough: the product may have a class of that name. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path);
}

export function isProsePath(path: string): boolean {
  return PROSE_PATH.test(path);
}

/** "a/b" for a/b/c.ts, and "" at the root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** "cart" for a/cart.d.ts. */
export function stemOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?<=.)\..*/, '');
}
