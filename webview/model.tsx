import type { VNode } from 'preact';
import type { ModelState } from '../src/features/abridge/panel-messages.ts';
import { List, Mark, Status } from './parts.tsx';

export function ModelSection({ model }: { model: ModelState }): VNode {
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
