// git-ai's note on a commit: which of its lines each agent session wrote. It holds no transcript.
import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Span } from '../../../core/diff/model.ts';
import type { Session } from '../activity.ts';
import { agentNamed, namesOfAgent } from './agent-names.ts';
import { parseJson } from './json.ts';

/** The second is where git-ai keeps what it has fetched from each remote. */
export const AUTHORSHIP_REFS = ['refs/notes/ai', 'refs/notes/ai-remote'];

export interface Attestation {
  readonly path: string;
  /** Lines of the file as that commit has it. */
  readonly ranges: readonly Span[];
  /** Names the session within the note. */
  readonly key: string;
  readonly session: { readonly agent: string; readonly nativeId: string } | null;
  /** Its line in the note. */
  readonly line: number;
}

const authorsSchema = z
  .record(
    z.string(),
    z
      .object({ agent_id: z.object({ tool: z.string(), id: z.string().max(200) }) })
      .nullable()
      .catch(null),
  )
  .catch({});
const metadataSchema = z.object({
  schema_version: z.string().startsWith('authorship/3.'),
  prompts: authorsSchema,
  sessions: authorsSchema,
});
/** A person's key, `h_…`, is left out. */
const ENTRY = /^ {2}(s_[0-9a-f]+|[0-9a-f]{7,16})(?:::t_[0-9a-f]+)? ([\d,-]+)$/;

/** Undefined for a note in another format. */
export function parseAuthorship(text: string): Attestation[] | undefined {
  const lines = text.split(/\r?\n/);
  const divider = lines.indexOf('---');
  const metadata = metadataSchema.safeParse(parseJson(lines.slice(divider + 1).join('\n'))).data;
  if (divider < 0 || !metadata) return undefined;
  let path = '';
  return lines.slice(0, divider).flatMap((line, index) => {
    if (!line.startsWith(' ')) path = line.replace(/^"(.*)"$/, '$1');
    const [, key, ranges] = ENTRY.exec(line) ?? [];
    if (!key || !ranges) return [];
    const said = (metadata.sessions[key] ?? metadata.prompts[key])?.agent_id;
    const session = said?.id ? { agent: agentNamed(said.tool), nativeId: said.id } : null;
    return { path, ranges: ranges.split(',').flatMap(spansOf), key, session, line: index + 1 };
  });
}

/** None for a damaged range: "-40" must not give a session the first forty lines. */
function spansOf(range: string): Span[] {
  const [start = 0, end = start] = /^\d{1,9}(?:-\d{1,9})?$/.test(range) ? range.split('-').map(Number) : [];
  return start >= 1 && start <= end ? [{ start, end }] : [];
}

/** The keys that a note would give this session: the current form, and the older. */
export function authorshipKeysOf({ agent, nativeId }: Pick<Session, 'agent' | 'nativeId'>): string[] {
  return namesOfAgent(agent).flatMap((tool) => {
    const hash = createHash('sha256').update(`${tool}:${nativeId}`).digest('hex');
    return [`s_${hash.slice(0, 14)}`, hash.slice(0, 16)];
  });
}
