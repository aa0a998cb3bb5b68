// Lines that tell a tool what to do. The guard's wider net also catches prose that merely looks like them.
import { groupBy } from '../../common/collections.ts';
import { count, listSome, truncate } from '../../common/words.ts';
import { anyOf } from '../../languages/conventions.ts';
import type { Line } from '../../syntax/model.ts';
import { isWhollyChanged } from '../../syntax/queries.ts';
import type { Changes } from './changes.ts';
import type { Fact } from './finding.ts';

/** Each matches the directive with its arguments, from the start of a comment's text or of a line of code. */
const OFF_IN_COMMENT = anyOf(
  /^@ts-(?:ignore|nocheck|expect-error)/,
  /^(?:es|ts|style|ox|markdown|swift)lint[-:]disable[\w-]*(?:[ :][\w@/-]*\w(?:, ?[\w@/-]+)*)?/,
  /^(?:biome|deno-lint|svelte)-ignore[\w-]*(?: [\w/-]+)?/,
  /^(?:istanbul|c8|v8) ignore/,
  /^(?:nolint|noqa|nosec|nosemgrep|noinspection|NOSONAR|NOPMD|NOLINT\w*)\b(?:: ?[\w-]+(?:, ?[\w-]+)*| [A-Z]\d+|\([^)]*\))?/,
  /^(?:type|pyright|mypy): ?ignore[\w-]*(?:\[[^\]]*\])?/,
  /^(?:ruff|flake8): ?noqa/,
  /^(?:pylint: ?|rubocop: ?|phpcs:|shellcheck |revive:|ReSharper )(?:disable|ignore|todo)(?:[ =:][\w/.,-]+)?/,
  /^pragma: (?:no cover|no branch|allowlist secret)|^lint:(?:file-)?ignore \w+|^gitleaks:allow|^LCOV_EXCL\w*/,
  /^@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)[\w-]*|^(?:lgtm|codeql) ?\[[^\]]*\]|^CHECKSTYLE:OFF/,
);
const OFF_IN_CODE = anyOf(
  /^#!?\[(?:allow|expect)\(.*/,
  /^@Suppress\w*(?:\(.*\))?|^\[SuppressMessage.*/,
  /^# ?pragma (?:warning ?\(?disable|\w+ diagnostic ignored).*|^#nullable disable/,
);
/** These decide whether or how a file is built or run. */
const BUILD_IN_COMMENT =
  /^(?:go:\w+|\+build|cgo|frozen_string_literal:|typed:|<reference|@jsx\w*|@flow|@ts-check)(?: .*|$)/;
const BUILD_IN_CODE = anyOf(
  /^#!?\[(?:deny|forbid|cfg(?!\(test\)))\b.*/,
  /^['"]use (?:strict|server|client)['"]/,
  /^declare ?\(strict_types.*\)/,
  /^#! ?\/.*/,
);
const MAX_LENGTH = 60;

interface Directive {
  readonly line: Line;
  readonly text: string;
  readonly switchesOff: boolean;
}

export function directiveFacts({ lines, moved }: Changes): Fact[] {
  return [...lines].flatMap(([file, changed]) => {
    if (file.status === 'deleted') return [];
    const directivesAmong = (some: readonly Line[]): Directive[] =>
      some.filter((line) => line.code !== line.tokens || mayBeOneInCode(line)).flatMap(directivesOn);
    const [old, current] = [directivesAmong(changed.old), directivesAmong(changed.new)];
    // One that stays in its hunk is on a line that was edited for another reason.
    const net = (some: Directive[], others: Directive[]): Directive[] => {
      const keyOf = ({ line, text }: Directive): string =>
        `${line.passage.hunk.span.start} ${text.replace(/[\s'"]/g, '')}`;
      const spare = groupBy(others, keyOf);
      return some.filter((each) => !spare.get(keyOf(each))?.pop() && !moved.has(each.line));
    };
    const [removed, added] = [net(old, current), net(current, old)];
    const textsOf = (some: Directive[]): string => listSome([...new Set(some.map(({ text }) => text))]);
    const fact = ([first]: Directive[], text: string): Fact[] =>
      first ? [{ kind: 'directive', file, row: first.line.row, text }] : [];

    const off = added.filter(({ switchesOff }) => switchesOff);
    const places = new Set(off.map(({ line }) => line)).size;
    const governs = ({ switchesOff, line: { unit } }: Directive): boolean =>
      !switchesOff && file.status !== 'added' && !(unit?.decorates && isWhollyChanged(unit.decorates));
    const [was, is] = [removed.filter(governs), added.filter(governs)];
    const edit =
      was.length > 0 && is.length > 0
        ? `changed: ${textsOf(is)}, was ${textsOf(was)}`
        : `${is.length > 0 ? 'added' : 'removed'}: ${textsOf([...is, ...was])}`;
    return [
      ...fact(off, `check switched off${places > 1 ? ` in ${count(places, 'place')}` : ''}: ${textsOf(off)}`),
      ...fact([...is, ...was], `directive ${edit}`),
    ];
  });
}

function mayBeOneInCode({ startsIn, tokens }: Line): boolean {
  return !startsIn && /^(?:[#@[]|['"]use |declare$)/.test(tokens[0]?.text ?? '');
}

function directivesOn(line: Line): Directive[] {
  const found: Directive[] = [];
  const look = (text: string, off: RegExp, build: RegExp): void => {
    const switched = off.exec(text)?.[0];
    const match = switched ?? build.exec(text)?.[0];
    if (match) found.push({ line, text: truncate(match.trim(), MAX_LENGTH), switchesOff: !!switched });
  };
  if (mayBeOneInCode(line)) look(line.row.text.trim(), OFF_IN_CODE, BUILD_IN_CODE);
  if (line.code === line.tokens || line.startsIn === 'docstring') return found;
  for (const { text } of line.tokens.filter(({ kind }) => kind === 'comment')) {
    // One comment can hold several.
    for (const part of text.split(/\s(?=#|\/\/)/))
      look(part.replace(/^[\s/*#]+/, ''), OFF_IN_COMMENT, BUILD_IN_COMMENT);
  }
  return found;
}
