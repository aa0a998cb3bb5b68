// Run as a process of its own: marks the hunk of one function as read, and comments on it.
import { isChange } from '../../src/core/diff/model.ts';
import { ReviewStore } from '../../src/features/review/review-store.ts';
import { host, readRepo } from '../support/reading.ts';

const [folder, symbol, comment] = process.argv.slice(2);
const notebook = new ReviewStore(await readRepo({ folder }), host);
const stop = (await notebook.load()).stops.find(({ hunk }) => hunk.symbol === symbol);
await notebook.setRead([stop], true);
await notebook.comment({ entry: stop.entry, rows: stop.hunk.hunk.rows.filter(isChange) }, comment);
