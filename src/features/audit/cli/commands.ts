// `abridge audit` and its subcommands. Their handlers are imported only when one runs, to keep start-up fast.
import { Option, type Command } from 'commander';
import { addJson, choiceCollector, collect, type CliCommand, type CommandHandler } from '../../abridge/cli/command.ts';
import { addSelection, SELECTION_FLAGS } from '../../abridge/cli/selection.ts';
import { addBackendOptions, requireBackend } from '../../refine/cli/model.ts';
import { FINDINGS } from '../findings.ts';
import type * as handlers from './handlers.ts';

const AUDIT_ID = 'its id, or the start or end of it';
const EXAMPLES = `
Examples:
  abridge audit --backend anthropic                      the current branch
  abridge audit --description pr.md --backend anthropic  with what its author says of it
  abridge audit --project v1.0 --backend anthropic       a whole project against its documents
  abridge audit > packet.md                              with no key: hand this to an agent
  abridge audit answer ID answer.json                    and read its answer back

Exit codes: 0 complete, 3 partial or unfinished, 4 findings (with --fail-on-findings), 2 refused,
1 failed, 130 cancelled.`;

export function addAuditCommands(program: CliCommand): void {
  const audit = program
    .operation('audit', 'With no --backend, it prints the first packet.')
    .usage('[options] [revision]\n       abridge audit <command> [options]')
    .option('--description <file>', 'a description or a spec, or - for standard input', collect)
    .option('--documents <glob>', "the project's vision documents; for a change, documents besides its prose", collect)
    .use(addStepOptions, addSelection)
    .addOption(new Option('--project', 'the whole project, at the revision or at HEAD').conflicts(SELECTION_FLAGS))
    .use(addModel)
    .addHelpText('after', EXAMPLES)
    .commandsGroup('Commands for stored audits:')
    .handle(lazily('begin'));

  audit
    .operation('audit resume')
    .argument('[audit]', `${AUDIT_ID}; the latest if left out`)
    .use(addStepOptions, addModel)
    .handle(lazily('resume'));

  audit
    .operation('audit answer', 'It then prints the next packet or the result.')
    .argument('<audit>', AUDIT_ID)
    .argument('<file>', 'the answer, or - for standard input')
    .use(addReportOptions)
    .handle(lazily('answer'));

  const part = new Option('--part <part>', "as JSON: the list to edit, or one side's report in resection's format");
  audit
    .operation('audit show')
    .argument('[audit]', `${AUDIT_ID}; the latest if left out`)
    .addOption(part.choices(['claims', 'vision', 'implementation']))
    .use(addReportOptions)
    .handle(lazily('show'));

  audit
    .operation('audit list', 'They are those of this repository and of patches, newest first.')
    .use(addJson)
    .handle(lazily('list'));

  audit
    .operation('audit forget', 'A snapshot that nothing else keeps is deleted with it.')
    .argument('<audit>', AUDIT_ID)
    .use(addJson)
    .handle(lazily('forget'));

  audit
    .operation('audit diff')
    .argument('<vision>', 'the report from the documents')
    .argument('<implementation>', 'the report from the code')
    .option('--fail-on-findings', 'exit with 4 if the sides disagree, or agree that a claim is contradicted')
    .use(addJson)
    .handle(lazily('diff'));
}

function lazily(name: keyof typeof handlers): CommandHandler {
  return async (...args) => {
    const handler: CommandHandler = (await import('./handlers.ts'))[name];
    return handler(...args);
  };
}

function addStepOptions(command: CliCommand): void {
  command
    .option('--claims <file>', 'score this list, as "audit show --part claims" prints it')
    .option('--never-send <glob>', 'keep these files from every reader', collect)
    .use(addReportOptions);
}

function addReportOptions(command: CliCommand): void {
  command
    .option('--fail-on-findings', 'exit with 4 if anything is flagged')
    .option('--allow <finding>', `but not for this kind: ${FINDINGS.join(', ')}`, choiceCollector('kinds', FINDINGS))
    .use(addJson);
}

function addModel(command: Command): void {
  const claimsOnly = new Option('--claims-only', 'stop after listing the claims, so that you can edit them');
  addBackendOptions(command, 'put each step to a model').addOption(claimsOnly.conflicts('claims'));
  requireBackend(command);
}
