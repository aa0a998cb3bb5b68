// What one run of an agent can be compared with another by.
import type { Action, Session } from './activity.ts';
import { testsHere } from './graph/roots.ts';

export interface Measures {
  readonly turns: number;
  readonly actions: number;
  readonly searches: number;
  readonly emptySearches: number;
  /** Calls that repeat a failed one exactly, with no edit between them. */
  readonly retries: number;
  readonly failures: number;
  /** From the first prompt. Null with no edit, or no times. */
  readonly msToFirstEdit: number | null;
  readonly filesEdited: readonly string[];
  /** The last test run that follows the last edit. */
  readonly verification: 'no edit' | 'none' | NonNullable<Action['tests']>;
  readonly tokens: Session['tokens'];
}

function isEffectiveEdit({ edits, outcome }: Action): boolean {
  return edits.length > 0 && outcome !== 'failed' && outcome !== 'cancelled';
}

export function measuresOf({ turns, actions, tokens }: Session): Measures {
  const edits = actions.filter(isEffectiveEdit);
  const searches = actions.filter(({ operation }) => operation === 'search');
  const [began, edited] = [turns[0]?.at ?? actions[0]?.at ?? null, edits[0]?.at ?? null];
  const lastTests = actions.slice(Math.max(0, actions.findLastIndex(isEffectiveEdit))).findLast(testsHere);
  return {
    turns: turns.length,
    actions: actions.length,
    searches: searches.length,
    emptySearches: searches.filter(({ foundNothing }) => foundNothing).length,
    retries: retriesIn(actions),
    failures: actions.filter(({ outcome }) => outcome === 'failed').length,
    msToFirstEdit: began === null || edited === null ? null : Math.max(0, edited - began),
    filesEdited: [...new Set(edits.flatMap((action) => action.edits.map(({ path }) => path)))],
    verification: edits.length === 0 ? 'no edit' : (lastTests?.tests ?? 'none'),
    tokens,
  };
}

function retriesIn(actions: readonly Action[]): number {
  const failed = new Set<number>();
  let retries = 0;
  for (const action of actions) {
    if (failed.delete(action.inputPrint)) retries++;
    if (action.outcome === 'failed') failed.add(action.inputPrint);
    else if (isEffectiveEdit(action)) failed.clear();
  }
  return retries;
}
