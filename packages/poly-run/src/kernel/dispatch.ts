import type { MachineModule } from '@poly-lang/lower';
import { digestOf } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import type { ActionRow, StepResult } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { readAddress, refuseAbsent } from './address.ts';
import { causeOf } from './cause.ts';
import type { Caller, Context } from './context.ts';
import { startKeyed } from './create.ts';
import { actionRowId, optionalName } from './ids.ts';
import { type InHand, instanceInHand } from './in-hand.ts';
import type { KeyAddress, KeyedStep } from './keyed.ts';
import { readOffer, refuseOversized } from './offer.ts';
import { takeStep } from './step.ts';

export interface DispatchRequest {
  /** With a key, the result is a `KeyedStep`. */
  readonly id: string | KeyAddress;
  readonly action: string;
  readonly data?: unknown;
  readonly actionId?: string;
}

/** Completions and timer actions, by name. */
export function runtimeActions({ description, intentForms }: MachineModule): Set<string> {
  const completions = description.effects.flatMap((effect) => effect.completions);
  const timers = intentForms.filter((form) => form.kind === 'after');
  return new Set([...completions, ...timers].map(({ action }) => description.actions[action].name));
}

/** The loaded `poly.json` decides for an instance on an older build too, wherever it knows the action. */
function refuseUnlessCallable({ context, machine }: InHand, caller: Caller, action: string): void {
  const declares = ({ description }: MachineModule): boolean => description.actions.some(({ name }) => name === action);
  const { name } = machine.plan;
  const loaded = context.program.machines.get(name);
  const judge = loaded && declares(loaded.module) ? loaded : machine;
  const isListed = judge.plan.callable[caller.kind].includes(action);
  if ((isListed && judge === machine) || !declares(machine.module)) return;
  if (runtimeActions(machine.module).has(action))
    throw new RuntimeError(
      'forbidden',
      `${action} is a completion or a timer's action, and only the runtime may offer it.`,
    );
  if (!isListed) {
    throw new RuntimeError(
      'forbidden',
      `poly.json does not let a caller of the kind "${caller.kind}" dispatch ${name}.${action}. List it under \`callers\`, and admit the program again.`,
    );
  }
}

const hasParts = (json: unknown): json is object => typeof json === 'object' && json !== null;

/** The step is taken later, and by then a host program may have filled the same object with its next request. */
function copyOf<Given>(json: Given): Given {
  if (!hasParts(json)) return json;
  if (Object.getPrototypeOf(json) === Object.prototype && !Object.values(json).some(hasParts)) return { ...json };
  try {
    return structuredClone(json);
  } catch {
    // It is a proxy, or not data. Typing it will tell.
    return json;
  }
}

export async function dispatch(context: Context, caller: Caller, request: DispatchRequest): Promise<StepResult> {
  const { action, data: given = {} } = request;
  const [data, claimed] = [copyOf(given), copyOf(caller.claims)];
  const address = readAddress(context, request.id);
  const { id, keyed } = address;
  const actionId = optionalName('actionId', request.actionId);
  const actionRow = actionId === undefined ? undefined : actionRowId(id, actionId);
  const cause = causeOf(caller);

  /** Only the claims that the handler read count, since a token's others change from one try to the next. */
  const requestWith = (claims: readonly string[]): unknown => [
    cause,
    action,
    data,
    claims.map((name) => claimed?.[name] ?? null),
  ];
  const isRepeat = ({ request, claims }: ActionRow): boolean =>
    isShallow(requestWith(claims)) && digestOf(requestWith(claims)) === request;

  async function step(work: Work): Promise<StepResult> {
    const inHand = (await instanceInHand(context, work, id)) ?? refuseAbsent(context, address);
    const first = actionRow && (await work.get('actions', actionRow));
    // Before the data is typed, so that a repeat is known even after an upgrade has changed the action.
    if (first && isRepeat(first)) return first.result;
    if (inHand.instance.abandoned)
      throw new RuntimeError(
        'conflict',
        `A person has abandoned the instance ${id}, so it takes no more steps. See \`poly ledger show ${id}\`.`,
      );
    refuseUnlessCallable(inHand, caller, action);
    const offer = await readOffer(work, inHand.machine, action, data, claimed);
    refuseOversized(action, offer.parts);
    if (first) {
      throw new RuntimeError(
        'conflict',
        `The actionId ${JSON.stringify(actionId)} was used for step ${first.result.seq}, with another action, data or caller. Give each request its own.`,
      );
    }
    const result = await takeStep(inHand, offer, cause, { kind: 'dispatch', actionId });
    if (actionRow && result.stepKind === 'accepted') {
      const claims = Object.keys(offer.claims ?? {});
      work.put('actions', { id: actionRow, request: digestOf(requestWith(claims)), claims, result });
    }
    return result;
  }

  /** An absent row takes no lock. Of two that make it, one loses at the write, and runs again to find the other's. */
  async function run(work: Work): Promise<StepResult | KeyedStep> {
    if (!keyed) return step(work);
    const created = keyed.create && !(await work.get('instances', id));
    if (created) await startKeyed(context, work, caller, keyed);
    return { id, created, ...(await step(work)) };
  }
  return context.committer.commit({
    name: 'step',
    instances: [id],
    reads: actionRow ? [['actions', actionRow]] : [],
    run,
  });
}

/** Whether it is JSON that some type could have. Other data matches no earlier request, and may not be hashed. */
function isShallow(json: unknown, depthLeft = 256): boolean {
  if (typeof json !== 'object' || json === null)
    return json === null || typeof json === 'string' || typeof json === 'boolean' || Number.isFinite(json);
  return depthLeft > 0 && Object.values(json).every((part) => isShallow(part, depthLeft - 1));
}
