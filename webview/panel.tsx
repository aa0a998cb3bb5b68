import type { VNode } from 'preact';
import type { FromPanel, ModelState, PanelState } from '../src/features/abridge/panel-messages.ts';
import { Button, List, Mark, Status } from './controls.tsx';

interface Props {
  readonly state: PanelState;
  readonly send: (message: FromPanel) => void;
}

export function ReviewPanel({ state, send }: Props): VNode {
  const segments = state.bar.map((segment, index) => ({
    ...segment,
    tone: segment.shown ? 'shown' : `tone-${index % 6}`,
    press: () => send({ type: 'segment', index, label: segment.label }),
  }));
  const isRunning = state.outcome?.kind === 'running';
  return (
    <>
      <section aria-label="Receipt">
        <header>
          <h1 title={state.title}>{state.title}</h1>
          <p class="quiet">{state.base}</p>
        </header>
        <p>{state.progress}</p>
        <Bar segments={segments} />
        <Status outcome={state.outcome} />
        {isRunning && <Stages stages={state.stages} />}
        <Actions state={state} send={send} areMinor={false} />
        <List label="Notes" items={state.notes} class="notes" />
      </section>
      {state.model && <ModelSection model={state.model} />}
      <details class="more" hidden={isRunning}>
        <summary class="quiet">Details</summary>
        <Legend segments={segments} />
        <dl>
          {state.scope.map(({ label, value }) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <Actions state={state} send={send} areMinor />
        <List label="Checked" items={state.checked} titled />
        <List label="Not checked" items={state.unchecked} titled />
        <p class="quiet">{state.cost}</p>
        {!isRunning && <Stages stages={state.stages} />}
      </details>
    </>
  );
}

function Actions({ state, send, areMinor }: Props & { readonly areMinor: boolean }): VNode {
  return (
    <div class="actions">
      {state.actions.map(
        ({ label, primary, isMinor }, index) =>
          isMinor === areMinor && (
            <Button
              key={label}
              label={label}
              primary={primary}
              onPress={() => send({ type: 'action', index, label })}
            />
          ),
      )}
    </div>
  );
}

interface Segments {
  readonly segments: readonly (PanelState['bar'][number] & { readonly tone: string; readonly press: () => void })[];
}

/** The legend is what keyboards and screen readers use; the bar repeats it for the eye and the mouse. */
function Bar({ segments }: Segments): VNode {
  return (
    <div class="bar" aria-hidden="true">
      {segments
        .filter(({ lines }) => lines > 0)
        .map(({ label, lines, tone, press }) => (
          <span key={label} class={tone} style={{ flexGrow: lines }} title={label} onClick={press} />
        ))}
    </div>
  );
}

function Legend({ segments }: Segments): VNode {
  return (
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
  );
}

function Stages({ stages }: Pick<PanelState, 'stages'>): VNode {
  return (
    <ol class="stages" aria-label="Stages">
      {stages.map(({ label, state, time }, index) => (
        <li key={index}>
          <Mark kind={state} />
          {label} <span class="quiet">{time}</span>
        </li>
      ))}
    </ol>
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
