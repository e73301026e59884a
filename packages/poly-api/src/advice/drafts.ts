// An adjudication or a verdict, as it will be signed.
import { type Adjudication, type AnswerVerdict, type Standing, whyUntied } from '@poly-lang/gate';
import { type Kernel, type Program } from '@poly-lang/run';
import { answerOf, findIntent, readAdjudications, verdictOn } from '@poly-lang/run/gate';
import type { JsonObject, MachineDescription } from '@poly-lang/core';
import { noteOf, type Unsigned } from '../people/drafts.ts';
import { badRequest } from '../people/names.ts';
import type { AdjudicateOptions } from './calls.ts';
import { type MinedRules, ruleNamed } from './rules-file.ts';
import { machineCalled, machineThatFits, refuseStrayOptions, type Tying, tieTo } from './tie.ts';

export type JudgementDraft =
  | { readonly type: 'adjudication'; readonly body: Unsigned<Adjudication>; readonly earlier?: Standing<Adjudication> }
  | {
      readonly type: 'verdict';
      readonly body: Unsigned<AnswerVerdict>;
      readonly earlier?: Standing<AnswerVerdict>;
      /** What the decision was given. */
      readonly asked: JsonObject;
    };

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
  const rule = ruleNamed(named, mined, all.map(({ body }) => body.rule));
  const tying = { ...options, rule, mined };
  refuseStrayOptions(tying);
  const machines = machinesOf(programs);
  const judged = all.filter(({ body }) => body.rule.id === rule.id);
  const machine = machineFor(machines, judged.map(({ body }) => body.machine), tying);
  const earlier = judged.find(({ body }) => body.machine === machine);

  function tie(): Adjudication['tie'] {
    const description = machines.find(({ name }) => name === machine);
    if (!description) throw badRequest(`The program no longer has ${machine}. Name another with \`--machine\`.`);
    const isTold = [options.actions, options.value, options.people].some((each) => each !== undefined);
    const kept = isTold ? null : earlier?.body.tie;
    return kept && !whyUntied(rule, kept, description) ? kept : tieTo(description, tying);
  }
  const body = { machine, rule, tie: real ? tie() : null, real, replaces: earlier?.id ?? null, ...noteOf(options) };
  return { type: 'adjudication', body, earlier };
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
    return { type: 'verdict', body: { ...body, ...noteOf(options) }, earlier, asked: intent.data };
  });
