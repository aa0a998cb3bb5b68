// Tokens from the editor's own GitHub accounts.
import * as vscode from 'vscode';

const SCOPES = ['repo'];

/** Each provider serves one host, so no other host is ever given its token. */
export async function signIn(host: string, how: 'silently' | 'asking'): Promise<string | undefined> {
  const enterprise = vscode.workspace.getConfiguration('github-enterprise').get<string>('uri') ?? '';
  const isEnterprise = URL.canParse(enterprise) && new URL(enterprise).host === host;
  const provider = host === 'github.com' ? 'github' : isEnterprise && 'github-enterprise';
  if (!provider) return undefined;
  const options = how === 'asking' ? { createIfNone: true } : { silent: true };
  // The editor rejects if the user declines, and a public repository can be read all the same.
  const session = await vscode.authentication.getSession(provider, SCOPES, options).then(undefined, () => undefined);
  return session?.accessToken;
}
