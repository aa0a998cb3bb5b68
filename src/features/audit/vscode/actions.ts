// What the buttons of the Claims panel offer and do.
import * as vscode from 'vscode';
import { refuse } from '../../../core/common/errors.ts';
import { formatNumber } from '../../../core/common/words.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import { MAX_CLAIM_LENGTH } from '../answers.ts';
import { answerStep, claimsOf, editClaims, nextPacket } from '../by-hand.ts';
import { MAX_CLAIMS, nextStep, type Audit } from '../record.ts';
import type { Action, FromAudit, ToAudit } from '../view/messages.ts';
import { excludingIn, folderOf, type Auditor } from './auditor.ts';
import { startAgain } from './start.ts';

type ClaimList = ReturnType<typeof claimsOf>;

const STATUS_MS = 8000;

export function isEditable(audit: Audit): boolean {
  return audit.vision.length === 0 && nextStep(audit) !== 'claims';
}

export function actionsFor(audit: Audit, isStale: boolean, isGoing: boolean): ToAudit['actions'] {
  if (isGoing) return [{ action: 'cancel', label: 'Cancel' }];
  const next = nextStep(audit);
  const isFresh = next && audit.steps[next].state === 'waiting';
  const run = isFresh && next === 'claims' ? 'List Claims with Model' : isFresh ? 'Score with Model' : 'Resume';
  const offered: [Action, string, unknown][] = [
    ['again', 'Audit Again', isStale],
    ['run', run, next],
    ['add', 'Add Claim…', audit.vision.length === 0 && audit.claims.length < MAX_CLAIMS],
    ['copyPacket', 'Copy Packet', next],
    ['pasteAnswer', 'Paste Answer', next],
    ['revise', 'Edit Claims in a New Audit', audit.vision.length > 0],
  ];
  return offered.flatMap(([action, label, isOffered]) => (isOffered ? { action, label } : []));
}

export async function act(action: Action, auditor: Auditor, hosts: Hosts): Promise<void> {
  const { shown } = auditor;
  if (!shown) return;
  const folder = folderOf(shown);
  switch (action) {
    case 'run':
      return auditor.run();
    case 'cancel':
      return auditor.cancel();
    case 'again':
      return startAgain(shown.audit, folder ?? '', auditor, hosts.for(folder));
    case 'revise':
      return editList(auditor, (list) => list);
    case 'add': {
      const description = await askForClaim('');
      return description ? editList(auditor, (list) => [...list, { description, headline: false }]) : undefined;
    }
    case 'copyPacket':
      return copyPacket(auditor);
    case 'pasteAnswer':
      return pasteAnswer(auditor);
  }
}

export async function editClaim({ id, edit }: Extract<FromAudit, { type: 'claim' }>, auditor: Auditor): Promise<void> {
  const before = auditor.shown?.audit;
  const index = before?.claims.findIndex((claim) => claim.id === id) ?? -1;
  const claim = before?.claims[index];
  if (!claim) return;
  const description = edit === 'reword' ? await askForClaim(claim.description) : claim.description;
  if (!description) return;
  if (auditor.shown?.audit !== before) refuse('The list has changed meanwhile. Edit the claim again.');
  const headline = claim.headline !== (edit === 'headline');
  await editList(auditor, (list) =>
    list.flatMap((each, at) => (at !== index ? each : edit === 'remove' ? [] : { ...each, description, headline })),
  );
}

function editList(auditor: Auditor, edited: (list: ClaimList) => ClaimList): Promise<void> {
  return auditor.change((open, host) => editClaims(open, { claims: edited(claimsOf(open.audit)) }, 'The list', host));
}

function askForClaim(value: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: 'Abridge: a claim that the code could prove false',
    value,
    ignoreFocusOut: true,
    validateInput: (text) =>
      text.trim() === '' || text.length > MAX_CLAIM_LENGTH
        ? `Give 1 to ${formatNumber(MAX_CLAIM_LENGTH)} characters.`
        : undefined,
  });
}

function copyPacket(auditor: Auditor): Promise<void> {
  return auditor.change(async (shown, host) => {
    const { open, packet } = await nextPacket(shown, excludingIn(folderOf(shown)), host);
    if (packet === undefined) return open;
    await vscode.env.clipboard.writeText(packet);
    vscode.window.setStatusBarMessage('Abridge: copied. Give it to a fresh agent, and copy its answer.', STATUS_MS);
    return open;
  });
}

async function pasteAnswer(auditor: Auditor): Promise<void> {
  const answer = { name: 'The clipboard', bytes: Buffer.from(await vscode.env.clipboard.readText()) };
  await auditor.change((open, host) => answerStep(open, answer, excludingIn(folderOf(open)), host));
}
