import { Failure, type JsonObject, misfit, printable, showDomain, showValue } from '@poly-lang/core';
import { valueFromJson } from '@poly-lang/lower';
import { paragraphs } from '@poly-lang/pins/text';
import { isInstanceId, type Machine, type StepResult } from '@poly-lang/run';
import type { KeyedStep } from '@poly-lang/run/public';
import { DEV_NAME } from '@poly-lang/trust';
import { addressOf, findInstance } from '../serving/address.ts';
import { dataOf } from '../serving/data.ts';
import { escalatedLines, outdatedLines } from '../serving/progress.ts';
import { inSession, type Session } from '../serving/session.ts';
import { machineOf, paramsOf, stateLines } from '../serving/values.ts';
import { waitingLines, watchWaiting } from '../serving/waiting.ts';
import type { Runner } from './command.ts';
import { textFlag } from './flags.ts';

/** The kernel would refuse it too, but without saying what this key may send. */
function refuseUnlessSendable({ caller }: Session, machine: Machine, action: string): void {
  const { name, callable } = machine.plan;
  const isDeclared = machine.module.description.actions.some((each) => each.name === action);
  if (isDeclared && !callable[caller.kind].includes(action)) {
    const offered = callable[caller.kind].join(', ') || 'none';
    throw new Failure(
      `${caller.name} may not send ${action}. Of the actions of ${name}, \`callers\` in poly.json gives that key: ${offered}.`,
    );
  }
}

function outcomeText({ stepKind, rejectReason }: StepResult): string {
  if (stepKind === 'unhandled') return 'has no handler';
  return stepKind === 'accepted' ? 'is accepted' : `is rejected: ${rejectReason}`;
}

function claimsHint({ module }: Machine, action: string, name: string): string {
  const claims = module.description.actions.find((each) => each.name === action)?.claims ?? [];
  const flags = claims.filter((claim) => claim.name !== 'id').map((claim) => ` --claim ${claim.name}=VALUE`);
  const fix =
    name === DEV_NAME
      ? 'A development key has only an `id`; make a key with `poly keys add NAME'
      : `A person sets a key's with \`poly keys claims ${name}`;
  return `It needs the claims ${claims.map((claim) => claim.name).join(', ')}. ${fix}${flags.join('')}\`.`;
}

function domainHints({ module }: Machine, action: string, given: { data: unknown; claims: unknown }): string[] {
  const declared = module.description.actions.find((each) => each.name === action);
  const strays = (
    [
      [declared?.params, given.data],
      [declared?.claims, given.claims],
    ] as const
  ).flatMap(([places, json]) =>
    (places ?? []).flatMap((place) => {
      const value = valueFromJson(place.shape, (Object(json) as JsonObject)[place.name]);
      const stray = value === undefined ? undefined : misfit({ ...place, value }, 'domain');
      return stray && 'check' in stray.shape && stray.shape.check?.disclosed === false ? stray : [];
    }),
  );
  if (strays.length === 0) return [];
  return [
    ...strays.map(
      ({ name, shape, value }) =>
        `${name} is ${showValue(shape, value)}, and the program was checked only for ${showDomain(shape, 'domain')}.`,
    ),
    'Widen its `check`, or for real amounts use a `quantity`: see `poly docs conveniences`.',
  ];
}

export const run: Runner = (invocation) => {
  const [instance, given, ...pairs] = invocation.operands;
  const [action, actionId] = [given.normalize(), textFlag(invocation, 'action-id')];
  return inSession(invocation, { mustExist: isInstanceId(instance) }, async (session) => {
    const { kernel, caller } = session;
    const address = addressOf(kernel, instance);
    const { id, keyed } = address;
    const found = await findInstance(kernel, address);
    const machine = found
      ? await machineOf(kernel, found)
      : (kernel.context.program.machines.get(keyed?.machine ?? '') as Machine);
    const data = dataOf(pairs, paramsOf(machine, action));
    if (!found) refuseUnlessSendable(session, machine, action);
    const request = { id: keyed ? { ...keyed, create: true } : id, action, data, actionId };
    const { created = false, ...step }: StepResult & Partial<KeyedStep> = await kernel.dispatch(caller, request);
    const repeated = found !== undefined && step.seq <= found.seq;
    // The step is committed, so a store that fails now must not make the command fail.
    const waiting = await watchWaiting(kernel).catch(() => null);
    const after = await findInstance(kernel, address).catch(() => undefined);
    const outdated = await outdatedLines(session).catch(() => []);
    const notes = [...(after ? escalatedLines(after) : []), ...waitingLines(waiting), ...outdated];
    const heading = [
      ...(created ? [`Created ${machine.plan.name} ${id}.`] : []),
      ...(repeated ? ['That --action-id was used before, so no step was taken. Its first result:'] : []),
      `Step ${step.seq}: ${action} ${outcomeText(step)}.`,
      ...(step.rejectReason === 'claims-unverified' ? [claimsHint(machine, action, caller.name)] : []),
      ...(step.rejectReason === 'outside-check-domain'
        ? domainHints(machine, action, { data, claims: caller.claims })
        : []),
    ];
    return {
      exitCode: step.stepKind === 'accepted' ? 0 : 1,
      json: { id, created, ...step, waiting },
      text: () => paragraphs([...heading.map(printable), ...stateLines(machine, step.state)], notes),
    };
  });
};
