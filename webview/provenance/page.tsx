import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import {
  FILTERS,
  timelineQuerySchema,
  ZOOMS,
  type FromProvenance,
  type TimelineQuery,
  type ToProvenance,
} from '../../src/features/provenance/view/messages.ts';
import { Button } from '../controls.tsx';
import { EvidenceDrawer } from './drawer.tsx';
import { Timeline } from './timeline.tsx';

interface Props {
  readonly timeline: Extract<ToProvenance, { type: 'timeline' }>;
  readonly selection: Extract<ToProvenance, { type: 'selection' }>;
  readonly send: (message: FromProvenance) => void;
}

export function ProvenancePage({ timeline: { query, rows }, selection, send }: Props): VNode {
  const related = useMemo(() => new Set(selection.related), [selection]);
  const ask = (form: HTMLFormElement): void => {
    const fields = Object.fromEntries(new FormData(form));
    const asked = timelineQuerySchema.safeParse({ ...fields, zoom: Number(fields.zoom) }).data;
    if (asked) send({ type: 'query', query: asked });
  };
  return (
    <>
      <div class="toolbar">
        <form onInput={({ currentTarget }) => ask(currentTarget)} onSubmit={(event) => event.preventDefault()}>
          <Fields query={query} />
        </form>
        {selection.actions.map((label) => (
          <Button key={label} label={label} primary={false} onPress={() => send({ type: 'action', label })} />
        ))}
      </div>
      <Timeline
        rows={rows}
        selected={selection.row}
        related={related}
        onChoose={(row) => send({ type: 'select', key: rows[row]?.key ?? '', row })}
      />
      <EvidenceDrawer key={selection.drawer.title} drawer={selection.drawer} send={send} />
    </>
  );
}

/** The fields keep their own values, since an answer may come after more has been typed. */
function Fields({ query }: { query: TimelineQuery }): VNode {
  const choices = (
    name: keyof TimelineQuery,
    label: string,
    options: readonly (readonly [string, string])[],
  ): VNode => (
    <select name={name} aria-label={label}>
      {options.map(([value, text]) => (
        <option key={value} value={value} selected={value === String(query[name])}>
          {text}
        </option>
      ))}
    </select>
  );
  return (
    <>
      <input
        name="search"
        type="search"
        aria-label="Search"
        placeholder="Search"
        maxLength={200}
        defaultValue={query.search}
      />
      {choices(
        'zoom',
        'Zoom',
        ZOOMS.map((zoom, index) => [String(index), `Zoom: ${zoom.toLowerCase()}`]),
      )}
      {choices(
        'filter',
        'Filter',
        FILTERS.map((filter) => [filter, `Show: ${filter}`]),
      )}
      {choices('by', 'Arrange', [
        ['date', 'By date'],
        ['intent', 'By intent'],
      ])}
    </>
  );
}
