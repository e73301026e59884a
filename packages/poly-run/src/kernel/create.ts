// Makes instances, one at a time or a configuration's together, and only in states that were checked.

import { type ConfigurationPlan, type JsonObject, placesToJson, zipPlaces } from '@poly-lang/core';
import { placesFromJson } from '@poly-lang/lower';
import { RuntimeError } from '../errors.ts';
import { type EventBody, record } from '../ledger/events.ts';
import type { InstanceRow } from '../store/rows.ts';
import type { Work } from '../store/work.ts';
import { causeOf } from './cause.ts';
import type { Caller, Context } from './context.ts';
import { initialState, isTerminal } from './evaluate.ts';
import { derivedId, keyedId, optionalName } from './ids.ts';
import { whyNotPlaces } from './ill-typed.ts';
import type { KeyAddress } from './keyed.ts';
import { resolveIdentities } from './offer.ts';
import { type Machine, machineNamed, noSuch } from './programs.ts';
import type { Created, Deployed } from './results.ts';
import { isCheckedStart, withRefs } from './starts.ts';

export interface CreateRequest {
  readonly machine: string;
  readonly key?: string;
  /** Initial values, as a configuration of the program gives them to an instance of this machine. */
  readonly state?: unknown;
}

export const idForKey = ({ program }: Context, machine: string, key: string): string =>
  keyedId(program.build.manifest.project, machine, key);

async function startOf(work: Work, machine: Machine, id: string, given: unknown): Promise<JsonObject> {
  const own = initialState(machine.module, id);
  if (given === undefined) return own;
  const { name, fields } = machine.module.description;
  const json = typeof given === 'object' && given !== null && !Array.isArray(given) ? { ...own, ...given } : given;
  const values = placesFromJson(fields, json as JsonObject);
  if (!values)
    throw new RuntimeError('bad-request', `The state of ${name} is ill-typed: ${whyNotPlaces(fields, json, 'state')}`);
  const state = placesToJson(fields, values);
  if (!isCheckedStart(machine, id, state)) {
    throw new RuntimeError(
      'bad-request',
      `No configuration starts a ${name} in this state, so it was not checked. Leave \`state\` out, or declare such a configuration.`,
    );
  }
  await resolveIdentities(work, machine, zipPlaces(fields, values));
  return state;
}

type Birth = Pick<Extract<EventBody, { type: 'created' }>, 'key' | 'state' | 'cause' | 'role'>;

function start(work: Work, { plan, build, module }: Machine, id: string, birth: Birth): InstanceRow {
  const shared = { machine: plan.name, build: build.digest, key: birth.key, state: birth.state };
  const terminal = isTerminal(module, id, birth.state);
  const times = { createdAt: work.now, updatedAt: work.now };
  const blank = { id, ...shared, terminal, marked: false, seq: 0, position: 0, head: '', ...times };
  return record(work, blank, { type: 'created', ...shared, ...birth });
}

const refuseUnlessTrusted = ({ programs, program }: Context, { session }: Work): Promise<unknown> =>
  programs.get(session, program.build.digest);

function refuseUnlessUsable(caller: Caller, machines: readonly Machine[], name: string): void {
  if (caller.kind === 'host' || machines.some(({ plan }) => plan.callable[caller.kind].length > 0)) return;
  throw new RuntimeError(
    'forbidden',
    `poly.json gives a caller of the kind "${caller.kind}" no action of ${name}, so it may not create one. List some under \`callers\`.`,
  );
}

/** For a step that is to follow in the same move. The key must have no instance yet. */
export async function startKeyed(context: Context, work: Work, caller: Caller, address: KeyAddress): Promise<void> {
  const machine = machineNamed(context.program, address.machine);
  refuseUnlessUsable(caller, [machine], machine.plan.name);
  await refuseUnlessTrusted(context, work);
  const id = idForKey(context, machine.plan.name, address.key);
  start(work, machine, id, { key: address.key, cause: causeOf(caller), state: initialState(machine.module, id) });
}

export async function create(context: Context, caller: Caller, request: CreateRequest): Promise<Created> {
  const machine = machineNamed(context.program, request.machine);
  refuseUnlessUsable(caller, [machine], machine.plan.name);
  const key = optionalName('key', request.key) ?? null;
  const id = key === null ? context.randomId() : idForKey(context, machine.plan.name, key);
  async function run(work: Work): Promise<Created> {
    await refuseUnlessTrusted(context, work);
    const found = await work.get('instances', id);
    const { seq, state } =
      found ??
      start(work, machine, id, { key, cause: causeOf(caller), state: await startOf(work, machine, id, request.state) });
    return { id, created: !found, seq, state };
  }
  return context.committer.commit({ name: 'create', instances: [id], run });
}

function configurationNamed({ program }: Context, name: unknown): ConfigurationPlan {
  const { configurations } = program.build.manifest;
  const found = configurations.find((each) => each.name === name);
  if (found) return found;
  throw new RuntimeError(
    'not-found',
    `There is no configuration ${noSuch(
      name,
      configurations.map((each) => each.name),
    )}`,
  );
}

/** Creates all the instances of a configuration together, wired as it was checked. */
export async function deploy(
  context: Context,
  caller: Caller,
  request: { readonly configuration: string; readonly key?: string },
): Promise<Deployed> {
  const { name: configuration, instances } = configurationNamed(context, request.configuration);
  const machines = instances.map(({ machine }) => machineNamed(context.program, machine));
  refuseUnlessUsable(caller, machines, configuration);
  const key = optionalName('key', request.key) ?? null;
  const stem = key === null ? context.randomId() : idForKey(context, configuration, key);
  const idOf = (name: string): string => derivedId('role', stem, name);
  async function run(work: Work): Promise<Deployed> {
    await refuseUnlessTrusted(context, work);
    let found = 0;
    for (const { name } of instances) if (await work.get('instances', idOf(name))) found++;
    if (found > 0 && found < instances.length) {
      throw new RuntimeError(
        'conflict',
        `This key's ${configuration} was deployed by a build that gave it other instances, and no mixture of the two was checked. Use a new key.`,
      );
    }
    const created = found === 0;
    for (const [at, { name, state }] of created ? instances.entries() : []) {
      const birth = { key: null, cause: causeOf(caller), role: { configuration, name } };
      start(work, machines[at], idOf(name), { ...birth, state: withRefs(machines[at], state, idOf) });
    }
    return { created, instances: Object.fromEntries(instances.map(({ name }) => [name, idOf(name)])) };
  }
  return context.committer.commit({ name: 'create', instances: instances.map(({ name }) => idOf(name)), run });
}
