// This runs as a process of its own. It marks the hunk of one function as read, and comments on it.
import { isChange } from '../../src/core/diff/model.ts';
import { ReviewStore } from '../../src/features/review/review-store.ts';
import { host, readRepo } from '../support/reading.ts';

const [folder, symbol, comment] = process.argv.slice(2);
const store = new ReviewStore(await readRepo({ folder }), host);
const item = (await store.load()).items.find(({ hunk }) => hunk.symbol === symbol);
await store.setRead([item], true);
await store.comment({ entry: item.entry, rows: item.hunk.hunk.rows.filter(isChange) }, comment);
