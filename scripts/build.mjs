// Bundles everything into dist/, so that neither the extension nor the command needs node_modules.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { tsImport } from 'tsx/esm/api';
import { noticesFor } from './notices.mjs';
import { readingGrammar } from './reading-grammar.mjs';

const watch = process.argv.includes('--watch');
const root = path.join(import.meta.dirname, '..');
const dist = path.join(root, 'dist');

const { LANGUAGES } = await tsImport('../src/core/languages/index.ts', import.meta.url);
const { FORMATS } = await tsImport('../src/core/formats/index.ts', import.meta.url);

const shared = {
  absWorkingDir: root,
  bundle: true,
  metafile: true,
  minify: !watch,

  logLevel: watch ? 'info' : 'warning',
};
// jsonc-parser's default build hides its requires from bundlers.
const alias = { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' };
const forNode = { ...shared, alias, platform: 'node', target: 'node20', format: 'cjs', external: ['vscode'] };

/**
 * Each large library is a file of its own, which is read only when it is first imported. The adapters stay in
 * the main bundles, because a second copy of an error class would fail `instanceof`.
 * Tree-sitter must be one too: it declares a `require` of its own, which its `import()` must not be turned into.
 */
const CHUNKS = {
  'anthropic-sdk.cjs': ['@anthropic-ai/sdk'],
  'tree-sitter.cjs': ['@vscode/tree-sitter-wasm'],
  'markdown.cjs': ['markdown-it'],
  'encodings.cjs': ['iconv-lite'],
  'openai-sdk.cjs': ['openai'],
  'mcp-sdk.cjs': ['@modelcontextprotocol/server', '@modelcontextprotocol/server/stdio'],
};
/** Importing a chunk gives all that it exports as the default, and markdown-it has only a default. */
const reexport = (name) =>
  name === 'markdown-it' ? `module.exports = require('${name}');` : `export * from '${name}';`;
const requireChunks = {
  name: 'require-chunks',
  setup(build) {
    for (const [chunk, names] of Object.entries(CHUNKS)) {
      build.onResolve({ filter: new RegExp(`^(${names.join('|')})$`) }, () => ({ path: `./${chunk}`, external: true }));
    }
  },
};

/** What one build has worked out and stored, only the same build may use. */
async function buildId() {
  const hash = createHash('sha256').update(await fs.readFile(path.join(root, 'package-lock.json')));
  for (const name of (await fs.readdir(path.join(root, 'src'), { recursive: true })).sort())
    if (name.endsWith('.ts')) hash.update(name).update(await fs.readFile(path.join(root, 'src', name)));
  return hash.digest('hex');
}

const define = watch ? {} : { ABRIDGE_BUILD: JSON.stringify(await buildId()) };
const ours = { ...forNode, define, sourcemap: true, plugins: [requireChunks] };

const bundles = [
  { ...ours, entryPoints: ['src/hosts/cli/main.ts'], outfile: 'dist/cli.cjs', banner: { js: '#!/usr/bin/env node' } },
  {
    ...ours,
    entryPoints: ['src/hosts/cli/run.ts'],
    outfile: 'dist/command.cjs',
    supported: { 'dynamic-import': false },
  },
  { ...ours, entryPoints: ['src/hosts/vscode/main.ts'], outfile: 'dist/extension.cjs' },
  { ...ours, entryPoints: ['src/hosts/vscode/product.ts'], outfile: 'dist/product.cjs' },
  // `import()` would start Node's module loader, and have it read all of tree-sitter for its exports.
  {
    ...ours,
    entryPoints: ['src/platform/workers/worker.ts'],
    outfile: 'dist/worker.cjs',
    supported: { 'dynamic-import': false },
  },
  { ...ours, entryPoints: ['src/features/provenance/vscode/worker.ts'], outfile: 'dist/trace-worker.cjs' },
  ...Object.entries(CHUNKS).map(([chunk, names]) => ({
    ...forNode,
    stdin: { contents: names.map(reexport).join('\n'), resolveDir: root },
    outfile: `dist/${chunk}`,
  })),
  {
    ...shared,
    entryPoints: ['webview/main.tsx'],
    outfile: 'dist/panel.js',
    sourcemap: watch,
    target: 'es2022',
    format: 'iife',
  },
];

async function copyAssets() {
  const { resolve } = createRequire(import.meta.url);
  const wasmDir = path.dirname(resolve('@vscode/tree-sitter-wasm'));
  await fs.mkdir(path.join(dist, 'wasm'), { recursive: true });
  await fs.copyFile(path.join(wasmDir, 'tree-sitter.wasm'), path.join(dist, 'wasm', 'tree-sitter.wasm'));
  // The other grammars come from a collection, because their own packages have native install scripts.
  const own = await fs.readdir(wasmDir);
  for (const grammar of new Set([...LANGUAGES, ...FORMATS].map((each) => each.grammar))) {
    const name = `tree-sitter-${grammar}.wasm`;
    const file = own.includes(name) ? path.join(wasmDir, name) : resolve(`tree-sitter-wasm/${grammar}/${name}`);
    await fs.copyFile(file, path.join(dist, 'wasm', name));
  }
  await fs.writeFile(path.join(dist, 'reading.tmLanguage.json'), JSON.stringify(readingGrammar));
}

async function writeCodeCache() {
  const { outputFiles } = await esbuild.build({
    ...forNode,
    entryPoints: ['scripts/write-code-cache.ts'],
    write: false,
  });
  const env = { ...process.env, NODE_OPTIONS: '' };
  execFileSync(process.execPath, ['-'], { cwd: root, env, input: outputFiles[0].text });
}

async function writeVsix() {
  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({ cwd: root, dependencies: false, allowMissingRepository: true, rewriteRelativeLinks: false });
}

await fs.rm(dist, { recursive: true, force: true });
await copyAssets();
const built = await Promise.all(bundles.map((options) => esbuild.build(options)));
const inputs = built.flatMap(({ metafile }) => Object.keys(metafile.inputs));
await fs.writeFile(path.join(dist, 'THIRD-PARTY-NOTICES.txt'), noticesFor(inputs));
// The bytecode comes after the .vsix, since an editor has its own Node and could not use it.
if (process.argv.includes('--vsix')) await writeVsix();
await writeCodeCache();
if (watch) {
  for (const options of bundles) await (await esbuild.context(options)).watch();
  console.log('Watching for changes');
}
