// Checks each place that the code reader cites against the snapshot.
import { count } from '../../core/common/words.ts';
import { fileRows, isOnSide, sidePath, toSpans, type Diff, type Row, type Side } from '../../core/diff/model.ts';
import { decodeText } from '../../core/diff/text.ts';
import { detectLanguage } from '../../core/languages/index.ts';
import { maskSecrets } from '../../core/secrets/find.ts';
import type { PathGuard } from '../../core/secrets/withheld.ts';
import { formatLine, plainPathSchema, splitLines } from '../snapshot/tree-tools.ts';
import type { TreeReader } from '../snapshot/trees.ts';
import type { Citation } from './record.ts';
import { indexOfQuote } from './sources.ts';

type Cited = Pick<Citation, 'path' | 'tree' | 'line' | 'endLine' | 'quote' | 'against'>;

/** A line is undefined where a patch does not hold it. A string says why there is no file to read. */
type FileLines = readonly (string | undefined)[] | string;

const LINES_AROUND = 3;
const MAX_EXCERPT_LINES = 24;
const WITHHELD = 'the code reader could not read this file';
const ROW_NUMBER = /^[-+ ]?\d+: /gm;
const PLACE_IN_PROSE = /(?<![\w./:@-])((?:[\w.@-]+\/)*[\w.@-]*\w\.[A-Za-z]\w*):([1-9]\d{0,7})(?:[-–]([1-9]\d{0,7}))?/g;

export class CitationChecker {
  private readonly files = new Map<string, Promise<FileLines>>();

  constructor(
    private readonly diff: Diff,
    private readonly trees: TreeReader,
    private readonly screen: PathGuard,
  ) {}

  /** Also checks the places that the evidence names, as in "src/a.ts:12". */
  async checkAll(cited: readonly Cited[], evidence: string): Promise<Citation[]> {
    const checked: Citation[] = [];
    for (const each of [...cited, ...this.findInProse(evidence, cited)]) checked.push(await this.check(each));
    return checked;
  }

  private findInProse(evidence: string, cited: readonly Cited[]): Cited[] {
    const known = [...cited, ...this.diff.files];
    return [...evidence.matchAll(PLACE_IN_PROSE)].flatMap(([, name = '', start, end]): Cited[] => {
      const file = known.find(({ path }) => path === name) ?? known.find(({ path }) => path.endsWith(`/${name}`));
      // A name that is not clearly a file may be a host with a port.
      if (!file && !name.includes('/') && !detectLanguage(name)) return [];
      const path = file?.path ?? name;
      const line = Number(start);
      if (cited.some((each) => each.path === path && each.line <= line && line <= each.endLine)) return [];
      return [{ path, tree: 'after', line, endLine: Math.max(line, Number(end ?? 0)), quote: null, against: false }];
    });
  }

  private async check(given: Cited): Promise<Citation> {
    const side = given.tree === 'before' ? 'old' : 'new';
    const named = plainPathSchema.safeParse(given.path).data;
    // A renamed file's hunks bear its new name, on their removed lines too.
    const renamed = this.diff.files.find((file) => file.status === 'renamed' && file.path === named);
    const path = renamed ? sidePath(renamed, side) : named;
    const lines = path ? await this.loadLines(path, side) : 'this is no path in the repository';
    const cited = { ...given, path: path ?? given.path };
    if (typeof lines === 'string') return { ...cited, problem: lines, excerpt: null, diffLines: [] };

    const { line, quote } = cited;
    const spanned = line + (quote?.trim().split('\n').length ?? 1) - 1;
    const endLine = Math.max(cited.endLine, Math.min(spanned, lines.length));
    const diffLines = this.listFileRows(cited.path, side).flatMap((row) =>
      line <= row[side] && row[side] <= endLine ? row.line : [],
    );
    const problem = this.findProblem({ ...cited, endLine }, lines);
    const first = Math.max(1, line - LINES_AROUND);
    const excerpt = lines
      .slice(first - 1, Math.min(endLine + LINES_AROUND, first + MAX_EXCERPT_LINES - 1))
      .flatMap((text, offset) => (text === undefined ? [] : `${first + offset}: ${formatLine(text)}`));
    return { ...cited, endLine, problem, excerpt: excerpt.join('\n') || null, diffLines: toSpans(diffLines) };
  }

  private findProblem({ line, endLine, quote }: Cited, lines: readonly (string | undefined)[]): string | null {
    if (lines[line - 1] === undefined || lines[endLine - 1] === undefined)
      return this.trees.hasTrees ? `the file has ${count(lines.length, 'line')}` : 'the patch does not hold that line';
    if (quote === null) return null;
    // The reader was shown rows numbered and some characters spelled out, and may quote them either way.
    const findQuote = (some: typeof lines): number | undefined => {
      const texts = Array.from(some, (text) => text ?? '');
      return indexOfQuote(texts, quote) ?? indexOfQuote(texts.map(formatLine), quote.replace(ROW_NUMBER, ''));
    };
    if (findQuote(lines.slice(line - 1, endLine)) !== undefined) return null;
    const elsewhere = findQuote(lines);
    return elsewhere === undefined
      ? 'the file does not have this quotation'
      : `the quotation is at line ${elsewhere + 1}`;
  }

  private loadLines(path: string, side: Side): Promise<FileLines> {
    const lines = this.files.get(`${side} ${path}`) ?? this.read(path, side);
    this.files.set(`${side} ${path}`, lines);
    return lines;
  }

  private async read(path: string, side: Side): Promise<FileLines> {
    if (this.screen.whyNot(path)) return WITHHELD;
    const lines: (string | undefined)[] = [];
    if (!this.trees.hasTrees) {
      for (const row of this.listFileRows(path, side)) lines[row[side] - 1] = row.text.replace(/\r$/, '');
      if (lines.length === 0) return 'the patch has no lines of this file';
      return this.screen.whyNot(path, lines.join('\n')) ? WITHHELD : lines;
    }
    const entry = await this.trees.readEntry(side, path);
    if (entry.kind === 'absent' || entry.kind === 'folder') return 'there is no such file';
    if (!('bytes' in entry)) return `the file could not be read: ${entry.kind}`;
    const text = decodeText(entry.bytes);
    return this.screen.whyNot(path, text) ? WITHHELD : splitLines(maskSecrets(text, path));
  }

  private listFileRows(path: string, side: Side): Row[] {
    const files = this.diff.files.filter((file) => sidePath(file, side) === path);
    return files.flatMap(fileRows).filter((row) => isOnSide(row, side));
  }
}
