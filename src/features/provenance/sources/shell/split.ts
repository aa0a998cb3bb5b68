// Splits a POSIX shell line as the shell would, and expands nothing. What is left open ends with the text.
export type Joint = '&&' | '||' | '|' | ';' | '&';

export interface Command {
  readonly words: string[];
  /** Files that its standard output goes to. */
  readonly outputs: { readonly path: string; readonly appends: boolean }[];
  /** A here-document, and whether the shell passes it on unchanged. */
  input?: { readonly text: string; readonly isLiteral: boolean };
  /** The commands in its brackets, loop or condition. */
  group?: { readonly commands: Command[]; readonly isBranching: boolean };
  readonly substitutions: Command[];
  /** What joins it to the next. */
  joint: Joint;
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
const JOINT = /&&|\|\||\|&?|;;?|&|\n/y;
const PLAIN = /[^ \t\r\n;&|<>()'"\\$`]+/y;
const PLAIN_IN_QUOTES = /[^"\\$`]+/y;
const DEEPEST = 40;
const MAX_COMMANDS = 1000;

export function splitShell(source: string): Command[] {
  const splitter = new Splitter(source);
  const commands = splitter.commands(undefined, 0);
  if (!splitter.gaveUp) return commands;
  // The rest stands as one unknown program, which decides the exit status.
  const last = commands.at(-1);
  if (last) last.joint = ';';
  return [...commands, { ...blank(), words: ['…'] }];
}

const blank = (): Command => ({ words: [], outputs: [], substitutions: [], joint: ';' });
const isBlank = ({ words, group, outputs }: Command): boolean => words.length + outputs.length === 0 && !group;

class Splitter {
  gaveUp = false;
  private at = 0;
  private count = 0;
  private awaited: { command: Command; end: string; isQuoted: boolean; dropsTabs: boolean }[] = [];
  private readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  commands(closer: string | undefined, depth: number): Command[] {
    const commands: Command[] = [];
    let command = blank();
    while (this.at < this.source.length) {
      this.gaveUp ||= depth > DEEPEST || this.count > MAX_COMMANDS;
      if (this.gaveUp) break;
      if (this.take(BLANKS) || this.redirection(command, depth)) continue;
      const joint = this.take(JOINT)?.[0];
      if (joint) {
        if (joint === '\n') this.hereDocuments();
        if (isBlank(command)) continue;
        command.joint = joint === '&&' || joint === '||' || joint === '&' ? joint : joint[0] === '|' ? '|' : ';';
        commands.push(command);
        this.count++;
        command = blank();
      } else if (this.skip(')')) {
        if (closer === ')') break;
        // The pattern of a case.
        command = blank();
      } else if (this.skip('(')) {
        command.group = { commands: this.commands(')', depth + 1), isBranching: false };
      } else {
        const word = this.word(command, depth);
        const opens = CLOSERS.get(word);
        if (command.words.length > 0) command.words.push(word);
        else if (word === closer) break;
        else if (opens) command.group = { commands: this.body(word, opens, depth), isBranching: word !== '{' };
        else if (!CONNECTIVES.has(word)) command.words.push(word);
      }
    }
    return isBlank(command) ? commands : [...commands, command];
  }

  private body(keyword: string, closer: string, depth: number): Command[] {
    const commands = this.commands(closer, depth + 1);
    return keyword === 'for' ? commands.slice(1) : commands;
  }

  private redirection(command: Command, depth: number): boolean {
    const [, stream, sign] = this.take(REDIRECTION) ?? [];
    if (!sign) return false;
    this.take(BLANKS);
    const from = this.at;
    const target = this.word(command, depth);
    if (sign === '<<' || sign === '<<-')
      this.awaited.push({
        command,
        end: target,
        isQuoted: this.at - from !== target.length,
        dropsTabs: sign === '<<-',
      });
    else if (sign.startsWith('>') && sign !== '>&' && stream !== '2')
      command.outputs.push({ path: target, appends: sign === '>>' });
    return true;
  }

  private hereDocuments(): void {
    for (const { command, end, isQuoted, dropsTabs } of this.awaited.splice(0)) {
      const from = this.at;
      let to = this.source.length;
      while (this.at < to) {
        const start = this.at;
        const line = this.upTo('\n').replace(/\r$/, '');
        if ((dropsTabs ? line.replace(/^\t+/, '') : line) === end) to = start;
      }
      command.input = { text: this.source.slice(from, to), isLiteral: isQuoted };
    }
  }

  private word(command: Command, depth: number): string {
    let [word, isInQuotes] = ['', false];
    while (this.at < this.source.length) {
      const plain = this.take(isInQuotes ? PLAIN_IN_QUOTES : PLAIN)?.[0];
      if (plain) word += plain;
      else if (this.skip('"')) isInQuotes = !isInQuotes;
      else if (this.skip('\\')) word += this.escaped(isInQuotes);
      else if (this.skip('`')) word += `$(${this.upTo('`')})`;
      else if (this.skip('$(') || (!isInQuotes && (this.skip('<(') || this.skip('>(')))) {
        for (const inner of this.commands(')', depth + 1)) command.substitutions.push(inner);
        word += '$(…)';
      } else if (this.skip('$')) word += '$';
      else if (this.skip("'")) word += this.upTo("'");
      else break;
    }
    return word;
  }

  private escaped(isInQuotes: boolean): string {
    const next = this.source.charAt(this.at++);
    if (next === '\n') return '';
    return isInQuotes && !'"\\$`'.includes(next) ? `\\${next}` : next;
  }

  private upTo(end: string): string {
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
