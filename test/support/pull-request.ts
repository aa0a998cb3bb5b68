import { runCommand } from './command.ts';
import { StandInGitHub } from './github.ts';
import { ReviewedBranch } from './reviewed-branch.ts';

/** Gives each test of a suite pull request 7 on a stand-in GitHub, and a clone that lacks its commits. */
export function withPullRequest() {
  const scene = {};
  beforeEach(async () => {
    const origin = new ReviewedBranch();
    const github = await new StandInGitHub(origin).start();
    const clone = github.clone();
    const run = (args, env) => runCommand(args, { cwd: clone.folder, env: { ...github.env, ...env } });
    const threads = async (...selection) =>
      (await run(['comments', '--json', ...(selection.length > 0 ? selection : ['--pr', '7'])])).json.threads;
    const comment = (...args) => run(['comment', '--pr', '7', ...args]);
    Object.assign(scene, { origin, github, clone, pull: github.open(7), run, threads, comment });
  });
  afterEach(() => scene.github.stop());
  return scene;
}
