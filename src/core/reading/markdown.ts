// Puts outside text into Markdown so that it can neither act nor swallow what follows.
import { escapeLabel, escapeLine } from '../diff/escape.ts';

/** The indentation and the marks of lists and quotations, and then the rest of the line. */
const LEAD = /^((?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t])*)(.*)$/s;
const FENCE = /^(?:`{3,}(?!.*`)|~{3,})/;
/** Every tag, link, image and link definition needs one of these. A bare address is safe, since it shows where it leads. */
const ACTIVE = /<[^\s=<\d-]|\][(:]/;

/** Makes a code span, where no link, tag or mention takes effect. */
export function codeSpan(text: string): string {
  const ticks = makeFence(text, 1);
  const pad = /^[` ]|[` ]$|^$/.test(text) ? ' ' : '';
  return ticks + pad + escapeLabel(text) + pad + ticks;
}

export function fenced(lines: readonly string[], language: string): string {
  const text = lines.map((line) => escapeLine(line).text).join('\n');
  const fence = makeFence(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Keeps the writer's own Markdown, but escapes what a terminal would act on. */
export function prose(text: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  return lines.map((line) => escapeLine(line).text).join('\n');
}

/** A fence left open ends with the quotation. An HTML comment left open would not, so it is escaped. */
export function quotation(text: string): string {
  return withoutOpenComments(prose(text)).replace(/^/gm, '> ').replace(/^> $/gm, '>');
}

/** Quotes words that are not the reviewer's. Markup that could act is shown as it was written. */
export function inertQuotation(text: string): string {
  const body = prose(text);
  return ACTIVE.test(body) ? fenced(body.split('\n'), 'text') : quotation(body);
}

/** An HTML comment stays open only in a block of HTML. Elsewhere it is text already, and in code an escape would show. */
function withoutOpenComments(body: string): string {
  const closed = body.lastIndexOf('-->');
  let fence: { marks: string; indent: number } | undefined;
  let [isHtml, isRaw, isNested] = [false, false, false];
  return body.replace(/^.*$/gm, (line, start: number) => {
    const [, lead = '', rest = ''] = LEAD.exec(line) ?? [];
    // A fence also ends with the list item or quotation that it is in.
    if (fence && rest !== '' && lead.length < fence.indent) fence = undefined;
    if (fence) {
      const isLevel = lead.length < fence.indent + 4 && /^[ >]*$/.test(lead);
      if (isLevel && rest.startsWith(fence.marks) && /^(?:`+|~+)\s*$/.test(rest)) fence = undefined;
      return line;
    }
    isNested ||= lead.trim() !== '';
    if (line.trim() === '' && !isRaw) isHtml = false;
    if (!isHtml && !isNested && lead.length >= 4) return line;
    const marks = isHtml ? undefined : FENCE.exec(rest)?.[0];
    if (marks) fence = { marks, indent: isNested ? lead.length : 0 };
    isHtml ||= /^<\/?[a-z]/i.test(rest);
    // These blocks run on past a blank line.
    isRaw =
      (isRaw || /^<(?:pre|script|style|textarea)\b/i.test(rest)) && !/<\/(?:pre|script|style|textarea)>/i.test(rest);
    if (!isHtml && !/^<[!?]/.test(rest)) return line;
    return line.replace(/<!--/g, (opening, at: number) => (start + at < closed ? opening : '&lt;!--'));
  });
}

export function makeFence(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
}
