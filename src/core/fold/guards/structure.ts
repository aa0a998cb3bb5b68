import type { Line, Scope, Syntax, Unit } from '../../syntax/model.ts';
import { linesBetween, linesOf } from '../../syntax/queries.ts';

/** Gives the lines that a visible line cannot be understood without. Each is given once. */
export class Surroundings {
  private readonly done = new Set<Unit | Scope>();

  constructor(private readonly syntax: Syntax) {}

  of(line: Line): Line[] {
    const lines: Line[] = [];
    this.addUnits(line.unit, lines);
    this.addScopes(line, lines);
    return lines;
  }

  /** Headers, branches, closing brackets and decorators. The inside of a long string or comment may stay folded. */
  private addUnits(innermost: Unit | undefined, lines: Line[]): void {
    for (let unit = innermost; unit && !this.done.has(unit); unit = unit.parent) {
      this.done.add(unit);
      for (const line of unit.own) if (!isInside(line)) lines.push(line);
      for (const decorator of unit.decorators) for (const line of linesOf(decorator)) lines.push(line);
      this.addUnits(unit.decorates, lines);
    }
  }

  /** The parser also knows of headers that lie in an earlier hunk, or that indentation disguises. */
  private addScopes({ scope: innermost, passage: { file, side } }: Line, lines: Line[]): void {
    for (let scope = innermost; scope && !this.done.has(scope); scope = scope.parent) {
      this.done.add(scope);
      for (const line of linesBetween(this.syntax.source(file, side).passages, scope.header))
        if (line.kind === 'code') lines.push(line);
    }
  }
}

function isInside({ startsIn, endsIn, kind }: Line): boolean {
  return !!startsIn && (!!endsIn || (startsIn === 'comment' && kind === 'comment'));
}
