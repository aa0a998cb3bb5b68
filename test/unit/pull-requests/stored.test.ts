import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { withPullRequest } from '../../support/pull-request.ts';

const SAMPLE = path.join(import.meta.dirname, '..', '..', 'fixtures', 'pull-v1');

describe('a pull request that was stored in format version 1', () => {
  const scene = withPullRequest();

  it('opens offline, with what was posted and what is still a draft', async () => {
    const { github, clone, run, threads } = scene;
    clone.git('fetch', '-q', 'origin', 'topic');
    fs.cpSync(SAMPLE, clone.path('.git/abridge'), { recursive: true });
    github.server.close();
    assert.equal((await run(['--pr', '7', '--json'])).json.overview.pullRequest.title, 'Weigh the order');
    assert.deepEqual(
      (await threads()).map(({ path, comments }) => [
        path,
        ...comments.map(({ author = 'draft', body }) => `${author}: ${body}`),
      ]),
      [
        ['app/one.py', 'colleague: Why one more?', 'draft: For the box.'],
        ['app/two.py', 'reviewer: Simpler?'],
      ],
    );
  });
});
