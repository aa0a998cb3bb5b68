// A strict GitHub on loopback with one repository, acme/shop. It refuses what the real one is known to refuse.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { buildAnswer, checkRequest, runGraphql } from './github-contract.ts';
import { cleanEnv } from './scratch.ts';

export const TOKEN = 'dummy-token-for-tests';
export const LINK = 'https://github.com/acme/shop/pull/7';
const REPO = '/repos/{owner}/{repo}';
const PULL = `${REPO}/pulls/{pull_number}`;
const STATES = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };
const PAGE_SIZE = 2;

const refusal = (status, message, ...errors) => Object.assign(new Error(message), { isRefusal: true, status, errors });
const invalid = (reason) => refusal(422, 'Unprocessable Entity', reason);

export class StandInGitHub {
  /** The pull requests by number. */
  pulls = new Map();
  requests = [];
  /** What broke the published descriptions. */
  faults = [];
  /** Each is `{ match, status, headers, message }`, or `{ match, lose }`, and meets the first request that matches. */
  troubles = [];
  tooLarge = [];
  isPrivate = false;
  lastId = 3_000_000_000;

  constructor(origin) {
    this.origin = origin;
  }

  async start() {
    this.server = http.createServer((request, response) =>
      this.answer(request, response).catch((error) => {
        this.faults.push(error.message);
        response.writeHead(500).end();
      }),
    );
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    this.env = cleanEnv({ GITHUB_API_URL: this.url, GH_TOKEN: TOKEN });
    return this;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
    assert.deepEqual(this.faults, []);
  }

  /** A clone that has only main. Its remote names GitHub, and git reaches the origin on disk. */
  clone() {
    const clone = this.origin.clone('--single-branch', '--branch', 'main');
    clone.git('remote', 'set-url', 'origin', 'https://github.com/acme/shop.git');
    clone.git('config', `url.${this.origin.folder}.insteadOf`, 'https://github.com/acme/shop.git');
    return clone;
  }

  open(number, fields = {}) {
    const lists = { reviews: [], comments: [], remarks: [], checks: [], statuses: [], viewed: [], resolved: new Set() };
    const pull = {
      number,
      title: 'Weigh the order',
      body: 'Adds weights.',
      author: 'author',
      branch: 'topic',
      into: 'main',
      ...lists,
      ...fields,
    };
    this.pulls.set(number, pull);
    this.push(pull);
    return pull;
  }

  push(pull) {
    [pull.head, pull.base] = this.origin.git('rev-parse', pull.branch, pull.into).trim().split('\n');
    this.origin.git('update-ref', `refs/pull/${pull.number}/head`, pull.head);
  }

  readPatch(pull, path) {
    return /^@@[^]*/m.exec(this.origin.git('diff', `${pull.base}...${pull.head}`, '--', path))?.[0].replace(/\n$/, '');
  }

  /** Returns the hunk up to a line, or undefined if the diff does not show the line on that side. */
  findHunk(pull, path, side, line) {
    for (const hunk of this.tooLarge.includes(path) ? [] : (this.readPatch(pull, path)?.split(/^(?=@@)/m) ?? [])) {
      const [header, ...rows] = hunk.replace(/\n$/, '').split('\n');
      let at = Number((side === 'LEFT' ? /-(\d+)/ : /\+(\d+)/).exec(header)[1]) - 1;
      const index = rows.findIndex((row) => row[0] !== (side === 'LEFT' ? '+' : '-') && ++at === line);
      if (index >= 0 && (side === 'RIGHT' || rows[index][0] === '-'))
        return [header, ...rows.slice(0, index + 1)].join('\n');
    }
    return undefined;
  }

  buildComment(pull, login, { path, line, side = 'RIGHT', start_line: start, start_side: startSide, body }, review) {
    const hunk = this.findHunk(pull, path, side, line);
    if (!hunk) throw invalid('Line could not be resolved');
    if (start && !hunk.startsWith(this.findHunk(pull, path, startSide, start)))
      throw invalid('start_line must be part of the same hunk as the line.');
    const place = {
      path,
      side,
      line,
      original_line: line,
      start_line: start,
      original_start_line: start,
      start_side: startSide,
    };
    return {
      ...this.stamp(login),
      ...place,
      body,
      diff_hunk: hunk,
      original_commit_id: pull.head,
      commit_id: pull.head,
      pull_request_review_id: review?.id,
    };
  }

  stamp(login) {
    const id = ++this.lastId;
    return { id, user: { login }, created_at: new Date(1_700_000_000_000 + (id % 1e6) * 1000).toISOString() };
  }

  addReview(pull, login, { event, body = '', commit_id: commit = pull.head, comments = [] }) {
    if (login === 'reviewer' && pull.reviews.some(({ state }) => state === 'PENDING'))
      throw invalid('User can only have one pending review per pull request');
    const { id, user } = this.stamp(login);
    const review = { id, user, node_id: `review${id}`, body, commit_id: commit, state: 'PENDING' };
    const built = comments.map((comment) => this.buildComment(pull, login, comment, review));
    if (event) this.submit(pull, review, { event, body });
    pull.reviews.push(review);
    pull.comments.push(...built);
    return review;
  }

  submit(pull, review, { event, body }) {
    if (review.state !== 'PENDING') throw invalid('Could not submit a review that is not pending');
    if (event !== 'APPROVE' && !body) throw invalid('Body is required');
    if (event !== 'COMMENT' && pull.author === review.user.login)
      throw invalid('Can not approve your own pull request');
    return Object.assign(review, { state: STATES[event], body, submitted_at: this.stamp('').created_at });
  }

  /** Opens a thread as someone else, and returns its first comment. */
  addThread(pull, login, comment) {
    this.addReview(pull, login, { event: 'COMMENT', body: ' ', comments: [comment] });
    return pull.comments.at(-1);
  }

  addReply(pull, login, id, body) {
    const first = pull.comments.find((each) => each.id === id && !each.in_reply_to_id);
    if (!first) throw refusal(404, 'Not Found');
    const review = Object.assign(this.addReview(pull, login, {}), { state: 'COMMENTED' });
    pull.comments.push({ ...first, ...this.stamp(login), body, in_reply_to_id: id, pull_request_review_id: review.id });
    return pull.comments.at(-1);
  }

  describe({ number, title, body, author, branch, into, head, base, isForkDeleted }) {
    const label = `${isForkDeleted ? 'unknown' : 'acme'}:${branch}`;
    const ends = { head: { ref: branch, sha: head, label }, base: { ref: into, sha: base, label: `acme:${into}` } };
    return { number, node_id: `pull${number}`, title, body, user: { login: author }, state: 'open', ...ends };
  }

  routes({ pull, path, query, body }) {
    const all = [...this.pulls.values()];
    const listed = ({ number, title, author }) => ({ number, title, user: { login: author } });
    const isPending = (id) => pull.reviews.some((review) => review.id === id && review.state === 'PENDING');
    const findReview = () => pull.reviews.find(({ id }) => id === Number(path.review_id));
    const files = () => this.origin.git('diff', '--name-only', `${pull.base}...${pull.head}`).trim().split('\n');
    const atHead = () => all.find(({ head }) => head === path.ref);
    return {
      'GET /user': () => ({ login: 'reviewer' }),
      'GET /search/issues': () => {
        assert.equal(query.get('q'), 'is:pr is:open review-requested:@me repo:acme/shop');
        return { total_count: all.length, items: all.map(listed) };
      },
      [`GET ${REPO}/pulls`]: () => all.filter(({ branch }) => `acme:${branch}` === query.get('head')).map(listed),
      [`GET ${PULL}`]: () => this.describe(pull),
      [`GET ${PULL}/reviews`]: () => pull.reviews,
      [`GET ${PULL}/comments`]: () => pull.comments.filter((each) => !isPending(each.pull_request_review_id)),
      [`GET ${PULL}/files`]: () =>
        files().map((filename) => ({
          filename,
          patch: this.tooLarge.includes(filename) ? undefined : this.readPatch(pull, filename),
        })),
      [`GET ${PULL}/reviews/{review_id}/comments`]: () =>
        pull.comments.filter((each) => each.pull_request_review_id === findReview().id),
      [`GET ${REPO}/issues/{issue_number}/comments`]: () => pull.remarks,
      [`GET ${REPO}/commits/{ref}/check-runs`]: () => ({
        total_count: atHead().checks.length,
        check_runs: atHead().checks,
      }),
      [`GET ${REPO}/commits/{ref}/status`]: () => ({ statuses: atHead().statuses }),
      [`POST ${PULL}/reviews`]: () => this.addReview(pull, 'reviewer', body),
      [`POST ${PULL}/reviews/{review_id}/events`]: () => this.submit(pull, findReview(), body),
      [`POST ${PULL}/comments/{comment_id}/replies`]: () =>
        this.addReply(pull, 'reviewer', Number(path.comment_id), body.body),
    };
  }

  resolvers() {
    const all = [...this.pulls.values()];
    const setResolved =
      (action) =>
      ({ input: { threadId } }) => {
        const id = Number(threadId.replace('thread', ''));
        all.find(({ comments }) => comments.some((each) => each.id === id)).resolved[action](id);
        return { thread: { id: threadId } };
      };
    const listThreads = (pull, { after }) => {
      const firsts = pull.comments.filter((each) => !each.in_reply_to_id);
      const start = Number(after ?? 0);
      const nodes = firsts.slice(start, start + PAGE_SIZE).map(({ id }) => ({
        id: `thread${id}`,
        isResolved: pull.resolved.has(id),
        comments: { nodes: [{ fullDatabaseId: String(id) }] },
      }));
      return {
        nodes,
        pageInfo: { hasNextPage: start + PAGE_SIZE < firsts.length, endCursor: String(start + PAGE_SIZE) },
      };
    };
    return {
      repository: () => ({
        pullRequest: ({ number }) => ({ reviewThreads: (page) => listThreads(this.pulls.get(number), page) }),
      }),
      resolveReviewThread: setResolved('add'),
      unresolveReviewThread: setResolved('delete'),
      markFileAsViewed: ({ input }) => {
        this.pulls.get(Number(input.pullRequestId.replace('pull', ''))).viewed.push(input.path);
        return {};
      },
      addPullRequestReviewThread: ({ input }) => {
        const isOwn = ({ node_id: key, state }) => key === input.pullRequestReviewId && state === 'PENDING';
        const pull = all.find(({ reviews }) => reviews.some(isOwn));
        const range = input.startLine && { start_line: input.startLine, start_side: input.startSide };
        pull.comments.push(this.buildComment(pull, 'reviewer', { ...input, ...range }, pull.reviews.find(isOwn)));
        return { thread: { id: `thread${this.lastId}` } };
      },
    };
  }

  async answer(request, response) {
    const url = new URL(request.url, this.url);
    const sent = await text(request);
    const { method, headers } = request;
    const line = `${method} ${url.pathname}`;
    this.requests.push({ line, authorization: headers.authorization });
    const index = this.troubles.findIndex(({ match }) => match.test(line));
    const [trouble] = index < 0 ? [] : this.troubles.splice(index, 1);
    const send = (status, value, extra) =>
      response.writeHead(status, { 'content-type': 'application/json', ...extra }).end(JSON.stringify(value));
    if (trouble?.status) return send(trouble.status, { message: trouble.message }, trouble.headers);
    if (trouble?.lose === 'request') return response.destroy();
    try {
      const answer = await this.serve(method, url, headers, sent ? JSON.parse(sent) : undefined);
      if (trouble?.lose === 'answer') return response.destroy();
      // The caller stops the client while it waits.
      if (trouble?.onServed) return trouble.onServed();
      return send(...answer);
    } catch (error) {
      if (!error.isRefusal) throw error;
      return send(error.status, { message: error.message, errors: error.errors });
    }
  }

  async serve(method, url, { authorization, 'user-agent': userAgent }, body) {
    assert.match(userAgent, /^abridge\//);
    const needsToken = method === 'POST' || /^\/(?:user|search)/.test(url.pathname);
    if (authorization ? !authorization.endsWith(` ${TOKEN}`) : needsToken) throw refusal(401, 'Bad credentials');
    if (url.pathname === '/graphql') return [200, await runGraphql(body, this.resolvers())];
    for (const name of Object.keys(this.routes({}))) {
      const route = name.split(' ')[1];
      const match = new RegExp(`^${name.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(`${method} ${url.pathname}`);
      if (!match) continue;
      const path = match.groups ?? {};
      const number = path.pull_number ?? path.issue_number;
      const pull = this.pulls.get(Number(number));
      const isHidden =
        path.owner && (`${path.owner}/${path.repo}` !== 'acme/shop' || (this.isPrivate && !authorization));
      if (isHidden || (number && !pull)) throw refusal(404, 'Not Found');
      checkRequest(method, route, url.searchParams, body);
      const value = this.routes({ pull, path, query: url.searchParams, body })[name]();
      const status = route.endsWith('/replies') ? 201 : 200;
      if (!Array.isArray(value)) return [status, buildAnswer(method, route, status, value)];
      const page = Number(url.searchParams.get('page') ?? 1);
      url.searchParams.set('page', page + 1);
      const link = page * PAGE_SIZE < value.length && { link: `<${url}>; rel="next"` };
      return [status, buildAnswer(method, route, status, value.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE)), link];
    }
    return assert.fail(`GitHub has no ${method} ${url.pathname}`);
  }
}
