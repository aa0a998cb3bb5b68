// How comments and attributes tell a tool what to do. These hold in every language, also in one that has no table.
import { anyOf } from './language.ts';

/** A comment that a compiler, linter or other tool acts on. */
export const DIRECTIVE_COMMENT = anyOf(
  /@ts-/,
  /^[\s/*#]*@[A-Z][\w\\]*\(/,
  /@(?:flow|noflow|jsx\w*|generated|deprecated|phpstan-|psalm-|codeCoverage|vite-ignore|vitest-|jest-|dataProvider|requires|__PURE__|type \{)/,
  /\b(?:eslint|tslint|stylelint|biome|prettier|oxlint|deno-lint|svelte|swiftlint|markdownlint)[- :](?:dis|en|ign|env|\S+:)/,
  /\b(?:istanbul|c8|v8) ignore/,
  /^\/\/(?:go:|export |line |extern |lint:)/,
  /\+(?:build|kubebuilder|k8s)\b/,
  /#cgo\b/,
  /\b(?:no(?:lint|qa|sec|semgrep|inspection|cov)|NO(?:LINT\w*|SONAR|PMD)|LCOV_EXCL\w*|CHECKSTYLE|lgtm|codeql|gitleaks|webpack[A-Z]\w+|sourceMappingURL|shellcheck|clang-format|ReSharper)\b/,
  /\b(?:type|pylint|pyright|mypy|ruff|flake8|fmt|isort|pragma|rubocop|phpcs|typed|frozen_string_literal|(?:en)?coding|doctest) ?:/,
  /^#!/,
  /^#(?:SBATCH|PBS|BSUB|\$ -)/,
  /@(?:expectedException|group|runIn\w*SeparateProcess|test|depends|before|after)\b/,
  /^\/\/\/ ?<reference/,
  /^\/\/ (?:Unordered )?[Oo]utput:/,
  /\bDO NOT EDIT\b/,
  /\\u00[0-9a-fA-F]{2}/,
  /\\$/,
);

/** The same, where the language has syntax for it. */
export const DIRECTIVE_CODE = anyOf(
  /^#!?\[(?:allow|expect|deny|forbid|cfg)/,
  /^# ?(?:pragma|nullable|if|ifn?def|else|elif|endif|undef)\b/,
  /@Suppress\w*/,
  /\[SuppressMessage/,
  /^['"]use \w+['"];?$/,
  /^declare ?\(strict_types/,
);

/** From here to its end, a comment is code. */
export const OPENS_EMBEDDED_CODE =
  /^\s*(?:# \/\/\/ \w|\/\/ (?:Unordered o|O)utput:|(?:\/\/ ?)?#(?:include|cgo) |\* @[A-Z][\w\\]*\([^)]*$)/;

/** The comment above this line is C code. */
export const CGO_IMPORT = 'import "C"';

/** These switch a check off. Each matches the directive with its arguments, from the start of a comment's text or of a line of code. */
export const OFF_IN_COMMENT = anyOf(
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
export const OFF_IN_CODE = anyOf(
  /^#!?\[(?:allow|expect)\(.*/,
  /^@Suppress\w*(?:\(.*\))?|^\[SuppressMessage.*/,
  /^# ?pragma (?:warning ?\(?disable|\w+ diagnostic ignored).*|^#nullable disable/,
);
/** These decide whether or how a file is built or run. */
export const BUILD_IN_COMMENT =
  /^(?:go:\w+|\+build|cgo|frozen_string_literal:|typed:|<reference|@jsx\w*|@flow|@ts-check)(?: .*|$)/;
export const BUILD_IN_CODE = anyOf(
  /^#!?\[(?:deny|forbid|cfg(?!\(test\)))\b.*/,
  /^['"]use (?:strict|server|client)['"]/,
  /^declare ?\(strict_types.*\)/,
  /^#! ?\/.*/,
);
