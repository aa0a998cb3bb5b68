import { asExports, QUOTED, readNames } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const python: Language = {
  grammar: 'python',
  files: /\.py[iw]?$/,
  nodes: {
    function: words('function_definition'),
    type: words('class_definition'),
    control: words(
      'if_statement elif_clause else_clause for_statement while_statement try_statement except_clause finally_clause with_statement match_statement case_clause',
    ),
    import: words('import_statement import_from_statement future_import_statement'),
    string: words('string'),
    comment: words('comment'),
  },
  lexicon: { lineComment: /#/, short: QUOTED, longQuotes: ['"""', "'''"] },
  whitespace: 'indentation',
  runsInOrder: true,
  sameQuotes: true,
  docstrings: true,
  docstringVariable: '__doc__',
  hasTuples: true,
  assertIsStatement: true,
  declares: { function: /^(?:async )?def (\w+)/, type: /^class (\w+)/, value: /^(_?[A-Z][A-Z_\d]+)(?::[^=]+)? = / },
  imports: { start: /^(?:import \w|from \S+ import\b)/, read: readImport, paths: 'dots', namesAllItUses: true },
};

function readImport(statement: string, path: string): Binding[] | undefined {
  const [, from, list = ''] = /^(?:from ([\w.]+) )?import ?\(?([^()]+)\)?$/.exec(statement) ?? ['', undefined, '?'];
  const bindings = readNames(list, (name) => (from ? `${from}#${name}` : name));
  // A package's imports are its interface, and `__future__` changes the language.
  if (path.endsWith('__init__.py') || from === '__future__') return asExports(bindings);
  // `import a.b` binds `a`, and is used as `a.b`.
  return bindings?.map((binding) =>
    !from && binding.kind === 'name' ? { ...binding, name: binding.module } : binding,
  );
}
