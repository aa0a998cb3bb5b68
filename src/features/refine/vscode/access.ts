// What the user has entrusted to the extension: keys, and leave to send a repository's code along a route.
import * as vscode from 'vscode';
import { digest } from '../../../core/common/digest.ts';
import type { Abilities, BackendFacts, Route } from '../../../platform/llm/backend.ts';
import type { Amounts } from '../../../platform/llm/conversation/limits.ts';
import type { Provider } from '../../../platform/llm/providers.ts';
import { inertLabel } from '../../abridge/vscode/inert.ts';
import type { OpenAudit } from '../../audit/kept.ts';
import { describeSources } from '../../audit/view/state.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Forecast } from '../forecast.ts';
import { describeForecast, describeInabilities, describeLimits, describeRoute, describeWithheld } from '../text.ts';
import { describeCancelling } from './editor-backend.ts';

const KEY = 'key.';
const CONSENT = 'consent.';
const HELD_BACK = 'Files that usually hold secrets, and those in abridge.neverSend, are held back.';

export class ModelAccess {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly memento: vscode.Memento,
  ) {}

  async keyFor(provider: Provider): Promise<string | undefined> {
    return this.secrets.get(nameOfKey(provider));
  }

  /** An empty answer keeps the stored key, or means none where none is needed. False when the user left. */
  async askForKey(provider: Provider): Promise<boolean> {
    const hasKey = (await this.keyFor(provider)) !== undefined;
    const ifEmpty = hasKey
      ? 'Leave it empty to keep the stored one.'
      : provider.needsKey
        ? ''
        : 'Leave it empty if the server needs none.';
    const typed = await vscode.window.showInputBox({
      title: inertLabel(`API key for ${provider.url.host}`),
      prompt: `It is kept in the editor's secret storage, and sent to this host alone. ${ifEmpty}`,
      password: true,
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === '' && !ifEmpty ? 'This backend needs a key.' : undefined),
    });
    if (typed?.trim()) {
      // Secret storage cannot be listed, so the names are kept beside it.
      await this.memento.update(nameOfKey(provider), true);
      await this.secrets.store(nameOfKey(provider), typed.trim());
    }
    return typed !== undefined;
  }

  /** Asks once for each repository and route, and for each patch. */
  consents(capture: Capture, forecast: Forecast): Promise<boolean> {
    return this.agrees(nameOfConsent(capture, forecast), `Send this change to ${describeRoute(forecast)}?`, [
      describeForecast(forecast),
      ...describeTools(capture),
      [HELD_BACK, ...describeWithheld(forecast.withheld)].join(' '),
      describeSpending(forecast.budget, forecast, forecast.abilities),
      ...describeAsking(capture),
    ]);
  }

  /** Asked apart, since an audit also sends commit messages and whole documents. */
  consentsToAudit(
    { audit, capture }: OpenAudit,
    { route, abilities }: BackendFacts,
    limits: Amounts,
  ): Promise<boolean> {
    const andChange = audit.subject === 'change' ? ', and so would the change' : '';
    return this.agrees(`${nameOfConsent(capture, route)}.audit`, `Audit with ${describeRoute(route)}?`, [
      `${describeSources(audit)} would be sent${andChange}.`,
      ...describeTools(capture),
      HELD_BACK,
      describeSpending({ limits, spent: audit.spent }, route, abilities),
      ...describeAsking(capture),
    ]);
  }

  async forgetAll(): Promise<void> {
    for (const name of this.memento.keys().filter((each) => each.startsWith(KEY) || each.startsWith(CONSENT))) {
      if (name.startsWith(KEY)) await this.secrets.delete(name);
      await this.memento.update(name, undefined);
    }
  }

  private async agrees(name: string, question: string, paragraphs: readonly string[]): Promise<boolean> {
    if (this.memento.get(name) === true) return true;
    const detail = paragraphs.map(inertLabel).join('\n\n');
    const answer = await vscode.window.showInformationMessage(inertLabel(question), { modal: true, detail }, 'Send');
    if (answer) await this.memento.update(name, true);
    return !!answer;
  }
}

function describeTools({ repository }: Capture): string[] {
  return repository
    ? ['The model may also read and search any other file of the repository, as it was before and after the change.']
    : [];
}

function describeSpending(budget: Forecast['budget'], route: Route, abilities: Abilities): string {
  return [describeLimits(budget), ...describeInabilities(abilities), ...describeCancelling(route)].join(' ');
}

function describeAsking({ repository }: Capture): string[] {
  return repository ? [`You are asked once for this model and ${repository.cwd}.`] : [];
}

/** By origin, so that a changed endpoint never gets another's key. */
function nameOfKey({ route, url }: Provider): string {
  return `${KEY}${route.backend}.${url.origin}`;
}

function nameOfConsent({ repository, snapshot }: Capture, { backend, endpoint, model }: Route): string {
  return CONSENT + digest(repository?.commonDir ?? snapshot.id, backend, endpoint ?? '', model).slice(0, 32);
}
