// The boundaries between the folders of src/. docs/architecture.md says what each one is for.

/** Each of these may import only those before it. */
const LAYERS = [
  ...['common', 'diff', 'languages', 'secrets', 'plan', 'reading', 'syntax', 'formats', 'fold'].map(
    (name) => `core/${name}/`,
  ),
  'platform/',
  ...['snapshot', 'reading', 'review', 'pull-request', 'refine', 'abridge', 'agents', 'provenance', 'audit'].map(
    (name) => `features/${name}/`,
  ),
];
const CLI = '^src/(?:features/[^/]+|hosts)/cli/';
const EDITOR = '^src/(?:features/[^/]+|hosts)/vscode/';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const onlyIn = (path, packages) =>
  forbid('package-has-one-home', { pathNot: path }, { path: `^node_modules/(?:${packages})/` });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    ...LAYERS.slice(0, -1).map((layer, index) =>
      forbid(
        'layers-point-down',
        { path: `^src/${layer}`, pathNot: [CLI, EDITOR] },
        { path: `^src/(?:${LAYERS.slice(index + 1).join('|')})` },
      ),
    ),
    forbid('hosts-only-compose', { pathNot: '^src/hosts/' }, { path: '^src/hosts/' }),
    forbid('only-the-command-knows-the-terminal', { pathNot: CLI }, { path: CLI }),
    forbid('only-editor-parts-know-the-editor', { pathNot: EDITOR }, { path: [EDITOR, '^vscode$', '@types/vscode/'] }),
    forbid(
      'core-does-no-io',
      { path: '^src/core/' },
      { dependencyTypes: ['core'], pathNot: '^(?:node:)?(?:buffer|crypto|timers/promises)$' },
    ),
    forbid('webview-only-renders-messages', { path: '^webview/' }, { path: '^src/', pathNot: 'messages\\.ts$' }),
    onlyIn('^src/platform/git/', 'simple-git'),
    onlyIn('^src/platform/llm/', '@anthropic-ai|openai'),
    onlyIn('^src/platform/forge/', '@octokit'),
    onlyIn('^src/features/agents/', '@modelcontextprotocol'),
    onlyIn('^webview/controls', '@vscode/webview-ui-toolkit'),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    preserveSymlinks: true,
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
