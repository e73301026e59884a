// Consults the real rules, when an intent is issued and before it is judged. It writes `advice` events and the keys
// `trail` and `advisedAt`, none of which a decision reads. A failure is written down, and goes no further.
import { canonicalJson, messageOf } from '@poly-lang/core';
import { type Advice, advise } from '@poly-lang/gate';
import { change, type InHand, type IntentInHand } from '../kernel/in-hand.ts';
import { type Advised, record, type StepEvent } from '../ledger/events.ts';
import { spoilsAll } from '../store/committer.ts';
import type { InstanceRow } from '../store/rows.ts';
import { dispensably } from '../store/savepoint.ts';
import type { Work } from '../store/work.ts';
import { realRulesOf } from './judged.ts';
import { adviceAtGate } from './recorded.ts';
import { trailOf } from './trail.ts';

const FAILURE_LENGTH_MAX = 300;

/** All that a step pays where nobody has judged a rule of its machine. */
export const isAdvised = ({ rules }: Work, { machine }: InstanceRow): boolean =>
  rules.advised?.includes(machine) === true;

function failed(error: unknown): Advised {
  // The transaction is lost, as it would be at its next statement, and runs again.
  if (spoilsAll(error)) throw error;
  return {
    advice: [],
    failure: messageOf(error).slice(0, FAILURE_LENGTH_MAX),
  };
}

const hasWord = ({ advice, failure }: Advised): boolean => advice.length > 0 || failure !== undefined;

/** For each effect. */
async function consult(inHand: InHand, effects: readonly string[], latest?: StepEvent): Promise<Advised[]> {
  const { context, work, machine, instance } = inHand;
  try {
    const real = await realRulesOf(context, work, instance.machine);
    if (real.rules.length === 0) return effects.map(() => ({ advice: [] }));
    const trail = await trailOf(work, instance, real, latest);
    const where = { machine: machine.module.description, isTerminal: instance.terminal };
    const said = effects.map((effect): Advice[] => advise(real.rules, trail.memories, { ...where, effect }));
    if (trail !== instance.trail) {
      inHand.instance = { ...instance, trail };
      work.put('instances', inHand.instance);
    }
    return said.map((advice) => ({ advice }));
  } catch (error) {
    const failure = failed(error);
    return effects.map(() => failure);
  }
}

export async function adviseAtIssue(inHand: InHand, step: StepEvent): Promise<void> {
  const emits = (step.intents ?? []).filter((each) => each.intent === 'emit');
  const said = await consult(
    inHand,
    emits.map(({ effect }) => effect),
    step,
  );
  for (const [at, { id }] of emits.entries())
    if (hasWord(said[at]))
      inHand.instance = record(inHand.work, inHand.instance, {
        type: 'advice',
        stage: 'issue',
        intent: id,
        ...said[at],
      });
}

/** An intent that is held is judged every few seconds, and the same words are not written each time. */
async function isSaidAlready({ work: { session }, intent }: IntentInHand, said: Advised): Promise<boolean> {
  if (!intent.held) return false;
  const last = await dispensably(session, () => adviceAtGate(session, intent)).catch(failed);
  return last.failure === undefined ? canonicalJson(last) === canonicalJson(said) : said.failure !== undefined;
}

export async function adviseAtGate(inHand: IntentInHand): Promise<void> {
  const { intent } = inHand;
  const [said] = await consult(inHand, [intent.effect]);
  // Silence is written only to take back what was said before.
  if ((!hasWord(said) && intent.advisedAt === undefined) || (await isSaidAlready(inHand, said))) return;
  change(
    inHand,
    { advisedAt: inHand.instance.position + 1 },
    { type: 'advice', stage: 'gate', intent: intent.id, ...said },
  );
}
