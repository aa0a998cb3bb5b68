import { HASH_COMMENT, opaqueImports, QUOTED } from './common.ts';
import { words, type Language } from './language.ts';

export const ruby: Language = {
  grammar: 'ruby',
  files: /\.(?:rb|rake|gemspec)$|^(?:Gem|Rake)file$/,
  nodes: {
    function: words('method singleton_method'),
    type: words('class module'),
    control: words('if unless elsif else while until for case when begin rescue ensure do_block'),
    import: [],
    string: words('string heredoc_body regex subshell uninterpreted'),
    comment: words('comment'),
  },
  lexicon: { lineComment: HASH_COMMENT, short: QUOTED, longQuotes: ['"'], heredoc: /<<[-~]?['"]?([A-Z_]\w*)['"]?/ },
  whitespace: 'spaces',
  runsInOrder: true,
  declares: {
    function: /^def (?:self\.)?([\w?!=]+)/,
    type: /^(?:class|module) ([\w:]+)/,
    value: /^([A-Z][A-Z_\d]+) = /,
  },
  imports: { ...opaqueImports(/^require(?:_relative)?\b/), forEffect: /^require\(/ },
};
