// The flags of `abridge audit`.
import { InvalidArgumentError, Option, type Command } from 'commander';
import * as z from 'zod';
import { addBackendOptions, collect } from '../../refine/cli/options.ts';
import { FINDINGS } from '../findings.ts';

const findingSchema = z.enum(FINDINGS);
const partSchema = z.enum(['claims', 'vision', 'implementation']);

export const auditOptionsSchema = z.object({
  project: z.boolean().default(false),
  description: z.array(z.string()).default([]),
  documents: z.array(z.string()).optional(),
  claims: z.string().optional(),
  claimsOnly: z.boolean().default(false),
  part: partSchema.optional(),
  failOnFindings: z.boolean().default(false),
  allow: z.array(findingSchema).default([]),
});

const MORE_HELP = `
An audit is kept, and these work on it, each with its own --help:
  abridge audit resume | answer | show | list | forget | diff

Examples:
  abridge audit --backend anthropic                      the current branch
  abridge audit --description pr.md --backend anthropic  with what its author says of it
  abridge audit --project v1.0 --backend anthropic       a whole project against its documents
  abridge audit > packet.md                              with no key: hand this to an agent
  abridge audit answer ID answer.json                    and read its answer back

Exit codes: 0 complete, 3 partial or unfinished, 4 findings (with --fail-on-findings), 2 refused, 1 failed, 130 cancelled.`;

export function addAuditOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--project', 'the whole project, at the revision or at HEAD').conflicts([
        'base',
        'staged',
        'worktree',
        'includeUncommitted',
        'patch',
      ]),
    )
    .option('--description <file>', 'a description or a spec, or - for standard input', collect)
    .option('--documents <glob>', "the project's vision documents; for a change, documents besides its prose", collect)
    .addHelpText('after', MORE_HELP);
}

export function addAuditName(command: Command): Command {
  return command.argument('[audit]', 'its id, or the start or end of it; the latest if left out');
}

export function addSteering(command: Command): Command {
  addFindingsOptions(command)
    .option('--claims <file>', 'score this list, as "audit show --part claims" prints it')
    .option('--never-send <glob>', 'keep these files from every reader', collect);
  return addBackendOptions(command, 'put each step to a model').addOption(
    new Option('--claims-only', 'stop after listing the claims, so that you can edit them').conflicts('claims'),
  );
}

export function addFindingsOptions(command: Command): Command {
  return command
    .option('--fail-on-findings', 'exit with 4 if anything is flagged')
    .option('--allow <finding>', `but not for this kind: ${FINDINGS.join(', ')}`, (value, earlier?: string[]) => {
      if (!findingSchema.safeParse(value).success)
        throw new InvalidArgumentError(`The kinds are ${FINDINGS.join(', ')}.`);
      return collect(value, earlier);
    });
}

export function addPart(command: Command): Command {
  return command.addOption(
    new Option('--part <part>', "as JSON: the list to edit, or one side's report in resection's format").choices(
      partSchema.options,
    ),
  );
}
