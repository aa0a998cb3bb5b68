import type { VNode } from 'preact';
import type { FromPanel, PanelState } from '../src/features/abridge/panel-messages.ts';
import { Button } from './controls.tsx';
import { ModelSection } from './model.tsx';
import { List, Mark, Status } from './parts.tsx';

interface Props {
  readonly state: PanelState;
  readonly send: (message: FromPanel) => void;
}

export function ReviewPanel({ state, send }: Props): VNode {
  return (
    <>
      <ScopeSection state={state} send={send} />
      <section aria-label="Receipt">
        <Status outcome={state.outcome} />
        {state.bar.length > 0 && <Bar state={state} send={send} />}
        <List label="Notes" items={state.notes} class="notes" />
        <Stages state={state} send={send} />
      </section>
      {state.model && <ModelSection model={state.model} />}
      <section aria-label="Checks">
        <List label="Checked" items={state.checked} titled />
        <List label="Not checked" items={state.unchecked} titled />
      </section>
    </>
  );
}

function ScopeSection({ state, send }: Props): VNode {
  return (
    <section aria-label="Scope">
      <h1>{state.title}</h1>
      <dl>
        {state.scope.map(({ label, value, why }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              {value} {why && <span class="quiet">· {why}</span>}
            </dd>
          </div>
        ))}
      </dl>
      <div class="actions">
        {state.actions.map(({ label, primary }, index) => (
          <Button key={label} label={label} primary={primary} onPress={() => send({ type: 'action', index, label })} />
        ))}
      </div>
    </section>
  );
}

/** The legend is what keyboards and screen readers use; the bar repeats it for the eye and the mouse. */
function Bar({ state, send }: Props): VNode {
  const segments = state.bar.map((segment, index) => ({
    ...segment,
    tone: segment.shown ? 'shown' : `tone-${index % 6}`,
    press: () => send({ type: 'segment', index, label: segment.label }),
  }));
  return (
    <>
      <div class="bar" aria-hidden="true">
        {segments
          .filter(({ lines }) => lines > 0)
          .map(({ label, lines, tone, press }) => (
            <span key={label} class={tone} style={{ flexGrow: lines }} title={label} onClick={press} />
          ))}
      </div>
      <ul class="legend" aria-label="Changed lines">
        {segments.map(({ label, description, tone, press }) => (
          <li key={label}>
            <button type="button" title={description} onClick={press}>
              <span class={`swatch ${tone}`} />
              {label}
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

function Stages({ state }: Props): VNode {
  const list = (
    <ol class="stages" aria-label="Stages">
      {state.stages.map(({ label, state: progress, time }, index) => (
        <li key={index}>
          <Mark kind={progress} />
          {label} <span class="quiet">{time}</span>
        </li>
      ))}
    </ol>
  );
  if (state.outcome?.kind === 'running') return list;
  if (state.stages.length === 0) return <p class="quiet">{state.cost}</p>;
  return (
    <details>
      <summary class="quiet">{state.cost}</summary>
      {list}
    </details>
  );
}
