// The attachments that a change has.
import path from 'node:path';
import { refuse } from '../../../core/common/errors.ts';
import { subjectByName, subjectsOf } from '../../review/subject.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Attachment } from '../attachments/attachment.ts';
import { describeResults, isSameCommit } from '../attachments/summary.ts';
import { attachmentLedger } from './store.ts';

export interface ListedAttachment {
  readonly id: string;
  readonly kind: Attachment['content']['kind'];
  readonly label: string;
}

/** Those of its own review, and results for any of its commits, wherever they were attached. */
export async function attachedTo(
  capture: Capture,
  commits: readonly { readonly id: string }[],
  env: NodeJS.ProcessEnv,
): Promise<{ attached: (Attachment & { id: string })[]; problems: readonly string[] }> {
  const { values, problems } = await attachmentLedger(capture, env).read();
  const own = [...subjectsOf(capture), subjectByName(capture)];
  const attached = [...values]
    .map(([id, attachment]) => ({ id, ...attachment }))
    .filter(
      ({ subject, content }) =>
        own.includes(subject) ||
        (content.kind !== 'transcript' && commits.some(({ id }) => isSameCommit(content.commit, id))),
    );
  return { attached, problems };
}

/** Given the change's commits, it also lists results that were attached for one of them in another review. */
export async function attachments(
  capture: Capture,
  env: NodeJS.ProcessEnv,
  commits: readonly { readonly id: string }[] = [],
): Promise<ListedAttachment[]> {
  const head = capture.scope.head?.commit ?? null;
  const { attached } = await attachedTo(capture, [...commits, ...(head ? [{ id: head }] : [])], env);
  return attached.map(({ id, file, content }) => ({
    id,
    kind: content.kind,
    label:
      content.kind === 'transcript'
        ? `Transcript ${file}`
        : `${describeResults(content, head)} (${path.basename(file)})`,
  }));
}

export async function detach(capture: Capture, id: string, env: NodeJS.ProcessEnv): Promise<void> {
  const ledger = attachmentLedger(capture, env);
  if (!(await ledger.read()).values.has(id)) refuse(`Nothing is attached as ${id}. "abridge trace" lists what is.`);
  await ledger.remove(id);
}
