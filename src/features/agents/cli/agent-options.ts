// The flags of the commands that an agent runs to take part in a review.
import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';
import { collect } from '../../refine/cli/options.ts';
import { handoffIdSchema } from '../handoff.ts';
import { addStored, SELECTION_FLAGS } from './evidence-options.ts';

export const agentOptionsSchema = z.object({
  handoff: z.string().optional(),
  as: z.string().optional(),
  folder: z.array(z.string()).default(['.']),
});

function handoffId(id: string): string {
  if (handoffIdSchema.safeParse(id).success) return id;
  throw new InvalidArgumentError("Give the id from the reviewer's message, which starts with ho_.");
}

function agentName(name: string): string {
  if (/^\S.{0,79}$/.test(name)) return name;
  throw new InvalidArgumentError('Give a name of 1 to 80 characters.');
}

export function addHandoff(command: Command): Command {
  return command.addOption(
    new Option('--handoff <id>', 'the comments that the reviewer sent, in place of a selection')
      .argParser(handoffId)
      .conflicts(SELECTION_FLAGS),
  );
}

export function addWriter(command: Command): Command {
  return command.addOption(
    new Option('--as <name>', "an agent's name; the words are then shown as that agent's")
      .argParser(agentName)
      .conflicts(['resolve', 'reopen']),
  );
}

export function addProposeOptions(command: Command): Command {
  return addWriter(addStored(command)).requiredOption('--plan <file>', 'an edit plan, or - for standard input');
}

export function addMcpOptions(command: Command): Command {
  return command
    .option('--folder <path>', 'a repository to serve; the working folder unless given', collect)
    .option('--never-send <glob>', 'withhold these files', collect);
}
