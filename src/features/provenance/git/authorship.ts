// git-ai's note on a commit: which of its lines each agent session wrote. It holds no transcript.
import * as z from 'zod';
import { tryParseJson } from '../../../core/common/json.ts';
import type { Span } from '../../../core/diff/model.ts';
import type { Session } from '../activity.ts';
import { sha256 } from '../hash.ts';

/** The second is where git-ai keeps what it has fetched from each remote. */
export const AUTHORSHIP_REFS = ['refs/notes/ai', 'refs/notes/ai-remote'];

export interface Attestation {
  readonly path: string;
  /** Lines of the file as that commit has it. */
  readonly ranges: readonly Span[];
  /** The note's key for the session. */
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
/** This does not match a person's key, `h_…`. */
const ENTRY = /^ {2}(s_[0-9a-f]+|[0-9a-f]{7,16})(?:::t_[0-9a-f]+)? ([\d,-]+)$/;

/** Returns undefined for a note in another format. */
export function parseAuthorship(text: string): Attestation[] | undefined {
  const lines = text.split(/\r?\n/);
  const divider = lines.indexOf('---');
  const metadata = metadataSchema.safeParse(tryParseJson(lines.slice(divider + 1).join('\n'))).data;
  if (divider < 0 || !metadata) return undefined;
  let path = '';
  return lines.slice(0, divider).flatMap((line, index) => {
    if (!line.startsWith(' ')) path = line.replace(/^"(.*)"$/, '$1');
    const [, key, ranges] = ENTRY.exec(line) ?? [];
    if (!key || !ranges) return [];
    const declared = (metadata.sessions[key] ?? metadata.prompts[key])?.agent_id;
    const session = declared?.id ? { agent: normalizeAgentName(declared.tool), nativeId: declared.id } : null;
    return { path, ranges: ranges.split(',').flatMap(parseRange), key, session, line: index + 1 };
  });
}

/** A damaged range gives no span: "-40" must not credit a session with the first forty lines. */
function parseRange(range: string): Span[] {
  const [start = 0, end = start] = /^\d{1,9}(?:-\d{1,9})?$/.test(range) ? range.split('-').map(Number) : [];
  return start >= 1 && start <= end ? [{ start, end }] : [];
}

/** Returns the keys that a note would use for this session, in the current form and the older one. */
export function getAuthorshipKeys({ agent, nativeId }: Pick<Session, 'agent' | 'nativeId'>): string[] {
  return listAgentNames(agent).flatMap((tool) => {
    const hash = sha256(`${tool}:${nativeId}`);
    return [`s_${hash.slice(0, 14)}`, hash.slice(0, 16)];
  });
}

const AGENT_ALIASES: Readonly<Record<string, string>> = { claude: 'claude-code', 'github-copilot': 'copilot' };

/** Converts another tool's name for an agent to the name that our sessions use. */
export function normalizeAgentName(name: string): string {
  const plain = name.trim().toLowerCase().replace(/\W+/g, '-').slice(0, 40);
  return (Object.hasOwn(AGENT_ALIASES, plain) ? AGENT_ALIASES[plain] : plain) || 'agent';
}

function listAgentNames(agent: string): string[] {
  return [agent, ...Object.keys(AGENT_ALIASES).filter((name) => AGENT_ALIASES[name] === agent)];
}
