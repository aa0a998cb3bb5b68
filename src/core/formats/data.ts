// Configuration files. A line is named by its key path, and every value is compared exactly.
import type { Node } from '@vscode/tree-sitter-wasm';
import type { AtomWriter, Format } from './atoms.ts';

/** An item of a list goes by the first of these keys that it has. */
const NAMING_KEY = /^(?:name|id|key|uses)$/;
/** A template's tag where a value or a line starts, as in a Helm chart. */
const TEMPLATE_TAG = /^([ \t]*(?:- )?(?:[\w./-]+: +)?)(?:\{[{%]|<%).*$/gm;
/** The YAML grammar writes past its buffer at about 250 levels. */
const DEEP_NESTING = /^[ \t?:-]{240}/m;

function joinKeys(names: readonly string[]): string {
  return names.map((name, index) => (index === 0 || name.startsWith('[') ? name : `.${name}`)).join('');
}

function unquote(node: Node | null | undefined): string | undefined {
  return node?.text.replace(/^(['"])(.*)\1$/s, '$2');
}

function readKey(pair: Node): string | undefined {
  return unquote(pair.childForFieldName('key') ?? pair.firstNamedChild);
}

function nameItem(mapping: Node | null | undefined): string {
  const pair = mapping?.namedChildren.find(
    (each) => each?.type.endsWith('pair') && NAMING_KEY.test(readKey(each) ?? ''),
  );
  const name = unquote(pair?.childForFieldName('value'));
  return name && /^[^\n{[]{1,60}$/.test(name) ? `[${name}]` : '[]';
}

export const json: Format = {
  grammar: 'json',
  files: /\.(?:jsonc?|webmanifest|code-workspace)$|^\.(?:babelrc|eslintrc|prettierrc)$/,
  names: { pair: readKey, object: (node) => (node.parent?.type === 'array' ? nameItem(node) : undefined) },
  joinNames: joinKeys,
  read: (node, out) => node.type === 'string' && out.addLines(node),
};

export const yaml: Format = {
  grammar: 'yaml',
  files: /\.ya?ml$/,
  names: {
    document: nameDocument,
    block_mapping_pair: readKey,
    flow_pair: readKey,
    block_sequence_item: (node) => nameItem(node.firstNamedChild?.lastNamedChild),
  },
  joinNames: joinKeys,
  prepare: (text) => (DEEP_NESTING.test(text) ? undefined : text.replace(TEMPLATE_TAG, '$1')),
  nestsByLayout: true,
  read(node, out) {
    if (node.type === 'block_scalar') return readBlockScalar(node, out);
    return /^(?:plain|single_quote|double_quote)_scalar$/.test(node.type) && out.addString(node);
  },
};

/** One of several Kubernetes objects in a file goes by its kind and name. */
function nameDocument({ text, parent }: Node): string | undefined {
  if ((parent?.namedChildren.filter((each) => each?.type === 'document').length ?? 0) < 2) return undefined;
  const kind = /^kind: +(\w+)/m.exec(text)?.[1];
  const name = /^metadata:\r?\n(?: .*\n)*? {1,4}name: +["']?([\w.-]+)/m.exec(text)?.[1];
  return kind && (name ? `${kind}/${name}` : kind);
}

/** The first line's indentation is no part of the text, unless the header gives it or keeps trailing lines. */
function readBlockScalar(node: Node, out: AtomWriter): true {
  // The grammar leaves out the spaces at the end, which are text too.
  const tail = /(?:\s*[ \t](?=\r?\n|$))?/y;
  tail.lastIndex = node.endIndex;
  const [header = '', ...lines] = (node.text + (tail.exec(out.source)?.[0] ?? ''))
    .split('\n')
    .map((line) => line.replace(/\r$/, ''));
  if (/^[|>]-?[\d+]/.test(header)) return out.giveUp();
  const indent = lines.find((line) => /[^ ]/.test(line))?.search(/[^ ]/) ?? 0;
  const dedent = (line: string): string => line.slice(Math.min(indent, line.search(/[^ ]|$/)));
  return out.addLines(node, [header, ...lines.map(dedent)]);
}

export const toml: Format = {
  grammar: 'toml',
  files: /\.toml$|^Pipfile$/,
  names: {
    table: readKey,
    table_array_element: (node) => `${readKey(node)}[${/^name *= *"([^"\n]{1,60})"/m.exec(node.text)?.[1] ?? ''}]`,
    pair: readKey,
  },
  joinNames: joinKeys,
  read: (node, out) => /^(?:string|quoted_key)$/.test(node.type) && out.addString(node),
};

export const terraform: Format = {
  grammar: 'hcl',
  files: /\.(?:tf|tfvars|tofu|hcl)$/,
  names: { block: nameBlock, attribute: readKey, object_elem: readKey },
  joinNames: joinKeys,
  breakMatters: () => true,
  read: (node, out) => /^(?:string_lit|quoted_template|heredoc_template)$/.test(node.type) && out.addLines(node),
};

/** A resource goes by its address, as in `aws_s3_bucket.logs`. */
function nameBlock({ namedChildren }: Node): string {
  const words = namedChildren.filter((each) => each?.type === 'identifier' || each?.type === 'string_lit').map(unquote);
  return words.slice(words[0] === 'resource' ? 1 : 0).join('.');
}
