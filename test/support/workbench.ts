// What a person does in the workbench, and what they see.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/lib/project.mjs';
import { eventually } from './eventually.ts';

export class Workbench {
  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(30_000);
    this.editor = page.locator('.editor-group-container.active .editor-instance');
    this.activeTab = page.locator('.editor-group-container.active .tab.active');
    this.tree = page.locator('[id="workbench.view.extension.abridge"] .pane', {
      has: page.locator('.pane-header h3', { hasText: /^Changes$/i }),
    });
    this.panel = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    this.picker = page.locator('.quick-input-widget');
    this.statusBar = page.locator('.statusbar');
    this.focusedText = this.editor.locator('.monaco-editor.focused:not(.review-widget *)');
    this.commentBox = this.editor.locator('.review-widget .comment-form .monaco-editor.focused');
  }

  static async open(editor, folder, viewport) {
    const workbench = new Workbench(await editor.open(folder, viewport));
    const entry = workbench.page.locator('.explorer-folders-view .monaco-list-row').first();
    // code-server sometimes opens a workspace file with none of its folders, until the window is reloaded.
    for (let attempt = 1; ; attempt++) {
      try {
        await entry.waitFor({ timeout: 20_000 });
        return workbench;
      } catch (error) {
        if (attempt === 4) throw error;
        await workbench.page.reload();
      }
    }
  }

  /** By keyboard. It retries, because the palette lists an extension's commands only once extensions have been scanned. */
  async run(title) {
    const entry = this.picker.locator('.label-name').getByText(title, { exact: true }).first();
    const chosen = this.picker.locator('.monaco-list-row.focused .label-name').getByText(title, { exact: true });
    for (let attempt = 1; ; attempt++) {
      await this.page.keyboard.press('F1');
      try {
        await this.picker.locator('input').fill(`>${title}`, { timeout: 3000 });
        await entry.waitFor({ timeout: 3000 });
        for (let step = 0; step < 10 && !(await chosen.isVisible()); step++) await this.press('ArrowDown');
        await chosen.waitFor({ timeout: 3000 });
        return await this.press('Enter');
      } catch (error) {
        if (attempt === 10) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
  }

  /** Once there are several webviews, they can be told apart only by what they hold. */
  webviewWith(selector) {
    return eventually(async () => {
      for (const frame of this.page.frames()) if ((await frame.locator(selector).count()) > 0) return frame;
      return assert.fail(`no webview holds ${selector}`);
    });
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Replaces the text of the input box that has this title. */
  async answer(title, text) {
    await this.picker.getByText(title).waitFor();
    await this.picker.locator('input:focus').fill(text);
    await this.press('Enter');
  }

  pick(text) {
    return this.picker.locator('.monaco-list-row', { hasText: text }).first().click();
  }

  /** A row on screen in the active editor. The editor draws spaces as no-break spaces, which text matching allows for. */
  row(text) {
    return this.editor.locator('.view-lines .view-line', { hasText: text }).first();
  }

  /** The panel reports on a run before its diff opens, and opening that closes any picker. */
  async diffOpened(rowText) {
    await this.row(rowText).waitFor();
    await this.focusedText.waitFor();
  }

  /** Runs a command from the list of keys. */
  async choose(title) {
    await this.run('Abridge: Show Keys');
    await this.picker.getByPlaceholder('The keys').fill(title);
    await this.picker.locator('.monaco-list-row.focused .label-name').getByText(title, { exact: true }).waitFor();
    await this.press('Enter');
  }

  async showDetails() {
    await this.panel.locator('details.more').evaluate((details) => (details.open = true));
  }

  thread(text) {
    return this.editor.locator('.review-widget', { hasText: text });
  }

  /** Waits for the keyboard to be in the active editor's own text, on a row that matches. */
  async cursorOn(pattern) {
    await this.focusedText.waitFor();
    await eventually(async () =>
      assert.match(await this.rowAt(this.editor.locator('.cursor:not(.review-widget *)')), pattern),
    );
  }

  /** Waits for a thread to hang from a row that matches. */
  threadUnder(text, pattern) {
    return eventually(async () => assert.match(await this.rowAt(this.thread(text)), pattern));
  }

  /** The text of the last row that starts no lower than an element. */
  rowAt(locator) {
    return locator.first().evaluate((element) => {
      const limit = element.getBoundingClientRect().top + 2;
      const [row] = [...element.closest('.editor-instance').querySelectorAll('.view-line:not(.review-widget *)')]
        .map((each) => ({ top: each.getBoundingClientRect().top, text: each.textContent }))
        .filter(({ top }) => top <= limit)
        .sort((a, b) => b.top - a.top);
      return row?.text.replaceAll('\u00a0', ' ').replace(/^(?: {4})+/, '') ?? '';
    });
  }

  /** Goes to a row by the editor's own Find. */
  async goTo(text) {
    await this.focusedText.waitFor();
    await this.press('ControlOrMeta+f');
    await this.editor.locator('.find-widget textarea:focus').fill(text);
    await this.press('Enter');
    await this.editor.locator('.find-widget').getByText('1 of 1').waitFor();
    await this.press('Escape', 'Home');
  }

  async beginComment(text) {
    await this.press('c');
    await this.commentBox.waitFor();
    await this.page.keyboard.type(text);
  }

  async commentInMargin(rowText) {
    const glyph = this.editor.locator('.comment-range-glyph').first();
    // A row that is being drawn again has no box.
    await eventually(async () => {
      await this.row(rowText).hover();
      const [{ x }, { y }] = await Promise.all([glyph.boundingBox(), this.row(rowText).boundingBox()]);
      await this.page.mouse.click(x + 2, y + 8);
    });
    await this.commentBox.waitFor();
  }

  /** Resolves once the stored thread has taken the place of the box. */
  async saveComment(text) {
    await this.press('ControlOrMeta+Enter');
    await this.editor.locator('.review-widget .comment-body', { hasText: text }).waitFor();
    await this.commentBox.waitFor({ state: 'detached' });
    await this.focusedText.waitFor();
  }

  /** The labels of the tree's rows on screen, each after its checkbox if it has one. */
  treeRows() {
    return this.tree.locator('.monaco-list-row').evaluateAll((rows) =>
      rows
        .sort((a, b) => a.dataset.index - b.dataset.index)
        .map((row) => {
          const box = row.querySelector('.monaco-checkbox');
          return `${box ? (box.ariaChecked === 'true' ? '[x] ' : '[ ] ') : ''}${row.querySelector('.label-name').textContent}`;
        }),
    );
  }

  treeItem(text) {
    return this.tree.locator('.monaco-list-row', { hasText: text }).first();
  }

  /** Line numbers and what follows a heading are drawn by style rules, not as text. */
  drawnOn(text) {
    return this.row(text).evaluate((row) =>
      [...row.querySelectorAll('span')]
        .flatMap((span) => ['::before', '::after'].map((part) => getComputedStyle(span, part).content))
        .filter((content) => content.startsWith('"'))
        .map((content) => content.slice(1, -1).replace(/\s+/g, ' ').trim()),
    );
  }

  colourOf(rowText, word) {
    return this.row(rowText)
      .locator('span > span', { hasText: word })
      .first()
      .evaluate((span) => getComputedStyle(span).color);
  }

  /** The notifications that hold this text, or all of them. */
  notice(hasText) {
    return this.page.locator('.notification-list-item-message', { hasText });
  }

  screenshot(name) {
    fs.mkdirSync(path.join(root, 'test-results'), { recursive: true });
    return this.page.screenshot({ path: path.join(root, 'test-results', `${name.replace(/\W+/g, '-')}.png`) });
  }
}
