import { Repo } from './repository.ts';
import { text, times } from './text.ts';

/** What the branch makes of each function. No two are alike, so that no rule folds them. */
const RESULTS = {
  apple: 'weigh(order) + 1',
  birch: '[order.first, order.last]',
  cedar: 'not order.paid',
  dahlia: 'order.items or None',
  elder: 'max(order.sizes, default=0)',
  fennel: '{"id": order.id}',
};
const FILES = {
  'app/one.py': ['apple', 'birch'],
  'app/two.py': ['cedar', 'dahlia'],
  'lib/three.py': ['elder', 'fennel', 'ginger'],
};

const declaration = (name, result = `${name}_result`) => [
  `def ${name}(order):`,
  ...times(4, (step) => `    ${name}_before${step}(order)`),
  `    ${name} = ${result}`,
  ...times(4, (step) => `    ${name}_after${step}(order)`),
  '',
];
const sums = (version, modules) =>
  text(times(modules, (index) => `a.example/m${index} ${version} h1:${version}x${index}=`));

function tree(results, header = []) {
  const source = (names) => text(header, ...names.map((name) => declaration(name, results[name])));
  return Object.fromEntries(Object.entries(FILES).map(([file, names]) => [file, source(names)]));
}

/** Six hunks to read in three files, each named after its function, and a lockfile that is wholly folded. */
export class ReviewedBranch extends Repo {
  constructor(modules = 4) {
    super();
    this.git('init', '-q', '--template=', '-b', 'main');
    this.commit({ ...tree({}), 'go.sum': sums('v1', modules) }, 'Base');
    this.git('checkout', '-q', '-b', 'topic');
    this.commit({ ...tree(RESULTS), 'go.sum': sums('v2', modules) });
    this.header = [];
  }

  /** Onto a main that has pushed every line down. */
  rebase() {
    this.header = times(7, (index) => `SETTING_${index} = ${index}`);
    this.git('checkout', '-q', 'main');
    this.commit(tree({}, this.header), 'Move on');
    this.git('rebase', '-q', 'main', 'topic');
  }

  /** Gives these functions other results than the branch first did. */
  amend(results) {
    this.write(tree({ ...RESULTS, ...results }, this.header));
    this.git('commit', '-q', '-a', '--amend', '--no-edit');
  }
}
