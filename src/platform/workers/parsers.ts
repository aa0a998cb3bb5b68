import path from 'node:path';
import type { Parser } from '@vscode/tree-sitter-wasm';
import type { LoadParser } from '../../core/syntax/parsers.ts';

type Runtime = typeof import('@vscode/tree-sitter-wasm');

/** The result loads tree-sitter, and each grammar, on first use. `beforeGrammars` is called in between. */
export function parserLoader(wasmDir: string, beforeGrammars?: () => void): LoadParser {
  const parsers = new Map<string, Promise<Parser>>();
  let starting: Promise<Runtime> | undefined;
  const start = async (): Promise<Runtime> => {
    const { default: runtime } = await import('@vscode/tree-sitter-wasm');
    await runtime.Parser.init({ locateFile: (file) => path.join(wasmDir, file) });
    beforeGrammars?.();
    return runtime;
  };
  const load = async (grammar: string): Promise<Parser> => {
    const { Language, Parser } = await (starting ??= start());
    return new Parser().setLanguage(await Language.load(path.join(wasmDir, `tree-sitter-${grammar}.wasm`)));
  };
  return ({ grammar }) => {
    const parser = parsers.get(grammar) ?? load(grammar);
    parsers.set(grammar, parser);
    return parser;
  };
}
