// Splits a POSIX shell line as the shell would, but expands nothing. An unclosed quote or bracket ends with the text.
type ShellOperator = '&&' | '||' | '|' | ';' | '&';

export interface ShellCommand {
  readonly words: string[];
  /** Files that its standard output goes to. */
  readonly outputs: { readonly path: string; readonly appends: boolean }[];
  /** A here-document, and whether the shell passes it on unchanged. */
  input?: { readonly text: string; readonly isLiteral: boolean };
  /** The commands in its brackets, loop or condition. */
  group?: { readonly commands: ShellCommand[]; readonly isBranching: boolean };
  readonly substitutions: ShellCommand[];
  /** The operator between this command and the next. */
  operator: ShellOperator;
}

const CLOSERS = new Map([
  ['{', '}'],
  ['if', 'fi'],
  ['case', 'esac'],
  ['for', 'done'],
  ['while', 'done'],
  ['until', 'done'],
]);
const CONNECTIVES = new Set(['then', 'else', 'elif', 'do']);
const BLANKS = /(?:[ \t\r]|\\\r?\n)+|#[^\n]*/y;
const REDIRECTION = /(\d?|&)(<<<|<<-?|>>|>&|<&|>\||>|<)(?!\()/y;
const OPERATOR = /&&|\|\||\|&?|;;?|&|\n/y;
const PLAIN = /[^ \t\r\n;&|<>()'"\\$`]+/y;
const PLAIN_IN_QUOTES = /[^"\\$`]+/y;
const MAX_DEPTH = 40;
const MAX_COMMANDS = 1000;

export function parseShell(source: string): ShellCommand[] {
  const splitter = new ShellParser(source);
  const commands = splitter.parseCommands(undefined, 0);
  if (!splitter.gaveUp) return commands;
  // The unparsed rest is treated as one unknown program, which decides the exit status.
  const last = commands.at(-1);
  if (last) last.operator = ';';
  return [...commands, { ...emptyCommand(), words: ['…'] }];
}

const emptyCommand = (): ShellCommand => ({ words: [], outputs: [], substitutions: [], operator: ';' });
const isBlank = ({ words, group, outputs }: ShellCommand): boolean => words.length + outputs.length === 0 && !group;

class ShellParser {
  gaveUp = false;
  private at = 0;
  private count = 0;
  private pendingHereDocuments: { command: ShellCommand; end: string; isQuoted: boolean; dropsTabs: boolean }[] = [];

  constructor(private readonly source: string) {}

  parseCommands(closer: string | undefined, depth: number): ShellCommand[] {
    const commands: ShellCommand[] = [];
    let command = emptyCommand();
    while (this.at < this.source.length) {
      this.gaveUp ||= depth > MAX_DEPTH || this.count > MAX_COMMANDS;
      if (this.gaveUp) break;
      if (this.take(BLANKS) || this.parseRedirection(command, depth)) continue;
      const operator = this.take(OPERATOR)?.[0];
      if (operator) {
        if (operator === '\n') this.parseHereDocuments();
        if (isBlank(command)) continue;
        command.operator =
          operator === '&&' || operator === '||' || operator === '&' ? operator : operator[0] === '|' ? '|' : ';';
        commands.push(command);
        this.count++;
        command = emptyCommand();
      } else if (this.skip(')')) {
        if (closer === ')') break;
        // The words so far were a pattern of a `case`.
        command = emptyCommand();
      } else if (this.skip('(')) {
        command.group = { commands: this.parseCommands(')', depth + 1), isBranching: false };
      } else {
        const word = this.parseWord(command, depth);
        const opens = CLOSERS.get(word);
        if (command.words.length > 0) command.words.push(word);
        else if (word === closer) break;
        else if (opens) command.group = { commands: this.parseBody(word, opens, depth), isBranching: word !== '{' };
        else if (!CONNECTIVES.has(word)) command.words.push(word);
      }
    }
    return isBlank(command) ? commands : [...commands, command];
  }

  private parseBody(keyword: string, closer: string, depth: number): ShellCommand[] {
    const commands = this.parseCommands(closer, depth + 1);
    return keyword === 'for' ? commands.slice(1) : commands;
  }

  private parseRedirection(command: ShellCommand, depth: number): boolean {
    const [, stream, sign] = this.take(REDIRECTION) ?? [];
    if (!sign) return false;
    this.take(BLANKS);
    const from = this.at;
    const target = this.parseWord(command, depth);
    const isQuoted = this.at - from !== target.length;
    if (sign === '<<' || sign === '<<-')
      this.pendingHereDocuments.push({ command, end: target, isQuoted, dropsTabs: sign === '<<-' });
    else if (sign.startsWith('>') && sign !== '>&' && stream !== '2')
      command.outputs.push({ path: target, appends: sign === '>>' });
    return true;
  }

  private parseHereDocuments(): void {
    for (const { command, end, isQuoted, dropsTabs } of this.pendingHereDocuments.splice(0)) {
      const from = this.at;
      let to = this.source.length;
      while (this.at < to) {
        const start = this.at;
        const line = this.takeUntil('\n').replace(/\r$/, '');
        if ((dropsTabs ? line.replace(/^\t+/, '') : line) === end) to = start;
      }
      command.input = { text: this.source.slice(from, to), isLiteral: isQuoted };
    }
  }

  private parseWord(command: ShellCommand, depth: number): string {
    let word = '';
    let isInQuotes = false;
    while (this.at < this.source.length) {
      const plain = this.take(isInQuotes ? PLAIN_IN_QUOTES : PLAIN)?.[0];
      if (plain) word += plain;
      else if (this.skip('"')) isInQuotes = !isInQuotes;
      else if (this.skip('\\')) word += this.parseEscape(isInQuotes);
      else if (this.skip('`')) word += `$(${this.takeUntil('`')})`;
      else if (this.skip('$(') || (!isInQuotes && (this.skip('<(') || this.skip('>(')))) {
        for (const inner of this.parseCommands(')', depth + 1)) command.substitutions.push(inner);
        word += '$(…)';
      } else if (this.skip('$')) word += '$';
      else if (this.skip("'")) word += this.takeUntil("'");
      else break;
    }
    return word;
  }

  private parseEscape(isInQuotes: boolean): string {
    const next = this.source.charAt(this.at);
    this.at++;
    if (next === '\n') return '';
    return isInQuotes && !'"\\$`'.includes(next) ? `\\${next}` : next;
  }

  private takeUntil(end: string): string {
    const found = this.source.indexOf(end, this.at);
    const text = this.source.slice(this.at, found < 0 ? undefined : found);
    this.at += text.length + 1;
    return text;
  }

  private skip(text: string): boolean {
    const isNext = this.source.startsWith(text, this.at);
    if (isNext) this.at += text.length;
    return isNext;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.source);
    if (match) this.at = pattern.lastIndex;
    return match;
  }
}
