// How test frameworks spell things. These hold in every language, also in one that has no table.
import { anyOf } from './language.ts';

export const TEST_NAME = /^(?:[Tt]est|it[A-Z_]|should|Benchmark|Fuzz)/;

export const TEST_CALL =
  /^(?:(?:it|It|test|testWidgets|specify|scenario)(?:\.\w+)*(?:\(| ['"])|t\.Run\(|TEST(?:_[FP]|_CASE)?\()/;

export const TEST_DECORATOR = /^(?:@\w*Test\b|#\[(?:\w+::)*(?:rs)?[Tt]est|\[(?:Fact|Theory|Test\w*)\b)/;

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
  /\bis_expected\b|\| Should -|\b(?:should|must)(?:Be|Not|Equal|Contain|Have|Throw)\w* [^=]/,
  /\b(?:s|suite|c|is|req)\.(?:(?:Not|No)?(?:Equal|Nil|Err|Contains|Empty|Zero)\w*|True|False|Len|Require|Check)\(/,
  /^(?:const |let |var |final )?\$?(?:expected|want)\w* ?:?=/,
);

/** Rust's unwrapping, and a mock being told what to return. */
export const NOT_ASSERTION = /\.expect\(""\)|\.EXPECT\(\)/g;

/** The product's own method of that name, as on a job or a promise. */
export const FOREIGN_FAIL = /(?<!\b(?:this|self|static|pytest|t|[aA]ssert\w*))(?:\.|->|::)fail\(/g;

/** A test that is skipped, expected to fail, or run alone. */
export const SKIP = anyOf(
  /\b(?:x(?:it|test|describe|context|specify)|f(?:it|describe)|pending) ?[("']/,
  /\.(?:skip\w*|only|todo|fixme|failing|Skip\w*|xfail|importorskip)\b/,
  /@(?:\w+\.)*(?:[Ss]kip\w*|Disabled\w*|Ignore\w*|expectedFailure)\b/,
  /^#?\[(?:ignore|Ignore|Explicit)/,
  /\b[Ss]kip ?[=:]/,
  /^skip\b/,
  /(?:,|^@(?:module|describe)?tag) ?:(?:skip|pending)\b/,
  /^It .* -(?:Skip|Pending)\b|\bXCT(?:Skip|ExpectFailure)|^@Test.*\.disabled\(|^ignore\(""|"" ignore \{/,
  /markTest(?:Skipped|Incomplete)/,
  /\b(?:GTEST_SKIP|DISABLED_|[Aa]ssume(?:True|False|That)|SkipTest)/,
);

/** A quick test of a line's raw text, which every match of `SKIP` passes. */
export const MAY_SKIP =
  /skip|only|todo|fixme|fail|ignore|disabled|explicit|pending|incomplete|assume|\b[xf](?:it|test|describe|context|specify)\b/i;
/** Paging, iterators and plain data that match `SKIP`. The guard shows them, but they are not worth a finding. */
export const NOT_SKIP =
  /(?<!\b(?:[tb]|it|test|describe|context|suite|this|self|pytest|mark|unittest|Assert|T\(\)|each\(.*\)|concurrent|serial))\.(?:[Ss]kip\w*|only|todo|fixme|failing)\b|\b[Ss]kip ?[=:] ?(?!true|True|"")\S/;
export const SKIP_KINDS: readonly (readonly [RegExp, string])[] = [
  [/\.only\b|\bf(?:it|describe)\b/, 'set to run alone'],
  [/xfail|expectedFailure|\.failing\b/, 'expected to fail'],
  [/skip(?:ped)?_?(?:if|unless|when)|importorskip|assume|Disabled\w/i, 'skipped on a condition'],
];

/** Stops a test when a step on the way fails: in one call, or under a condition. */
export const ERROR_CHECK = {
  call: /^require\.NoError\(t, /,
  condition: /^if (?:.*; )?\w*[eE]rr != nil \{$/,
  body: /^[tb]\.Fatal/,
};
export const HELPER_NAME = /^_?(?:check|verify|ensure|expect|require)(?:$|[A-Z_])/;
/** A test with one of these may fail without an assertion: it waits, unwraps, measures, or hands itself to a helper. */
export const CHECKS_OTHERWISE = anyOf(
  /\.(?:unwrap|expect)\(|\?[;.]|\b(?:throw|raise|panic!?)\b|\bNoError\(|\.Fatal|\.EXPECT\(|[sS]napshot|\b(?:wait\w*|[fg]\w+By\w+)\(/,
  /\b(?:Benchmark|Fuzz|TestMain)|^(?:\w+\.)*\w+\((?:\w+, )?t[,)]|[aA]ssert|[eE]xpect|[vV]erif|[sS]hould/,
);
export const FAILS = /^(?:\w+\.(?:Errorf?|Fatalf?|Fail\w*|fail)|fail|panic!?)\(/;
/** A constant, a thing beside itself, a tuple, a matcher that is missing or never called, or a mock's made-up member. */
export const CANNOT_FAIL = anyOf(
  /^assert(?:!|True|\.ok|\.True)? ?\(?(?:t, )?(?:true|True|1)\)?;?$|\bor True\b|\|\| true\b/,
  /^(?:assert (?<a>[\w.]+) == \k<a>|expect\((?<b>[\w.]+)\)\.to(?:Be|Equal)\(\k<b>\)|[\w.]*[eE]q\w*!?\((?:t, )?(?<c>[\w.]+), \k<c>\));?$/,
  /^assert \([^()]*(?:\([^()]*\)[^()]*)*, ""\)$/,
  /^(?:expect|assertThat)\((?:(?!\)\.).)*\);$|\)(?:\.not)?\.to[A-Z]\w*;?$/,
  /^assert .*\.called_(?:once|with)\w*/,
);
export const LEAVES_TEST = /(?:^|[):{] )(?:return(?: None| nil| Ok\(\(\)\))?|continue|next);?(?: \})?$/;
export const MOCKS =
  /\b(?:spyOn|stub|patch(?:\.object)?|setattr|[Mm]ocked|[Mm]ock|doMock|replace)\(|\.mock(?:Return|Resolved|Rejected|Implementation)|= ?(?:Magic|Async)?Mock\(|= ?(?:vi|jest)\.fn\(/;
export const HOOK =
  /^(?:(?:async)?(?:set_?up|tear_?down)(?:_?(?:class|module|method|function|suite|test|beforeclass|afterclass))?|init|TestMain|pytest_\w+|Example\w*)$/i;
export const HOOK_DECORATOR =
  /autouse|\b(?:Before|After|SetUp|TearDown|OneTime|(?:Test|Class|Assembly)(?:Initialize|Cleanup))/;
/** State that outlives the test. Frameworks have their own ways to set it for one test alone. */
export const SHARED_STATE =
  /\bos\.(?:environ\[[^\]]*\] ?=|Setenv|Chdir|chdir|Exit|_exit)|\bprocess\.(?:env\.\w+ ?=[^=]|exit|chdir)|\bsys\.(?:modules|exit)|^global |\bglobal(?:This)?\.\w+ ?=[^=]|\bretryTimes\(|\benv::set_var\b/;

export const CASE_DECORATOR = /^(?:#\[case|\[(?:InlineData|TestCase))/;
