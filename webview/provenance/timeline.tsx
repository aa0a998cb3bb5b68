import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TimelineRow } from '../../src/features/provenance/view/messages.ts';

const ROW_HEIGHT = 22;
const ROWS_AROUND_SCREEN = 20;

interface Props {
  readonly rows: readonly TimelineRow[];
  readonly selected: number;
  readonly related: ReadonlySet<number>;
  readonly onChoose: (row: number) => void;
}

/** Only the rows near the screen are drawn, so its length costs nothing. */
export function Timeline({ rows, selected, related, onChoose }: Props): VNode {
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
