import { createTwoFilesPatch } from 'diff';
import { captureSelection } from '../../src/features/abridge/abridge.ts';
import { gatherTrace } from '../../src/features/provenance/trace/gather.ts';
import { findSources } from '../../src/features/provenance/trace/sources.ts';
import { applyStoredDecisions } from '../../src/features/provenance/trace/store.ts';
import { readDiff } from '../../src/features/reading/reading.ts';
import { Repo } from './repository.ts';
import { cleanEnv, scratchFile } from './scratch.ts';
import { claudeCode, START } from './transcripts.ts';

export const HOUR = 3_600_000;
export const lines = (...texts) => texts.map((text) => `${text}\n`).join('');

export const CART = lines('export function total(items) {', '  let sum = 0;', '  return sum;', '}');
export const DISCOUNT = lines('  const discount = couponRate(items);', '  sum -= sum * discount;');
export const discounted = CART.replace('  return', `${DISCOUNT}  return`);

/** Reads the cart, and adds the discount to it. */
export const discounting = (options?) =>
  claudeCode(options).prompt('Apply coupons').read('src/cart.ts', CART).edit('src/cart.ts', CART, discounted);

/** On `topic`, whose commits come an hour after the made-up transcripts start. */
export function shop(files = { 'src/cart.ts': CART }) {
  const repo = Repo.init(files);
  repo.git('checkout', '-q', '-b', 'topic');
  repo.clock = (START + HOUR) / 1000;
  return repo;
}

export function discountedShop(message?) {
  const repo = shop();
  return Object.assign(repo, { head: repo.commit({ 'src/cart.ts': discounted }, message) });
}

export async function traced(capture, diff, request, host) {
  const sources = await findSources(capture, request, host);
  return applyStoredDecisions(await gatherTrace(sources, diff, host), capture, host.env);
}

/** A selection with a home of its own, which can be traced with any transcripts. */
export async function opened(repo, selection = { kind: 'branch' }, env = cleanEnv()) {
  const host = { gitPath: 'git', env };
  const chosen = typeof selection === 'string' ? { kind: 'revision', spec: selection } : selection;
  const capture = await captureSelection(repo?.folder ?? '', chosen, host);
  const { diff } = readDiff(capture.snapshot);
  const trace = async (...transcripts) => {
    const files = transcripts.map((transcript) => scratchFile('session.jsonl', String(transcript)));
    return described(await traced(capture, diff, { files }, host), diff);
  };
  return { capture, diff, host, env, trace };
}

/** A change of one file as a patch, for what needs no history. */
export function patched(before, after, file = 'src/cart.ts') {
  const bytes = Buffer.from(createTwoFilesPatch(`a/${file}`, `b/${file}`, before, after, '', '', { context: 3 }));
  return opened(undefined, { kind: 'patch', name: 'made-up.patch', bytes });
}

export function described(trace, diff) {
  const having = (relation) => trace.edges.filter((edge) => edge.relation === relation);
  const prompts = new Map(trace.sessions.flatMap(({ turns }) => turns.map(({ id, prompt }) => [id, prompt])));
  return {
    ...trace,
    having,
    wrote: having('wrote').map((edge) => `${edge.assertion} ${edge.confidence}`),
    textOf: (edge) => edge.diffLines.map((line) => diff.lines[line - 1]),
    prompts: trace.hunks.map(({ turns }) => turns.map((turn) => prompts.get(turn))),
    facts: trace.hunks.flatMap(({ facts }) => facts.map(({ text }) => text)),
    codes: trace.notes.map(({ code }) => code),
  };
}

/** Makes a ref whose tree has these files, and leaves the checkout alone. */
export function storeInRef(repo, ref, files) {
  const side = Repo.init(files);
  repo.git('fetch', '-q', side.folder, `+main:${ref}`);
}
