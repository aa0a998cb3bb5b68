import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { refuse } from '../../../../core/common/errors.ts';
import { containsPath, listLocalFolders, listRepositories } from '../workbench/git.ts';
import { inertLabel } from '../workbench/inert.ts';
import { pickOne } from '../workbench/window.ts';
import type { Reviews } from './reviews.ts';

const uriSchema = z.custom<vscode.Uri>((value) => value instanceof vscode.Uri);
/** Source Control's menus pass a repository, or one of its groups. */
const repositorySchema = z.object({ rootUri: uriSchema });
const groupSchema = z.object({ resourceStates: z.array(z.object({ resourceUri: uriSchema })) });

/** Returns the repository that a command means, or undefined if the user was asked and chose none. */
export async function chooseRepository(reviews: Reviews, argument?: unknown): Promise<string | undefined> {
  const named = uriSchema.safeParse(argument).data ?? repositorySchema.safeParse(argument).data?.rootUri;
  if (named?.scheme === 'file') return named.fsPath;

  const found = await listRepositories();
  const folders = listLocalFolders();
  const roots = found.length > 0 ? found : folders;
  const inGroup = groupSchema.safeParse(argument).data?.resourceStates[0]?.resourceUri;
  const active = vscode.window.activeTextEditor?.document.uri;
  const implied = findRoot(inGroup, roots) ?? (active && reviews.findByUri(active)?.folder) ?? findRoot(active, roots);
  if (implied) return implied;

  if (roots.length === 0) refuse('No folder is open. Open a git repository, or abridge a patch file.');
  // Submodules and nested worktrees do not make the opened repository ambiguous.
  const opened = roots.filter((root) => folders.some((folder) => containsPath(root, folder)));
  if (opened.length === 1 && folders.length === 1) return opened[0];
  return pickOne(roots, { placeHolder: 'Which repository?' }, (root) => ({
    label: inertLabel(path.basename(root)),
    description: inertLabel(root),
  }));
}

/** Returns the innermost root that holds the file. */
function findRoot(file: vscode.Uri | undefined, roots: readonly string[]): string | undefined {
  if (file?.scheme !== 'file') return undefined;
  return roots.filter((root) => containsPath(root, path.dirname(file.fsPath))).sort((a, b) => b.length - a.length)[0];
}
