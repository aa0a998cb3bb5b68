import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import {
  FILTERS,
  timelineQuerySchema,
  ZOOMS,
  type Drawer,
  type DrawerLink,
  type FromProvenance,
  type TimelineQuery,
  type TimelineRow,
  type ToProvenance,
} from '../src/features/provenance/view/messages.ts';
import { Button, List } from './controls.tsx';

const ROW_HEIGHT = 22;
const ROWS_AROUND_SCREEN = 20;

type Send = (message: FromProvenance) => void;

interface Props {
  readonly timeline: Extract<ToProvenance, { type: 'timeline' }>;
  readonly selection: Extract<ToProvenance, { type: 'selection' }>;
  readonly send: Send;
}

export function ProvenancePage({ timeline: { query, rows }, selection, send }: Props): VNode {
  const related = useMemo(() => new Set(selection.related), [selection]);
  const sendQuery = (form: HTMLFormElement): void => {
    const fields = Object.fromEntries(new FormData(form));
    const parsed = timelineQuerySchema.safeParse({ ...fields, zoom: Number(fields.zoom) }).data;
    if (parsed) send({ type: 'query', query: parsed });
  };
  return (
    <>
      <div class="toolbar">
        <form onInput={({ currentTarget }) => sendQuery(currentTarget)} onSubmit={(event) => event.preventDefault()}>
          <Fields query={query} />
        </form>
        {selection.actions.map((label) => (
          <Button key={label} label={label} onPress={() => send({ type: 'action', label })} />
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
  const zooms = ZOOMS.map((zoom, index) => [String(index), `Zoom: ${zoom.toLowerCase()}`]);
  const filters = FILTERS.map((filter) => [filter, `Show: ${filter}`]);
  const select = (name: keyof TimelineQuery, label: string, options: string[][]): VNode => (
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
      {select('zoom', 'Zoom', zooms)}
      {select('filter', 'Filter', filters)}
      {select('by', 'Arrange', [
        ['date', 'By date'],
        ['intent', 'By intent'],
      ])}
    </>
  );
}

interface TimelineProps {
  readonly rows: readonly TimelineRow[];
  readonly selected: number;
  readonly related: ReadonlySet<number>;
  readonly onChoose: (row: number) => void;
}

/** Only the rows near the screen are drawn, so a long timeline costs no more than a short one. */
function Timeline({ rows, selected, related, onChoose }: TimelineProps): VNode {
  const list = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const box = list.current;
    const offset = selected * ROW_HEIGHT;
    if (!box || selected < 0) return;
    if (offset < box.scrollTop || offset + ROW_HEIGHT > box.scrollTop + box.clientHeight)
      box.scrollTop = offset - box.clientHeight / 2;
  }, [selected, rows]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const page = Math.floor((list.current?.clientHeight ?? 0) / ROW_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: rows.length, Home: -rows.length };
    const [, step] = Object.entries(steps).find(([key]) => key === event.key) ?? [];
    if (step === undefined || rows.length === 0) return;
    event.preventDefault();
    onChoose(Math.max(0, Math.min(rows.length - 1, selected + step)));
  };

  const first = Math.max(0, Math.floor(Math.min(top / ROW_HEIGHT, rows.length)) - ROWS_AROUND_SCREEN);
  const amount = Math.ceil(screen.height / ROW_HEIGHT) + 2 * ROWS_AROUND_SCREEN;
  return (
    <div
      ref={list}
      class="timeline"
      role="listbox"
      aria-label="Timeline"
      aria-activedescendant={selected >= 0 ? `row-${selected}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}
    >
      {rows.length === 0 && <p class="quiet">Nothing recorded matches.</p>}
      <div role="none" style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
        {rows.slice(first, first + amount).map(({ depth, look, time, text, aside, failed }, offset) => {
          const index = first + offset;
          return (
            <div
              key={index}
              id={`row-${index}`}
              role="option"
              aria-selected={index === selected}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              class={`row ${look}${related.has(index) ? ' related' : ''}${failed ? ' failed' : ''}`}
              style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px`, paddingLeft: `${4 + depth * 10}px` }}
              title={text}
              onClick={() => onChoose(index)}
            >
              {time && <span class="time">{time}</span>}
              <span class="text">{text}</span>
              <span class="aside">{aside}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}

function EvidenceDrawer({ drawer, send }: { drawer: Drawer; send: Send }): VNode {
  const { title, facts, prompts, edit, details, links, tables } = drawer;
  return (
    <section class="drawer" aria-label="Evidence Drawer" tabIndex={0}>
      <h1 aria-live="polite">{title}</h1>
      <List label="Facts" items={facts} class="notes" />
      {edit && (
        <pre aria-label="The edit's text" tabIndex={0}>
          {edit}
        </pre>
      )}
      {prompts.map(({ heading, text }, index) => (
        <figure key={index} aria-label="Prompt">
          <figcaption class="quiet">{heading}</figcaption>
          <blockquote tabIndex={0}>{text}</blockquote>
        </figure>
      ))}
      <List label="Details" items={details} class="quiet" />
      {links.map((link) => (
        <Link key={link.id} link={link} isOnly={links.length === 1} send={send} />
      ))}
      {tables.map(({ caption, rows: [headings = [], ...rows] }) => (
        <table key={caption}>
          <caption>{caption}</caption>
          <thead>
            <tr>
              {headings.map((heading, index) => (
                <th key={index} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, index) => (
                  <td key={index}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
    </section>
  );
}

function Link({ link, isOnly, send }: { link: DrawerLink; isOnly: boolean; send: Send }): VNode {
  const { id, title, standing, verdict, ends, answers } = link;
  const choice = (label: string, wanted: DrawerLink['verdict']): VNode => (
    <Button
      label={verdict === wanted ? 'Undo' : label}
      onPress={() => send({ type: 'decide', link: id, verdict: verdict === wanted ? 'pending' : wanted })}
    />
  );
  return (
    <details class={`link ${verdict}`} open={isOnly}>
      <summary>
        <span class="title">{title}</span> <span class="standing">{standing}</span>
      </summary>
      <div class="actions">
        {choice('Accept', 'accepted')}
        {choice('Reject', 'rejected')}
        <Button label="Note…" onPress={() => send({ type: 'note', link: id })} />
      </div>
      <dl>
        {answers.map(({ question, lines }) => (
          <div key={question}>
            <dt>{question}</dt>
            <dd>
              {lines.map((line, index) => (
                <p key={index}>{line}</p>
              ))}
            </dd>
          </div>
        ))}
        <div>
          <dt>Go to</dt>
          <dd>
            {ends.map(({ key, label }) => (
              <button key={key} type="button" class="place" onClick={() => send({ type: 'select', key })}>
                {label}
              </button>
            ))}
          </dd>
        </div>
      </dl>
    </details>
  );
}
