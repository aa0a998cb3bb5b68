// What the end of an agent's run amounts to.
import type { Note } from '../../../core/common/note.ts';
import { count, formatNumber } from '../../../core/common/words.ts';
import { lastWords, MAX_ANSWER_BYTES, type Ended } from './agent-process.ts';
import type { Agent } from './agent.ts';
import type { ExplanationReceipt } from './explanation.ts';

export interface Answer {
  readonly outcome: ExplanationReceipt['outcome'];
  readonly text: string;
  readonly notes: readonly Note[];
}

export function answerOf({ title }: Agent, ended: Ended, seconds: number): Answer {
  const text = ended.stdout.trim() === '' ? '' : ended.stdout;
  const cutShort = (message: string): Answer => ({
    outcome: text ? 'partial' : 'failed',
    text,
    notes: [{ code: 'budget_exhausted', message, partial: true }],
  });
  const failed = (message: string): Answer => ({
    outcome: 'failed',
    text: '',
    notes: [{ code: 'provider_failure', message }],
  });
  switch (ended.stopped) {
    case 'cancelled':
      return {
        outcome: 'cancelled',
        text,
        notes: [{ code: 'cancelled', message: `Cancelled; ${title} was stopped.` }],
      };
    case 'time':
      return cutShort(
        `${title} was stopped after ${count(seconds, 'second')}. Allow more with --max-seconds, or abridge.maxSeconds in the editor.`,
      );
    case 'size':
      return cutShort(`${title} was stopped after ${formatNumber(MAX_ANSWER_BYTES)} bytes. Ask a narrower question.`);
    case undefined: {
      if (ended.exitCode === 0) {
        return text ? { outcome: 'complete', text, notes: [] } : failed(`${title} gave an empty answer. Try again.`);
      }
      const how = ended.exitCode === null ? 'was ended by a signal' : `failed with exit code ${ended.exitCode}`;
      const said = lastWords(ended);
      return failed(said ? `${title} ${how}: ${said}` : `${title} ${how}, and gave no cause.`);
    }
  }
}
