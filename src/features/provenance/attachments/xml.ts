// Just enough XML for test reports: tags and their attributes. No DTD is read, so no entity can expand.
import { refuse } from '../../../core/common/errors.ts';

export interface Tag {
  readonly name: string;
  readonly attributes: ReadonlyMap<string, string>;
  /** The name of the element that holds it. */
  readonly parent: string | undefined;
}

const SKIPPED = [
  ['<!--', '-->'],
  ['<![CDATA[', ']]>'],
  ['<?', '?>'],
] as const;
const ESCAPES: Readonly<Record<string, string>> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

function unescaped(value: string): string {
  return value.replace(
    /&(?:(lt|gt|amp|quot|apos)|#(\d{1,7}|x[0-9a-fA-F]{1,6}));/g,
    (whole, name?: string, code?: string) => {
      if (name) return ESCAPES[name] ?? whole;
      const point = Number(`0${code}`);
      return point <= 0x10ffff ? String.fromCodePoint(point) : whole;
    },
  );
}

function malformed(): never {
  return refuse('The XML is cut short or malformed. Attach the report once the run has finished.');
}

/** Opening tags, in order. A report that is cut short is refused, since its failures may be in the missing part. */
export function* tagsIn(xml: string): Generator<Tag> {
  const [start, attribute, end] = [
    /<(\/?)([^\s/<>!]+)/y,
    /\s+([^\s=/<>]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/y,
    /\s*(\/?)>/y,
  ];
  const open: string[] = [];
  let at = 0;
  let hasRoot = false;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(xml);
    if (match) at = pattern.lastIndex;
    return match;
  };
  while ((at = xml.indexOf('<', at)) >= 0) {
    const closer = SKIPPED.find(([opener]) => xml.startsWith(opener, at))?.[1];
    if (closer) {
      if ((at = xml.indexOf(closer, at + 2)) < 0) malformed();
      continue;
    }
    if (xml.startsWith('<!', at)) refuse('The XML has a document type, which is not read. Remove its <!DOCTYPE>.');
    const [, closes, name = ''] = take(start) ?? malformed();
    const attributes = new Map<string, string>();
    for (let pair = take(attribute); pair; pair = take(attribute))
      attributes.set(pair[1] ?? '', unescaped(pair[2] ?? pair[3] ?? ''));
    const [, isEmpty] = take(end) ?? malformed();
    if (closes && open.pop() !== name) malformed();
    if (closes) continue;
    hasRoot = true;
    yield { name, attributes, parent: open.at(-1) };
    if (!isEmpty) open.push(name);
  }
  if (!hasRoot || open.length > 0) malformed();
}
