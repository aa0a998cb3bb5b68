import { C_LEXICON, effect } from './common.ts';
import { words, type Binding, type Language } from './language.ts';

export const go: Language = {
  grammar: 'go',
  files: /\.go$/,
  nodes: {
    function: words('function_declaration method_declaration func_literal'),
    type: words('type_spec'),
    control: words(
      'if_statement for_statement expression_switch_statement type_switch_statement select_statement expression_case type_case communication_case',
    ),
    import: words('import_declaration'),
    string: words('interpreted_string_literal raw_string_literal rune_literal'),
    comment: words('comment'),
  },
  lexicon: { ...C_LEXICON, longQuotes: ['`'] },
  whitespace: 'lines',
  sharesFolder: true,
  fieldNameComesFirst: true,
  platformSuffix: /_(?:linux|darwin|windows|\w+bsd|android|ios|js|wasm|amd64|arm64|arm|386)\.go$/,
  testOnlyFiles: /_test\.go$/,
  publicName: /\b[A-Z]\w*$/,
  declares: { function: /^func (?:\([^)]*\) )?(\w+)/, type: /^type (\w+)/, value: /^(?:const|var) (\w+|(?=\())/ },
  imports: {
    start: /^import\b/,
    read: readImport,
    perLine: true,
    forEffect: /^(?:import ?"|(?:import )?_ ")/,
    ofFolders: true,
  },
};

function readImport(line: string): Binding[] | undefined {
  if (/^(?:import ?\(|\))$/.test(line)) return [];
  const [, alias, module] = /^(?:import )?(?:([\w.]+) )?"([^"]+)"$/.exec(line) ?? [];
  if (module === undefined) return undefined;
  if (alias === '_' || alias === '.' || module === 'C') return effect(module);
  const own = module.replace(/[/.]v\d+$|[.-]go$/, '').replace(/^.*\/(?:go-)?/, '');
  return [{ name: alias ?? own, module, kind: (alias ?? own) === own ? 'name' : 'alias' }];
}
