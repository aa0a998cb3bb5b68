import { words, type Language } from './language.ts';

export const sql: Language = {
  grammar: 'sql',
  files: /\.sql$/,
  nodes: {
    function: words('create_function create_procedure create_trigger'),
    type: words('create_table create_view create_materialized_view create_type alter_table'),
    control: [],
    import: [],
    string: words('literal'),
    comment: words('comment marginalia'),
    name: words('object_reference'),
  },
  lexicon: { lineComment: /--/, blockComments: true, short: /'[^'\n]*'/, longQuotes: ["'"] },
  // Clients read `GO` and their own commands by the line.
  whitespace: 'lines',
  declarationOrderMatters: true,
  declares: {
    function: /^create (?:or (?:replace|alter) )?(?:function|proc(?:edure)?|trigger) ([\w.[\]"]+)/i,
    type: /^create (?:or replace )?(?:table|view|type) (?:if not exists )?([\w.[\]"`]+)/i,
  },
};
