import * as vscode from 'vscode';
import type { FileStatus } from '../../../../core/diff/model.ts';
import { fromUri } from '../uris.ts';

/** The letters and colours that Source Control uses. */
const BADGES: Readonly<Record<FileStatus, readonly [letter: string, colour: string]>> = {
  added: ['A', 'added'],
  deleted: ['D', 'deleted'],
  modified: ['M', 'modified'],
  renamed: ['R', 'renamed'],
  copied: ['C', 'renamed'],
  typechange: ['T', 'modified'],
  conflicted: ['!', 'conflicting'],
};

export function registerBadges(): vscode.Disposable {
  const byStatus = new Map(Object.entries(BADGES));
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration(uri) {
      const address = fromUri(uri);
      const badge = address?.kind === 'entry' && byStatus.get(address.status);
      if (!badge) return undefined;
      return new vscode.FileDecoration(
        badge[0],
        undefined,
        new vscode.ThemeColor(`gitDecoration.${badge[1]}ResourceForeground`),
      );
    },
  });
}
