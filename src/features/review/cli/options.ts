// The flags that ask what is new, and that read and write marks and comments.
import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';

const sideSchema = z.enum(['old', 'new']);
const formatSchema = z.enum(['markdown', 'github']);

export const reviewOptionsSchema = z.object({
  sinceLast: z.boolean().default(false),
  since: z.string().optional(),
  snapshot: z.string().optional(),
  format: formatSchema.default('markdown'),
  message: z.string().optional(),
  at: z.string().optional(),
  side: sideSchema.optional(),
  reply: z.string().optional(),
  resolve: z.string().optional(),
  reopen: z.string().optional(),
  unread: z.boolean().default(false),
});

export function addSince(command: Command): Command {
  return command
    .option('--since-last', 'only what is new, changed or gone since you last looked')
    .addOption(
      new Option('--since <what>', "the same, since a snapshot's id or an earlier head such as topic@{1}").conflicts(
        'sinceLast',
      ),
    );
}

export function snapshotName(id: string): string {
  if (/^[0-9a-f]{8,64}$/.test(id)) return id;
  throw new InvalidArgumentError("Give a snapshot's id, or at least its first 8 characters.");
}

export function addSnapshotCheck(command: Command): Command {
  return command.option('--snapshot <id>', 'refuse unless the selection still gives this snapshot', snapshotName);
}

export function addFormat(command: Command): Command {
  return command.addOption(
    new Option('--format <format>', "markdown unless given; github is the body of GitHub's create-review call")
      .choices(formatSchema.options)
      .conflicts('json'),
  );
}

export function addCommentOptions(command: Command): Command {
  const writing = ['message', 'at', 'side', 'reply'];
  return command
    .option('--message <text>', 'what to say, in Markdown')
    .option('--at <place>', 'PATH, PATH:LINE or PATH:LINE-LINE; the whole change if left out')
    .addOption(sideOption())
    .addOption(new Option('--reply <id>', 'add the message to this comment').conflicts(['at', 'side']))
    .addOption(new Option('--resolve <id>', 'resolve a comment').conflicts([...writing, 'reopen']))
    .addOption(new Option('--reopen <id>', 'open a resolved comment again').conflicts(writing));
}

export function addMarkOptions(command: Command): Command {
  return command
    .requiredOption('--at <place>', "PATH for all of a file's hunks, or PATH:LINE for one")
    .addOption(sideOption())
    .option('--unread', 'take the mark away');
}

function sideOption(): Option {
  return new Option('--side <side>', 'the file that the lines are of; new unless it was deleted').choices(
    sideSchema.options,
  );
}
