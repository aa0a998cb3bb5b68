// The command that prints a change's overview alone.
import { joinLines, print, say } from '../../../platform/terminal/output.ts';
import { locateFindings } from '../../reading/findings.ts';
import { describeCapture, describeFindings, describeOverview, toJson } from '../../reading/json.ts';
import { layOutOverview } from '../../reading/overview-rows.ts';
import { buildOverview } from '../../reading/overview.ts';
import { describeNotes, describeScope } from '../../reading/summary.ts';
import { abridge } from '../abridge.ts';
import { addJson, type CliCommand, type JsonOption } from './command.ts';
import { addStoredSelection, readStoredSelection, type StoredSelectionOptions } from './selection.ts';

type OverviewOptions = StoredSelectionOptions & JsonOption & { readonly all?: boolean };

export function addOverviewCommand(program: CliCommand): void {
  program
    .operation('overview')
    .option('--all', 'list every group in full')
    .use(addJson, addStoredSelection)
    .handle(async (host, revision: string | undefined, options: OverviewOptions) => {
      const selection = await readStoredSelection(revision, options, host.signal);
      const reading = await abridge({ folder: process.cwd(), selection }, host);
      const { capture, receipt } = reading;
      if (options.json) {
        const findings = describeFindings(reading, locateFindings(reading));
        const facts = { overview: describeOverview(reading), findings, diagnostics: receipt.diagnostics };
        await print(toJson({ schema: 'abridge.overview/1', ...describeCapture(capture), ...facts }));
        return receipt.outcome;
      }
      const rows = layOutOverview(buildOverview(reading), () => !!options.all).filter(
        ({ item, toggles }) => item ?? !(toggles && options.all),
      );
      await print(joinLines([describeScope(capture.scope), ...rows.map(({ text }) => text)]));
      for (const note of describeNotes(receipt)) say(note);
      return receipt.outcome;
    });
}
