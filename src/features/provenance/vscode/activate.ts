import * as vscode from 'vscode';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import { resolvePosition } from '../../abridge/vscode/commands/target.ts';
import type { Review } from '../../abridge/vscode/reviews/review.ts';
import { registerCommands, type SharedServices } from '../../abridge/vscode/services.ts';
import type { ReviewTree } from '../../abridge/vscode/tree/view.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import { pickOne } from '../../abridge/vscode/workbench/window.ts';
import type { Session } from '../activity.ts';
import type { TraceLookup } from '../lookup.ts';
import { attachFile } from '../trace/attach.ts';
import { listAttachments, removeAttachment, setSearchesLocally } from '../trace/store.ts';
import { writeContinuationPacket } from '../view/runs.ts';
import { describeSession, describeTurn, formatDateTime } from '../view/words.ts';
import { EvidenceSelection, locateAnchor, toEntityRef } from './selection.ts';
import { ProvenanceTracer } from './tracer.ts';
import { PROVENANCE_VIEW, ProvenanceView } from './view.ts';

/** Sets up tracing, the Provenance panel, and the commands that show where a change came from. */
export function activateProvenance(services: SharedServices, tree: ReviewTree): void {
  const { context, editors, hosts, runner, documents } = services;
  const tracer = new ProvenanceTracer(services);
  const selection = new EvidenceSelection(services);
  context.subscriptions.push(new ProvenanceView(services, tracer, selection, tree).register(PROVENANCE_VIEW));

  const trace = (review: Review): Thenable<void> =>
    vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Abridge: tracing' }, () =>
      tracer.trace(review),
    );
  /** Resolves to false if the user declines. */
  const searchLocally = async (review: Review): Promise<boolean> => {
    if (review.folder === null)
      refuse('A patch belongs to no repository. Use "Attach Transcript or Results…" in the tree\'s menu.');
    if (!review.provenance?.sources.searchesLocally && !(await confirmReadingTranscripts())) return false;
    await setSearchesLocally(review.reading.capture, true, process.env);
    await trace(review);
    return true;
  };

  registerCommands(services, {
    trace: async (argument) => {
      if (!(await runner.ensureReview())) return;
      const { review, anchor } = await resolvePosition(argument, services);
      if (!review.provenance?.found) await trace(review);
      const { found, sources } = review.provenance ?? {};
      const canSearch = !found && !sources?.searchesLocally && review.folder !== null;
      if (canSearch && !(await searchLocally(review))) return;
      if (review.provenance?.found) await selection.select(review, anchor && toEntityRef(locateAnchor(anchor)));
      void revealPanel(review);
    },
    findTranscripts: async () => {
      const review = await runner.ensureReview();
      if (review && (await searchLocally(review))) void revealPanel(review);
    },
    stopFindingTranscripts: async () => {
      await setSearchesLocally(editors.activeReview().reading.capture, false, process.env);
      await trace(editors.activeReview());
    },
    attachEvidence: async (argument) => {
      const review = await runner.ensureReview();
      if (!review) return;
      const title = 'A transcript, JUnit XML, or the JSON of gh pr view';
      const file = argument instanceof vscode.Uri ? argument : (await vscode.window.showOpenDialog({ title }))?.[0];
      if (!file) return;
      const add = (commit?: string): ReturnType<typeof attachFile> =>
        attachFile(review.reading.capture, file.fsPath, { commit }, hosts.for(review.folder));
      const added = await add().catch(async (error: unknown) => {
        if (!(error instanceof Refusal) || !error.faults.includes('commit')) throw error;
        if (!review.provenance) await trace(review);
        const commit = await pickCommit(review, error);
        return commit === undefined ? undefined : add(commit);
      });
      if (!added) return;
      void vscode.window.showInformationMessage(inertLabel(added.summary));
      await trace(review);
      void revealPanel(review);
    },
    detachEvidence: async () => {
      const review = editors.activeReview();
      const all = await listAttachments(review.reading.capture, process.env, review.provenance?.sources.commits);
      if (all.length === 0) refuse('Nothing is attached to this review.');
      const items = all.map(({ id, kind, label }) => ({ id, label: inertLabel(label), description: kind }));
      const placeHolder = 'What should be detached? Its file is left as it is.';
      const chosen = await vscode.window.showQuickPick(items, { placeHolder });
      if (!chosen) return;
      await removeAttachment(review.reading.capture, chosen.id, process.env);
      await trace(review);
    },
    compareAgentRuns: async () => {
      const review = editors.activeReview();
      const { sessions } = requireSessions(review).trace;
      if (sessions.length < 2) refuse('Only one run is recorded. Attach the transcript of another to compare them.');
      const first = sessions.length === 2 ? sessions[0] : await pickSession(sessions, 'Compare which run?');
      const others = sessions.filter((session) => session !== first);
      const second = first && (await pickSession(others, 'With which?'));
      if (!first || !second) return;
      await selection.select(review, [first, second]);
      await revealPanel(review);
    },
    openContinuationPacket: async () => {
      const review = editors.activeReview();
      const lookup = requireSessions(review);
      const session = await pickSession(lookup.trace.sessions, 'A packet for which run?');
      if (session)
        await documents.show('Continuation packet', writeContinuationPacket(lookup, session, review.reading.capture));
    },
  });
}

async function revealPanel(review: Review): Promise<void> {
  if (review.provenance?.found) return vscode.commands.executeCommand(`${PROVENANCE_VIEW}.focus`);
  const message = 'No transcript, checkpoint or note bears on this change.';
  if (await vscode.window.showInformationMessage(message, 'Attach a File…'))
    await vscode.commands.executeCommand('abridge.attachEvidence');
}

function requireSessions({ provenance }: Review): TraceLookup {
  const lookup = provenance?.found?.lookup;
  if (!lookup?.sessions.size)
    refuse('No run is recorded for this change. Use "Find Local Transcripts…" in the tree\'s menu.');
  return lookup;
}

async function confirmReadingTranscripts(): Promise<boolean> {
  const question = 'Read the agent transcripts on this machine?';
  const detail =
    "Abridge will look in the folders of Claude Code, Codex, Copilot, Cursor and Pi for this repository's sessions, " +
    'now and at each review. It stores none of their text, and sends nothing anywhere.';
  return !!(await vscode.window.showInformationMessage(question, { modal: true, detail }, 'Read Them'));
}

function pickSession(sessions: readonly Session[], placeHolder: string): Promise<Session | undefined> {
  return pickOne(sessions, { placeHolder, matchOnDetail: true }, (session) => ({
    label: inertLabel(describeSession(session)),
    description: formatDateTime(session.turns[0]?.at ?? null),
    detail: session.turns[0] && inertLabel(describeTurn(session.turns[0])),
  }));
}

async function pickCommit({ provenance }: Review, refusal: Refusal): Promise<string | undefined> {
  const commits = provenance?.sources.commits ?? [];
  if (commits.length === 0) throw refusal;
  const items = commits.map(({ id, subject }) => ({ id, label: id.slice(0, 8), description: inertLabel(subject) }));
  const placeHolder = 'The file names no commit. Which one was tested?';
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.id;
}
