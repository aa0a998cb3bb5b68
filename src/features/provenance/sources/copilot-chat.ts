// The editor's own record of a chat: one document, or a log of changes to that document.
import type { Session } from '../activity.ts';
import { recordRequest, requestOf, setField, useOfPart, type Request } from './copilot-request.ts';
import { isFields, type Fields } from './fields.ts';
import { Recorder, type Adapter, type Format } from './recorder.ts';

const [START, SET, APPEND, DELETE] = [0, 1, 2, 3];

export const copilotChat: Format = {
  recognizes: ({ kind, k, v, requests, requestId, message, sessionId }) =>
    (kind === START && isFields(v) && Array.isArray(v.requests)) ||
    (typeof kind === 'number' && Array.isArray(k) && k[0] === 'requests') ||
    (Array.isArray(requests) &&
      (typeof sessionId === 'string' || requests.some((request) => isFields(request) && 'requestId' in request))) ||
    (typeof requestId === 'string' && isFields(message) && typeof message.text === 'string'),
  open: (source) => new CopilotChat(source),
};

class CopilotChat implements Adapter {
  private readonly recorder: Recorder;
  private requests: Request[] = [];

  constructor(source: string) {
    this.recorder = new Recorder('copilot', source);
  }

  take(record: Fields, line: number): void {
    const { kind, k: path, v: value } = record;
    if (kind === START && isFields(value)) {
      this.requests = [];
      this.document(value, line);
    } else if (Array.isArray(path) && (kind === SET || kind === APPEND || kind === DELETE))
      this.change(record, path, line);
    else if ('requests' in record || ('sessionId' in record && !('requestId' in record))) this.document(record, line);
    else if ('message' in record || 'requestId' in record) this.requests.push(requestOf(record, line));
    else this.recorder.skip(typeof kind === 'number' ? `kind ${kind}` : kind);
  }

  finish(): Session[] {
    for (const request of this.requests) recordRequest(request, this.recorder);
    return [this.recorder.session()];
  }

  private document({ sessionId, requests }: Fields, line: number): void {
    if (typeof sessionId === 'string') this.recorder.nativeId = sessionId;
    if (Array.isArray(requests)) for (const request of requests) this.requests.push(requestOf(request, line));
  }

  /** A path only ever chooses among known fields, so none can reach a prototype. */
  private change({ kind, v: value, i: keep }: Fields, path: readonly unknown[], line: number): void {
    const [top, place, field, part] = path;
    if (top !== 'requests') return;
    const changed = <Item>(items: Item[], make: (item: unknown) => Item): Item[] => {
      if (kind !== APPEND) items.length = 0;
      else if (typeof keep === 'number') items.splice(Math.max(0, keep));
      if (Array.isArray(value)) for (const item of value) items.push(make(item));
      return items;
    };
    if (path.length === 1) return void changed(this.requests, (request) => requestOf(request, line));
    const request = typeof place === 'number' ? this.requests[place] : undefined;
    if (!request) this.recorder.skip('change to a missing request');
    else if (path.length === 2) this.requests[Number(place)] = requestOf(value, line);
    else if (path.length === 3 && field === 'response') changed(request.shown, useOfPart);
    else if (path.length === 3) setField(request, field, value);
    else if (path.length === 4 && field === 'message' && part === 'text') setField(request, field, value);
    else if (path.length === 4 && field === 'response' && typeof part === 'number' && part in request.shown)
      request.shown[part] = useOfPart(value);
    else if (field === 'response' || field === 'result') this.recorder.skip(`change within a ${field}`);
  }
}
