// npm run screenshots -- REPOSITORY: renews the icon, and the README's pictures from the branch that is checked out there.
import fs from 'node:fs';
import path from 'node:path';
import { launchBrowser } from '../test/support/browser.ts';
import { startEditor } from '../test/support/editor.ts';
import { scratch } from '../test/support/scratch.ts';
import { Workbench } from '../test/support/workbench.ts';
import { root } from './lib/project.mjs';

const COLOURS_SETTLE_MS = 3000;

const inMedia = (name) => path.join(root, 'media', name);

async function drawIcon() {
  const browser = await launchBrowser();
  const page = await browser.newPage();
  await page.setContent(fs.readFileSync(inMedia('icon.svg'), 'utf8'));
  await page.locator('svg').screenshot({ path: inMedia('icon.png'), omitBackground: true });
  await browser.close();
}

/** Nothing is dragged or collapsed, so a picture shows what a new user sees. */
async function takePicture(editor, folder, { name, theme, keys = [] }) {
  editor.configure({ 'workbench.colorTheme': theme });
  const w = await Workbench.open(editor, folder, { width: 1440, height: 900 });
  await w.run('Abridge branch');
  await w.panel.getByText('Complete').waitFor();
  await w.activeTab.getByText('.abridge').click();
  await w.focusedText.waitFor();
  await w.press(...keys);
  await w.page.waitForTimeout(COLOURS_SETTLE_MS);
  fs.writeFileSync(inMedia(`${name}.png`), await w.screenshot(name));
  await w.page.close();
}

const [given] = process.argv.slice(2);
if (!given) throw new Error('Give a repository: npm run screenshots -- FOLDER');
const folder = path.resolve(process.env.INIT_CWD ?? '.', given);
const editor = await startEditor({ env: { ABRIDGE_HOME: scratch() } });
try {
  await takePicture(editor, folder, { name: 'screenshot', theme: 'Dark Modern' });
  await takePicture(editor, folder, { name: 'screenshot-reading', theme: 'Light Modern', keys: ['Space', 'Space'] });
  await drawIcon();
} finally {
  await editor.stop();
}
