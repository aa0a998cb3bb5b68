// Works out what each line of a Jupyter notebook holds.
import { visit, type JSONPath } from 'jsonc-parser';

/** `frame` is the JSON around the rest. `other` is whatever may decide how a notebook runs, or is not understood. */
export type NotebookPart = 'source' | 'type' | 'frame' | 'count' | 'id' | 'outputs' | 'metadata' | 'other';

export interface NotebookLine {
  readonly part: NotebookPart;
  /** An index into the cells. */
  readonly cell: number | undefined;
  /** The kind of an output, or the key of some metadata. */
  readonly label?: string;
}

export interface Notebook {
  /** By line, from 0. */
  readonly lines: readonly (NotebookLine | undefined)[];
  readonly cellTypes: readonly string[];
  /** Such as "parameters on cell 2". */
  readonly tags: readonly string[];
}

/** Returns undefined if the text is not JSON. */
export function readNotebook(text: string): Notebook | undefined {
  const lines: (NotebookLine | undefined)[] = [];
  const cellTypes: string[] = [];
  const tags: string[] = [];
  let isValid = !/\r(?!\n)/.test(text);
  const note = (line: number, found: NotebookLine): void => {
    const earlier = lines[line];
    if (!earlier || earlier.part === 'frame') lines[line] = found;
    else if (earlier.part !== found.part && found.part !== 'frame') lines[line] = { ...earlier, part: 'other' };
    else lines[line] = { ...earlier, label: found.label ?? earlier.label };
  };
  const open: NotebookLine[] = [];
  const onBegin = (_offset: number, _length: number, line: number, _column: number, path: () => JSONPath): void => {
    open.push(classify(path(), undefined));
    note(line, open.at(-1) as NotebookLine);
  };
  const onEnd = (_offset: number, _length: number, line: number): void => note(line, open.pop() as NotebookLine);
  try {
    visit(text.replace(/^\ufeff/, ''), {
      onObjectBegin: onBegin,
      onArrayBegin: onBegin,
      onObjectEnd: onEnd,
      onArrayEnd: onEnd,
      onLiteralValue(value: unknown, _offset, _length, line, _column, path) {
        const found = classify(path(), String(value));
        if (found.part === 'type') cellTypes[found.cell ?? 0] = String(value);
        if (found.label === 'tags' && found.cell !== undefined) tags.push(`${String(value)} on cell ${found.cell + 1}`);
        note(line, found);
      },
      onError: () => (isValid = false),
    });
  } catch {
    // The parser recurses, so nesting can overflow the stack.
    return undefined;
  }
  return isValid ? { lines, cellTypes, tags } : undefined;
}

/** `value` is undefined for a bracket. */
function classify([top, second, field, key, ...rest]: JSONPath, value: string | undefined): NotebookLine {
  if (top === 'metadata' && second !== undefined) {
    const picksKernel = second === 'kernelspec' && (field === 'name' || field === 'language');
    return { part: picksKernel ? 'other' : 'metadata', cell: undefined, label: String(second) };
  }
  if (top === 'nbformat_minor' || top === 'nbformat') return { part: 'metadata', cell: undefined, label: 'nbformat' };
  const cell = top === 'cells' && typeof second === 'number' ? second : undefined;
  const isKnown = cell !== undefined || top === undefined || top === 'cells' || top === 'metadata';
  const frame = { part: isKnown && value === undefined ? 'frame' : 'other', cell } as const;
  switch (cell === undefined ? '' : (field ?? '')) {
    case 'source':
      return value === undefined ? frame : { part: 'source', cell };
    case 'cell_type':
      return { part: 'type', cell };
    case 'execution_count':
      return { part: 'count', cell };
    case 'id':
      return { part: 'id', cell };
    case 'attachments':
      return key === undefined ? frame : { part: 'metadata', cell, label: 'attachments' };
    case 'metadata':
      // Tools skip a cell, or pass it parameters, by its tags.
      if (key === undefined) return frame;
      return { part: key === 'tags' ? 'other' : 'metadata', cell, label: String(key) };
    case 'outputs':
      if (key === undefined) return frame;
      if (rest[0] === 'execution_count') return { part: 'count', cell };
      return { part: 'outputs', cell, label: describeOutput(rest, value) };
    default:
      return frame;
  }
}

function describeOutput([key, kind]: JSONPath, value: string | undefined): string | undefined {
  if (key === 'ename') return value;
  if (key === 'text' || kind === 'text/plain') return 'text';
  return key === 'data' && kind !== undefined ? String(kind) : undefined;
}
