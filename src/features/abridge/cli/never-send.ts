import path from 'node:path';
import { escapeLabel } from '../../../core/diff/escape.ts';
import type { Diff } from '../../../core/diff/model.ts';
import { Exclusions } from '../../../core/secrets/withheld.ts';
import { say } from '../../../platform/terminal/output.ts';
import { foldersUpToRoot } from '../../reading/exclusions.ts';
import type { Capture } from '../../snapshot/capture.ts';

/** A shell completes paths from the working folder or in full, so an exclusion is also read from the checkout's top. */
export function neverSendAsMeant(
  globs: readonly string[],
  { capture, diff }: { readonly capture: Capture; readonly diff: Diff },
  ifUnmatched = '',
): string[] {
  const workingFolder = process.cwd();
  const top = capture.repository?.workTree ?? foldersUpToRoot(workingFolder).at(-1) ?? workingFolder;
  const paths = diff.files.flatMap(({ path: name, oldPath }) => [name, oldPath ?? name]);
  return globs.flatMap((glob) => {
    const relative = [top, workingFolder].map((from) => path.relative(from, path.resolve(glob)).split(path.sep));
    const isPath = path.isAbsolute(glob) || glob.startsWith('.') || glob.includes(path.sep);
    const spellings = [
      glob,
      ...relative.flatMap((parts) => (isPath && parts[0] !== '' && parts[0] !== '..' ? parts.join('/') : [])),
    ];
    if (Exclusions.unmatched(spellings, paths).length === spellings.length) {
      say(`--never-send ${escapeLabel(glob)} matches no changed file. ${ifUnmatched}`.trimEnd());
    }
    return spellings;
  });
}
