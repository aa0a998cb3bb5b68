// Which repository a command means.
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { Refusal } from '../../../../core/common/errors.ts';
import { repositoriesFoundByEditor } from '../git-extension.ts';
import { inertLabel } from '../inert.ts';
import type { Reviews } from '../reviews.ts';
import { fromUri } from '../uris.ts';

const uri = z.custom<vscode.Uri>((value) => value instanceof vscode.Uri);
/** What Source Control's menus pass: a repository, or one of its groups. */
const repositorySchema = z.object({ rootUri: uri });
const groupSchema = z.object({ resourceStates: z.array(z.object({ resourceUri: uri })) });

/** Undefined when the user was asked and chose none. */
export async function repositoryFor(argument: unknown, reviews: Reviews): Promise<string | undefined> {
  const named = uri.safeParse(argument).data ?? repositorySchema.safeParse(argument).data?.rootUri;
  if (named?.scheme === 'file') return named.fsPath;

  const found = await repositoriesFoundByEditor();
  const folders = vscode.workspace.workspaceFolders?.filter((folder) => folder.uri.scheme === 'file') ?? [];
  const roots = found.length > 0 ? found : folders.map((folder) => folder.uri.fsPath);
  const inGroup = groupSchema.safeParse(argument).data?.resourceStates[0]?.resourceUri;
  const active = vscode.window.activeTextEditor?.document.uri;
  const beingRead = active && reviews.ifLoaded(fromUri(active)?.review ?? '')?.folder;
  const implied = (inGroup && rootHolding(inGroup, roots)) ?? beingRead ?? (active && rootHolding(active, roots));
  if (implied) return implied;

  if (roots.length === 0)
    throw new Refusal('invalid_request', 'No folder is open. Open a git repository, or abridge a patch file.');
  // Submodules and nested worktrees do not make the opened repository ambiguous.
  const opened = roots.filter((root) => folders.some((folder) => isInside(root, folder.uri.fsPath)));
  if (roots.length === 1 || (opened.length === 1 && folders.length === 1)) return opened[0] ?? roots[0];
  const items = roots.map((root) => ({ label: inertLabel(path.basename(root)), description: inertLabel(root), root }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which repository?' }))?.root;
}

function rootHolding(file: vscode.Uri, roots: readonly string[]): string | undefined {
  if (file.scheme !== 'file') return undefined;
  const holding = roots.filter((root) => isInside(root, path.dirname(file.fsPath)));
  return holding.sort((a, b) => b.length - a.length)[0];
}

function isInside(root: string, folder: string): boolean {
  const relative = path.relative(root, folder);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}
