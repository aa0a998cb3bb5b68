// One branch of a Pi session as events, with the very ids and steps that Skopos gives them.
import { refuse } from '../../../core/common/errors.ts';
import type { EventData, LedgerEvent } from './event.ts';
import { pathInside } from './paths.ts';
import type { Call, Entry, PiTree, ToolResult } from './pi-entries.ts';
import { eventIdOf, fieldsOf, type Run } from './run.ts';

interface Moment {
  readonly step: number;
  readonly model: string | null;
}

export function* piEventsOf({ header, entries }: PiTree, run: Run, leaf?: string): Generator<LedgerEvent> {
  const branch = branchTo(entries, leaf);
  const worktree = run.worktree ?? header.cwd;
  const fields = { ...fieldsOf(run, worktree), agent_id: 'pi', session_id: header.id };
  let [epoch, sequence] = [0, 0];
  const eventOf = (
    { id, timestamp }: Pick<Entry, 'id' | 'timestamp'>,
    tag: string,
    { step, model }: Moment,
    data: EventData,
  ): LedgerEvent => {
    const event_id = eventIdOf('pi', run.id, header.id, id, tag);
    return { ...fields, event_id, model, epoch, sequence: ++sequence, step, timestamp, data };
  };

  const pending = new Map<string | undefined, Moment & { call: Call; line: number }>();
  const coverage = { recognized_reads: 0, unsupported_tool_results: 0, failed_tool_results: 0 };
  let model: string | null = null;
  for (const [index, entry] of branch.entries()) {
    const { body, line } = entry;
    const step = index + 1;
    if (body?.kind === 'reset') {
      epoch++;
      pending.clear();
      yield eventOf(entry, 'reset', { step, model }, { kind: 'context_reset' });
    } else if (body?.kind === 'assistant') {
      model = body.model;
      for (const call of body.calls) {
        if (pending.has(call.id))
          refuse(`Line ${line} repeats the id of tool call ${call.id}, which has no result yet.`);
        pending.set(call.id, { call, line, step, model });
      }
    } else if (body?.kind === 'shell') coverage.unsupported_tool_results++;
    else if (body?.kind === 'result') {
      const asked = pending.get(body.call);
      pending.delete(body.call);
      // Pi drops the @ with which a prompt mentions a file.
      const path = asked?.call.path && pathInside(worktree, asked.call.path.replace(/^@/, ''), header.cwd);
      const data = asked && path ? dataOf(path, asked.call, body, asked.line) : undefined;
      if (asked && data) yield eventOf(entry, data.kind, asked, data);
      else coverage[body.isError ? 'failed_tool_results' : 'unsupported_tool_results']++;
      if (data?.kind === 'read') coverage.recognized_reads++;
    }
  }

  const timestamp = branch.at(-1)?.timestamp ?? refuse('The Pi session has no entries yet. Import it once it has.');
  const summary = { kind: 'import_summary', selected_entries: branch.length, ...coverage } as const;
  yield eventOf({ id: 'import-summary', timestamp }, 'summary', { step: branch.length + 1, model }, summary);
  if (!run.complete) return;
  yield eventOf(
    { id: 'run-end', timestamp },
    'end',
    { step: branch.length + 2, model },
    { kind: 'run_end', outcome: 'unknown' },
  );
}

function dataOf(path: string, { tool, offset, limit }: Call, result: ToolResult, line: number): EventData | undefined {
  if (result.isError !== false || result.tool !== tool) return undefined;
  if (tool === 'edit' || tool === 'write') return { kind: 'edit', path };
  if (!result.returned) return undefined;
  if (Number.isNaN(offset) || Number.isNaN(limit)) {
    refuse(`Line ${line} asks for a read whose offset or limit is not a positive integer.`);
  }
  const start = offset ?? 1;
  return {
    kind: 'read',
    path,
    requested: { start, end: limit === null ? null : start + limit - 1 },
    delivered: null,
    grund: null,
    bytes: result.returned.bytes,
    output_sha256: result.returned.sha256,
    estimated_tokens: null,
    truncated: result.returned.truncated,
    provenance: { method: 'native_transcript', exposure: 'tool_returned', confidence: 'recorded' },
  };
}

/** From the root to the leaf, which is the last entry unless it is named. */
function branchTo(entries: PiTree['entries'], leaf: string | undefined): Entry[] {
  const parentOf = ({ parentId, line }: Entry): Entry | undefined =>
    parentId === null
      ? undefined
      : (entries.get(parentId) ?? refuse(`Line ${line} names a parent, ${parentId}, that the session does not have.`));

  // A cycle must have an entry that does not come after its parent, so only those are walked from.
  const rooted = new Set<Entry>();
  let last: Entry | undefined;
  for (last of entries.values()) {
    if ((parentOf(last)?.line ?? 0) < last.line) continue;
    const walked = new Set<Entry>();
    for (let entry: Entry | undefined = last; entry && !rooted.has(entry); entry = parentOf(entry)) {
      if (walked.has(entry)) refuse(`The entry on line ${entry.line} is its own ancestor.`);
      walked.add(entry);
    }
    for (const entry of walked) rooted.add(entry);
  }

  const branch: Entry[] = [];
  const tip =
    leaf === undefined ? last : (entries.get(leaf) ?? refuse(`The session has no entry ${leaf}. Check --leaf.`));
  for (let entry = tip; entry; entry = parentOf(entry)) branch.push(entry);
  return branch.reverse();
}
