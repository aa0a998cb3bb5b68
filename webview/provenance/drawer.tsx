import type { VNode } from 'preact';
import type { Drawer, DrawerLink, FromProvenance } from '../../src/features/provenance/view/messages.ts';
import { Button } from '../controls.tsx';
import { List } from '../parts.tsx';

type Send = (message: FromProvenance) => void;

export function EvidenceDrawer({ drawer, send }: { drawer: Drawer; send: Send }): VNode {
  const { title, facts, prompts, details, links, tables } = drawer;
  return (
    <section class="drawer" aria-label="Evidence Drawer" tabIndex={0}>
      <h1 aria-live="polite">{title}</h1>
      <List label="Facts" items={facts} class="notes" />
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
      primary={false}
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
        <Button label="Note…" primary={false} onPress={() => send({ type: 'note', link: id })} />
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
