// Where each kind of manifest lists its dependencies. One more kind is one more row.

export interface Listing {
  readonly files: RegExp;
  readonly comments?: RegExp;
  /** The stretches that list dependencies. Without it, the whole file does. */
  readonly blocks?: RegExp;
  /** Captures `name`, and perhaps `group`, `version` and `indirect`. */
  readonly entry: RegExp;
  /** For a hunk that may start inside a block: how far that block could reach, and which entries can be nothing else. */
  readonly unopened?: { readonly reach: RegExp; readonly sure: RegExp };
  /** Names of the platform itself. */
  readonly ignored?: RegExp;
}

const HASH_COMMENTS = /(?<!\S)#.*/g;
const XML_COMMENTS = /<!--[^]*?-->/g;
const JSON_ENTRY = /"(?<name>[^"\n]+)"\s*:\s*"(?<version>[^"\n]*)"/g;
const JSON_REACH = /^[^{}]*(?=\}|$)/;
const TOML_ENTRY =
  /^["']?(?<name>[\w-]+)["']?(?:\.\w+)? *= *(?:(?:\{.*?\b(?:version|git) *= *)?["'](?<version>[^"'\n]*)["'])?.*/gm;
const TOML_UNOPENED = {
  reach: /^(?:(?!\[).*\n)*/,
  sure: /^(?![\w-]*version|edition|resolver|opt-level)[\w-]+ *= *(?:["'][\^~<>=]*\d[\d.*, <>=]*["']|\{.*\b(?:version|git|path) *=)/,
};

export const LISTINGS: readonly Listing[] = [
  {
    files: /(?:^|\/)package\.json$/,
    blocks: /"(?:d|(?:dev|peer|optional)D)ependencies"\s*:\s*\{[^}]*/g,
    entry: JSON_ENTRY,
    unopened: {
      reach: JSON_REACH,
      sure: /^"(?!(?:\w*[vV]ersion|node|npm|yarn|pnpm|vscode)").*: *"(?:[\^~<>=]*\d+(?:[.x"]| [<|])|\*"|latest"|(?:workspace|catalog|npm|file|github):)/,
    },
  },
  {
    files: /(?:^|\/)composer\.json$/,
    blocks: /"require(?:-dev)?"\s*:\s*\{[^}]*/g,
    entry: JSON_ENTRY,
    unopened: { reach: JSON_REACH, sure: /^"[\w.-]+\/[\w.-]+" *: *"(?:[\^~<>=v]*\d|\*|dev-)/ },
    ignored: /^php$/,
  },
  {
    files: /(?:^|\/)(?:[\w-]*requirements[^/]*|requirements\/[^/]+)\.(?:txt|in)$/,
    entry:
      /^(?:-e +)?(?<name>(?:git\+|https?:)\S+|[A-Za-z\d][\w.-]*)(?:\[[^\]\n]*\])? *(?:==)?(?<version>[^;#\\\n]*)(?:(?=(?<indirect>.*(?:\n +--hash.*)*\n +# via)(?!.*(?:\n +# {2}.*)*(?: -r |\.toml\))))|)/gm,
  },
  {
    files: /(?:^|\/)pyproject\.toml$/,
    comments: HASH_COMMENTS,
    blocks:
      /^(?:(?:dev-)?dependencies|requires) *= *\[(?:"[^"\n]*"|'[^'\n]*'|[^\]"'])*|^\[(?:project\.optional-dependencies|dependency-groups)\].*\n(?:(?!\[).*\n)*/gm,
    entry:
      /(?<=[[,\n] {0,16}\t?)["'](?<name>[A-Za-z\d][\w.-]*)(?:\[[^\]\n]*\])? *(?:==|(?=[<>!~@"';]))(?<version>[^"';\n]*)/g,
    unopened: { reach: /^.*\n(?:[ \t].*\n)*/, sure: /[<>=~]=? ?\d/ },
  },
  {
    files: /(?:^|\/)(?:pyproject\.toml|Pipfile)$/,
    comments: HASH_COMMENTS,
    blocks: /^\[(?:tool\.poetry\.(?:dev-|group\.[\w-]+\.)?dependencies|(?:dev-)?packages)\].*\n(?:(?!\[).*\n)*/gm,
    entry: TOML_ENTRY,
    unopened: TOML_UNOPENED,
    ignored: /^(?:requires-)?python$/,
  },
  {
    files: /(?:^|\/)Cargo\.toml$/,
    comments: HASH_COMMENTS,
    blocks: /^\[(?:workspace\.|target\..*\.)?(?:dev-|build-)?dependencies\].*\n(?:(?!\[).*\n)*/gm,
    entry: TOML_ENTRY,
    unopened: TOML_UNOPENED,
  },
  {
    files: /(?:^|\/)Cargo\.toml$/,
    entry: /^\[(?:.*\.)?(?:dev-|build-)?dependencies\.(?<name>[\w-]+)\](?:\s*version *= *"(?<version>[^"\n]*)")?/gm,
  },
  {
    files: /(?:^|\/)go\.mod$/,
    blocks: /^require *(?:\([^)]*|.*)/gm,
    entry: /(?<!\S)(?<name>[\w-]+\.\S+) +(?<version>v\d\S*)(?<indirect> *\/\/ indirect)?/g,
    comments: /^\s*\/\/.*/gm,
  },
  {
    files: /(?:^|\/)(?:Gemfile|[^/]+\.gemspec)$/,
    comments: HASH_COMMENTS,
    entry: /^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["'](?<name>[^"'\n]+)["'](?:, *["'](?<version>[^"'\n]*)["'])?/gm,
  },
  {
    files: /(?:^|\/)pom\.xml$/,
    comments: XML_COMMENTS,
    blocks: /<dependency>[^]*?(?=<\/dependency>|<exclusions>|$)/g,
    entry:
      /(?:<groupId>(?<group>[^<]+)<\/groupId>\s*)?<artifactId>(?<name>[^<]+)<\/artifactId>(?:\s*<version>(?<version>[^<]+))?/g,
    unopened: { reach: /^(?:(?!<\/?(?:dependency|exclusion|plugin|parent)>)[^])*(?=<\/dependency>)/, sure: /./ },
  },
  {
    files: /\.gradle(?:\.kts)?$/,
    comments: /(?<!\S)\/\/.*|(?<!\S)\/\*[^]*?\*\//g,
    entry:
      /\b(?:\w*(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only)?|[rR]untimeOnly|[aA]nnotationProcessor)|classpath|kapt|ksp)[ (]+(?:platform\()?(?:group ?[:=] ?)?(?:["'](?<group>[\w.-]+)(?::|["'], *name ?[:=] ?["'])|(?=libs\.))(?<name>[\w.-]+)(?:(?::|["'], *version ?[:=] ?["'])(?<version>[^"'\n]+))?/g,
  },
  {
    files: /\.(?:cs|fs|vb)proj$|(?:^|\/)Directory\.\w+\.props$/,
    comments: XML_COMMENTS,
    entry: /<Package(?:Reference|Version)\s(?=[^>]*?\bVersion="(?<version>[^"]*)"|)[^>]*?\bInclude="(?<name>[^"]+)"/g,
  },
];
