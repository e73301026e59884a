// An adjudication or a verdict, as it will be signed.

import type { JsonObject, MachineDescription } from '@poly-lang/core';
import { type Adjudication, type AnswerVerdict, type Standing, whyUntied } from '@poly-lang/gate';
import type { Kernel, Program } from '@poly-lang/run';
import { answerOf, evidenceText, findIntent, readAdjudications, verdictOn } from '@poly-lang/run/gate';
import { noteOf, type Unsigned } from '../people/drafts.ts';
import { badRequest } from '../people/names.ts';
import type { RepairDraft } from '../people/repair-drafts.ts';
import type { AdjudicateOptions } from './calls.ts';
import { type MinedRules, ruleNamed } from './rules-file.ts';
import { realText, rightText } from './text.ts';
import { machineCalled, machineThatFits, refuseStrayOptions, type Tying, tiedText, tieTo } from './tie.ts';

export interface JudgementDraft extends Pick<RepairDraft, 'asks' | 'facts' | 'done'> {
  readonly type: 'adjudication' | 'verdict';
  readonly body: Unsigned<Adjudication> | Unsigned<AnswerVerdict>;
}

/** Whole, so that all that is signed is seen. */
const wholeCall = (name: string, data: JsonObject): string => `${name} ${JSON.stringify(data)}`;

function adjudicationDraft(body: Unsigned<Adjudication>, earlier?: Standing<Adjudication>): JudgementDraft {
  const { rule, tie, real, machine } = body;
  return {
    type: 'adjudication',
    body,
    asks: `judge this rule ${realText(real)}`,
    facts: [
      ['rule', `${rule.id}: ${rule.text}`],
      ['held in', `${evidenceText(rule)}, with a confidence of ${rule.confidence}`],
      ['machine', machine],
      ...(tie ? [['read as', tiedText(rule, tie)] as const] : []),
      ...(earlier ? [['replaces', `${realText(earlier.body.real)}, by ${earlier.by}`] as const] : []),
    ],
    done: real
      ? `${rule.id} is real. From now on it advises on the effects of ${machine}, and decides nothing.`
      : `${rule.id} is not real, and gives no advice.`,
  };
}

/** Of two with one name, that of the earlier program. */
function machinesOf(programs: readonly Program[]): MachineDescription[] {
  const all = programs.toReversed().flatMap(({ machines }) => [...machines.values()]);
  return [...new Map(all.map(({ module: { description } }) => [description.name, description])).values()];
}

function machineFor(machines: readonly MachineDescription[], judged: readonly string[], tying: Tying): string {
  if (tying.machine !== undefined)
    return machineCalled(tying.machine, [...new Set([...machines.map(({ name }) => name), ...judged])]);
  if (judged.length > 1)
    throw badRequest(`The rule is judged for ${judged.join(' and for ')}. Name one with \`--machine\`.`);
  return judged[0] ?? machineThatFits(machines, tying);
}

export async function draftAdjudication(
  { context }: Kernel,
  programs: readonly Program[],
  mined: MinedRules | undefined,
  named: string,
  real: boolean,
  options: AdjudicateOptions,
): Promise<JudgementDraft> {
  const all = await context.look((work) => readAdjudications(work, context.standing.keyrings(work)));
  const rule = ruleNamed(
    named,
    mined,
    all.map(({ body }) => body.rule),
  );
  const tying = { ...options, rule, mined };
  refuseStrayOptions(tying);
  const machines = machinesOf(programs);
  const judged = all.filter(({ body }) => body.rule.id === rule.id);
  const machine = machineFor(
    machines,
    judged.map(({ body }) => body.machine),
    tying,
  );
  const earlier = judged.find(({ body }) => body.machine === machine);

  function tie(): Adjudication['tie'] {
    const description = machines.find(({ name }) => name === machine);
    if (!description) throw badRequest(`The program no longer has ${machine}. Name another with \`--machine\`.`);
    const isTold = [options.actions, options.value, options.people].some((each) => each !== undefined);
    const kept = isTold ? null : earlier?.body.tie;
    return kept && !whyUntied(rule, kept, description) ? kept : tieTo(description, tying);
  }
  const body = { machine, rule, tie: real ? tie() : null, real, replaces: earlier?.id ?? null, ...noteOf(options) };
  return adjudicationDraft(body, earlier);
}

export const draftVerdict = (
  { context }: Kernel,
  named: string,
  right: boolean,
  options: { readonly note?: string },
): Promise<JudgementDraft> =>
  context.look(async (work) => {
    const intent = await findIntent(work.session, named);
    const answer = await answerOf(work.session, intent);
    const earlier = await verdictOn(work, context.standing.keyrings(work), intent.id);
    const body = { intent: intent.id, kind: intent.kind, answer, right, replaces: earlier?.id ?? null };
    return {
      type: 'verdict',
      body: { ...body, ...noteOf(options) },
      asks: `judge this answer ${rightText(right)}`,
      facts: [
        ['intent', intent.id],
        ['asked', wholeCall(intent.kind, intent.data)],
        ['answer', wholeCall(answer.action, answer.data)],
        ...(earlier ? [['replaces', `${rightText(earlier.body.right)}, by ${earlier.by}`] as const] : []),
      ],
      done: `The answer is judged ${rightText(right)}. See \`poly why ${intent.id}\`.`,
    };
  });
