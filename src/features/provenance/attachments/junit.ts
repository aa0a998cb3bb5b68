// JUnit XML has no one schema, so the cases are counted, and a suite's totals serve only where it lists none.
import { refuse } from '../../../core/common/errors.ts';
import { bounded, commitIdSchema, MAX_FAILURES, timeIn, type Tests, type Unsettled } from './attachment.ts';
import { tagsIn, type Tag } from './xml.ts';

const COMMIT_PROPERTY = /^(?:env)?(?:git|vcs|github|ci|head)?(?:commit(?:sha|id|hash)?|sha1?|revision)$/;

interface Case {
  readonly name: string;
  state: 'passed' | 'failed' | 'skipped';
}

export function readJunit(xml: string): Unsettled<Tests> {
  const cases: Case[] = [];
  const outermost: Tag[] = [];
  const commits = new Set<string>();
  let at: number | null = null;
  for (const tag of tagsIn(xml)) {
    const { name, attributes, parent } = tag;
    const isSuite = name === 'testsuite' || name === 'testsuites';
    if (parent === undefined && !isSuite) refuse(`This XML is no JUnit report: its root is <${bounded(name)}>.`);
    if (isSuite) at ??= timeIn(attributes.get('timestamp'));
    if (name === 'testsuite' && parent !== 'testsuite') outermost.push(tag);
    if (name === 'property') for (const commit of commitIn(attributes)) commits.add(commit);
    const current = parent === 'testcase' ? cases.at(-1) : undefined;
    if (name === 'testcase') cases.push(caseOf(attributes));
    else if (name === 'failure' || name === 'error') {
      // Outside a case, it is the suite that could not run.
      if (current) current.state = 'failed';
      else cases.push({ name: outermost.at(-1)?.attributes.get('name') ?? 'a suite', state: 'failed' });
    } else if (name === 'skipped' && current?.state === 'passed') current.state = 'skipped';
  }
  if (commits.size > 1) refuse('The report names several commits. Attach one report for each.');
  const [commit] = commits;
  const having = (wanted: Case['state']): Case[] => cases.filter(({ state }) => state === wanted);
  const stated = (key: string): number =>
    outermost.reduce((sum, { attributes }) => sum + Number(/^\d{1,9}$/.exec(attributes.get(key) ?? '')?.[0] ?? 0), 0);
  const failed = having('failed').length || stated('failures') + stated('errors');
  const skipped = cases.length > 0 ? having('skipped').length : stated('skipped');
  const passed = cases.length > 0 ? having('passed').length : Math.max(0, stated('tests') - failed - skipped);
  const failures = having('failed')
    .slice(0, MAX_FAILURES)
    .map(({ name }) => bounded(name));
  return { kind: 'tests', commit, at, passed, failed, skipped, failures };
}

function caseOf(attributes: Tag['attributes']): Case {
  const name = [...new Set([attributes.get('classname'), attributes.get('name')])].filter(Boolean).join(' ');
  return { name, state: /^(?:notrun|skipped|disabled)$/.test(attributes.get('status') ?? '') ? 'skipped' : 'passed' };
}

function commitIn(attributes: Tag['attributes']): string[] {
  const name = (attributes.get('name') ?? '').toLowerCase().replace(/[^a-z0-9]/g, '');
  const commit = commitIdSchema.safeParse(attributes.get('value')?.trim().toLowerCase()).data;
  return commit && COMMIT_PROPERTY.test(name) ? [commit] : [];
}
