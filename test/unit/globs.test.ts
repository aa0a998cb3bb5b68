import assert from 'node:assert/strict';
import { exactGlob, globMatcher } from '../../src/core/common/globs.ts';
import { Exclusions } from '../../src/core/secrets/withheld.ts';
import { Repo } from '../support/repository.ts';

const PATHS = [
  ...['app/(auth)/page.ts', 'app/auth/page.ts', 'app/b/page.ts', 'app/a|b', 'app/a', 'lib/c++/x.cc', 'lib/cc/x.cc'],
  ...['build', 'out/build/x.js', 'src/new\nline.txt', 'src/a\nb/c.ts', 'src/.hidden/x', '"q"/x', 'q/x', '@scope/$a^b'],
  ...['docs/a.md', 'docs/deep/b.md', 'docsy.md', 'a.b/c', 'aXb/c', '!not'],
];
const GLOBS = [
  ...['app/(auth)', '(auth)', 'app/[!a]*', 'app/[^a]*', 'app/[a-b]', 'a|b', 'c++', 'c+', 'build', 'build/', '/build'],
  ...['src', 'src/*', '*.txt', 'src/**/c.ts', '"q"', '@scope', '$a^b', 'docs/*.md', 'docs/**', '**/deep', 'docs**'],
  ...['/d**.md', 'a.b', 'a?b', '*', '\\!not', 'app/*/page.ts', '@(q)', 'build/**'],
];

describe('a glob', () => {
  it('matches what git ignores by it', () => {
    const repo = Repo.init(null);
    repo.write(Object.fromEntries(PATHS.map((path) => [path, ''])));
    for (const glob of GLOBS) {
      const ignored = repo.git('ls-files', '-z', '--others', '--ignored', `--exclude=${glob}`).split('\0').slice(0, -1);
      assert.deepEqual(PATHS.filter(globMatcher(glob)).sort(), ignored.sort(), glob);
    }
  });

  it('also takes braces, and matches the path that it spells', () => {
    const paths = ['a.sql', 'x/b.tf', 'app/[...slug]/page.ts', 'app/{id}/a', 'app/other/page.ts'];
    assert.deepEqual(
      ['*.{sql,tf}', 'app/[...slug]', '{id}', '{x/**,a.sql}'].map((glob) => paths.filter(globMatcher(glob))),
      [['a.sql', 'x/b.tf'], ['app/[...slug]/page.ts'], ['app/{id}/a'], ['a.sql', 'x/b.tf']],
    );
  });

  it('withholds from a model the folder that it names, whatever characters that has', () => {
    for (const name of ['a\\b', 'app/(x)', 'a/[!x]', 'a{b', '{a,b}', 'a\nb'])
      assert.equal(new Exclusions([name], [], new Map()).whyNot(`z/${name}/f.txt`), `excluded by ${name}`);
  });

  it('can be made for any one path', () => {
    const paths = [...PATHS, 'app/[ab]', 'app/{a,b}', 'app/*'];
    for (const path of paths) assert.deepEqual(paths.filter(globMatcher(exactGlob(path))), [path]);
  });
});
