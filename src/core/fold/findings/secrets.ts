import { count } from '../../common/words.ts';
import { fileRows, type DiffFile, type Sources } from '../../diff/model.ts';
import { rowsWithSecrets } from '../../secrets/in-diff.ts';
import { MAX_IN_FILE, type Fact } from './finding.ts';

/** The text never quotes the secret. */
export function secretFacts(file: DiffFile, sources: Sources): Fact[] {
  const added = rowsWithSecrets(file, 'new', sources).filter(({ kind }) => kind === 'added');
  if (added.length === 0) return [];
  const removed = new Set(fileRows(file).flatMap(({ kind, text }) => (kind === 'removed' ? text.trim() : [])));
  const rows = added.filter(({ text }) => !removed.has(text.trim()));
  const isMany = rows.length > MAX_IN_FILE;
  const text = `looks like a secret${isMany ? `, on ${count(rows.length, 'line')}` : ''}`;
  return rows.slice(0, isMany ? 1 : undefined).map((row) => ({ kind: 'secret', file, row, text }));
}
