import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { Repo } from '../support/repository.ts';
import { text } from '../support/text.ts';
import { withEditor } from '../support/with-editor.ts';

const pay = (parameters, result) => text(`export function charge(${parameters}) {`, `  return ${result};`, '}');

describe('the overview', () => {
  const open = withEditor();

  it('leads to a missed caller, lists callers, and steps through the commits with the same marks', async () => {
    const repo = Repo.init({
      'pay.ts': pay('order', 'order.total'),
      'checkout.ts': text("import { charge } from './pay';", '', 'export const checkout = (cart) => charge(cart);'),
      'app.yml': 'web:\n  port: 80\n',
    });
    repo.git('checkout', '-q', '-b', 'topic');
    repo.commit({ 'pay.ts': pay('order, currency', 'convert(order.total, currency)') }, 'Charge in any currency');
    repo.commit({ 'app.yml': 'web:\n  port: 8080\n' }, 'Move to another port');
    const w = await open(repo.folder);
    await w.run('Abridge branch');
    await w.diffOpened('Charge in any currency');
    await w.row('web.port 80 → 8080').waitFor();
    await w.screenshot('overview');

    await w.goTo('still calls');
    await w.press('Enter');
    await w.activeTab.getByText('checkout.ts').waitFor();
    await w.cursorOn(/charge\(cart\)/);
    await w.run('View: Close Editor');

    await w.goTo('Logic');
    await w.press('Enter');
    await w.cursorOn(/function charge/);
    await w.press('l');
    await w.picker.getByText('checkout.ts:3 · unchanged').waitFor();
    await w.press('Escape');

    await w.focusedText.waitFor();
    await w.press(']');
    await w.statusBar.getByText('commit 1 of 2').waitFor();
    await w.diffOpened('+  return convert');
    await w.goTo('return convert');
    await w.press('x');
    await w.statusBar.getByText('1 of 1 read').waitFor();
    await w.press('[');
    await w.statusBar.getByText('1 of 2 read').waitFor();

    await w.choose('Group By…');
    await w.pick(/commit/i);
    await eventually(async () => {
      const rows = await w.treeRows();
      assert.ok(rows.includes('[x] Charge in any currency') && rows.includes('[ ] Move to another port'), rows.join());
    });
    await w.screenshot('overview by commit');
  });
});
