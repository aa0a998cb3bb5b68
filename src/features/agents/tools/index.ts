// All that an agent can do, by MCP or as the editor's language model tools. It cannot mark, resolve or apply anything.
import * as z from 'zod';
import { depthSchema } from '../../../core/fold/settings.ts';
import { rangeSchema, replacementSchema } from '../../../core/plan/plan.ts';
import { threadDocument } from '../../review/json.ts';
import { writeComment } from '../../review/reviewing.ts';
import { capabilities } from '../capabilities.ts';
import { commentsPage } from '../evidence/comments-page.ts';
import { cursorSchema } from '../evidence/cursor.ts';
import { evidence, evidenceQuerySchema } from '../evidence/evidence.ts';
import { inventory, inventoryQuerySchema } from '../evidence/inventory.ts';
import { lookText } from '../evidence/look.ts';
import { packet } from '../evidence/packet.ts';
import { pageOfText } from '../evidence/text-page.ts';
import { askTree, treeSchema } from '../evidence/trees.ts';
import { checkPlan, proposePlan } from '../proposals.ts';
import { changeSchema, reviewFor, reviewSchema, snapshotSchema as snapshot, subjectFor } from './tool-host.ts';
import { defineTool, jsonSchemaOf, type Tool } from './tool.ts';

const depth = depthSchema.optional().describe('How far the rules fold, which omissions and their ids depend on.');
const tree = treeSchema.optional().describe('After the change unless given.');
const path = z.string().describe("A file or folder, from the repository's root.");
const line = z.int().min(1).optional();
const range = rangeSchema.extend({ reason: z.string() });
/** Described in full but taken as it comes, so that the compiler can list every fault at once. */
const plan = z.looseObject({}).meta({
  ...jsonSchemaOf(
    z.object({
      fold: z.array(range).optional(),
      replace: z.array(replacementSchema.extend({ reason: z.string() })).optional(),
      summary: z.string().optional(),
    }),
  ),
  description: "An edit plan, in the packet's line numbers.",
});

export const TOOLS: readonly Tool[] = [
  defineTool({
    name: 'inventory',
    title: 'List a change',
    description:
      "List a change's files and hunks, and get its snapshot id. " +
      'It captures the current branch unless told otherwise. Pass "next" back as "cursor" for more.',
    input: { ...changeSchema.shape, ...inventoryQuerySchema.shape, depth },
    run: async (input, desk) => inventory((await subjectFor(desk, input, input.depth)).subject, input),
  }),
  defineTool({
    name: 'evidence',
    title: 'Read part of a diff',
    description:
      'Get the diff text of one inventory entry, exact but for secrets. Bytes that are not UTF-8 come as base64.',
    input: { snapshot, ...evidenceQuerySchema.shape, depth },
    run: async (input, desk) => evidence((await subjectFor(desk, input, input.depth)).subject, input),
  }),
  defineTool({
    name: 'look',
    title: 'Read a whole diff',
    description: "Get a change's shape and its full diff, in pages. For a large change, start with inventory.",
    input: { ...changeSchema.shape, cursor: cursorSchema },
    async run(input, desk) {
      const { subject } = await subjectFor(desk, input, 'none');
      const [{ id }, reading] = [subject.capture.snapshot, await subject.read()];
      const page = pageOfText(id, lookText(reading, subject.withheld), input.cursor);
      return { schema: 'abridge.look/1', snapshot: { id }, outcome: reading.receipt.outcome, ...page };
    },
  }),
  defineTool({
    name: 'packet',
    title: 'Get a review packet',
    description:
      'Get what you need to explain a change or to write an edit plan for it. ' +
      'The noise is already folded. Read every page before you plan.',
    input: {
      ...changeSchema.shape,
      only: z.array(z.string()).default([]).describe('Only these files: ids from the inventory, or globs.'),
      cursor: cursorSchema,
    },
    async run(input, desk) {
      const { subject, host, ...seated } = await subjectFor(desk, input, 'mechanical');
      const { schema, snapshot, outcome, text } = await packet(
        subject,
        { ...input, ...seated, audience: 'tools' },
        host,
      );
      return { schema, snapshot, outcome, ...pageOfText(snapshot.id, text, input.cursor) };
    },
  }),
  defineTool({
    name: 'read_file',
    title: 'Read a captured file',
    description: 'Read a file, or list a folder, as it is before or after the change.',
    input: { snapshot, path, tree, start_line: line, end_line: line },
    async run(input, desk) {
      const { subject, host, ...seated } = await subjectFor(desk, input);
      return askTree(subject, { tool: 'read_file', input, ...seated }, host);
    },
  }),
  defineTool({
    name: 'search',
    title: 'Search the captured files',
    description: 'Find exact text in the files before or after the change. A truncated answer proves no absence.',
    input: { snapshot, text: z.string().describe('Not a pattern.'), tree, path: path.optional() },
    async run(input, desk) {
      const { subject, host, ...seated } = await subjectFor(desk, input);
      return askTree(subject, { tool: 'search', input, ...seated }, host);
    },
  }),
  defineTool({
    name: 'check_plan',
    title: 'Try an edit plan',
    description: 'Try an edit plan: its faults, or what it folds and what the guards put back. Nothing is stored.',
    input: { snapshot, plan },
    async run(input, desk) {
      const { subject, host } = await subjectFor(desk, input);
      return checkPlan(subject, input.plan, host);
    },
  }),
  defineTool({
    name: 'propose_plan',
    title: 'Propose an edit plan',
    description: 'Offer an edit plan to the reviewer. It folds nothing until they apply it.',
    input: { snapshot, plan },
    writes: true,
    async run(input, desk) {
      const { subject, host } = await subjectFor(desk, input);
      return proposePlan(subject, input.plan, desk.agent, host);
    },
  }),
  defineTool({
    name: 'comments',
    title: 'Read review comments',
    description:
      "Get the reviewer's comments, with the code that each is on. " +
      'With a handoff these are the ones that were sent to you, and otherwise all of the current branch.',
    input: { ...reviewSchema.shape, cursor: cursorSchema },
    async run(input, desk) {
      const { reading, state } = await reviewFor(desk, input);
      return commentsPage(reading, state, input.cursor);
    },
  }),
  defineTool({
    name: 'reply',
    title: 'Reply to a review comment',
    description: 'Reply to one review comment. The reply is shown as yours, and only the reviewer can resolve it.',
    input: {
      ...reviewSchema.shape,
      comment: z.string().describe("A thread's id or shortId."),
      message: z.string().describe('What you did about it, or why not.'),
    },
    writes: true,
    async run(input, desk) {
      const review = await reviewFor(desk, input);
      const { comment: thread, message } = input;
      const answered = await writeComment(review, { kind: 'reply', thread, message, agent: desk.agent });
      return threadDocument(review.reading, review.state, answered);
    },
  }),
  defineTool({
    name: 'capabilities',
    title: 'List what Abridge can do',
    description: "List Abridge's operations, schemas and limits.",
    input: {},
    run: () => Promise.resolve(capabilities()),
  }),
];
