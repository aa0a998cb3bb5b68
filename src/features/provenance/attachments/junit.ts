// JUnit XML has no single schema, so the cases are counted. A suite's totals are used only if it lists no cases.
import { SaxesParser } from 'saxes';
import { refuse } from '../../../core/common/errors.ts';
import { UTF16_HINT } from '../sources/records.ts';
import { commitIdSchema, parseTime, shorten, type ParsedResults, type TestResults } from './attachment.ts';

const MAX_FAILURES = 20;
/** Test runners copy colour codes and other raw output into reports. None of these errors can hide an element. */
const HARMLESS_ERRORS = [
  /^(?:disallowed character(?: in entity name)?\.|malformed character entity|undefined entity|the string "]]>")/,
  /^(?:duplicate attribute|text data outside|documents may contain only one)/,
  // These follow from a declaration that is not at the start, as when reports are concatenated.
  /^(?:(?:an|the) XML declaration must (?:be|appear) at|expected (?:one of|the name) )/,
];
/** The parser would read everything from such an ampersand to the next semicolon, tags included, as an entity's name. */
const BARE_AMPERSAND = /&(?!#?\w+;)/g;
const COMMIT_PROPERTY = /^(?:env)?(?:git|vcs|github|ci|head)?(?:commit(?:sha|id|hash)?|sha1?|revision)$/;

interface Tag {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  /** The name of the enclosing element. */
  readonly parent: string | undefined;
}

interface TestCase {
  readonly name: string;
  state: 'passed' | 'failed' | 'skipped';
}

/** Lists the opening tags. A report that is cut short is refused, since its failures may be in the missing part. */
function parseTags(xml: string): Tag[] {
  const tags: Tag[] = [];
  const open: string[] = [];
  const parser = new SaxesParser({ xmlns: false, position: false });
  parser.on('doctype', () => refuse('The XML has a document type, which is not read. Remove its <!DOCTYPE>.'));
  parser.on('error', ({ message }) => {
    if (HARMLESS_ERRORS.some((pattern) => pattern.test(message))) return;
    refuse(`The XML is cut short or malformed. Attach the report once the run has finished. ${UTF16_HINT}`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    tags.push({ name, attributes, parent: open.at(-1) });
    open.push(name);
  });
  parser.on('closetag', () => open.pop());
  parser.write(xml.replace(BARE_AMPERSAND, '&amp;')).close();
  return tags;
}

export function readJunit(xml: string): ParsedResults<TestResults> {
  const cases: TestCase[] = [];
  const outermost: Tag[] = [];
  const commits = new Set<string>();
  let at: number | null = null;
  for (const tag of parseTags(xml)) {
    const { name, attributes, parent } = tag;
    const isSuite = name === 'testsuite' || name === 'testsuites';
    if (parent === undefined && !isSuite) refuse(`This XML is no JUnit report: its root is <${shorten(name)}>.`);
    if (isSuite) at ??= parseTime(attributes.timestamp);
    if (name === 'testsuite' && parent !== 'testsuite') outermost.push(tag);
    if (name === 'property') for (const commit of findCommit(attributes)) commits.add(commit);
    const current = parent === 'testcase' ? cases.at(-1) : undefined;
    if (name === 'testcase') cases.push(createCase(attributes));
    else if (name === 'failure' || name === 'error') {
      // A failure outside a case means that the suite could not run.
      if (current) current.state = 'failed';
      else cases.push({ name: outermost.at(-1)?.attributes.name ?? 'a suite', state: 'failed' });
    } else if (name === 'skipped' && current?.state === 'passed') current.state = 'skipped';
  }
  if (commits.size > 1) refuse('The report names several commits. Attach one report for each.');
  const [commit] = commits;
  const having = (wanted: TestCase['state']): TestCase[] => cases.filter(({ state }) => state === wanted);
  const stated = (key: string): number =>
    outermost.reduce((sum, { attributes }) => sum + Number(/^\d{1,9}$/.exec(attributes[key] ?? '')?.[0] ?? 0), 0);
  const failed = having('failed').length || stated('failures') + stated('errors');
  const skipped = cases.length > 0 ? having('skipped').length : stated('skipped');
  const passed = cases.length > 0 ? having('passed').length : Math.max(0, stated('tests') - failed - skipped);
  const failures = having('failed')
    .slice(0, MAX_FAILURES)
    .map(({ name }) => shorten(name));
  return { kind: 'tests', commit, at, passed, failed, skipped, failures };
}

function createCase(attributes: Tag['attributes']): TestCase {
  const name = [...new Set([attributes.classname, attributes.name])].filter(Boolean).join(' ');
  return { name, state: /^(?:notrun|skipped|disabled)$/.test(attributes.status ?? '') ? 'skipped' : 'passed' };
}

function findCommit(attributes: Tag['attributes']): string[] {
  const name = (attributes.name ?? '').toLowerCase().replace(/[^a-z0-9]/g, '');
  const commit = commitIdSchema.safeParse(attributes.value?.trim().toLowerCase()).data;
  return commit && COMMIT_PROPERTY.test(name) ? [commit] : [];
}
