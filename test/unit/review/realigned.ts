// A change that git's default alignment and its histogram one cut into different hunks, with a copied file beside it.
import { text, times } from '../../support/text.ts';

const guarded = (name, step) => [
  `int ${name}(struct job *j)\n{\n    if (j == NULL) {\n        return -1;\n    }\n`,
  `    ${step}(j);\n    if (j->locked) {\n        return -1;\n    }\n`,
  `    finish_${name}(j);\n    return 0;\n}\n`,
];
const model = (rule) => text(times(30, (n) => `<entity name="e${n}" onDelete="${n === 20 ? rule : 'deny'}"/>`));
const swapped = [
  text(guarded('load', 'open_rows'), guarded('save', 'sort_rows')),
  text(guarded('save', 'merge_rows'), guarded('load', 'open_rows')),
];

export const FILES = {
  'read.c': swapped,
  'unread.c': swapped.map((source) => source.replaceAll('job', 'task')),
  'v1.xml': [model('deny'), model('deny')],
  'v2.xml': [null, model('cascade')],
};
