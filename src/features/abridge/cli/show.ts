import type { Options } from '../../../hosts/cli/options.ts';
import { isLive, page, print, say, sayInPassing } from '../../../platform/terminal/output.ts';
import { readingToJson } from '../../reading/json.ts';
import type { Reading } from '../../reading/reading.ts';
import { secretsInPage } from '../../review/exported-secrets.ts';
import type { ReviewState } from '../../review/review-store.ts';
import { readingAsHtml } from '../html/page.ts';
import { paintedText, plainText } from './paint.ts';
import { summarise } from './report.ts';

export async function showAsHtml(reading: Reading, state: ReviewState): Promise<void> {
  sayInPassing('');
  const secrets = secretsInPage(reading, state);
  if (secrets) say(secrets);
  await print(readingAsHtml(reading, state));
  say(summarise(reading));
}

export async function show(reading: Reading, options: Options): Promise<void> {
  sayInPassing('');
  if (options.json) return print(readingToJson(reading));
  const { isTTY } = process.stdout;
  const summary = summarise(reading);
  if (!isTTY && options.color !== 'always') {
    await print(plainText(reading.abridged));
    return say(summary);
  }
  const coloured =
    options.color === 'auto' ? isLive(process.stdout) && !process.env.NO_COLOR : options.color === 'always';
  const body = paintedText(reading.abridged, coloured);
  // First, so that what is missing is read before the diff and not after the pager closes.
  const text = body === '' ? `${summary}\n` : `${summary}\n\n${body}`;
  return isLive(process.stdout) && options.pager ? page(text, process.env) : print(text);
}
