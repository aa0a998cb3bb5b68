// What a model's run and a packet have in common: the material, the next question, and recording an answer.
import { subjectOf, withholding } from '../agents/evidence/subject.ts';
import type { Excluding } from '../agents/evidence/trees.ts';
import type { Host } from '../reading/host.ts';
import { TreeReader } from '../snapshot/trees.ts';
import type { OpenAudit } from './kept.ts';
import { QUESTIONS, type Material, type Question } from './questions.ts';
import { nextStep, type Audit, type Step, type StepName } from './record.ts';

export interface Pending {
  readonly audit: Audit;
  /** Undefined once every step has ended. */
  readonly next: { readonly name: StepName; readonly question: Question } | undefined;
}

/** The rules run with their defaults, so that no setting can pass a hunk off as routine. */
export async function materialFor(
  { audit, capture }: OpenAudit,
  roomBytes: number,
  excluding: Excluding,
  host: Host,
): Promise<Material> {
  const subject = subjectOf(capture, { depth: 'mechanical' }, host);
  const neverSend = [...audit.neverSend, ...(excluding.neverSend ?? [])];
  const screened = await withholding(subject, { ...excluding, neverSend }, host);
  const { whole } = await screened.read();
  const trees = {
    reading: new TreeReader(capture, host),
    checking: new TreeReader(capture, { ...host, signal: undefined }),
  };
  return { whole, exclusions: screened.exclusions, trees, roomBytes };
}

export function withStep(audit: Audit, name: StepName, step: Partial<Step>, changes?: Partial<Audit>): Audit {
  return { ...audit, ...changes, steps: { ...audit.steps, [name]: { ...audit.steps[name], ...step } } };
}

/** Ends the steps that have nothing to ask. */
export function pendingIn(audit: Audit, material: Material): Pending {
  const name = nextStep(audit);
  if (!name) return { audit, next: undefined };
  const question = QUESTIONS[name](audit, material);
  return question.foregone
    ? pendingIn(withStep(audit, name, { state: 'done' }, question.foregone), material)
    : { audit, next: { name, question } };
}
