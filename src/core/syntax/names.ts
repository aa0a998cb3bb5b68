import type { Node } from '@vscode/tree-sitter-wasm';
import { truncate } from '../common/words.ts';

const MAX_NAME_LENGTH = 80;

/** The name that a reader would call a function or type by. */
export function nameOf(node: Node): string | undefined {
  const name = ownName(node) ?? nameFromUse(node);
  return name && truncate(name.replace(/\s+/g, ' '), MAX_NAME_LENGTH);
}

function ownName(node: Node): string | undefined {
  const name = node.childForFieldName('name')?.text;
  const receiver = node.childForFieldName('receiver')?.descendantsOfType('type_identifier')[0]?.text;
  if (name) return receiver ? `${receiver}.${name}` : name;
  let declarator = node.childForFieldName('declarator');
  for (let inner = declarator; inner; inner = inner.childForFieldName('declarator')) declarator = inner;
  return (declarator ?? node.childForFieldName('type'))?.text.replace(/\(.*/s, '');
}

/** An anonymous function takes the name it is assigned to, or the title of the call it is passed to. */
function nameFromUse({ parent }: Node): string | undefined {
  if (!parent) return undefined;
  if (!parent.type.startsWith('argument')) {
    const isBinding = /declarator$|^pair$|field_definition$|^assignment/.test(parent.type);
    const fields = isBinding ? ['name', 'key', 'property', 'left'] : [];
    return fields.map((field) => parent.childForFieldName(field)?.text).find((text) => text !== undefined);
  }
  const title = parent.firstNamedChild;
  const callee = parent.parent?.childForFieldName('function')?.text;
  return title?.type.includes('string') && callee && callee.length < 30 ? `${callee}(${title.text})` : undefined;
}
