import { posix } from 'node:path';

const WINDOWS_ROOT = /^(?:[A-Za-z]:[\\/]|\\\\|\/\/)/;

/** By the rules of the system that wrote the transcript, which need not be this one. */
export function resolvePath(folder: string | null | undefined, given: string): string {
  const plain = given.startsWith('file://') ? pathOfUri(given) : given;
  const isWindows = WINDOWS_ROOT.test(plain) || WINDOWS_ROOT.test(folder ?? '');
  const path = isWindows ? plain.replaceAll('\\', '/') : plain;
  if (path.startsWith('/') || WINDOWS_ROOT.test(path)) return normalized(path);
  return folder && !path.startsWith('~/')
    ? normalized(`${resolvePath(null, folder).replace(/\/$/, '')}/${path}`)
    : path;
}

function normalized(path: string): string {
  const share = path.startsWith('//') ? '/' : '';
  const plain = posix.normalize(path).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return share + plain.replace(/(?<=[^:])\/$/, '');
}

function pathOfUri(uri: string): string {
  const rest = uri.slice('file://'.length);
  const path = rest.startsWith('/') ? rest : `//${rest}`;
  try {
    return withoutSlashBeforeDrive(decodeURIComponent(path));
  } catch {
    return withoutSlashBeforeDrive(path);
  }
}

export function withoutSlashBeforeDrive(path: string): string {
  return path.replace(/^\/(?=[A-Za-z]:)/, '');
}
