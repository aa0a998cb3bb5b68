// What the kinds of finding share: the hand-written lines that changed, and which of them are only elsewhere now.
import { flatMap } from '../../common/collections.ts';
import { truncate } from '../../common/words.ts';
import { SIDES, type DiffFile, type Side } from '../../diff/model.ts';
import { TEST_CALL } from '../../languages/conventions.ts';
import { isProsePath } from '../../languages/paths.ts';
import type { Line } from '../../syntax/model.ts';
import { isChanged, isCopySource, scopesAround, symbolOf, unitsAround } from '../../syntax/queries.ts';
import { isTest, titleOf } from '../../syntax/signals.ts';
import { lockfileFormatOf } from '../rules/lockfile/formats.ts';
import type { RuleInput } from '../rules/rule.ts';

const MAX_NAME_LENGTH = 60;

export class Changes {
  /** Neither generated nor a lockfile. */
  readonly files: readonly DiffFile[];
  /** The changed lines of those that are not prose. */
  readonly lines = new Map<DiffFile, Readonly<Record<Side, readonly Line[]>>>();
  /** Both ends of each move. */
  readonly moved: ReadonlySet<Line>;

  constructor(readonly input: RuleInput) {
    const { diff, syntax, generated, moves } = input;
    this.files = diff.files.filter(
      (file) => !generated.has(file) && (!lockfileFormatOf(file) || lockfileFormatOf(file)?.onlyLines),
    );
    this.moved = new Set([...moves.runs.flat(), ...moves.declarations.flatMap(({ twins }) => twins)].flat());
    for (const file of this.files.filter(({ path }) => !isProsePath(path))) {
      const [old = [], current = []] = SIDES.map((side) =>
        flatMap(syntax.source(file, side).passages, (passage) =>
          isCopySource(passage) ? [] : passage.lines.filter(isChanged),
        ),
      );
      this.lines.set(file, { old, new: current });
    }
  }
}

/** What a reader would call the test or function that a line is in. */
export function ownerOf(line: Line): string | undefined {
  const scopes = scopesAround(line).filter(({ name }) => name !== undefined);
  const outermost = scopes.findLast(({ kind }) => kind === 'function')?.name;
  if (outermost && !outermost.includes('(')) return truncate(outermost, MAX_NAME_LENGTH);
  // A function that is passed to a call is named after the call, with its title.
  const call = scopes.find(({ name = '' }) => TEST_CALL.test(name))?.name ?? outermost;
  if (call) return quote(call.replace(/^[^(]*\(|\)$/g, ''));
  const test = unitsAround(line.unit).findLast(isTest);
  return test ? titleOf(test) : symbolOf(line);
}

function quote(literal: string): string {
  return `"${truncate(literal.replace(/^['"`]|['"`]$/g, ''), MAX_NAME_LENGTH)}"`;
}

export function within(owner: string | undefined): string {
  return owner ? ` in ${owner}` : '';
}
