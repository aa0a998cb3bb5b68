// Finds the changed file that an import means. No build settings are read, so this goes by how paths end.
import { groupBy } from '../../common/collections.ts';
import { detectLanguage } from '../../languages/index.ts';
import { folderName, modulePath } from '../../languages/paths.ts';

/** Stands for a root of the project's own. */
const ROOT_ALIAS = /^(?:[@~#$]\/?|(?:crate|self|super)\/)+/;
const MAX_SEGMENTS = 8;

export class Modules {
  private readonly byModule: ReadonlyMap<string, readonly string[]>;
  private byEnding: ReadonlyMap<string, readonly { readonly path: string }[]> | undefined;
  private readonly folders: ReadonlySet<string>;

  constructor(private readonly paths: readonly string[]) {
    this.byModule = groupBy(paths, modulePath);
    this.folders = new Set(paths.map(folderName));
  }

  /** `module` is a binding's: a name with an optional `#member`, or a statement that quotes a path. */
  findFile(module: string, importer: string): string | undefined {
    const { paths: style, ofFolders } = detectLanguage(importer)?.imports ?? {};
    if (ofFolders) return undefined;
    const quoted = /['"<]([^'">]+)['">]/.exec(module)?.[1];
    const [name = '', member] = (quoted ?? module).split(/(?<=.)#/);
    if (/^\.\.?(?:\/|$)/.test(name) && style !== 'dots') return this.findRelative(importer, name);
    if (quoted) return this.findRelative(importer, name) ?? this.findByEnding(name);
    if (style === 'slashes') return name.includes('/') ? this.findByEnding(name.replace(ROOT_ALIAS, '')) : undefined;

    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    const parts = [...name.slice(dots).split(/\.|::|\\/), member ?? ''].filter(Boolean);
    const find = (path: string): string | undefined => {
      if (dots > 0) return this.findRelative(importer, '../'.repeat(dots - 1) + path);
      if (path.includes('/')) return this.findByEnding(path.replace(ROOT_ALIAS, ''));
      return this.findRelative('', path) ?? this.findRelative('', `src/${path}`);
    };
    // The last part is either a module or something in one.
    return find(parts.join('/')) ?? find(parts.slice(0, -1).join('/'));
  }

  /** For a language that imports a whole folder, under a prefix that names the project. */
  findFolder(module: string): string | undefined {
    return module.includes('.') ? listEndings(module).findLast((ending) => this.folders.has(ending)) : undefined;
  }

  private findRelative(importer: string, relative: string): string | undefined {
    return this.byModule.get(modulePath(joinPath(importer, relative).filter(Boolean).join('/')))?.[0];
  }

  private findByEnding(module: string): string | undefined {
    this.byEnding ??= groupBy(
      [...new Set(this.paths)].flatMap((path) => listEndings(modulePath(path)).map((end) => ({ end, path }))),
      ({ end }) => end,
    );
    const found = this.byEnding.get(modulePath(module));
    return found?.length === 1 ? found[0]?.path : undefined;
  }
}

/** Turns a relative module into a path from the repository's root. Any other stays as it is. */
export function resolveModule(module: string, importer: string): string {
  return /^\.\.?\//.test(module) ? `/${joinPath(importer, module).join('/')}` : module;
}

function joinPath(importer: string, relative: string): string[] {
  const parts = importer.split('/').slice(0, -1);
  for (const part of relative.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return parts;
}

/** The shortest comes first. */
function listEndings(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(-MAX_SEGMENTS).map((_, index) => parts.slice(-index - 1).join('/'));
}
