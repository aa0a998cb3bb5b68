import type { VNode } from 'preact';
import type { FromPanel, ModelState, PanelState } from '../src/features/abridge/panel-messages.ts';
import { Button, List, Mark, Status } from './controls.tsx';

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

function ModelSection({ model }: { model: ModelState }): VNode {
  const summaries = model.partitions.flatMap(({ id, summary }) => (summary ? `${id}: ${summary}` : []));
  return (
    <section aria-label="Model">
      <Status outcome={model.outcome} />
      <List label="Notes on the run" items={model.notes} class="notes" />
      <div class="meters">
        {model.meters.map(({ label, text, spent, limit }) => (
          <label key={label}>
            <span class="quiet">{label}</span> {text}
            <progress max={limit || 1} value={limit ? spent : 1} />
          </label>
        ))}
      </div>
      <ol class="partitions" aria-label="Partitions">
        {model.partitions.map(({ id, files, mark, state, details }) => (
          <li key={id}>
            <details>
              <summary>
                <Mark kind={mark} />
                <span class="files" title={files}>
                  {id} {files}
                </span>
                <span class="quiet state">{state}</span>
              </summary>
              <List label={`About ${id}`} items={details} class="quiet" />
            </details>
          </li>
        ))}
      </ol>
      <List
        label="About the run"
        items={[model.route, model.usage, ...model.facts].filter(Boolean)}
        class="quiet facts"
      />
      <List label={model.summaryHeading} items={summaries} class="facts" titled />
    </section>
  );
}
