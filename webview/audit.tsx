import type { VNode } from 'preact';
import type { AuditPlace, ClaimSide, ClaimState, FromAudit, ToAudit } from '../src/features/audit/view/messages.ts';
import { Button, List, Mark, Status } from './controls.tsx';

type Send = (message: FromAudit) => void;

export function AuditPage({ state, send }: { state: ToAudit; send: Send }): VNode {
  return (
    <>
      <section aria-label="Audit">
        <h1>{state.title}</h1>
        <Status outcome={state.outcome} />
        <div class="actions">
          {state.actions.map(({ action, label }, index) => (
            <Button
              key={label}
              label={label}
              primary={index === 0 && (action === 'run' || action === 'again')}
              onPress={() => send({ type: 'act', action })}
            />
          ))}
        </div>
        <List label="Notes" items={state.notes} class="notes" />
        <ol class="stages" aria-label="Steps">
          {state.steps.map(({ label, mark, state: detail }) => (
            <li key={label}>
              <Mark kind={mark} /> <span>{label}</span> <span class="quiet">{detail}</span>
            </li>
          ))}
        </ol>
        <List label="Receipt" items={state.facts} class="facts quiet" />
      </section>
      <section aria-label="Claims">
        {state.claims.map((claim) => (
          <Claim key={claim.id} claim={claim} isEditable={state.isEditable} send={send} />
        ))}
        {state.groups.map(({ title, isFinding, places }) => (
          <details key={title} open={isFinding} class={isFinding ? 'flagged' : ''}>
            <summary>{title}</summary>
            <Places places={places} send={send} />
          </details>
        ))}
      </section>
    </>
  );
}

/** After Remove, the next claim moves under the pointer, where a double click would remove it too. */
const isFirstClick = (clicks: number): boolean => clicks <= 1;

function Claim({ claim, isEditable, send }: { claim: ClaimState; isEditable: boolean; send: Send }): VNode {
  const { id, description, headline, findings, quotation, sides, ruling } = claim;
  const edits = [
    ['reword', 'Reword'],
    ['headline', headline ? 'Not a headline' : 'Make it a headline'],
    ['remove', 'Remove'],
  ] as const;
  return (
    <article aria-label={`Claim ${id}`} class={findings.length > 0 ? 'flagged' : ''}>
      <h2>
        <span class="quiet">{id}</span> {description} {headline && <span class="tag">headline</span>}
        {findings.map((finding) => (
          <span key={finding} class="tag finding">
            {finding}
          </span>
        ))}
      </h2>
      {quotation && <Places places={[quotation]} send={send} />}
      {isEditable &&
        edits.map(([edit, label]) => (
          <button
            key={edit}
            class="link"
            onClick={({ detail }) => isFirstClick(detail) && send({ type: 'claim', id, edit })}
          >
            {label}
          </button>
        ))}
      <div class="sides">
        {sides.map((side) => (
          <ScoredSide key={side.title} side={side} send={send} />
        ))}
      </div>
      {ruling && (
        <p>
          <span class="quiet">The model's ruling:</span> {ruling}
        </p>
      )}
    </article>
  );
}

function ScoredSide({ side, send }: { side: ClaimSide; send: Send }): VNode {
  return (
    <div role="group" aria-label={side.title}>
      <p>
        <span class="quiet">{side.title}:</span> <strong>{side.status}</strong>
      </p>
      <p>{side.evidence}</p>
      {side.criterion && <p class="quiet">False if: {side.criterion}</p>}
      <Places places={side.places} send={send} />
    </div>
  );
}

function Places({ places, send }: { places: readonly AuditPlace[]; send: Send }): VNode {
  return (
    <ul class="places">
      {places.map(({ label, text, warning, destination }, index) => (
        <li key={index}>
          {destination ? (
            <button class="link" onClick={() => send({ type: 'open', destination })}>
              {label}
            </button>
          ) : (
            <span>{label} </span>
          )}
          <span class="quiet">{text}</span> {warning && <span class="warning">{warning}</span>}
        </li>
      ))}
    </ul>
  );
}
