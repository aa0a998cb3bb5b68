import type { VNode } from 'preact';
import type { Mark as MarkKind, Outcome } from '../src/features/abridge/panel-messages.ts';
import { Spinner } from './controls.tsx';

const MARKS = { waiting: '·', done: '✓', stopped: '✕' } as const;

export function Mark({ kind }: { kind: MarkKind }): VNode {
  if (kind === 'running') return <Spinner />;
  return (
    <span role="img" aria-label={kind}>
      {MARKS[kind]}
    </span>
  );
}

export function Status({ outcome }: { outcome: Outcome | null }): VNode {
  return (
    <p class="outcome" role="status">
      {outcome && <strong class={outcome.kind}>{outcome.label}</strong>} {outcome?.summary}
    </p>
  );
}

export function List(props: {
  label: string;
  items: readonly string[];
  titled?: boolean;
  class?: string;
}): VNode | null {
  if (props.items.length === 0) return null;
  return (
    <>
      {props.titled && <h2>{props.label}</h2>}
      <ul class={props.class} aria-label={props.label}>
        {props.items.map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
    </>
  );
}
