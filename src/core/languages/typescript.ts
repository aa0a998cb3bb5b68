import { C_LEXICON, effect, QUOTED, readNames } from './common.ts';
import { words, type Binding, type ImportSyntax, type Language } from './language.ts';

const IMPORTS: ImportSyntax = {
  start: /^import\b(?!\s*[(.])|^export (?:type )?(?:\*|\{.*\} from\b)|^(?:(?:const|let|var) [^=]+= )?require\(/,
  read: readImport,
  forEffect: /^(?:import ?['"]|require\()/,
  paths: 'slashes',
};

export const typescript: Language = {
  grammar: 'typescript',
  files: /\.[cm]?ts$/,
  nodes: {
    function: words(
      'function_declaration generator_function_declaration function_expression arrow_function method_definition',
    ),
    type: words('class_declaration abstract_class_declaration interface_declaration enum_declaration internal_module'),
    control: words(
      'if_statement else_clause for_statement for_in_statement while_statement do_statement switch_statement switch_case try_statement catch_clause',
    ),
    import: words('import_statement'),
    string: words('string template_string regex jsx_text'),
    comment: words('comment'),
    markupText: 'jsx_text',
  },
  lexicon: {
    ...C_LEXICON,
    short: new RegExp(
      `${QUOTED.source}|${/(?<=(?:^|[=(,:[!&|?;]|return) {0,40})\/(?![/*>])(?:[^/\\\n[]|\\.|\[[^\]\n]*\])+\//.source}`,
    ),
    longQuotes: ['`'],
  },
  whitespace: 'lines',
  runsInOrder: true,
  sameQuotes: true,
  publicName: /^(?:export\b|\s)/,
  declares: {
    function:
      /^(?:(?:export|default|async|static|public|private|protected|override|get|set) )*(?:function\*? ?([\w$]+)|(?:const|let) ([\w$]+)(?::[^=]+)? = (?:async )?(?:function\b|\([^()]*\)[^=()]*=>)|(?!(?:if|for|while|switch|catch|with|function)\b)([\w$#]+)(?:<[^>]*>)?\([^()'"]*\)(?::[^=;]+)? \{$)/,
    type: /^(?:(?:export|default|abstract|declare|const) )*(?:class|interface|enum|namespace) ([\w$]+)/,
    value: /^(?:export )?(?:const|type) ([\w$]+)/,
  },
  imports: { ...IMPORTS, namesAllItUses: true },
};

export const tsx: Language = { ...typescript, grammar: 'tsx', files: /\.tsx$/ };

export const javascript: Language = {
  ...typescript,
  grammar: 'javascript',
  files: /\.(?:[cm]?js|jsx)$/,
  imports: IMPORTS,
};

function readImport(statement: string): Binding[] | undefined {
  const text = statement.replace(/ ?;$/, '').replaceAll('"', "'");
  if (text.startsWith('export ')) return [{ name: '', module: text, kind: 'export' }];
  if (/^import ?'[^']+'$|^require\('[^']+'\)$/.test(text)) return effect(text);
  const required = /^const ([^=']+) = require\('([^']+)'\)$/.exec(text);
  const [, clause, module] = required ?? /^import ([^';]+) from '([^']+)'$/.exec(text) ?? [];
  if (clause === undefined || module === undefined) return undefined;
  const [, whole = '', named = ''] = /^([^{}]*)(?:\{([^{}]*)\})?$/.exec(clause.replace(/\btype (?=[\w${*])/g, '')) ?? [
    '',
    '?',
  ];
  const defaults = readNames(whole.replace('* as ', ''), () => module);
  const members = readNames(named.replaceAll(':', ' as'), (name) => `${module}#${name}`);
  if (!defaults || !members) return undefined;
  const formOf = ({ name }: Binding): string =>
    [clause.startsWith('type ') || clause.includes(`type ${name}`), clause.includes(`* as ${name}`)].join();
  const bindings = [...defaults, ...members].map((binding) => ({ ...binding, form: formOf(binding) }));
  return bindings.length === 0 ? effect(text) : bindings;
}
