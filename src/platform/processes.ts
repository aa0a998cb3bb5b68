// Ends a child process together with all that it started.
import { execFile, type ChildProcess } from 'node:child_process';
import path from 'node:path';

/** Options for `spawn`. In its own session a child has no terminal to prompt on, and its children can be ended with it. */
export const IN_OWN_GROUP = { detached: process.platform !== 'win32', windowsHide: true } as const;

/** Returns the full path, since Windows looks for a bare name in the working folder first. */
export function locateWindowsProgram(name: string): string {
  return path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

/** What the child has already written can still be read. */
export function killGroup(child: ChildProcess): void {
  if (child.pid === undefined) return;
  if (IN_OWN_GROUP.detached) {
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has already exited.
    }
  } else if (child.exitCode === null && child.signalCode === null) {
    const args = ['/pid', String(child.pid), '/t', '/f'];
    execFile(locateWindowsProgram('taskkill.exe'), args, { windowsHide: true }, () => child.kill());
  }
}

/** Kills the group and closes the pipes, which a helper that has left the group would hold open. */
export function abandonProcess(child: ChildProcess): void {
  killGroup(child);
  child.stdout?.destroy();
  child.stderr?.destroy();
}
