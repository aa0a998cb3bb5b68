import fs from 'node:fs';
import path from 'node:path';

/** These say how to reach the user's configuration and remotes. The rest could point git at another repository. */
const USER_SETUP = /^GIT_(?:CONFIG_(?!PARAMETERS)|ATTR_NOSYSTEM|EXEC_PATH|CEILING_|DISCOVERY_|SSH|SSL_|PROXY_|LFS_)/i;

const ALWAYS = { LC_ALL: 'C', GIT_NO_REPLACE_OBJECTS: '1', GIT_OPTIONAL_LOCKS: '0' };
const NEVER_PROMPT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

function without(env: NodeJS.ProcessEnv, unwanted: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !unwanted(name)));
}

/** For calls inside the user's repository, which follow the user's configuration. */
export function repositoryEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...without(env, (name) => /^GIT_/i.test(name) && !USER_SETUP.test(name)), ...ALWAYS, ...NEVER_PROMPT };
}

/** For the comparison, which no configuration may alter. `noFile` is a path that does not exist. */
export function neutralEnv(env: NodeJS.ProcessEnv, noFile: string): NodeJS.ProcessEnv {
  return {
    ...without(env, (name) => /^GIT_/i.test(name) && name !== 'GIT_EXEC_PATH'),
    ...ALWAYS,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_GLOBAL: noFile,
    GIT_ATTR_NOSYSTEM: '1',
  };
}

/** Git writes to the first folder and reads from all of them. */
export function objectEnv([first, ...others]: readonly string[]): NodeJS.ProcessEnv {
  const quoted = others.map((folder) => `"${folder.replace(/["\\]/g, '\\$&')}"`);
  return {
    GIT_OBJECT_DIRECTORY: first,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(process.platform === 'win32' ? ';' : ':'),
  };
}

/** Given a bare name, Windows looks first in the working folder, which is the repository under review. */
export function gitOnPath(env: NodeJS.ProcessEnv): string {
  if (process.platform !== 'win32') return 'git';
  const folders = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const usual = path.join(env.ProgramFiles ?? 'C:\\Program Files', 'Git', 'cmd', 'git.exe');
  return folders.map((folder) => path.join(folder, 'git.exe')).find((file) => fs.existsSync(file)) ?? usual;
}
