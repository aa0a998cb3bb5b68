import { existsSync } from 'node:fs';
import path from 'node:path';
import { refuse } from '../../../core/common/errors.ts';
import type { Side } from '../../../core/diff/model.ts';
import type { Reading } from '../../reading/reading.ts';
import { entriesNamed, type Location } from '../location.ts';

/** Reads PATH[:LINE[-LINE]]. A file's own name may end like that too, and then wins. */
export function locationFrom(at: string, side: Side | undefined, reading: Reading): Location {
  const wholeFile = pathInDiff(at, reading);
  const [, name, first, last = first] = (wholeFile === undefined && /^(.+):(\d+)(?:-(\d+))?$/s.exec(at)) || [];
  if (name === undefined) {
    if (wholeFile === undefined && pathInDiff(at.replace(/:.*$/s, ''), reading) !== undefined) {
      refuse(`"${at}" is not a place. Write PATH, PATH:LINE or PATH:LINE-LINE.`);
    }
    if (side) refuse('--side needs a line, as in --at PATH:LINE.');
    return { path: wholeFile ?? pathInTree(at, reading) };
  }
  const lines = { start: Number(first), end: Number(last) };
  if (lines.start < 1 || lines.end < lines.start) refuse(`In "${at}", lines count from 1 and the lower comes first.`);
  return { path: pathInDiff(name, reading) ?? pathInTree(name, reading), lines, side };
}

/** As the diff has it, or else as a shell completes it from the working folder. */
function pathInDiff(name: string, reading: Reading): string | undefined {
  return [name, fromTop(name, reading)].find((each) => entriesNamed(reading.whole, each).length > 0);
}

function pathInTree(name: string, reading: Reading): string {
  return reading.capture.repository && existsSync(name) ? fromTop(name, reading) : name;
}

function fromTop(name: string, { capture }: Reading): string {
  return path
    .relative(capture.repository?.workTree ?? process.cwd(), path.resolve(name))
    .split(path.sep)
    .join('/');
}
