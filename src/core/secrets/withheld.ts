// Decides which files a model is never sent and can never read.
import { groupBy } from '../common/collections.ts';
import { globMatcher } from '../common/globs.ts';
import { fileRows, sidePath, SIDES, type DiffFile, type Sources } from '../diff/model.ts';
import { detectLanguage } from '../languages/index.ts';

export interface Withheld {
  readonly path: string;
  readonly why: string;
}

const SECRET_FILES = [
  ...['.env', '.env.*', '*.env', '.envrc', '.dev.vars', '*.tfvars', '*.tfvars.json', '*.tfstate', '*.tfstate.*'],
  ...['*.pem', '*.key', '*.p8', '*.p12', '*.pfx', '*.jks', '*.keystore', '*.ppk', '*.kdbx', '*.gpg', '*.ovpn'],
  ...['id_rsa*', 'id_dsa*', 'id_ecdsa*', 'id_ed25519*', '.ssh', '.gnupg', '.aws', '.azure', '.kube', 'kubeconfig'],
  ...['.netrc', '_netrc', '.npmrc', '.yarnrc.yml', '.pypirc', '.pgpass', '.my.cnf', '.htpasswd', '.git-credentials'],
  ...['.dockercfg', '**/.docker/config.json', '.s3cfg', '.boto', '.vault-token', 'wp-config.php', 'auth.json'],
  ...['.secrets', '*.secret', '*.secrets', 'client_secret*.json', '*service[-_]account*.json', '*.kubeconfig'],
  ...['.env[-_]*', '.flaskenv', '.credentials', 'secrets.{py,rb,php,sh}', '{local,secret}_settings.py'],
  '{,*[._-]}{secret,secrets,credentials}{,.*}.{json,yml,yaml,toml,ini,txt,xml,properties,conf,cfg,csv,enc}',
];
/** The globs are compiled on first use, since most commands never need them. */
let secretMatchers: ((path: string) => boolean)[] | undefined;
/** A folder of these names is as often source code, so only what is not code in it counts. */
const SECRET_NAME = /(?:^|\/)(?:secrets?|credentials)(?:$|\/)/;
const COPY_ENDING = /(?:~|\.(?:bak|backup|old|orig|save|swp|tmp|copy|\d+))+$/;
/** A hunk may hold only the end of a private key. */
const PRIVATE_KEY = /-----(?:BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY|PuTTY-User-Key-File-/;
const HOLDS_KEY = 'holds a private key';
const HOLDS_SECRETS = 'usually holds secrets';

/** Says why a path may not be read, if it may not. */
export type PathGuard = Pick<Exclusions, 'whyNot' | 'whyNothingAt'>;

export class Exclusions {
  /** The changed files that are held back. */
  readonly files: readonly Withheld[];
  private readonly globs: readonly { glob: string; matches: (path: string) => boolean }[];
  private readonly changed = new Map<string, string>();

  constructor(globs: readonly string[], files: readonly DiffFile[], sources: Sources) {
    this.globs = globs.map((glob) => ({ glob, matches: compileGlob(glob) }));
    const namesOf = (file: DiffFile): string[] => SIDES.map((side) => sidePath(file, side));
    const byName = groupBy(
      files.flatMap((file) => namesOf(file).map((name) => ({ name, file }))),
      ({ name }) => name,
    );
    const reasons = new Map<DiffFile, string>();
    for (const file of files) {
      const why =
        namesOf(file)
          .map((name) => this.whyNot(name))
          .find(Boolean) ??
        (hasKey(file, sources) && HOLDS_KEY);
      if (why) reasons.set(file, why);
    }
    // Every name that a file has had, so that no rename lets it out, even in a series of patches.
    for (const [file, why] of reasons) {
      for (const name of namesOf(file).filter((each) => !this.changed.has(each))) {
        this.changed.set(name, why);
        for (const other of byName.get(name) ?? []) if (!reasons.has(other.file)) reasons.set(other.file, why);
      }
    }
    this.files = [...new Set(files.map(({ path }) => path))].flatMap((path) => {
      const why = this.changed.get(path);
      return why ? { path, why } : [];
    });
  }

  /** Returns the globs that match none of the paths. */
  static unmatched(globs: readonly string[], paths: readonly string[]): string[] {
    return globs.filter((glob) => !paths.map(comparable).some(compileGlob(glob)));
  }

  whyNot(path: string, content?: string): string | undefined {
    return (
      this.whyNothingAt(path) ??
      (SECRET_NAME.test(comparable(path)) && !detectLanguage(path) ? HOLDS_SECRETS : this.changed.get(path)) ??
      (content && PRIVATE_KEY.test(content) ? HOLDS_KEY : undefined)
    );
  }

  /** Says whether a path is withheld with all below it, be it a file, a folder or absent. */
  whyNothingAt(path: string): string | undefined {
    const plain = comparable(path);
    const excluded = this.globs.find(({ matches }) => matches(plain));
    if (excluded) return `excluded by ${excluded.glob}`;
    secretMatchers ??= SECRET_FILES.map(globMatcher);
    return secretMatchers.some((matches) => matches(plain) || matches(plain.replace(COPY_ENDING, '')))
      ? HOLDS_SECRETS
      : undefined;
  }
}

/**
 * A glob matches from any folder, since it may be meant from a subfolder and a patch may start anywhere. It also matches
 * as a plain path, since a backslash in a name is an escape to a glob.
 */
function compileGlob(glob: string): (path: string) => boolean {
  const matches = globMatcher(`**/${comparable(glob)}`);
  const literal = `/${comparable(glob)}/`;
  return (path) => matches(path) || `/${path}/`.includes(literal);
}

/** Many file systems ignore case, and how an accent is composed. */
function folded(text: string): string {
  return text.normalize('NFC').toLowerCase();
}

/** A patch may name ../old/.env, and no glob matches across such dots. */
function comparable(path: string): string {
  return folded(path)
    .split('/')
    .filter((part) => !/^\.{0,2}$/.test(part))
    .join('/');
}

function hasKey(file: DiffFile, sources: Sources): boolean {
  const blobs = SIDES.flatMap((side) => sources.get(file[side].blob ?? '') ?? []);
  return (
    fileRows(file).some(({ text }) => PRIVATE_KEY.test(text)) ||
    blobs.some((blob) => PRIVATE_KEY.test(Buffer.from(blob).toString('latin1')))
  );
}
