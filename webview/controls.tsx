// The parts that every page uses. The toolkit is archived, so this is the only file that imports it.
import { provideVSCodeDesignSystem, vsCodeButton, vsCodeProgressRing } from '@vscode/webview-ui-toolkit';
import { h, type VNode } from 'preact';
import type { PanelOutcome, StatusMark } from '../src/features/abridge/panel-messages.ts';

const MARKS = { waiting: '·', done: '✓', stopped: '✕' } as const;

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing());

export function Button({ label, primary, onPress }: { label: string; primary?: boolean; onPress: () => void }): VNode {
  return <>{h('vscode-button', { appearance: primary ? 'primary' : 'secondary', onClick: onPress }, label)}</>;
}

export function Mark({ kind }: { kind: StatusMark }): VNode {
  if (kind === 'running') return <span aria-hidden="true">{h('vscode-progress-ring', null)}</span>;
  return (
    <span role="img" aria-label={kind}>
      {MARKS[kind]}
    </span>
  );
}

export function Status({ outcome }: { outcome: PanelOutcome | null }): VNode {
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
