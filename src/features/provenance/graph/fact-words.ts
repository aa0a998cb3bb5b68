import type { Fact, FactKind } from '../trace.ts';

const TEXTS: Readonly<Record<FactKind, string>> = {
  no_test_after: 'no test run recorded after this edit',
  tests_unproven: 'last test run was piped or backgrounded, which proves nothing',
  last_test_failed: 'last test run failed',
  no_read: 'no recorded read of this file',
  no_edit: 'no recorded edit made these lines',
};

export function factOf(kind: FactKind, action: string | null): Fact {
  return { kind, text: TEXTS[kind], action };
}
