// Which changed file an import means. No build settings are read, so this goes by how paths end.
import { groupBy } from '../../common/collections.ts';
import { folderOf } from '../../languages/paths.ts';

const EXTENSION = /(?:\.d)?\.(?:[cm]?[jt]sx?|pyi?|rs|rb|java|kt|scala|php|cs|dart|lua)$/;
const FOLDER_ENTRY = /\/(?:index|__init__|mod)$/;
/** What stands for a root of the project's own. */
const ROOT_ALIAS = /^(?:[@~#$]\/?|(?:crate|self|super)\/)+/;
const MAX_SEGMENTS = 8;

export class Modules {
  private readonly byModule: ReadonlyMap<string, readonly string[]>;
  private readonly byEnding = new Map<string, string[]>();
  private readonly folders: ReadonlySet<string>;

  constructor(paths: readonly string[]) {
    this.byModule = groupBy(paths, moduleAt);
    this.folders = new Set(paths.map(folderOf));
    for (const path of new Set(paths)) {
      for (const ending of endingsOf(moduleAt(path))) {
        if (!this.byEnding.get(ending)?.push(path)) this.byEnding.set(ending, [path]);
      }
    }
  }

  /** `module` is a binding's: a name with an optional `#member`, or a statement that quotes a path. */
  fileOf(module: string, importer: string): string | undefined {
    const quoted = /['"<]([^'">]+)['">]/.exec(module)?.[1];
    const [name = '', member] = (quoted ?? module).split(/(?<=.)#/);
    if (/^\.\.?(?:\/|$)/.test(name) && !/\.pyi?$/.test(importer)) return this.at(importer, name);
    if (quoted) return this.at(importer, name) ?? this.endingIn(name);
    if (/\.[cm]?[jt]sx?$/.test(importer))
      return name.includes('/') ? this.endingIn(name.replace(ROOT_ALIAS, '')) : undefined;

    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    const parts = [...name.slice(dots).split(/\.|::|\\/), member ?? ''].filter(Boolean);
    // The last part is either a module or something in one.
    for (const path of [parts, parts.slice(0, -1)].map((some) => some.join('/'))) {
      const local = path.replace(ROOT_ALIAS, '');
      const found =
        dots > 0
          ? this.at(importer, '../'.repeat(dots - 1) + path)
          : path.includes('/')
            ? this.endingIn(local)
            : (this.at('', path) ?? this.at('', `src/${path}`));
      if (found !== undefined) return found;
    }
    return undefined;
  }

  /** For a language that imports a whole folder, under a prefix that names the project. */
  folderOf(module: string): string | undefined {
    return module.includes('.') ? endingsOf(module).findLast((ending) => this.folders.has(ending)) : undefined;
  }

  private at(importer: string, relative: string): string | undefined {
    const parts = importer.split('/').slice(0, -1);
    for (const part of relative.split('/')) {
      if (part === '..') parts.pop();
      else if (part !== '.' && part !== '') parts.push(part);
    }
    return this.byModule.get(moduleAt(parts.join('/')))?.[0];
  }

  private endingIn(module: string): string | undefined {
    const paths = this.byEnding.get(moduleAt(module));
    return paths?.length === 1 ? paths[0] : undefined;
  }
}

function moduleAt(path: string): string {
  return path.replace(EXTENSION, '').replace(FOLDER_ENTRY, '');
}

/** The shortest first. */
function endingsOf(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(-MAX_SEGMENTS).map((_, index) => parts.slice(-index - 1).join('/'));
}
