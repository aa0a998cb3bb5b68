// How test frameworks and tools spell things, across languages. One more spelling is one more line here.

export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'));
}

/** A check, or the value that one expects. Matched against code whose strings are emptied. */
export const ASSERTION = anyOf(
  /(?:^|[^\w$]|_)(?:[Aa]ssert|ASSERT|XCTAssert|EXPECT_|refute)/,
  /\b(?:expect\w*|verify\w*|should|REQUIRE|CHECK)(?:<.*>)? ?[(.{]/,
  /\b(?:require|chai|Verify|CollectionAssert)\.[A-Za-z]/,
  /\.(?:[Ss]hould|must|to(?:Be|Equal|Have|Throw|Match)\w*|andExpect|fnmatch_lines|no_fnmatch_line)\b/,
  /\b[tb]\.(?:Errorf?|Fatalf?|Fail\w*|is|not|equal|deepEqual|throws|ok|true|false)\(/,
  /\b(?:raises|warns|fail)\(/,
  /^(?:\[\[? .* \]\]?|test .*)(?:$| \|\|)/,
  /\|\| (?:exit|fail|die)\b/,
  /_snapshot!/,
  /should_panic/,
  /\b(?:Expect|Eventually|Consistently|So)\(/,
  /\bis_expected\b/,
  /\b(?:s|suite|c|is|req)\.(?:(?:Not|No)?(?:Equal|Nil|Err|Contains|Empty|Zero)\w*|True|False|Len|Require|Check)\(/,
  /^(?:const |let |var |final )?\$?(?:expected|want)\w* ?:?=/,
);

/** Rust's unwrapping, and a mock being told what to return. */
export const NOT_ASSERTION = /\.expect\(""\)|\.EXPECT\(\)/g;

/** A test that is skipped, expected to fail, or run alone. */
export const SKIP = anyOf(
  /\b(?:x(?:it|test|describe|context|specify)|f(?:it|describe)|pending) ?[("']/,
  /\.(?:skip\w*|only|todo|fixme|failing|Skip\w*|xfail|importorskip)\b/,
  /@(?:\w+\.)*(?:[Ss]kip\w*|Disabled\w*|Ignore\w*|expectedFailure)\b/,
  /^#?\[(?:ignore|Ignore|Explicit)/,
  /\b[Ss]kip ?[=:]/,
  /^skip\b/,
  /, ?:(?:skip|pending)\b/,
  /markTest(?:Skipped|Incomplete)/,
  /\b(?:GTEST_SKIP|DISABLED_|[Aa]ssume(?:True|False|That)|SkipTest)/,
);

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

export const TEST_NAME = /^(?:[Tt]est|it[A-Z_]|should|Benchmark|Fuzz)/;

export const TEST_CALL = /^(?:(?:it|test|specify|scenario)(?:\.\w+)*(?:\(| ['"])|t\.Run\(|TEST(?:_[FP]|_CASE)?\()/;

export const TEST_DECORATOR = /^(?:@\w*Test\b|#\[(?:\w+::)*(?:rs)?[Tt]est|\[(?:Fact|Theory|Test\w*)\b)/;
