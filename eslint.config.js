import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of src/ that each may import. docs/architecture.md says why. */
const MAY_IMPORT = {
  diff: [],
  store: [],
  secrets: ['diff'],
  syntax: ['diff'],
  inventory: ['diff', 'syntax'],
  compiler: ['diff', 'syntax', 'inventory'],
  rules: ['secrets', 'diff', 'syntax', 'inventory', 'compiler'],
  snapshot: ['diff', 'store'],
  review: ['diff', 'inventory', 'compiler', 'rules', 'snapshot', 'store'],
  provenance: ['secrets', 'diff', 'syntax', 'inventory', 'snapshot', 'store'],
  models: [],
  engine: ['secrets', 'diff', 'syntax', 'inventory', 'compiler', 'rules', 'snapshot', 'store', 'models'],
  audit: ['secrets', 'diff', 'syntax', 'inventory', 'compiler', 'rules', 'snapshot', 'store', 'models', 'engine'],
  operations: [
    'secrets',
    'audit',
    'diff',
    'syntax',
    'inventory',
    'compiler',
    'rules',
    'snapshot',
    'store',
    'models',
    'engine',
    'review',
    'provenance',
  ],
  view: [
    'secrets',
    'audit',
    'provenance',
    'diff',
    'inventory',
    'compiler',
    'rules',
    'snapshot',
    'models',
    'engine',
    'review',
    'operations',
  ],
  agents: ['diff', 'compiler', 'rules', 'snapshot', 'store', 'operations', 'view'],
  cli: [
    'audit',
    'provenance',
    'agents',
    'diff',
    'compiler',
    'rules',
    'snapshot',
    'models',
    'engine',
    'review',
    'operations',
    'view',
  ],
  extension: [
    'audit',
    'provenance',
    'agents',
    'diff',
    'syntax',
    'inventory',
    'compiler',
    'rules',
    'snapshot',
    'models',
    'engine',
    'review',
    'operations',
    'view',
  ],
};
const WITHOUT_IO = ['diff', 'secrets', 'inventory', 'compiler', 'rules', 'view'];

function importRules([folder, allowed]) {
  const others = Object.keys(MAY_IMPORT).filter((other) => other !== folder && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${others.join('|')})/`,
      message: `src/${folder} may import: ${allowed.join(', ') || 'no other folder'}.`,
    },
    folder !== 'extension' && { regex: '^vscode$', message: 'Only src/extension knows the editor.' },
    folder !== 'snapshot' && { regex: '^simple-git$', message: 'Only src/snapshot calls git.' },
    folder !== 'models' && { regex: '^(@anthropic-ai/|openai)', message: 'Only src/models knows a protocol.' },
    folder !== 'agents' && { regex: '^@modelcontextprotocol/', message: 'Only src/agents knows MCP.' },
    WITHOUT_IO.includes(folder) && { regex: '^node:(?!buffer$)', message: `src/${folder} does no I/O.` },
  ];
  return {
    files: [`src/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: patterns.filter(Boolean) }] },
  };
}

export default defineConfig(
  { ignores: ['dist/', '.vscode-test/', 'test-results/', 'test/fixtures/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    files: ['src/**', 'webview/**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
    },
  },
  // typescript-eslint leaves undefined names to tsc, which reads only the source.
  { files: ['{bench,scripts,test}/**'], rules: { 'no-undef': 'error' } },
  { files: ['test/**'], languageOptions: { globals: { ...globals.mocha, getComputedStyle: 'readonly' } } },
  Object.entries(MAY_IMPORT).map(importRules),
  {
    files: ['webview/**/*.{ts,tsx}'],
    ignores: ['webview/controls.tsx'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: 'webview-ui-toolkit|/src/(?!view/\\w+-messages)', message: 'The webview only renders messages.' },
          ],
        },
      ],
    },
  },
);
