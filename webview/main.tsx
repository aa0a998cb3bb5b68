import './jitless.ts';
import { render } from 'preact';
import { panelStateSchema, type FromPanel } from '../src/features/abridge/panel-messages.ts';
import { toAuditSchema, type FromAudit } from '../src/features/audit/view/messages.ts';
import {
  toProvenanceSchema,
  type FromProvenance,
  type ToProvenance,
} from '../src/features/provenance/view/messages.ts';
import { AuditPage } from './audit.tsx';
import { ReviewPanel } from './panel.tsx';
import { ProvenancePage } from './provenance.tsx';

type Message = FromPanel | FromProvenance | FromAudit;

declare function acquireVsCodeApi(): { postMessage(message: Message): void };

const editor = acquireVsCodeApi();
const send = (message: Message): void => editor.postMessage(message);
const root = document.querySelector('main');

function drawReview(data: unknown, into: HTMLElement): void {
  const state = panelStateSchema.safeParse(data).data;
  if (state) render(<ReviewPanel state={state} send={send} />, into);
}

function drawAudit(data: unknown, into: HTMLElement): void {
  const state = toAuditSchema.safeParse(data).data;
  if (state) render(<AuditPage state={state} send={send} />, into);
}

let timeline: Extract<ToProvenance, { type: 'timeline' }> | undefined;

/** A timeline is always followed by a selection that refers to its rows, so the page is drawn only then. */
function drawProvenance(data: unknown, into: HTMLElement): void {
  const message = toProvenanceSchema.safeParse(data).data;
  if (message?.type === 'timeline') timeline = message;
  else if (message && timeline) render(<ProvenancePage timeline={timeline} selection={message} send={send} />, into);
}

const draw = { provenance: drawProvenance, audit: drawAudit }[document.body.dataset.page ?? ''] ?? drawReview;
window.addEventListener('message', (event: MessageEvent<unknown>) => {
  if (root) draw(event.data, root);
});
send({ type: 'ready' });
