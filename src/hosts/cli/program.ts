import { createProgram, type CommandJob } from '../../features/abridge/cli/command.ts';
import { addOverviewCommand } from '../../features/abridge/cli/overview.ts';
import { addReadCommand } from '../../features/abridge/cli/read.ts';
import { addAgentCommands, addExplainCommand } from '../../features/agents/cli/commands.ts';
import { addEvidenceCommands } from '../../features/agents/cli/evidence.ts';
import { addAuditCommands } from '../../features/audit/cli/commands.ts';
import { addReadsCommands, addTraceCommand } from '../../features/provenance/cli/commands.ts';
import { addPullRequestCommands } from '../../features/pull-request/cli/commands.ts';
import { addRunCommands } from '../../features/refine/cli/commands.ts';
import { addReviewCommands } from '../../features/review/cli/commands.ts';

/** Returns the work that the arguments ask for, or undefined if the help or the version was printed. */
export function parseCommandLine(args: readonly string[]): CommandJob | undefined {
  return createProgram()
    .use(addReadCommand)
    .commandsGroup('Commands to review a change:')
    .use(addOverviewCommand, addReviewCommands, addPullRequestCommands)
    .commandsGroup('Commands to look into a change:')
    .use(addExplainCommand, addTraceCommand, addAuditCommands)
    .commandsGroup("Commands for a model's runs:")
    .use(addRunCommands)
    .commandsGroup('Commands for agents and scripts:')
    .use(addEvidenceCommands, addAgentCommands, addReadsCommands)
    .parseJob(args);
}
