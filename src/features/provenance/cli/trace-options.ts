// The flags of `abridge trace`.
import { Option, type Command } from 'commander';
import * as z from 'zod';
import { collect } from '../../refine/cli/options.ts';

export const traceOptionsSchema = z.object({
  transcript: z.array(z.string()).default([]),
  findTranscripts: z.boolean().optional(),
  attach: z.string().optional(),
  commit: z.string().optional(),
  detach: z.string().optional(),
  accept: z.string().optional(),
  reject: z.string().optional(),
  reset: z.string().optional(),
  note: z.string().optional(),
  unmapped: z.boolean().default(false),
});

export function addTraceOptions(command: Command): Command {
  return command
    .option('--transcript <file>', "read an agent's transcript, this once", collect)
    .option('--find-transcripts', "from now on, look for this repository's transcripts in the agents' folders")
    .option('--no-find-transcripts', 'stop looking there')
    .option('--attach <file>', 'remember a transcript, JUnit XML or the JSON of "gh pr view"')
    .option('--commit <commit>', 'the commit that attached results are for, if they do not say')
    .option('--detach <id>', 'forget an attachment')
    .addOption(new Option('--accept <id>', 'accept a link').conflicts(['reject', 'reset']))
    .addOption(new Option('--reject <id>', 'reject a link').conflicts('reset'))
    .option('--reset <id>', 'make a link undecided again')
    .option('--note <text>', 'a note on the link that you accept, reject or reset; empty to remove it')
    .option('--unmapped', 'only the hunks that nothing accounts for');
}
