// Gives each rename, move and other piece of mechanical work one line.
import { groupBy, sumBy } from '../../common/collections.ts';
import { count, listSome } from '../../common/words.ts';
import type { DiffFile } from '../../diff/model.ts';
import type { Edit } from '../../plan/plan.ts';
import type { ChangedDeclaration, Fact } from '../../reading/facts.ts';
import { countChanged } from '../../reading/inventory.ts';
import type { Omission } from '../../reading/omission.ts';

const FEWEST_FORMATTED_LINES = 10;

export function describeMechanical(
  files: readonly DiffFile[],
  declarations: readonly ChangedDeclaration[],
  edits: readonly Edit[],
  omissions: readonly Omission[],
): Fact[] {
  const byRule = groupBy(omissions, ({ by, reason, mechanical }) => (by === 'rule' && mechanical ? reason : undefined));
  const toFact = ({ file, spans }: Omission, text: string): Fact => ({ file, line: spans[0]?.start ?? null, text });
  const fileName = (index: number): string => files[index]?.path.replace(/.*\//, '') ?? '';
  const readWords = ({ detail = '' }: Pick<Edit, 'detail'>): string => detail.replace(/, as at .*/s, '');
  const sites = groupBy(edits, (edit) => (edit.site ? readWords(edit) : undefined));
  const repeats = [...groupBy(byRule.get('repeat') ?? [], readWords)].map(([words, [first]]) => {
    const own = sites.get(words) ?? [];
    return toFact(
      first,
      `${words} at ${count(own.length + new Set(own.map(({ examples }) => examples?.[0])).size, 'site')}`,
    );
  });
  const moved = groupBy(declarations, ({ oldFile, file }) =>
    oldFile === undefined ? undefined : `${oldFile} ${file}`,
  );
  const moves = [...moved.values()].map((all) => {
    const [{ file, line, oldFile = file }] = all;
    const route = oldFile === file ? `within ${fileName(file)}` : `from ${fileName(oldFile)} to ${fileName(file)}`;
    return { file, line, text: `${listSome(all.map(({ name }) => name))} moved ${route}` };
  });
  const renamed = files.flatMap(({ status, oldPath, path }, file) =>
    status === 'renamed' ? { file, line: null, text: `${oldPath} → ${path}` } : [],
  );
  const byFile = ['lockfile', 'generated', 'notebook', 'formatting'].flatMap((reason) => {
    const [first, ...rest] = byRule.get(reason) ?? [];
    const all = first ? [first, ...rest] : [];
    const lines = sumBy(all, countChanged);
    if (!first || (reason === 'formatting' && lines < FEWEST_FORMATTED_LINES)) return [];
    return toFact(
      first,
      `${reason}: ${count(lines, 'line')} in ${listSome([...new Set(all.map(({ file }) => fileName(file)))])}`,
    );
  });
  return [...repeats, ...moves, ...renamed, ...byFile];
}
