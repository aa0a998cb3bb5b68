// The commands that show where a change came from.
import * as vscode from 'vscode';
import { Refusal, refuse } from '../../../core/common/errors.ts';
import type { CommandParts, Handler } from '../../../hosts/vscode/commands.ts';
import { positionOf, reviewInView } from '../../abridge/vscode/commands/target.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { Review } from '../../abridge/vscode/review.ts';
import type { Session } from '../activity.ts';
import { attach } from '../trace/attach.ts';
import { attachments, detach } from '../trace/attached.ts';
import { setSearchesLocally } from '../trace/store.ts';
import type { TraceLookup } from '../view/lookup.ts';
import { continuationPacket } from '../view/runs.ts';
import { describeSession, describeTurn, momentOf } from '../view/words.ts';
import { locate, refOf } from './selection.ts';
import { PROVENANCE_VIEW } from './view.ts';

export function provenanceHandlers(
  parts: CommandParts,
  shownOrBranch: () => Promise<Review | undefined>,
): Record<string, Handler> {
  const { reviews, editors, hosts, tracer, evidence, documents } = parts;
  const inView = (): Review => reviewInView(reviews, editors);
  const trace = (review: Review): Thenable<void> =>
    vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Abridge: tracing' }, () =>
      tracer.trace(review),
    );
  const reveal = async (review: Review): Promise<void> => {
    if (review.provenance?.found) return vscode.commands.executeCommand(`${PROVENANCE_VIEW}.focus`);
    const choice = await vscode.window.showInformationMessage(
      'No transcript, checkpoint or note bears on this change.',
      'Attach a File…',
    );
    if (choice) await vscode.commands.executeCommand('abridge.attachEvidence');
  };
  const findLocally = async (review: Review): Promise<boolean> => {
    if (review.folder === null)
      refuse('A patch belongs to no repository. Use "Abridge: Attach Transcript or Results…".');
    if (!review.provenance?.sources.searchesLocally && !(await mayReadTranscripts())) return false;
    await setSearchesLocally(review.reading.capture, true, process.env);
    await trace(review);
    return true;
  };

  return {
    trace: async (argument) => {
      if (!(await shownOrBranch())) return;
      const { review, anchor } = await positionOf(argument, reviews, editors);
      if (!review.provenance?.found) await trace(review);
      const hasToAsk =
        !review.provenance?.found && !review.provenance?.sources.searchesLocally && review.folder !== null;
      if (hasToAsk && !(await findLocally(review))) return;
      if (review.provenance?.found) await evidence.choose(review, anchor && refOf(locate(review, anchor)));
      void reveal(review);
    },
    findTranscripts: async () => {
      const review = await shownOrBranch();
      if (review && (await findLocally(review))) void reveal(review);
    },
    stopFindingTranscripts: async () => {
      await setSearchesLocally(inView().reading.capture, false, process.env);
      await trace(inView());
    },
    attachEvidence: async (argument) => {
      const review = await shownOrBranch();
      const title = 'A transcript, JUnit XML, or the JSON of gh pr view';
      const [file] =
        argument instanceof vscode.Uri
          ? [argument]
          : ((review && (await vscode.window.showOpenDialog({ title }))) ?? []);
      if (!review || !file) return;
      const add = (commit?: string): ReturnType<typeof attach> =>
        attach(review.reading.capture, file.fsPath, { commit }, hosts.for(review.folder));
      const added = await add().catch(async (error: unknown) => {
        if (!(error instanceof Refusal) || !error.faults.includes('commit')) throw error;
        if (!review.provenance) await trace(review);
        const commit = await pickCommit(review, error);
        return commit === undefined ? undefined : add(commit);
      });
      if (!added) return;
      void vscode.window.showInformationMessage(inertLabel(added.summary));
      await trace(review);
      void reveal(review);
    },
    detachEvidence: async () => {
      const review = inView();
      const all = await attachments(review.reading.capture, process.env, review.provenance?.sources.commits);
      if (all.length === 0) refuse('Nothing is attached to this review.');
      const items = all.map(({ id, kind, label }) => ({ id, label: inertLabel(label), description: kind }));
      const chosen = await vscode.window.showQuickPick(items, {
        placeHolder: 'What should be detached? Its file is left as it is.',
      });
      if (!chosen) return;
      await detach(review.reading.capture, chosen.id, process.env);
      await trace(review);
    },
    compareAgentRuns: async () => {
      const review = inView();
      const { sessions } = lookupOf(review).trace;
      if (sessions.length < 2) refuse('Only one run is recorded. Attach the transcript of another to compare them.');
      const first = sessions.length === 2 ? sessions[0] : await pickSession(sessions, 'Compare which run?');
      const second =
        first &&
        (await pickSession(
          sessions.filter((each) => each !== first),
          'With which?',
        ));
      if (!first || !second) return;
      await evidence.choose(review, [first, second]);
      await reveal(review);
    },
    openContinuationPacket: async () => {
      const [review, lookup] = [inView(), lookupOf(inView())];
      const session = await pickSession(lookup.trace.sessions, 'A packet for which run?');
      if (session)
        await documents.show('Continuation packet', continuationPacket(lookup, session, review.reading.capture));
    },
  };
}

function lookupOf({ provenance }: Review): TraceLookup {
  const lookup = provenance?.found?.lookup;
  return lookup?.sessions.size
    ? lookup
    : refuse('No run is recorded for this change. Run "Abridge: Find Local Transcripts…".');
}

async function mayReadTranscripts(): Promise<boolean> {
  const detail =
    "Abridge will look in the folders of Claude Code, Codex, Pi and Copilot Chat for this repository's sessions, " +
    'now and at each review. It stores none of their text, and sends nothing anywhere.';
  return !!(await vscode.window.showInformationMessage(
    'Read the agent transcripts on this machine?',
    { modal: true, detail },
    'Read Them',
  ));
}

async function pickSession(sessions: readonly Session[], placeHolder: string): Promise<Session | undefined> {
  if (sessions.length < 2) return sessions[0];
  const items = sessions.map((session) => ({
    session,
    label: inertLabel(describeSession(session)),
    description: momentOf(session.turns[0]?.at ?? null),
    detail: session.turns[0] && inertLabel(describeTurn(session.turns[0])),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true }))?.session;
}

async function pickCommit({ provenance }: Review, refusal: Refusal): Promise<string | undefined> {
  const commits = provenance?.sources.commits ?? [];
  if (commits.length === 0) throw refusal;
  const items = commits.map(({ id, subject }) => ({ id, label: id.slice(0, 8), description: inertLabel(subject) }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'The file names no commit. Which one was tested?' }))
    ?.id;
}
