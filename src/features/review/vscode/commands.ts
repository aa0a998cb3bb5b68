// The commands that carry a review along: marks, moving about, refreshing and comments.
import { Refusal } from '../../../core/common/errors.ts';
import type { CommandParts, Handler } from '../../../hosts/vscode/commands.ts';
import { searchChange } from '../../abridge/vscode/commands/search.ts';
import { positionOf, reviewInView } from '../../abridge/vscode/commands/target.ts';
import { exportComments, exportHtml } from './export.ts';
import type { Position } from './marking.ts';
import { refresh } from './refresh.ts';
import { anchorOf, nextUnread, stopsOnShow } from './stops.ts';

export function reviewingHandlers({
  reviews,
  editors,
  runner,
  hosts,
  marking,
  comments,
}: CommandParts): Record<string, Handler> {
  const inTurn =
    (act: (position: Position) => Promise<void>): Handler =>
    (argument) =>
      editors.inTurn(async () => act(await positionOf(argument, reviews, editors)));

  const toggleSince = async (): Promise<void> => {
    const review = reviewInView(reviews, editors);
    if (review.narrowed) return editors.narrow(review, undefined);
    if (!review.earlierLook) {
      throw new Refusal(
        'invalid_request',
        'You have looked at no earlier version of this change, so all of it is new.',
      );
    }
    await editors.narrow(review, review.earlierLook);
    const first = nextUnread(review) ?? stopsOnShow(review)[0];
    await editors.show(review, first && anchorOf(first), {
      rowsAbove: first === stopsOnShow(review)[0] ? Infinity : undefined,
    });
  };

  return {
    markReadAndNext: inTurn((position) => marking.markAndGoOn(position)),
    toggleRead: inTurn((position) => marking.toggle(position)),
    nextUnread: inTurn((position) => marking.goToUnread(position)),
    nextHunk: inTurn((position) => marking.step(position, 'next')),
    previousHunk: inTurn((position) => marking.step(position, 'previous')),
    refresh: async () => refresh(reviewInView(reviews, editors), runner, editors),
    toggleSinceLastLook: toggleSince,
    search: async (text) => searchChange(reviewInView(reviews, editors), text, editors),
    exportComments: async (format) => exportComments(reviewInView(reviews, editors), format, hosts),
    exportHtml: async (target) => exportHtml(reviewInView(reviews, editors), target),
    comment: async () => comments.begin(await editors.inTurn(() => editors.settledEditor())),
    saveComment: (argument) => comments.save(argument),
    replyToComment: (argument) => comments.reply(argument),
    resolveComment: (argument) => comments.setResolved(argument, true),
    reopenComment: (argument) => comments.setResolved(argument, false),
    editComment: (argument) => comments.edit(argument),
    saveCommentEdit: (argument) => comments.saveEdit(argument),
    cancelCommentEdit: (argument) => comments.cancelEdit(argument),
    deleteComment: (argument) => comments.remove(argument),
  };
}
