// Comments that are with an agent, and its replies on their way into their threads.
import * as vscode from 'vscode';
import * as z from 'zod';
import { errorMessage } from '../../../core/common/errors.ts';
import type { Hosts } from '../../abridge/vscode/hosts.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { Reviews } from '../../abridge/vscode/reviews.ts';
import { MAX_COMMENT_LENGTH } from '../../review/comments.ts';
import type { Sync } from '../../review/vscode/sync.ts';
import type { MessageView } from '../byoa/app.ts';
import { replyFor } from '../handoff-text.ts';
import { openHandoff } from '../handoff.ts';
import { describeCutShort, describeHost } from '../text.ts';
import type { AgentLink } from './link.ts';

const errandSchema = z.object({ handoff: z.string(), folder: z.string().nullable(), threads: z.array(z.string()) });
/** What a message is about. It is kept with the message and never sent. */
export type Errand = z.infer<typeof errandSchema>;

export interface Delivery {
  readonly message: MessageView;
  readonly errand: Errand;
}

export class Deliveries {
  private readonly storing = new Map<string, Promise<void>>();

  readonly onDidChange: vscode.Event<void>;

  constructor(
    private readonly link: AgentLink,
    private readonly reviews: Reviews,
    private readonly hosts: Hosts,
    private readonly sync: Sync,
  ) {
    this.onDidChange = link.onDidChange;
  }

  register(): vscode.Disposable {
    return this.link.onDidChange(() => this.storeReplies());
  }

  /** Oldest first. */
  of(thread: string): Delivery[] {
    return this.all().filter(({ errand }) => errand.threads.includes(thread));
  }

  /** Every reply that has ended is then in its thread, or has been reported. */
  async stored(): Promise<void> {
    await Promise.all(this.storing.values());
  }

  private all(): Delivery[] {
    return (this.link.app?.messages() ?? []).flatMap((message) => {
      const errand = errandSchema.safeParse(message.context).data;
      return errand ? { message, errand } : [];
    });
  }

  /** A reply that cannot be stored stays with its message, in view, and is tried again when the window reloads. */
  private storeReplies(): void {
    for (const { message, errand } of this.all()) {
      if (!message.ending || this.storing.has(message.id)) continue;
      // An ending with no words stays in view until it is dismissed, unless the person asked for it.
      if (message.reply.trim() === '' && message.ending.reason !== 'stopped') continue;
      const storing = this.store(message, errand).catch(
        (error: unknown) =>
          void vscode.window.showErrorMessage(
            inertLabel(`The agent's reply could not be saved. ${errorMessage(error)}`),
          ),
      );
      this.storing.set(message.id, storing);
    }
  }

  private async store(message: MessageView, { handoff, folder, threads }: Errand): Promise<void> {
    const { current } = this.reviews;
    const { notebook } = current?.state.threads.some(({ id }) => threads.includes(id))
      ? current
      : await openHandoff(handoff, { folder }, this.hosts.for(folder));
    const writer = { agent: describeHost(message.host), cutShort: describeCutShort(message) };
    for (const thread of threads) {
      const parts = replyFor(thread, threads, message).match(
        new RegExp(`\\S.{0,${MAX_COMMENT_LENGTH / 2 - 1}}`, 'gsu'),
      );
      for (const [index, part] of (parts ?? []).entries()) {
        await notebook.reply(thread, part, writer, index > 0 ? `${message.id}-${index}` : message.id);
      }
    }
    if (this.reviews.current) await this.sync.now(this.reviews.current);
    await this.link.app?.dismiss(message.id);
    this.storing.delete(message.id);
  }
}
