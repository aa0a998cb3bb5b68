// Whether a name on a line can only mean a declaration of the change. With no types to go by, most members could be anyone's.
import { folderOf, stemOf } from '../../../languages/paths.ts';
import type { Line } from '../../../syntax/model.ts';
import { scopesAround } from '../../../syntax/queries.ts';

const ACCESS = /^(?:\??\.|->|::)$/;
const OWN = /^\$?(?:self|this|cls|Self|static)$/;
/** A name of several words is unlikely to be a library's too, as `get` or `send` is. */
const DISTINCTIVE = /[a-z\d][A-Z]|[a-z\d]_[a-z]/;

export function isMember({ code }: Line, at: number): boolean {
  return ACCESS.test(code[at - 1]?.text ?? '');
}

/** `name` is the one that the declaration had before the change. */
export function refersTo(line: Line, at: number, declaration: Line, name: string): boolean {
  const { file } = declaration.passage;
  const isMethod =
    !!declaration.unit?.declares?.name.includes('.') || scopesAround(declaration).length > 1 || declaration.indent > 0;
  if (!isMember(line, at)) return !isMethod || line.passage.file === file;
  const receiver = line.code[at - 2]?.text ?? '';
  if (!isMethod) return receiver === stemOf(file.path) || receiver === folderOf(file.path).split('/').at(-1);
  const isCall = line.code[at + 1]?.text === '(';
  return isCall && (DISTINCTIVE.test(name) || (OWN.test(receiver) && line.passage.file === file));
}
