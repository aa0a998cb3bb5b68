// Finds a program where the change under review cannot have put one.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { foldersUpToRoot } from '../../reading/exclusions.ts';

const ENDINGS = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];

/** PATH without relative entries, the working folder, or its checkout, whose node_modules/.bin npx puts first. */
export function trustedPath(env: NodeJS.ProcessEnv, workingFolder: string | undefined): string[] {
  const folders = (env.PATH ?? env.Path ?? '')
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => path.isAbsolute(folder));
  if (workingFolder === undefined) return folders;
  const here = real(workingFolder);
  const top = foldersUpToRoot(here).at(-1) ?? here;
  // A top that holds the home folder is no project's, and agents are installed below it.
  const isProject = !holds(top, real(env.HOME ?? os.homedir()));
  return folders.filter((folder) => real(folder) !== here && !(isProject && holds(top, real(folder))));
}

export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders.flatMap((folder) => ENDINGS.map((ending) => path.join(folder, name + ending))).find(canRun);
}

function canRun(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

function real(folder: string): string {
  try {
    return fs.realpathSync.native(folder);
  } catch {
    return folder;
  }
}

function holds(folder: string, other: string): boolean {
  const relative = path.relative(folder, other);
  return !path.isAbsolute(relative) && relative.split(path.sep)[0] !== '..';
}
