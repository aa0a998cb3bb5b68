import type { Diff } from '../diff/model.ts';
import type { Syntax } from '../syntax/model.ts';
import { judgeImports, type ImportChange } from './imports/bindings.ts';
import { findMoves, type Moves } from './moves.ts';

/** What is so about a diff, whoever folds it. Rules and guards read the same survey. */
export interface Survey {
  readonly diff: Diff;
  readonly syntax: Syntax;
  readonly moves: Moves;
  readonly imports: readonly ImportChange[];
}

export function survey(diff: Diff, syntax: Syntax): Survey {
  return { diff, syntax, moves: findMoves(syntax), imports: judgeImports(diff, syntax) };
}
