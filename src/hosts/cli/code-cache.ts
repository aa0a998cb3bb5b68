// Loads a bundle with the bytecode that the build left beside it, which spares V8 parsing it at every start.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';

export interface Bundle {
  readonly exports: unknown;
  readonly usedCache: boolean;
  /** Stores the bytecode of all that has run so far. */
  saveCache(): void;
}

const SEAL_BYTES = 32;

/** The bundle cannot use `import()`, which a script has no loader for. */
export function loadBundle(file: string): Bundle {
  const source = fs.readFileSync(file);
  const cacheFile = `${file}.cache`;
  const cachedData = readCache(cacheFile, source);
  const wrapped = `(function (exports, require, module, __filename, __dirname) {${source.toString()}\n})`;
  const script = new Script(wrapped, { filename: file, cachedData });
  const module = { exports: {} };
  const evaluate = script.runInThisContext() as (...scope: unknown[]) => void;
  evaluate(module.exports, createRequire(file), module, file, path.dirname(file));
  return {
    exports: module.exports,
    usedCache: cachedData !== undefined && !script.cachedDataRejected,
    saveCache() {
      const bytecode = script.createCachedData();
      fs.writeFileSync(cacheFile, Buffer.concat([sealOf(source, bytecode), bytecode]));
    },
  };
}

function readCache(cacheFile: string, source: Buffer): Buffer | undefined {
  try {
    const stored = fs.readFileSync(cacheFile);
    const bytecode = stored.subarray(SEAL_BYTES);
    return sealOf(source, bytecode).equals(stored.subarray(0, SEAL_BYTES)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

/** V8 checks only the source's length, and would run damaged bytecode or that of a differently patched V8. */
function sealOf(source: Buffer, bytecode: Buffer): Buffer {
  const runtime = [process.version, process.versions.v8, process.platform, process.arch].join(' ');
  return createHash('sha256').update(runtime).update(source).update(bytecode).digest();
}
