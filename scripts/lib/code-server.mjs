// Finds or installs code-server, which is VS Code's own workbench in a browser, and runs it on loopback.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import which from 'which';
import { root } from './project.mjs';

const prefix = path.join(root, '.vscode-test', 'code-server');
const entry = path.join(prefix, 'share', 'code-server', 'out', 'node', 'entry.js');
const START_TIMEOUT_MS = 60_000;

/** The command line that starts it, or undefined when neither it nor micromamba is at hand. */
export function findCodeServer() {
  const onPath = which.sync('code-server', { nothrow: true });
  if (onPath) return [onPath];
  if (!fs.existsSync(entry)) {
    const micromamba = process.platform !== 'win32' && which.sync('micromamba', { nothrow: true });
    if (!micromamba) return undefined;
    console.error('Installing code-server from conda-forge into .vscode-test');
    fs.rmSync(prefix, { recursive: true, force: true });
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'code-server>=4.104'];
    execFileSync(micromamba, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  }
  // Its own launcher splits arguments at spaces.
  return [path.join(prefix, 'bin', 'node'), entry];
}

/** Resolves to its port and a way to stop it. `profile` is a folder for its settings and extensions. */
export async function startCodeServer([program, ...launcher], { profile, vsix, env, flags }) {
  const common = [
    ...launcher,
    ...['--config', path.join(profile, 'config.yaml')],
    ...['--user-data-dir', path.join(profile, 'data'), '--extensions-dir', path.join(profile, 'extensions')],
  ];
  // Conda's launcher runs the first Node on PATH, and its extension host dies under any but the one beside it.
  const PATH = launcher.length > 0 ? env.PATH : [path.dirname(program), env.PATH].join(path.delimiter);
  const options = { env: { ...env, PATH, EXTENSIONS_GALLERY: '{}' }, stdio: ['ignore', 'pipe', 'pipe'] };
  if (vsix) execFileSync(program, [...common, '--install-extension', vsix], options);

  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-getting-started-override'];
  const server = spawn(program, [...common, '--bind-addr', '127.0.0.1:0', ...quiet, ...flags], {
    ...options,
    detached: true,
  });
  const exited = new Promise((resolve) => server.once('exit', resolve));
  const kill = () => {
    try {
      process.kill(-server.pid, 'SIGKILL');
    } catch {
      // It has already gone.
    }
  };
  process.once('exit', kill);
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await exited;
  };

  let output = '';
  const port = await new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`code-server did not start:\n${output}`));
    setTimeout(fail, START_TIMEOUT_MS).unref();
    void exited.then(fail);
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (chunk) => {
        output = (output + chunk).slice(-10_000);
        const found = /listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(output);
        if (found) resolve(Number(found[1]));
      });
    }
  });
  return { port, stop };
}
