// A new audit of what an earlier one was about, as that is now.
import { refuse } from '../../core/common/errors.ts';
import { captureSelection } from '../abridge/abridge.ts';
import type { Excluding } from '../agents/evidence/trees.ts';
import type { Host } from '../reading/host.ts';
import { beginAudit, projectAt, type Target } from './begin.ts';
import { keepAudit, type OpenAudit } from './kept.ts';
import type { Audit } from './record.ts';
import { textOf } from './sources.ts';

/** Its descriptions are taken as the earlier audit read them. */
export async function auditAgain(earlier: Audit, folder: string, excluding: Excluding, host: Host): Promise<OpenAudit> {
  const target = await targetNow(earlier, folder, host);
  const described = earlier.sources.filter(({ kind }) => kind === 'description');
  const descriptions = described.map((source) => ({ name: source.name, bytes: Buffer.from(textOf(source)) }));
  const neverSend = [...new Set([...earlier.neverSend, ...(excluding.neverSend ?? [])])];
  const audit = await beginAudit(target, { ...excluding, neverSend, descriptions, documents: earlier.documents }, host);
  const cutBefore = earlier.leftOut.filter(({ name }) => described.some((source) => source.name === name));
  return keepAudit({ audit: { ...audit, leftOut: [...cutBefore, ...audit.leftOut] }, capture: target.capture }, host);
}

async function targetNow({ subject, selection }: Audit, folder: string, host: Host): Promise<Target> {
  if (!selection) refuse('That audit was of a patch or a stored snapshot, which cannot have changed.');
  if (subject === 'project' && selection.kind === 'revision')
    return projectAt(folder, selection.spec.split('..')[0] ?? 'HEAD', host);
  return { subject, selection, capture: await captureSelection(folder, selection, host) };
}
