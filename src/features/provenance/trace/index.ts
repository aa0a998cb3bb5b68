// Where each hunk came from. It is offline, and nothing of it goes to a model.
import type { Diff } from '../../../core/diff/model.ts';
import type { FetchingHost } from '../../../platform/git/history-objects.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Trace } from '../trace.ts';
import { gather } from './gather.ts';
import { findSources, type SourcesRequest } from './sources.ts';
import { withDecisions } from './store.ts';

export { attach } from './attach.ts';
export { attachments, detach } from './store.ts';
export { decide, setSearchesLocally } from './store.ts';
export { findSources, gather };

export async function traced(
  capture: Capture,
  diff: Diff,
  request: SourcesRequest,
  host: FetchingHost,
): Promise<Trace> {
  return withDecisions(await gather(await findSources(capture, request, host), diff, host), capture, host.env);
}
