// The commits of a change, from git or from a patch's own headers.
import { sliceLines, type Diff } from '../../core/diff/model.ts';
import { ignoreGitError, type GitHost } from '../../platform/git/run.ts';
import type { Capture } from '../snapshot/capture.ts';
import { listCaptureCommits } from '../snapshot/history.ts';

export interface CommitMessage {
  /** Null for a patch that does not say. */
  readonly id: string | null;
  readonly subject: string;
  readonly body: string;
}

export const MAX_COMMITS = 500;
const MAILED =
  /^(?:From (\w{40,64}) .*\n)?(?:[\w-]+: .*\n(?:[ \t].*\n)*)*?Subject: (?:\[[^\]]*\] )?(.*(?:\n[ \t].*)*)\n(?:.+\n)*\n?([^]*?)^---$/gm;
const SHOWN = /^commit (\w{7,64}).*\n(?:\w+:.*\n)+\n {4}(.*)((?:\n {4}.*|\n(?=\n {4}))*)/gm;

/** The oldest comes first. */
export async function readCommits(capture: Capture, diff: Diff, host: GitHost): Promise<CommitMessage[]> {
  const { kind } = capture.scope;
  if (kind === 'patch') {
    const texts = diff.envelopes.map((span) => sliceLines(diff, span).slice(0, 1000).join('\n'));
    const matches = texts.flatMap((text) => [...text.matchAll(MAILED), ...text.matchAll(SHOWN)]);
    return matches.map(([, id = null, subject = '', body = '']) => ({
      id,
      subject: subject.replace(/\n\s+/g, ' '),
      body: body.replace(/^ {4}/gm, '').trim(),
    }));
  }
  const hasCommits = kind === 'branch' || kind === 'commit' || kind === 'range';
  const logged =
    hasCommits && (await listCaptureCommits(capture, host, kind === 'commit' ? 1 : MAX_COMMITS).catch(ignoreGitError));
  return (logged || []).map(({ id, subject, message }) => ({
    id,
    subject,
    body: message.slice(subject.length).trim(),
  }));
}
