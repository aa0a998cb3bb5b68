// What the tools may reach from this window: its own repositories, less what is never sent.
import { foldersOfWindow } from '../../abridge/vscode/git-extension.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { neverSent } from '../../refine/vscode/settings.ts';
import type { ToolHost } from '../tools/tool-host.ts';

export class ToolHosts {
  constructor(
    private readonly hosts: Hosts,
    private readonly reviews: Reviews,
  ) {}

  for(agent: string, signal: AbortSignal): ToolHost {
    return {
      agent,
      folders: () => this.folders(),
      hostFor: (folder) => ({ ...this.hosts.for(folder), signal }),
      neverSend: neverSent,
    };
  }

  /** The one under review comes first. */
  private async folders(): Promise<string[]> {
    return [...new Set([this.reviews.current?.folder ?? [], await foldersOfWindow()].flat())];
  }
}
