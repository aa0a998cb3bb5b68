// Which changed files use which, by path.
import { groupBy } from '../../common/collections.ts';
import { SIDES, type DiffFile } from '../../diff/model.ts';
import { folderOf, stemOf } from '../../languages/paths.ts';
import type { HunkSide, Scope, Syntax } from '../../syntax/model.ts';
import { isChanged } from '../../syntax/queries.ts';
import { Modules } from '../imports/modules.ts';
import { Uses } from './graph.ts';

/** An import is certain, where a shared name may be chance. */
const IMPORT_WEIGHT = 10;
const MAX_DECLARERS = 8;
const IMPORTS_ALL_IT_USES = /\.(?:py|[cm]?tsx?)$/;
/** For a language with no table. */
const DECLARATION =
  /^\s*(?:\w+ ){0,4}(?:class|interface|struct|enum|trait|protocol|object|type|typealias|data|message|service|model|module|defmodule|fun|func|fn|def|function) +(?:\w+\.)*(\w+)/;
/** A name of several words is unlikely to be shared by chance. */
const COMPOUND = /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z]/;

/** Only `declarers` can be used. */
export function referencesAmong(
  users: readonly DiffFile[],
  declarers: readonly DiffFile[],
  syntax: Syntax,
): Uses<string> {
  const uses = new Uses<string>();
  const modules = new Modules(declarers.map(({ path }) => path));
  const usable = new Set(declarers);
  const passagesOf = (file: DiffFile): HunkSide[] => SIDES.flatMap((side) => syntax.source(file, side).passages);
  const declared = new Map(users.map((file) => [file, namesDeclared(file, passagesOf(file))]));
  const byName = groupBy(
    declarers.flatMap((file) => [...(declared.get(file) ?? [])].map(([name, isMember]) => ({ file, name, isMember }))),
    ({ name }) => name,
  );

  for (const user of users) {
    const { path } = user;
    const isUsable = usable.has(user);
    // An import is put inside a function or a condition to break a cycle, so it points the wrong way.
    const bindings = SIDES.flatMap((side) => syntax.source(user, side).imports)
      .filter(({ place }) => !isUsable || place.startsWith('0 '))
      .flatMap((each) => each.bindings ?? []);
    const importsAll = isUsable && syntax.parsed.has(user) && IMPORTS_ALL_IT_USES.test(path);
    const importsFolders = syntax.parsed.has(user) && path.endsWith('.go');
    const imported = [...new Set(bindings.map(({ module }) => module))];
    const files = new Set(imported.flatMap((module) => modules.fileOf(module, path) ?? []));
    for (const file of files) uses.add(path, file, IMPORT_WEIGHT);

    const folders = new Set([folderOf(path), ...imported.flatMap((module) => modules.folderOf(module) ?? [])]);
    const bound = new Set(bindings.map(({ name }) => name));
    for (const name of namesUsed(passagesOf(user), byName)) {
      const all = byName.get(name) ?? [];
      if (all.length > MAX_DECLARERS || declared.get(user)?.has(name)) continue;
      const isTelling = COMPOUND.test(name);
      const near = all.filter(({ file }) => files.has(file.path) || folders.has(folderOf(file.path)));
      const [only, ...others] = near.length > 0 || importsFolders ? near : all;
      if (!only || others.length > 0) continue;
      if (importsAll && !files.has(only.file.path) && !bound.has(name)) continue;
      // An import has already said where its name comes from.
      if (bound.has(name) && !files.has(only.file.path) && !isTelling) continue;
      const isPlainlyIt = !only.isMember && (near.length > 0 || name === stemOf(only.file.path));
      if (isTelling || isPlainlyIt) uses.add(path, only.file.path, 1);
    }
  }
  return uses;
}

/** The names that a file's hunks declare or lie within, and whether each is a member of something else. */
function namesDeclared({ path }: DiffFile, passages: readonly HunkSide[]): Map<string, boolean> {
  const names = new Map<string, boolean>();
  const note = (name: string | undefined, isNested: boolean): void => {
    const own = name?.slice(name.lastIndexOf('.') + 1);
    if (own) names.set(own, (names.get(own) ?? true) && (isNested || own !== name));
  };
  // Many languages name a file after the type in it.
  if (/^[A-Z]/.test(stemOf(path))) note(stemOf(path), false);
  const seen = new Set<Scope>();
  for (const { lines, language, hunk } of passages) {
    if (!passages[0]?.parsed) note(DECLARATION.exec(hunk.heading)?.[1], false);
    for (const line of lines) {
      for (let scope = line.scope; scope && !seen.has(scope); scope = scope.parent) {
        seen.add(scope);
        if (scope.parent?.kind !== 'function') note(scope.name, !!scope.parent);
      }
      if (line.kind !== 'code') continue;
      const declares = line.unit?.head === line ? line.unit.declares : undefined;
      if (!language) note(DECLARATION.exec(line.row.text)?.[1], line.indent > 0);
      else if (line.indent === 0 || (!line.passage.parsed && declares?.kind !== 'value')) {
        note(declares?.name, line.indent > 0);
      }
    }
  }
  return names;
}

function namesUsed(passages: readonly HunkSide[], known: ReadonlyMap<string, unknown>): Set<string> {
  const names = new Set<string>();
  for (const { lines } of passages) {
    for (const { code } of lines.filter(isChanged)) {
      for (const { kind, text } of code) if (kind === 'word' && known.has(text)) names.add(text);
    }
  }
  return names;
}
