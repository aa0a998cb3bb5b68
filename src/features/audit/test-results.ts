// An audit runs nothing, so nothing in it may say that a test passed.

const TESTS = String.raw`(?:tests?(?: cases?)?|test_\w+|specs?|suites?|checks|assertions|CI|builds?|pipelines?|pytest|jest|mocha|vitest)`;
/** "The test passes a timeout to it" is about an argument. */
const NO_OBJECT = String.raw`(?!\s+(?:an?|the|it|its|them|this|that|their|to|into|through|as|null|true|false|\d)\b|\s*[\x60'"]|\s+--?\w|\()`;
const FILLER = String.raw`\x60?(?:\s+(?:in|for|of|under)\s+\S+)?(?:\s+(?:all|now|still|also|both|do|does|did|is|are|was|were|has|have|been|will|should|ran|run|runs|and|continues? to))*`;
/** "Deploys only when the tests pass" is about what the code does. */
const NO_CONDITION = String.raw`(?<!\b(?:if|when|unless|until|whether|once)\s+(?:[\w-]+\s+){0,2})`;
const PASSED = new RegExp(
  [
    String.raw`\b(?=${TESTS})${NO_CONDITION}${TESTS}${FILLER}\s+(?:pass(?:es|ed|ing)?\b${NO_OBJECT}|succeed(?:s|ed)?\b|successful(?:ly(?!\s+\w))?\b|green\b)`,
    String.raw`\b\d+ passed\b${NO_OBJECT}`,
    String.raw`\b(?:passing|green)\s+(?:\w+\s+)?${TESTS}\b`,
    String.raw`\bpass(?:es|ed)\s+(?:(?:all|the|its|every|existing|new|unit|\d+)\s+)*${TESTS}\b(?!\s+(?:an?|the|name|data|case|id)\b)`,
  ].join('|'),
  'gi',
);

export const NOTHING_WAS_RUN = 'Nothing was run, so no test is known to pass.';

export function saysTestsPass(text: string): boolean {
  return text.search(PASSED) >= 0;
}

export function withoutTestResults(text: string): string {
  return text.replace(PASSED, '[a test result, though nothing was run]');
}
