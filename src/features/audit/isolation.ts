// What the code reader cannot be sent, read or find. Commit messages and scorecards are in no tree to begin with.
import { globMatcher } from '../../core/common/globs.ts';
import { fileRows, isOnSide, SIDES, type DiffFile } from '../../core/diff/model.ts';
import type { PathGuard } from '../../core/secrets/withheld.ts';
import type { Audit } from './record.ts';
import { getSourceText, isDocument, normalizeWhitespace } from './sources.ts';

const DOCUMENT = 'is a document';

export class Isolation implements PathGuard {
  private readonly globs: readonly ((path: string) => boolean)[];
  private readonly names: ReadonlySet<string>;
  private readonly texts: ReadonlySet<string>;
  /** Both names of a file that is a document under one of them. */
  private readonly renamed: ReadonlySet<string>;

  constructor(
    { documents, sources, leftOut }: Pick<Audit, 'documents' | 'sources' | 'leftOut'>,
    files: readonly DiffFile[],
    private readonly exclusions: PathGuard,
  ) {
    this.globs = documents.map(globMatcher);
    // A project's globs ignore case, so they can gather more than they match here.
    this.names = new Set([...sources.filter(({ kind }) => kind === 'document'), ...leftOut].map(({ name }) => name));
    this.texts = new Set(sources.map((source) => normalizeWhitespace(getSourceText(source))));
    this.renamed = new Set(
      files.flatMap((file) => (listNames(file).some((name) => this.isDocument(name)) ? listNames(file) : [])),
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
    const isCopy = !!content && (this.texts.has(normalizeWhitespace(content)) || isOwnOutput(content));
    const isHidden = isCopy || this.isDocument(path) || this.renamed.has(path);
    return this.exclusions.whyNot(path, content) ?? (isHidden ? DOCUMENT : undefined);
  }

  /** Checks the file under both of its names, and by what the diff holds of each side. */
  hides(file: DiffFile): boolean {
    const texts = SIDES.map((side) =>
      fileRows(file)
        .flatMap((row) => (isOnSide(row, side) ? row.text : []))
        .join('\n'),
    );
    return listNames(file).some((path) => texts.some((text) => this.whyNot(path, text)));
  }
}

function listNames({ path, oldPath }: DiffFile): string[] {
  return [...new Set([path, oldPath ?? path])];
}

const JSON_OPENING = String.raw`^\W{0,3}(?:json\s+)?[{[][^]{0,2500}?`;
const OWN_OUTPUT_FORMS = [
  String.raw`^\W{0,3}# Claim audit \d{8}-`,
  String.raw`${JSON_OPENING}"(?:role|step)":\s*"(?:claims|vision|implementation|adjudication)"[^]*"claims":`,
  String.raw`${JSON_OPENING}"(?:schema|format)":\s*"abridge\.audit`,
  String.raw`${JSON_OPENING}"vision_status":`,
  // These two match a list of claims, and an answer that does not name its step.
  String.raw`${JSON_OPENING}"headline":\s*(?:true|false),\s*"source":[^]{0,1100}?"quote":`,
  String.raw`${JSON_OPENING}"id":\s*"claim-\d\d",\s*"status":`,
  String.raw`^.*\r?\n(?:Findings|No findings|Partial|Unfinished|Cancelled): [^]*?\n[!·] claim-\d\d\b`,
].map((form) => new RegExp(form));

/** An audit's output may be saved in the checkout. It holds one side's material, so the next audit must skip it. */
export function isOwnOutput(text: string): boolean {
  return OWN_OUTPUT_FORMS.some((form) => form.test(text));
}
