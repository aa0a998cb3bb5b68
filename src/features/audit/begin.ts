// Starts an audit by gathering what a change or a project says about itself. Nothing here uses a key or a network.
import path from 'node:path';
import { Refusal, refuse, type Note } from '../../core/common/errors.ts';
import { exactGlob, globMatcher } from '../../core/common/globs.ts';
import { formatNumber, listSome } from '../../core/common/words.ts';
import { sliceLines, type Diff } from '../../core/diff/model.ts';
import { decodeSavedFile } from '../../core/diff/text.ts';
import { hasText } from '../../core/reading/abridged-diff.ts';
import type { PathGuard } from '../../core/secrets/withheld.ts';
import { shortenCommitId } from '../../platform/git/refs.ts';
import { DEFAULT_LIMITS, NOTHING_SPENT } from '../../platform/llm/conversation/limits.ts';
import { captureSelection } from '../abridge/abridge.ts';
import { loadExclusions, type ExclusionOptions } from '../agents/evidence/subject.ts';
import type { Host } from '../reading/host.ts';
import { readDiff } from '../reading/reading.ts';
import { newRunId } from '../refine/run-store.ts';
import type { Capture } from '../snapshot/capture.ts';
import { listCaptureCommits } from '../snapshot/history.ts';
import { loadScopePull } from '../snapshot/pull-requests.ts';
import type { GitSelection } from '../snapshot/selection.ts';
import { fixSelectionBranch } from '../snapshot/staleness.ts';
import { TreeReader } from '../snapshot/trees.ts';
import { isOwnOutput } from './isolation.ts';
import { emptyProgress, type Audit, type AuditSource } from './record.ts';
import {
  fitSources,
  getSourceText,
  isDocument,
  MAX_TOTAL_SOURCE_BYTES,
  toChangedSource,
  toWholeSource,
  VISION_DOCUMENTS,
} from './sources.ts';
import { storeNewAudit, type OpenAudit } from './store.ts';

export interface AuditDescription {
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Its absolute path, if it is a file. */
  readonly file?: string;
}

export interface AuditTarget {
  readonly subject: Audit['subject'];
  readonly capture: Capture;
  readonly selection: GitSelection | null;
}

interface AuditRequest extends ExclusionOptions {
  readonly descriptions: readonly AuditDescription[];
  /** Globs that replace a project's default documents, or add to a change's prose files. */
  readonly documents?: readonly string[];
}

type Gathered = Pick<Audit, 'sources' | 'leftOut' | 'notes'>;

const MAX_COMMITS = 1000;

/** A project is a snapshot with no change in it, whose trees are the revision's. */
export async function captureProject(folder: string, revision: string, host: Host): Promise<AuditTarget> {
  if (revision.includes('..') || revision.startsWith(':')) refuse('A project is audited at one branch, tag or commit.');
  const selection: GitSelection = { kind: 'revision', spec: `${revision}..${revision}` };
  const capture = await captureSelection(folder, selection, host);
  const { branch, head } = capture.scope;
  const title = `The project at ${(revision === 'HEAD' && branch) || revision}`;
  const scope = { ...capture.scope, title, head, base: null };
  return { subject: 'project', capture: { ...capture, scope }, selection };
}

export async function beginAudit(
  { subject, capture, selection }: AuditTarget,
  request: AuditRequest,
  host: Host,
): Promise<Audit> {
  const { snapshot, scope, repository } = capture;
  const { diff, notes } = readDiff(snapshot);
  if (subject === 'change' && diff.files.length === 0)
    refuse(`${scope.title} has no changes to audit. Choose another change, or audit the whole project.`);
  const { exclusions } = await loadExclusions({ capture, diff }, request, host);
  const globs = request.documents ?? (subject === 'project' ? VISION_DOCUMENTS : []);
  const described = request.descriptions.map((each) => readDescription(each, capture, exclusions));
  const found = await (subject === 'project'
    ? gatherFromProject(capture, globs, exclusions, host)
    : gatherFromChange(capture, diff, globs, exclusions, host));
  const descriptionPaths = new Set(described.map(({ inRepository }) => inRepository));
  const ownOutputs = new Set(
    found.sources.filter((source) => source.kind === 'document' && isOwnOutput(getSourceText(source))),
  );
  const others = found.sources.filter((source) => !descriptionPaths.has(source.name) && !ownOutputs.has(source));
  const all = [...described.map(({ source }) => source), ...others];
  const { sources, leftOut } = fitSources(makeNamesUnique(all), MAX_TOTAL_SOURCE_BYTES);
  if (sources.length === 0) {
    const problem =
      subject === 'project'
        ? `No document that can be sent matches ${listSome(globs)}.`
        : 'This change has no commit message and no new documentation that can be sent.';
    refuse(`${problem} Give a description to audit it against.`);
  }
  const now = Date.now();
  return {
    ...emptyProgress(),
    id: newRunId(now),
    startedAt: now,
    repository: repository?.commonDir ?? null,
    snapshot: snapshot.id,
    subject,
    scope,
    selection: fixSelectionBranch(selection, scope),
    sources,
    leftOut: [...leftOut, ...found.leftOut, ...[...ownOutputs].map(({ name }) => ({ name, why: 'withheld' as const }))],
    documents: [...globs, ...[...descriptionPaths].flatMap((name) => (name === undefined ? [] : exactGlob(name)))],
    neverSend: [...(request.neverSend ?? [])],
    notes: [...scope.notes, ...notes, ...found.notes],
    limits: DEFAULT_LIMITS,
    spent: NOTHING_SPENT,
    spending: [],
  };
}

function readDescription(
  { name, bytes, file }: AuditDescription,
  { repository }: Capture,
  exclusions: PathGuard,
): { source: AuditSource; inRepository: string | undefined } {
  const text = decodeSavedFile(bytes);
  const relative = file && repository?.workTree && path.relative(repository.workTree, file).split(path.sep);
  const inRepository =
    relative && relative[0] !== '..' && !path.isAbsolute(relative.join(path.sep)) ? relative.join('/') : undefined;
  const withheld = exclusions.whyNot(inRepository ?? path.basename(name), text);
  if (withheld) refuse(`The description ${name} is never sent (${withheld}). Give another.`);
  if (text.trim() === '' || text.includes('\0')) refuse(`The description ${name} is empty, or is not text.`);
  return { source: toWholeSource('description', inRepository ?? path.basename(name), text), inRepository };
}

async function gatherFromChange(
  capture: Capture,
  diff: Diff,
  globs: readonly string[],
  exclusions: PathGuard,
  host: Host,
): Promise<Gathered> {
  const commits = await listCaptureCommits(capture, host, MAX_COMMITS + 1);
  const pull = await loadScopePull(capture, host.env);
  const matchers = globs.map(globMatcher);
  const documents = diff.files.filter(
    (file) => isDocument(file.path) || matchers.some((matches) => matches(file.path)),
  );
  const withheld = documents.filter((file) => exclusions.whyNot(file.path));
  const unreadable = documents.filter((file) => !withheld.includes(file) && file.content !== 'text');
  const capped: Note = {
    code: 'commits_capped',
    message: `Only the newest ${formatNumber(MAX_COMMITS)} commit messages were considered.`,
    partial: true,
  };
  return {
    sources: [
      ...(pull ? [toWholeSource('pull', `pull request #${pull.number}`, `${pull.title}\n\n${pull.description}`)] : []),
      ...commits
        .slice(-MAX_COMMITS)
        .flatMap(({ id, message }) =>
          message.trim() ? toWholeSource('commit', `commit ${shortenCommitId(id)}`, message) : [],
        ),
      ...diff.envelopes.flatMap((span) =>
        hasText(diff, span)
          ? toWholeSource('commit', `the patch's text at line ${span.start}`, sliceLines(diff, span).join('\n'))
          : [],
      ),
      ...documents.flatMap((file) => (withheld.includes(file) ? [] : (toChangedSource(file) ?? []))),
    ],
    leftOut: [
      ...withheld.map((file) => ({ name: file.path, why: 'withheld' as const })),
      ...unreadable.map((file) => ({ name: file.path, why: 'unreadable' as const })),
    ],
    notes: commits.length > MAX_COMMITS ? [capped] : [],
  };
}

async function gatherFromProject(
  capture: Capture,
  globs: readonly string[],
  exclusions: PathGuard,
  host: Host,
): Promise<Gathered> {
  const trees = new TreeReader(capture, host);
  const paths = await trees.listPaths('new');
  if (!paths)
    throw new Refusal('context_unavailable', 'The files of that revision could not be listed. Run "git fetch".');
  // A project may have Readme.md as well as README.md.
  const filterPaths = (all: readonly string[], some = globs): string[] => {
    const matchers = some.map((glob) => globMatcher(glob.toLowerCase()));
    return [...new Set(matchers.flatMap((matches) => all.filter((each) => matches(each.toLowerCase()))))];
  };
  const unmatched = globs.filter((glob) => !VISION_DOCUMENTS.includes(glob) && filterPaths(paths, [glob]).length === 0);
  const gathered: Gathered = {
    sources: [],
    leftOut: filterPaths((await trees.listPaths('new', 'link')) ?? []).map((name) => ({ name, why: 'unreadable' })),
    notes: unmatched.length > 0 ? [{ code: 'glob_unmatched', message: `No file matches ${listSome(unmatched)}.` }] : [],
  };
  for (const [name, bytes] of await trees.readFiles('new', filterPaths(paths))) {
    const text = bytes && decodeSavedFile(bytes);
    if (exclusions.whyNot(name, text)) gathered.leftOut.push({ name, why: 'withheld' });
    else if (text === undefined || text.includes('\0')) gathered.leftOut.push({ name, why: 'unreadable' });
    else if (text.trim() !== '') gathered.sources.push(toWholeSource('document', name, text));
  }
  return gathered;
}

/** A document keeps its path, which is how a citation opens it. */
function makeNamesUnique(sources: readonly AuditSource[]): AuditSource[] {
  const documents = new Set(sources.flatMap(({ kind, name }) => (kind === 'document' ? name : [])));
  const taken = new Set<string>();
  return sources.map((source, index) => {
    const isTaken = taken.has(source.name) || (source.kind !== 'document' && documents.has(source.name));
    const name = isTaken ? `${source.name} (${index + 1})` : source.name;
    taken.add(name);
    return { ...source, name };
  });
}

/** Starts a new audit of the earlier one's subject as it is now, with the descriptions as the earlier audit read them. */
export async function auditAgain(
  earlier: Audit,
  folder: string,
  excluding: ExclusionOptions,
  host: Host,
): Promise<OpenAudit> {
  const target = await recaptureTarget(earlier, folder, host);
  const described = earlier.sources.filter(({ kind }) => kind === 'description');
  const descriptions = described.map((source) => ({ name: source.name, bytes: Buffer.from(getSourceText(source)) }));
  const neverSend = [...new Set([...earlier.neverSend, ...(excluding.neverSend ?? [])])];
  const audit = await beginAudit(target, { ...excluding, neverSend, descriptions, documents: earlier.documents }, host);
  const cutBefore = earlier.leftOut.filter(({ name }) => described.some((source) => source.name === name));
  return storeNewAudit(
    { audit: { ...audit, leftOut: [...cutBefore, ...audit.leftOut] }, capture: target.capture },
    host,
  );
}

async function recaptureTarget({ subject, selection }: Audit, folder: string, host: Host): Promise<AuditTarget> {
  if (!selection) refuse('That audit was of a patch or a stored snapshot, which cannot have changed.');
  if (subject === 'project' && selection.kind === 'revision')
    return captureProject(folder, selection.spec.split('..')[0] ?? 'HEAD', host);
  return { subject, selection, capture: await captureSelection(folder, selection, host) };
}
