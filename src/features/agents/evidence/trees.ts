// `abridge.tree/1`: a read or a search in one of a snapshot's trees, with the same answers that a model's tools give.
import * as z from 'zod';
import { Refusal } from '../../../core/common/errors.ts';
import { Exclusions } from '../../../core/secrets/withheld.ts';
import { renderResult, type ToolStatus } from '../../../platform/llm/conversation/tool.ts';
import { readContext, type Context } from '../../reading/context.ts';
import { neverSentByRepository } from '../../reading/exclusions.ts';
import type { Host } from '../../reading/host.ts';
import { treeTools } from '../../snapshot/tree-tools.ts';
import { TreeReader } from '../../snapshot/trees.ts';
import type { Subject } from './subject.ts';

export interface TreeAnswer {
  readonly schema: 'abridge.tree/1';
  readonly snapshot: { readonly id: string };
  readonly status: Exclude<ToolStatus, 'error'>;
  /** The source of the lines, or why there are none. */
  readonly note: string;
  readonly lines: readonly string[];
}

export interface Excluding {
  readonly neverSend?: readonly string[];
  readonly workingFolder?: string;
}

export const treeSchema = z.enum(['before', 'after']);
export const TREE_ANSWER_BYTES = 32_000;

/** An agent is a model too, so what is withheld from one is withheld from it. */
export async function exclusionsFor(
  { capture, diff }: Pick<Subject, 'capture' | 'diff'>,
  { neverSend = [], workingFolder }: Excluding,
  host: Host,
  known?: Context,
): Promise<Exclusions> {
  const context = known ?? (await readContext(capture, diff, host));
  const ofRepository = await neverSentByRepository(capture, { diff, context, workingFolder }, host);
  return new Exclusions([...neverSend, ...ofRepository], diff.files, context.sources);
}

export async function askTree(
  subject: Subject,
  question: Excluding & { readonly tool: 'read_file' | 'search'; readonly input: object },
  host: Host,
): Promise<TreeAnswer> {
  const [{ tool, input }, { capture }] = [question, subject];
  const exclusions = await exclusionsFor(subject, question, host);
  const result = await treeTools(new TreeReader(capture, host), exclusions)
    .find(({ spec }) => spec.name === tool)
    ?.run(input);
  const answer = result && renderResult(result, TREE_ANSWER_BYTES);
  if (!answer) throw new Error(`The ${tool} tool gave no answer.`);
  const { status } = answer;
  const [note = '', ...lines] = answer.text.slice(`${status}: `.length).split('\n');
  if (status === 'error') throw new Refusal('invalid_request', [note, ...lines].join(' '));
  return { schema: 'abridge.tree/1', snapshot: { id: capture.snapshot.id }, status, note, lines };
}
