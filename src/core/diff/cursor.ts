import { Refusal } from '../common/errors.ts';

/** The parser's position among the lines of a diff. */
export class DiffCursor {
  private readonly lines: readonly string[];
  private index = 0;

  constructor(lines: readonly string[]) {
    this.lines = lines;
  }

  /** The 1-based number of the line that comes next. */
  get line(): number {
    return this.index + 1;
  }

  get done(): boolean {
    return this.index >= this.lines.length;
  }

  has(ahead: number): boolean {
    return this.index + ahead < this.lines.length;
  }

  /** The next line, with any carriage return. */
  peek(): string | undefined {
    return this.lines[this.index];
  }

  /** Returns a coming line without its carriage return, or "" past the end. */
  header(ahead = 0): string {
    const text = this.lines[this.index + ahead] ?? '';
    return text.endsWith('\r') ? text.slice(0, -1) : text;
  }

  skip(lines = 1): void {
    this.index += lines;
  }

  skipWhile(pattern: RegExp): void {
    while (!this.done && pattern.test(this.header())) this.skip();
  }

  refuse(problem: string, line = this.line): never {
    throw new Refusal(
      'unsupported_diff',
      `Line ${line} of the diff: ${problem}. The patch may have been cut short or edited; make it again with "git diff".`,
    );
  }
}
