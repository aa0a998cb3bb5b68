// What the user has entrusted to the extension: API keys, and consent to send a repository's code to a model.
import * as vscode from 'vscode';
import { digest } from '../../../core/common/digest.ts';
import type { Abilities, BackendInfo, ModelRoute } from '../../../platform/llm/backend.ts';
import type { BudgetAmounts } from '../../../platform/llm/conversation/limits.ts';
import type { Provider } from '../../../platform/llm/providers.ts';
import { inertLabel } from '../../abridge/vscode/workbench/inert.ts';
import type { OpenAudit } from '../../audit/store.ts';
import { describeSources } from '../../audit/view/state.ts';
import type { Capture } from '../../snapshot/capture.ts';
import type { Forecast } from '../forecast.ts';
import { describeForecast, describeInabilities, describeLimits, describeRoute, describeWithheld } from '../text.ts';
import { describeCancelling } from './editor-backend.ts';

const KEY_PREFIX = 'key.';
const CONSENT_PREFIX = 'consent.';
const HELD_BACK = 'Files that usually hold secrets, and those in abridge.neverSend, are held back.';

export class ModelAccess {
  constructor(
    private readonly secrets: vscode.SecretStorage,
    private readonly memento: vscode.Memento,
  ) {}

  async getKey(provider: Provider): Promise<string | undefined> {
    return this.secrets.get(toSecretName(provider));
  }

  /** Resolves to false if the user backs out. An empty answer keeps the stored key, if there is one. */
  async askForKey(provider: Provider): Promise<boolean> {
    const hasKey = (await this.getKey(provider)) !== undefined;
    const ifNoKey = provider.needsKey ? '' : 'Leave it empty if the server needs none.';
    const ifEmpty = hasKey ? 'Leave it empty to keep the stored one.' : ifNoKey;
    const typed = await vscode.window.showInputBox({
      title: inertLabel(`API key for ${provider.url.host}`),
      prompt: `It is kept in the editor's secret storage, and sent to this host alone. ${ifEmpty}`,
      password: true,
      ignoreFocusOut: true,
      validateInput: (text) => (text.trim() === '' && !ifEmpty ? 'This backend needs a key.' : undefined),
    });
    if (typed?.trim()) {
      // Secret storage cannot be listed, so the names are kept beside it.
      await this.memento.update(toSecretName(provider), true);
      await this.secrets.store(toSecretName(provider), typed.trim());
    }
    return typed !== undefined;
  }

  /** Asks once for each repository and route, and for each patch. */
  confirmRefining(capture: Capture, forecast: Forecast): Promise<boolean> {
    return this.confirmOnce(toConsentName(capture, forecast), `Send this change to ${describeRoute(forecast)}?`, [
      describeForecast(forecast),
      ...describeTools(capture, forecast.abilities),
      [HELD_BACK, ...describeWithheld(forecast.withheld)].join(' '),
      describeSpending(forecast.budget, forecast, forecast.abilities),
      ...describeConsent(capture),
    ]);
  }

  /** This is a separate consent, since an audit also sends commit messages and whole documents. */
  confirmAuditing(
    { audit, capture }: OpenAudit,
    { route, abilities }: BackendInfo,
    limits: BudgetAmounts,
  ): Promise<boolean> {
    const andChange = audit.subject === 'change' ? ', and so would the change' : '';
    return this.confirmOnce(`${toConsentName(capture, route)}.audit`, `Audit with ${describeRoute(route)}?`, [
      `${describeSources(audit)} would be sent${andChange}.`,
      ...describeTools(capture, abilities),
      HELD_BACK,
      describeSpending({ limits, spent: audit.spent }, route, abilities),
      ...describeConsent(capture),
    ]);
  }

  async forgetAll(): Promise<void> {
    for (const name of this.memento
      .keys()
      .filter((each) => each.startsWith(KEY_PREFIX) || each.startsWith(CONSENT_PREFIX))) {
      if (name.startsWith(KEY_PREFIX)) await this.secrets.delete(name);
      await this.memento.update(name, undefined);
    }
  }

  private async confirmOnce(name: string, question: string, paragraphs: readonly string[]): Promise<boolean> {
    if (this.memento.get(name) === true) return true;
    const detail = paragraphs.map(inertLabel).join('\n\n');
    const answer = await vscode.window.showInformationMessage(inertLabel(question), { modal: true, detail }, 'Send');
    if (answer) await this.memento.update(name, true);
    return !!answer;
  }
}

function describeTools({ repository }: Capture, { takesTools }: Abilities): string[] {
  return repository && takesTools
    ? ['The model may also read and search any other file of the repository, as it was before and after the change.']
    : [];
}

function describeSpending(budget: Forecast['budget'], route: ModelRoute, abilities: Abilities): string {
  return [describeLimits(budget), ...describeInabilities(route, abilities), ...describeCancelling(route)].join(' ');
}

function describeConsent({ repository }: Capture): string[] {
  return repository ? [`You are asked once for this model and ${repository.cwd}.`] : [];
}

/** The name holds the origin, so that a changed endpoint never gets another's key. */
function toSecretName({ route, url }: Provider): string {
  return `${KEY_PREFIX}${route.backend}.${url.origin}`;
}

function toConsentName({ repository, snapshot }: Capture, { backend, endpoint, model }: ModelRoute): string {
  return CONSENT_PREFIX + digest(repository?.commonDir ?? snapshot.id, backend, endpoint ?? '', model).slice(0, 32);
}
