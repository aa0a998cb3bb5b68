import { posix } from 'node:path';

const WINDOWS_ROOT = /^(?:[A-Za-z]:[\\/]|\\\\|\/\/)/;

/** Resolves a path by the rules of the system that wrote the transcript, which may not be this one. */
export function resolvePath(folder: string | null | undefined, given: string): string {
  const plain = given.startsWith('file://') ? uriToPath(given) : given;
  const isWindows = WINDOWS_ROOT.test(plain) || WINDOWS_ROOT.test(folder ?? '');
  const path = isWindows ? plain.replaceAll('\\', '/') : plain;
  if (path.startsWith('/') || WINDOWS_ROOT.test(path)) return normalizePath(path);
  return folder && !path.startsWith('~/')
    ? normalizePath(`${resolvePath(null, folder).replace(/\/$/, '')}/${path}`)
    : path;
}

function normalizePath(path: string): string {
  const share = path.startsWith('//') ? '/' : '';
  const plain = posix.normalize(path).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return share + plain.replace(/(?<=[^:])\/$/, '');
}

function uriToPath(uri: string): string {
  const rest = uri.slice('file://'.length);
  const path = rest.startsWith('/') ? rest : `//${rest}`;
  try {
    return stripSlashBeforeDrive(decodeURIComponent(path));
  } catch {
    return stripSlashBeforeDrive(path);
  }
}

export function stripSlashBeforeDrive(path: string): string {
  return path.replace(/^\/(?=[A-Za-z]:)/, '');
}
