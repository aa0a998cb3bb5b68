// What the code reader cannot be sent, read or find. Commit messages and scorecards are in no tree to begin with.
import { globMatcher } from '../../core/common/globs.ts';
import { fileRows, isOnSide, SIDES, type DiffFile } from '../../core/diff/model.ts';
import type { Screen } from '../../core/secrets/withheld.ts';
import { isOwnOutput } from './own-output.ts';
import type { Audit } from './record.ts';
import { isDocument, squeezed, textOf } from './sources.ts';

const DOCUMENT = 'is a document';

export class Isolation implements Screen {
  private readonly globs: readonly ((path: string) => boolean)[];
  private readonly names: ReadonlySet<string>;
  private readonly texts: ReadonlySet<string>;
  /** Both names of a file that is a document under one of them. */
  private readonly renamed: ReadonlySet<string>;

  constructor(
    { documents, sources, leftOut }: Pick<Audit, 'documents' | 'sources' | 'leftOut'>,
    files: readonly DiffFile[],
    private readonly exclusions: Screen,
  ) {
    this.globs = documents.map(globMatcher);
    // A project's globs ignore case, so they can gather more than they match here.
    this.names = new Set([...sources.filter(({ kind }) => kind === 'document'), ...leftOut].map(({ name }) => name));
    this.texts = new Set(sources.map((source) => squeezed(textOf(source))));
    this.renamed = new Set(
      files.flatMap((file) => (namesOf(file).some((name) => this.isDocument(name)) ? namesOf(file) : [])),
    );
  }

  isDocument(path: string): boolean {
    return isDocument(path) || this.names.has(path) || this.globs.some((matches) => matches(path));
  }

  whyNothingAt(path: string): string | undefined {
    return this.exclusions.whyNothingAt(path);
  }

  /** Only a whole copy of a document counts, or code could hide from the reader by quoting one. */
  whyNot(path: string, content?: string): string | undefined {
    const isCopy = !!content && (this.texts.has(squeezed(content)) || isOwnOutput(content));
    const isHidden = isCopy || this.isDocument(path) || this.renamed.has(path);
    return this.exclusions.whyNot(path, content) ?? (isHidden ? DOCUMENT : undefined);
  }

  /** Under either of its names, and by what the diff holds of either side. */
  hides(file: DiffFile): boolean {
    const texts = SIDES.map((side) =>
      fileRows(file)
        .flatMap((row) => (isOnSide(row, side) ? row.text : []))
        .join('\n'),
    );
    return namesOf(file).some((path) => texts.some((text) => this.whyNot(path, text)));
  }
}

function namesOf({ path, oldPath }: DiffFile): string[] {
  return [...new Set([path, oldPath ?? path])];
}
