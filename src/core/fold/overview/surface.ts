// Finds what a change does to the ways in which the outside reaches a program: routes, flags, variables and settings.
import { flatMap, groupBy, uniqueBy } from '../../common/collections.ts';
import { count, listSome, truncate } from '../../common/words.ts';
import { isBlank } from '../../diff/model.ts';
import { fileRole, instructsAgents, isLockfilePath, isMigrationPath } from '../../languages/paths.ts';
import { MAY_BE_SURFACE, SURFACES } from '../../languages/surfaces.ts';
import type { Fact } from '../../reading/facts.ts';
import type { FileSyntax, Line, SourceFile } from '../../syntax/model.ts';
import { isInTest } from '../../syntax/signals.ts';
import { findNewDependencies } from '../findings/dependencies.ts';
import { createNamer } from '../names.ts';
import { findPassages } from '../rules/formatting/outlined.ts';
import { contrast, MAX_VALUE_LENGTH } from './members.ts';

interface Mention {
  readonly kind: string;
  readonly name: string;
  readonly line: Line;
  /** The other side of its file has it too. */
  readonly stays: boolean;
}

interface KeyChange {
  readonly line: Line;
  readonly text: string;
}

const KEYED_FILE = /\.(?:jsonc?|ya?ml|toml|tf|tfvars|hcl)$/;
const TRANSLATIONS = /(?:^|\/)(?:locales?|i18n|translations?|lang)\//;
const MAX_KEYS = 50;

export function describeSurface(files: readonly FileSyntax[], indexOf: (file: FileSyntax) => number): Fact[] {
  const toFact = (file: FileSyntax, line: Line | undefined, text: string): Fact => ({
    file: indexOf(file),
    line: line?.row.line ?? null,
    text,
  });
  const mentions = files.flatMap((file) => file.found(findMentions).map((each) => ({ ...each, file })));
  const net = [...groupBy(mentions, ({ kind, name }) => `${kind} ${name}`).values()].flatMap(([first, ...rest]) =>
    first.stays || rest.some(({ stays, line }) => stays || line.source.side !== first.line.source.side) ? [] : first,
  );
  const byKind = groupBy(net, ({ kind, line }) => `${line.source.side === 'new' ? 'new' : 'removed'} ${kind}`);
  const dependencies = files.flatMap((file) => file.found(findNewDependencies).map((each) => ({ ...each, file })));
  const listed = new Set(dependencies.map(({ line }) => line));
  const byPath = (matches: (path: string) => boolean, what: string): Fact[] =>
    files.flatMap((each) => {
      const { path, status } = each.file;
      return matches(path) ? toFact(each, undefined, `${status === 'added' ? 'new' : status} ${what}: ${path}`) : [];
    });
  const keys = files.flatMap((file) =>
    file.found(findKeyChanges).flatMap((each) => (listed.has(each.line) ? [] : { ...each, file })),
  );
  return [
    ...[...byKind].map(([what, all]) => {
      const names = all.map(({ name }) => name);
      const plural = `${what}${all.length > 1 ? 's' : ''}`;
      // A file outside the change may still read it.
      const words = plural.replace(/^removed (environment .*)/, '$1 that the changed files no longer read');
      return { ...toFact(all[0].file, all[0].line, `${words}: ${names.join(', ')}`), leads: true };
    }),
    ...byPath(isMigrationPath, 'migration'),
    ...uniqueBy(dependencies, ({ text }) => text).map(({ file, line, text }) => toFact(file, line, text)),
    ...byPath(instructsAgents, 'instructions for agents'),
    // One edit that is made in many files is one fact.
    ...[...groupBy(keys, ({ text }) => text)].map(([text, all]) => {
      const where =
        all.length > 2
          ? count(all.length, 'file')
          : listSome(all.map(({ file }) => file.file.path.replace(/.*\//, '')));
      return toFact(all[0].file, all[0].line, `${text} (${where})`);
    }),
  ];
}

export function findMentions({ old, new: current, file }: FileSyntax): Mention[] {
  if (['test', 'docs'].includes(fileRole(file.path))) return [];
  const list = (source: SourceFile, other: SourceFile): Mention[] => {
    const lines = source.language && !source.isCopySource ? source.changedLines : [];
    const likely = lines.filter(
      (line) => line.kind === 'code' && MAY_BE_SURFACE.test(line.row.text) && !isInTest(line),
    );
    return flatMap(likely, (line) => {
      // The name may be on the line after the call or the attribute.
      const next = /\($|^\s*#\[/.test(line.row.text.trimEnd())
        ? line.hunkSide.lines[line.index + 1]?.row.text.trim()
        : '';
      return SURFACES.flatMap(({ kind, pattern, spell }) =>
        [...`${line.row.text.trimEnd()}${next ?? ''}`.matchAll(pattern)].map((match) => {
          const name = spell(match.slice(1).filter(Boolean));
          const otherText = other.text ?? other.lines.map(({ row }) => row.text).join('\n');
          const stays = otherText.includes(match[0]) || (kind === 'environment variable' && otherText.includes(name));
          return { kind, name, line, stays };
        }),
      );
    });
  };
  return [...list(current, old), ...list(old, current)];
}

/** A key's value is given only where it fits on the key's own line. */
export function findKeyChanges(syntax: FileSyntax): KeyChange[] {
  const { path, status } = syntax.file;
  const isSettings = KEYED_FILE.test(path) && !['test', 'docs'].includes(fileRole(path)) && !isLockfilePath(path);
  const nameRow =
    isSettings && !TRANSLATIONS.test(path) && status !== 'added' && status !== 'deleted' && createNamer(syntax);
  if (!nameRow) return [];
  const same = new Set(syntax.found(findPassages).flatMap(({ lines, isSame }) => (isSame ? lines : [])));
  const listKeys = ({ changedLines }: SourceFile): Map<string, [Line, ...Line[]]> =>
    groupBy(changedLines, (line) =>
      same.has(line) || isBlank(line.row) || line.kind !== 'code' || line.isTrivial ? undefined : nameRow(line.row),
    );
  const [old, current] = [listKeys(syntax.old), listKeys(syntax.new)];
  const readValue = (key: string, lines: readonly Line[] = []): string | undefined => {
    const [, own = '', value] =
      /^[\s-]*["']?([^"':=\s]+)["']?\s*[:=]\s*(.*?),?\s*$/.exec(lines[0]?.row.text ?? '') ?? [];
    return key.endsWith(own) && value !== undefined
      ? value.replace(/^(["'])(.*)\1$|\s+#.*|^[{[|>]-?$/, '$2')
      : undefined;
  };
  const changes: (KeyChange & { key: string })[] = [];
  for (const key of new Set([...current.keys(), ...old.keys()])) {
    const lines = current.get(key) ?? old.get(key) ?? [];
    const [was, is] = [readValue(key, old.get(key)), readValue(key, current.get(key))];
    const isOneSided = !old.has(key) || !current.has(key);
    const isNested =
      isOneSided && changes.some((each) => key.startsWith(each.key) && /^[.[]/.test(key.slice(each.key.length)));
    if (isNested || (was === is && was !== undefined && lines.length === 1) || changes.length >= MAX_KEYS) continue;
    const isKeyLine = (was ?? is) !== undefined;
    const added = `${current.has(key) ? '+' : '-'}${key}${is ? ` = ${truncate(is, MAX_VALUE_LENGTH)}` : ''}`;
    const text =
      isOneSided && isKeyLine ? added : was && is && was !== is ? `${key} ${contrast(was, is)}` : `${key} changed`;
    changes.push({ key, line: lines[0] as Line, text });
  }
  return changes.map(({ line, text }) => ({ line, text }));
}
