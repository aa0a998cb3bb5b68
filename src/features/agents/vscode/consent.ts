// What the person is asked before an agent connects.
import * as vscode from 'vscode';
import { count } from '../../../core/common/words.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { PairingRequest } from '../byoa/app.ts';
import { describeHost } from '../text.ts';

/** A dialog takes the keyboard, so one that nobody expects could be accepted by a key meant for something else. */
export async function wantsToSee({ host }: PairingRequest): Promise<boolean> {
  const message = inertLabel(`A program that calls itself ${describeHost(host)} asks to connect to Abridge.`);
  return !!(await vscode.window.showWarningMessage(message, 'Show Request'));
}

export async function confirm(
  { userCode, host, machineName, startedAt }: PairingRequest,
  account: string,
): Promise<boolean> {
  const age = count(Math.max(0, Math.round((Date.now() - startedAt) / 1000)), 'second');
  const detail = [
    `Connect only if your agent shows the code ${userCode}.`,
    `It asked ${age} ago, and says that it runs on ${inertLabel(machineName ?? 'this machine')}, which is not verified.`,
    `Acting as ${inertLabel(account)}, it will be able to read this workspace's repositories and review comments, ` +
      'reply, and propose plans. Abridge will be able to start turns in its sessions when you send a comment.',
  ].join('\n\n');
  const question = `Connect ${inertLabel(describeHost(host))} to Abridge?`;
  return !!(await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Connect'));
}

export async function mayChangePort(port: number): Promise<boolean> {
  const options = { modal: true, detail: 'On another port, every agent has to connect again.' };
  return !!(await vscode.window.showWarningMessage(`Another program has port ${port}.`, options, 'Use Another Port'));
}
