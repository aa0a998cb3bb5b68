// GitHub as a forge. GraphQL serves only what REST lacks: resolving, viewed files and adding to a pending review.
import * as z from 'zod';
import type { Diff } from '../../../core/diff/model.ts';
import { parseDiff } from '../../../core/diff/parse.ts';
import { quote } from '../../../core/diff/paths.ts';
import {
  ForgeError,
  type Forge,
  type ForgeReview,
  type ForgeThread,
  type ListedPull,
  type NewReview,
  type PendingComment,
  type Project,
  type PullRequest,
} from '../forge.ts';
import * as answers from './answers.ts';
import { GitHubClient, PAGE_SIZE, type Connection } from './client.ts';
import { EVENTS, toGitHubReview, toGitHubSide } from './review-json.ts';

type ThreadState = Pick<ForgeThread, 'key' | 'resolved'>;

const REPOSITORY = '/repos/{owner}/{repo}';
const PULL = `${REPOSITORY}/pulls/{pull_number}`;

const THREADS_QUERY = `query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}`;
const threadPageSchema = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(
    z.object({
      id: z.string(),
      isResolved: z.boolean(),
      comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.string() })) }),
    }),
  ),
});
const threadsSchema = z
  .object({ repository: z.object({ pullRequest: z.object({ reviewThreads: threadPageSchema }) }) })
  .transform(({ repository }) => repository.pullRequest.reviewThreads);

const ADD_THREAD = `mutation ($input: AddPullRequestReviewThreadInput!) {
  addPullRequestReviewThread(input: $input) { thread { id } }
}`;
const addedSchema = z.object({ addPullRequestReviewThread: z.object({ thread: z.object({}).nullable() }) });
const MARK_VIEWED =
  'mutation ($input: MarkFileAsViewedInput!) { markFileAsViewed(input: $input) { clientMutationId } }';

export class GitHub implements Forge {
  readonly isSignedIn: boolean;
  private readonly client: GitHubClient;
  private readonly where: { readonly owner: string; readonly repo: string };

  constructor({ owner, name }: Project, connection: Connection) {
    this.isSignedIn = connection.token !== undefined;
    this.client = new GitHubClient(connection);
    this.where = { owner, repo: name };
  }

  listWaiting(): Promise<ListedPull[]> {
    const q = `is:pr is:open review-requested:@me repo:${this.where.owner}/${this.where.repo}`;
    return this.client.list('GET /search/issues', { q, sort: 'updated' }, answers.listedSchema);
  }

  listForBranch(owner: string, branch: string): Promise<ListedPull[]> {
    const parameters = { ...this.where, head: `${owner}:${branch}` };
    return this.client.list(`GET ${REPOSITORY}/pulls`, parameters, answers.listedSchema);
  }

  async readHead(number: number): Promise<string> {
    return (await this.client.request(`GET ${PULL}`, this.locate(number), answers.pullSchema)).head.commit;
  }

  /** The requests go one after another, as GitHub asks of its clients. */
  async read(number: number): Promise<PullRequest> {
    const { client, isSignedIn } = this;
    const at = this.locate(number);
    const gaps: string[] = [];
    const optional = <T>(what: string, asked: Promise<T>): Promise<T | undefined> =>
      asked.catch((error: unknown) => {
        if (!(error instanceof ForgeError)) throw error;
        gaps.push(`${what} could not be read. ${error.message}`);
        return undefined;
      });

    const pull = await client.request(`GET ${PULL}`, at, answers.pullSchema);
    const reviews = await client.list(`GET ${PULL}/reviews`, at, answers.reviewSchema);
    const pending = reviews.find(({ state }) => state === 'pending');
    const comments = await client.list(`GET ${PULL}/comments`, at, answers.commentSchema);
    const threads = answers.toThreads(comments.filter((each) => each.pull_request_review_id !== (pending?.id ?? '')));
    const issue = { ...this.where, issue_number: number };
    const remarks = client.list(`GET ${REPOSITORY}/issues/{issue_number}/comments`, issue, answers.remarkSchema);
    const conversation = (await optional('The conversation', remarks)) ?? [];
    const checks = (await optional('The checks', this.listChecks(pull.head.commit))) ?? [];
    const needsStates = threads.length > 0;
    if (needsStates && !isSignedIn) gaps.push('GitHub says which threads are resolved only to those who sign in.');
    const states =
      needsStates && isSignedIn ? await optional('Which threads are resolved', this.readStates(number)) : undefined;
    return {
      ...pull,
      checks,
      threads: threads.map((thread) => ({ ...thread, ...states?.get(thread.id) })),
      reviews,
      conversation,
      viewer: isSignedIn ? await this.readViewer() : null,
      gaps,
    };
  }

  async readDiff(number: number): Promise<Diff> {
    const files = await this.client.list(`GET ${PULL}/files`, this.locate(number), answers.fileSchema);
    const sections = files.flatMap(({ filename, patch }) => {
      const [before, after] = [quote(`a/${filename}`), quote(`b/${filename}`)];
      return patch ? `diff --git ${before} ${after}\n--- ${before}\n+++ ${after}\n${patch.replace(/\n?$/, '\n')}` : [];
    });
    return parseDiff(sections.join(''));
  }

  listPendingComments(number: number, { id }: ForgeReview): Promise<PendingComment[]> {
    const at = { ...this.locate(number), review_id: id };
    return this.client.list(`GET ${PULL}/reviews/{review_id}/comments`, at, answers.pendingCommentSchema);
  }

  async submit(number: number, review: NewReview, pending?: ForgeReview): Promise<void> {
    const at = this.locate(number);
    if (!pending) {
      await this.client.request(`POST ${PULL}/reviews`, { ...at, ...toGitHubReview(review) }, answers.reviewSchema);
      return;
    }
    for (const { path, start, end, body } of review.comments) {
      const range = start && { startLine: start.line, startSide: toGitHubSide(start) };
      const input = { pullRequestReviewId: pending.key, path, line: end.line, side: toGitHubSide(end), ...range, body };
      // For a line that it will not take, GitHub answers with no thread and no error.
      if (!(await this.client.graphql(ADD_THREAD, { input }, addedSchema)).addPullRequestReviewThread.thread)
        throw new ForgeError('refused', `GitHub refused the comment on ${path}:${end.line}.`);
    }
    const event = { ...at, review_id: pending.id, event: EVENTS[review.verdict], body: review.body };
    await this.client.request(`POST ${PULL}/reviews/{review_id}/events`, event, answers.reviewSchema);
  }

  async reply(number: number, thread: string, body: string): Promise<void> {
    const parameters = { ...this.locate(number), comment_id: thread, body };
    await this.client.request(`POST ${PULL}/comments/{comment_id}/replies`, parameters, answers.remarkSchema);
  }

  async resolve(threadId: string, resolved: boolean): Promise<void> {
    const name = resolved ? 'resolveReviewThread' : 'unresolveReviewThread';
    const query = `mutation ($threadId: ID!) { ${name}(input: { threadId: $threadId }) { thread { id } } }`;
    await this.client.graphql(query, { threadId }, z.object({}));
  }

  async markViewed(pullRequestId: string, paths: readonly string[]): Promise<void> {
    for (const path of paths) await this.client.graphql(MARK_VIEWED, { input: { pullRequestId, path } }, z.object({}));
  }

  private locate(number: number): Record<string, unknown> {
    return { ...this.where, pull_number: number };
  }

  /** The token of a workflow or an app belongs to no user. */
  private readViewer(): Promise<string | null> {
    return this.client.request('GET /user', {}, answers.viewerSchema).catch((error: unknown) => {
      if (!(error instanceof ForgeError)) throw error;
      return null;
    });
  }

  private async listChecks(ref: string): Promise<PullRequest['checks']> {
    const at = { ...this.where, ref };
    const checks = await this.client.list(`GET ${REPOSITORY}/commits/{ref}/check-runs`, at, answers.checkRunSchema);
    // Octokit's paging does not take the combined status for a list.
    const schema = z.object({ statuses: z.array(answers.statusSchema) });
    for (let page = 1; ; page++) {
      const parameters = { ...at, page, per_page: PAGE_SIZE };
      const { statuses } = await this.client.request(`GET ${REPOSITORY}/commits/{ref}/status`, parameters, schema);
      checks.push(...statuses);
      if (statuses.length < PAGE_SIZE) return checks;
    }
  }

  /** The keys are the ids of the threads' first comments. */
  private async readStates(number: number): Promise<Map<string, ThreadState>> {
    const states = new Map<string, ThreadState>();
    const variables = { owner: this.where.owner, name: this.where.repo, number };
    let after: string | null = null;
    do {
      const page: z.infer<typeof threadPageSchema> = await this.client.graphql(
        THREADS_QUERY,
        { ...variables, after },
        threadsSchema,
      );
      for (const { id, isResolved, comments } of page.nodes)
        states.set(comments.nodes[0]?.fullDatabaseId ?? '', { key: id, resolved: isResolved });
      after = page.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
    } while (after);
    return states;
  }
}
