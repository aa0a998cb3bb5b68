// The TextMate grammar of a reading diff. A file heading picks a language, and each row is then tokenised
// inside a capture, so that an unclosed string or comment cannot bleed into the rows below.

const SCOPES_BY_FILE_NAME = {
  'source.ts': '\\.[cm]?ts',
  'source.tsx': '\\.tsx',
  'source.js': '\\.[cm]?js',
  'source.js.jsx': '\\.jsx',
  'source.python': '\\.py[iw]?|\\.bzl|\\.ipynb',
  'source.go': '\\.go',
  'source.rust': '\\.rs',
  'source.java': '\\.java',
  'source.c': '\\.(?:[ch]|cc|hh|[ch]pp|[ch]xx)',
  'source.cs': '\\.cs',
  'source.php': '\\.php',
  'source.ruby': '\\.(?:rb|rake|gemspec)|(?:Gem|Rake)file',
  'source.shell': '\\.(?:sh|bash|zsh)',
  'source.json.comments': '\\.json[cl5]?',
  'source.yaml': '\\.ya?ml',
  'source.ini': '\\.(?:ini|cfg|conf|toml|tf|tfvars|hcl|properties|editorconfig|env)',
  'source.css.scss': '\\.(?:s?css|less)',
  'text.xml': '\\.(?:xml|svg|xaml|plist|csproj|props|targets|resx|html?|vue|svelte|astro)',
  'text.html.markdown#inline': '\\.(?:mdx?|markdown)',
  'source.rst': '\\.rst',
  'source.sql': '\\.sql',
  'source.swift': '\\.swift',
  'source.kotlin': '\\.kts?',
  'source.scala': '\\.scala',
  'source.groovy': '\\.(?:groovy|gradle)|Jenkinsfile',
  'source.dart': '\\.dart',
  'source.elixir': '\\.exs?',
  'source.clojure': '\\.clj[cs]?',
  'source.fsharp': '\\.fsx?',
  'source.julia': '\\.jl',
  'source.lua': '\\.lua',
  'source.objc': '\\.mm?',
  'source.perl': '\\.p[lm]',
  'source.powershell': '\\.ps[dm]?1',
  'source.r': '\\.[rR]',
  'source.batchfile': '\\.(?:bat|cmd)',
  'source.dockerfile': 'Dockerfile[\\w.-]*',
  'source.makefile': 'Makefile|\\.mk',
};

/** Shapes of a row that only make sense inside a block that the row does not open. */
const ROW_PATTERNS = {
  'text.html.markdown#inline': [{ match: '\\G#{1,6} .*', name: 'markup.heading.markdown' }],
  'source.yaml': [{ match: '\\G[\\s-]*([\\w./-]+):(?=\\s|$)', captures: { 1: { name: 'entity.name.tag.yaml' } } }],
  'source.json.comments': [{ match: '"(?:[^"\\\\]|\\\\.)*"(?=\\s*:)', name: 'support.type.property-name.json' }],
  'source.css.scss': [
    { begin: '\\G(?=\\s+[\\w-]+:\\s)', end: '$', patterns: [{ include: 'source.css.scss#properties' }] },
  ],
};

const markers = {
  1: { name: 'markup.inserted.abridge' },
  2: { name: 'markup.deleted.abridge' },
};

const counts = [
  { match: '(?<= )\\+[\\d,]+(?= |$)', name: markers[1].name },
  { match: '(?<= )-[\\d,]+(?= |$)', name: markers[2].name },
];

const ownRows = [
  {
    match: '^(■ .*?)( · .*)?$',
    captures: { 1: { name: 'markup.bold.abridge' }, 2: { patterns: counts } },
  },
  { match: '^\\t+! .*$', name: 'markup.changed.abridge' },
];

function filesIn(scope, names) {
  const patterns = [...(ROW_PATTERNS[scope] ?? []), { include: scope }];
  const row = { begin: '^\\t+(?:(\\+)|(-)| )', beginCaptures: markers, end: '(?!)', patterns };
  return {
    begin: `^(?=■ (?:(?! · ).)*(?:${names})(?: · |$))`,
    end: '(?!\\G)^(?=■ )',
    patterns: [...ownRows, { match: '^\\t+[-+ ].*$', captures: { 0: { patterns: [row] } } }],
  };
}

export const readingGrammar = {
  scopeName: 'text.abridge',
  patterns: [
    // Never matches. The editor does not load a grammar that is included only inside a capture.
    { begin: '(?!)', end: '(?!)', patterns: Object.keys(SCOPES_BY_FILE_NAME).map((include) => ({ include })) },
    ...Object.entries(SCOPES_BY_FILE_NAME).map(([scope, names]) => filesIn(scope, names)),
    ...ownRows,
    { match: '^\\t+(?:(\\+)|(-))', captures: markers },
  ],
};
