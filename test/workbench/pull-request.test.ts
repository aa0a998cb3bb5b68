import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { LINK, StandInGitHub, TOKEN } from '../support/github.ts';
import { ReviewedBranch } from '../support/reviewed-branch.ts';
import { withEditor } from '../support/with-editor.ts';

describe('a pull request', () => {
  const env = { GH_TOKEN: TOKEN };
  let github;
  before(async () => {
    github = await new StandInGitHub(new ReviewedBranch()).start();
    env.GITHUB_API_URL = github.url;
  });
  const open = withEditor({ env });
  after(() => github.stop());

  async function submit(w, verdict, message) {
    await w.run('Abridge: Submit Review…');
    await w.pick(verdict);
    await w.answer('What to say of the whole', message);
    await w.picker.getByText(/^\s*Post: /).waitFor();
  }

  it('goes from its link through reading, a reply and a force-push to an approval', async () => {
    const pull = github.open(7, { checks: [{ name: 'unit', conclusion: 'success' }] });
    github.addThread(pull, 'colleague', { path: 'app/one.py', line: 6, body: 'Why one more?' });
    const w = await open(github.clone().folder);
    await w.page.locator('.activitybar [aria-label^="Abridge"]').first().click();
    await w.treeItem('Pull requests').waitFor();
    assert.deepEqual(github.requests, []);
    await w.treeItem('Pull requests').click();
    await w.treeItem('#7 Weigh the order').waitFor();

    await w.run('Abridge: Pull Request…');
    await w.picker.getByText('#7 Weigh the order').waitFor();
    await w.picker.locator('input').fill(LINK);
    await w.pick(`Open ${LINK}`);
    await w.diffOpened('Checks: 1 passed');
    await w.threadUnder('Why one more?', /apple = weigh/);
    await w.thread('colleague on GitHub').waitFor();
    await w.screenshot('pull request');

    await w.goTo('apple = weigh');
    await w.press('c');
    await w.answer('Abridge: reply', 'For the box, I think.');
    await w.thread('For the box, I think.').waitFor();
    await w.goTo('cedar = not');
    await w.press('Shift+C');
    await w.thread('suggestion').getByRole('button', { name: /^Save/ }).click();
    await w.editor.locator('.review-widget .comment-body', { hasText: 'suggestion' }).waitFor();
    await w.thread('Your unsaved comment').waitFor({ state: 'detached' });
    await w.focusedText.waitFor();
    await submit(w, 'Comment', 'A first look.');
    await w.row('Reply at app/one.py:6').waitFor();
    await w.screenshot('pull request preview');
    await w.pick('Post: Comment, 1 comment on a line, 1 reply');
    await w.notice('Posted: Comment').waitFor();
    assert.deepEqual(
      pull.comments.map(({ body }) => body),
      ['Why one more?', '```suggestion\n    cedar = not order.paid\n```', 'For the box, I think.'],
    );

    github.origin.amend({ fennel: '{"id": order.key}' });
    github.push(pull);
    await w.run('Abridge: Submit Review…');
    await w.picker.getByText('Read what is new before you approve').waitFor();
    await w.press('Escape');
    await w.statusBar.getByText('Out of date').click();
    await w.panel.getByText('Since my review').click();
    await w.diffOpened('1 hunk changed');
    await submit(w, 'Approve', '');
    await w.picker.getByText('6 of 6 hunks unread').waitFor();
    await w.pick('Post: Approve');
    await w.notice('Posted: Approve').waitFor();
    await eventually(() =>
      assert.deepEqual([pull.reviews.at(-1).state, pull.reviews.at(-1).commit_id], ['APPROVED', pull.head]),
    );
  });
});
