import { startEditor } from './editor.ts';
import { Workbench } from './workbench.ts';

/** Starts an editor for the enclosing suite. Each test's last screen is saved in test-results/. */
export function withEditor(options) {
  let editor;
  let workbench;
  before(async () => (editor = await startEditor(options)));
  afterEach(async function () {
    await workbench?.screenshot(this.currentTest.title);
    // A CI run may keep only its log.
    if (this.currentTest.isFailed())
      console.error('\nNotifications on screen:', await workbench?.notice().allTextContents());
  });
  after(() => editor?.stop());
  const open = async (folder, viewport) => {
    await workbench?.page.close();
    workbench = undefined;
    return (workbench = await Workbench.open(editor, folder, viewport));
  };
  return Object.assign(open, { profile: () => editor.profile });
}
