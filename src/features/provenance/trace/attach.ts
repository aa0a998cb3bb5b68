// Attaches a transcript, test results or a pull request, whichever the file is.
import fs from 'node:fs/promises';
import path from 'node:path';
import { sumBy } from '../../../core/common/collections.ts';
import { digest } from '../../../core/common/digest.ts';
import { errorCode, Refusal, refuse } from '../../../core/common/errors.ts';
import { tryParseJson } from '../../../core/common/json.ts';
import { count } from '../../../core/common/words.ts';
import { decodeSavedFile } from '../../../core/diff/text.ts';
import { Refs, shortenCommitId } from '../../../platform/git/refs.ts';
import type { GitHost } from '../../../platform/git/run.ts';
import { readDiff } from '../../reading/reading.ts';
import { listSubjects } from '../../review/ledgers.ts';
import type { Capture } from '../../snapshot/capture.ts';
import {
  commitIdSchema,
  describeResults,
  getHeadId,
  type Attachment,
  type ParsedResults,
  type PullRequestResults,
  type TestResults,
} from '../attachments/attachment.ts';
import { readJunit } from '../attachments/junit.ts';
import { readPullRequest } from '../attachments/pull-request.ts';
import { readTranscriptFile } from '../sources/transcript.ts';
import { openAttachmentLedger } from './store.ts';

interface AttachResult {
  readonly id: string;
  readonly kind: Attachment['content']['kind'];
  readonly summary: string;
}

const MAX_MIB = { xml: 64, json: 8 };
const START_BYTES = 4096;

export async function attachFile(
  capture: Capture,
  given: string,
  { commit }: { readonly commit?: string },
  host: GitHost,
): Promise<AttachResult> {
  const file = path.resolve(given);
  const results = await readResults(file);
  const { content, summary } = results
    ? await resolveResultsCommit(results, commit, capture, host)
    : await checkTranscript(file, commit, host);
  if (content.kind === 'tests' && content.namedBy === 'snapshot') await refuseIfOlderThanWork(file, capture);
  const [subject = ''] = listSubjects(capture);
  // Attaching a file again for the same commit replaces the earlier attachment.
  const id = `a-${digest(subject, file, content.kind === 'transcript' ? '' : content.commit).slice(0, 12)}`;
  await openAttachmentLedger(capture, host.env).add(id, { subject, file, content });
  return { id, kind: content.kind, summary };
}

/** A report that is left over from before the last edit would pass for a test of that edit. */
async function refuseIfOlderThanWork(report: string, { repository, snapshot }: Capture): Promise<void> {
  if (!repository?.workTree) return;
  const written = (await fs.stat(report)).mtimeMs;
  for (const { path: changed } of readDiff(snapshot).diff.files) {
    const stats = await fs.stat(path.join(repository.workTree, changed)).catch(() => undefined);
    if (stats && stats.mtimeMs > written)
      refuse(`${report} is older than the last edit of ${changed}. Run the tests again, and attach the new report.`);
  }
}

interface ParsedAttachment {
  readonly content: Attachment['content'];
  readonly summary: string;
}

/** Returns undefined for a file that can only be a transcript, which may be far too large to read whole. */
async function readResults(
  file: string,
): Promise<ParsedResults<TestResults> | ParsedResults<PullRequestResults> | undefined> {
  const stats = await fs.stat(file).catch(() => refuse(`The file ${file} does not exist. Check the path.`));
  if (!stats.isFile()) refuse(`${file} is not a file. Choose a transcript, JUnit XML or the JSON of "gh pr view".`);
  const handle = await fs
    .open(file)
    .catch((error: unknown) => refuse(`The file ${file} cannot be read (${errorCode(error)}).`));
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(START_BYTES), 0, START_BYTES, 0);
    const format = decodeSavedFile(buffer.subarray(0, bytesRead)).trimStart().startsWith('<') ? 'xml' : 'json';
    if (stats.size > MAX_MIB[format] * 2 ** 20)
      return format === 'xml'
        ? refuse(`${file} is larger than ${MAX_MIB.xml} MiB. Attach a report without the tests' output.`)
        : undefined;
    const text = decodeSavedFile(await handle.readFile());
    return format === 'xml' ? readJunit(text) : readPullRequest(tryParseJson(text));
  } finally {
    await handle.close();
  }
}

async function checkTranscript(file: string, commit: string | undefined, host: GitHost): Promise<ParsedAttachment> {
  const sessions = await readTranscriptFile(file, host.signal).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const command = 'gh pr view --json number,title,headRefOid,commits,statusCheckRollup,reviews';
    return refuse(`${error.message} JUnit XML can be attached too, and so can "${command}".`);
  });
  if (commit !== undefined) refuse('A transcript is linked by its content, so it takes no commit.');
  const turns = sumBy(sessions, (session) => session.turns.length);
  const actions = sumBy(sessions, (session) => session.actions.length);
  const summary = `Transcript of ${sessions[0]?.agent}: ${count(turns, 'prompt')} and ${count(actions, 'action')}`;
  return { content: { kind: 'transcript' }, summary };
}

async function resolveResultsCommit(
  results: ParsedResults<TestResults> | ParsedResults<PullRequestResults>,
  asked: string | undefined,
  capture: Capture,
  host: GitHost,
): Promise<ParsedAttachment> {
  const { repository, scope } = capture;
  const head = getHeadId(capture);
  const refs = repository && new Refs(repository, host);
  const named = results.commit && ((await refs?.findCommit(results.commit)) ?? results.commit);
  const given =
    asked === undefined ? undefined : refs ? await refs.requireCommit(asked) : commitIdSchema.safeParse(asked).data;
  if (named && given && !given.startsWith(named))
    refuse(`The file is for ${shortenCommitId(named)}, so it cannot be evidence for ${shortenCommitId(given)}.`);
  const commit = given ?? named;
  if (!commit && !scope.head?.commit && results.kind === 'tests') {
    const content = { ...results, commit: head, namedBy: 'snapshot' } as const;
    return { content, summary: describeResults(content, head) };
  }
  if (!commit)
    throw new Refusal('invalid_request', 'The file does not say which commit it is for. Name the commit.', ['commit']);
  const content = { ...results, commit, namedBy: named ? 'file' : 'user' } as const;
  return { content, summary: describeResults(content, head) };
}
