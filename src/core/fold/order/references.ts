// Works out which changed files use which.
import { groupBy } from '../../common/collections.ts';
import { fileRole, fileStem, folderName } from '../../languages/paths.ts';
import { ANY_DECLARATION } from '../../languages/spelling.ts';
import type { CodeScope, FileSyntax } from '../../syntax/model.ts';
import { headedUnit } from '../../syntax/queries.ts';
import { Modules } from '../imports/modules.ts';
import { Uses } from './graph.ts';

interface Names {
  /** The names that the file's hunks declare or lie within. A member belongs to something else. */
  readonly declared: readonly { readonly name: string; readonly isMember: boolean }[];
  /** The other words on its changed lines. */
  readonly used: readonly string[];
}

/** An import is certain, where a shared name may be chance. */
const IMPORT_WEIGHT = 10;
const MAX_DECLARERS = 8;
/** A name of several words is unlikely to be shared by chance. */
const COMPOUND = /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z]/;

/** The result is by path. Only `declarers` can be used. */
export function findReferences(users: readonly FileSyntax[], declarers: readonly FileSyntax[]): Uses<string> {
  const uses = new Uses<string>();
  const modules = new Modules(declarers.map(({ file }) => file.path));
  const usable = new Set(declarers);
  const byName = groupBy(
    declarers.flatMap((syntax) =>
      syntax
        .found(findNames)
        .declared.map((each) => ({ ...each, path: syntax.file.path, folder: folderName(syntax.file.path) })),
    ),
    ({ name }) => name,
  );

  for (const user of users) {
    const { path } = user.file;
    const syntax = user.parsed ? (user.new.language ?? user.old.language)?.imports : undefined;
    // An import is put inside a function or a condition to break a cycle, so it points the wrong way.
    const bindings = [...user.old.imports, ...user.new.imports]
      .filter(({ place }) => !usable.has(user) || place.startsWith('0 '))
      .flatMap((each) => each.bindings ?? []);
    const imported = [...new Set(bindings.map(({ module }) => module))];
    const files = new Set(imported.flatMap((module) => modules.findFile(module, path) ?? []));
    for (const file of files) uses.add(path, file, IMPORT_WEIGHT);
    const folders = new Set([folderName(path), ...imported.flatMap((module) => modules.findFolder(module) ?? [])]);
    const bound = new Set(bindings.map(({ name }) => name));

    for (const name of user.found(findNames).used) {
      const all = byName.get(name);
      if (!all || all.length > MAX_DECLARERS) continue;
      const isTelling = COMPOUND.test(name);
      const near = all.filter((each) => files.has(each.path) || folders.has(each.folder));
      const [only, rival] = near.length > 0 || syntax?.ofFolders ? near : all;
      if (!only || rival) continue;
      if (usable.has(user) && syntax?.namesAllItUses && !files.has(only.path) && !bound.has(name)) continue;
      // An import has already said where its name comes from.
      if (bound.has(name) && !files.has(only.path) && !isTelling) continue;
      const isPlainlyIt = !only.isMember && (near.length > 0 || name === fileStem(only.path));
      if (isTelling || isPlainlyIt) uses.add(path, only.path, 1);
    }
  }
  return uses;
}

export function findNames({ file, old, new: current }: FileSyntax): Names {
  if (['config', 'docs'].includes(fileRole(file.path))) return { declared: [], used: [] };
  const declared = new Map<string, boolean>();
  const used = new Set<string>();
  const declare = (name: string | undefined, isNested: boolean): void => {
    const own = name?.slice(name.lastIndexOf('.') + 1);
    if (own) declared.set(own, (declared.get(own) ?? true) && (isNested || own !== name));
  };
  // Many languages name a file after the type in it.
  if (/^[A-Z]/.test(fileStem(file.path))) declare(fileStem(file.path), false);
  const seen = new Set<CodeScope>();
  for (const { hunks, lines, language, parsed } of [old, current]) {
    for (const { hunk } of parsed ? [] : hunks) declare(ANY_DECLARATION.exec(hunk.heading)?.[1], false);
    for (const line of lines) {
      for (let scope = line.scope; scope && !seen.has(scope); scope = scope.parent) {
        seen.add(scope);
        if (scope.parent?.kind !== 'function') declare(scope.name, !!scope.parent);
      }
      if (line.kind !== 'code') continue;
      const declares = headedUnit(line)?.declares;
      if (!language) declare(ANY_DECLARATION.exec(line.row.text)?.[1], line.indent > 0);
      else if (line.indent === 0 || (!parsed && declares?.kind !== 'value')) declare(declares?.name, line.indent > 0);
      for (const { kind, text } of line.isChanged ? line.code : []) if (kind === 'word') used.add(text);
    }
  }
  return {
    declared: [...declared].map(([name, isMember]) => ({ name, isMember })),
    used: [...used].filter((name) => !declared.has(name)),
  };
}
