// What the kinds of finding share.
import { truncate } from '../../common/words.ts';
import { isProsePath } from '../../languages/paths.ts';
import { TEST_CALL } from '../../languages/testing.ts';
import type { Finding } from '../../reading/folds.ts';
import type { FileSyntax, Line, SourceFile } from '../../syntax/model.ts';
import { symbolName, withAncestors } from '../../syntax/queries.ts';
import { testTitle } from '../../syntax/signals.ts';

/** A finding whose file goes without saying. With no line, it is about the whole file. */
export interface FileFinding extends Pick<Finding, 'kind' | 'text'> {
  readonly line?: Line;
}

export type FindingsByFile = (readonly [file: FileSyntax, findings: readonly FileFinding[]])[];

/** More findings than this of one kind in one file are told as one. */
export const MAX_IN_FILE = 3;
const MAX_NAME_LENGTH = 60;

/** Returns the changed lines that a finding can be about. Prose has none, and neither has a copy's source. */
export function changedCode(source: SourceFile): readonly Line[] {
  return source.isCopySource || isProsePath(source.file.path) ? [] : source.changedLines;
}

/** Returns what a reader would call the test or function that a line is in. */
export function findOwner(line: Line): string | undefined {
  const scopes = withAncestors(line.scope).filter(({ name }) => name !== undefined);
  const outermost = scopes.findLast(({ kind }) => kind === 'function')?.name;
  if (outermost && !outermost.includes('(')) return truncate(outermost, MAX_NAME_LENGTH);
  // A function that is passed to a call is named after the call, with its title.
  const call = scopes.find(({ name = '' }) => TEST_CALL.test(name))?.name ?? outermost;
  if (call) return `"${truncate(call.replace(/^[^(]*\(|\)$/g, '').replace(/^['"`]|['"`]$/g, ''), MAX_NAME_LENGTH)}"`;
  const test = withAncestors(line.unit).findLast(({ isTest }) => isTest);
  return test ? testTitle(test) : symbolName(line);
}

export function describeOwner(owner: string | undefined): string {
  return owner ? ` in ${owner}` : '';
}
