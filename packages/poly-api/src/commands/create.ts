import { printable, UsageError } from '@poly-lang/core';
import { tableLines } from '@poly-lang/pins/text';
import type { Machine } from '@poly-lang/run';
import { fullName, machineNames, splitKey } from '../serving/address.ts';
import { dataOf } from '../serving/data.ts';
import { inSession, type Session } from '../serving/session.ts';
import { machineToShow, stateLines } from '../serving/values.ts';
import type { CommandResult, Runner } from './command.ts';

async function createOne(
  { kernel, caller }: Session,
  { plan, module }: Machine,
  key: string | undefined,
  pairs: readonly string[],
): Promise<CommandResult> {
  const state = pairs.length > 0 ? dataOf(pairs, module.description.fields) : undefined;
  const made = await kernel.create(caller, { machine: plan.name, key, state });
  const machine = await machineToShow(kernel, await kernel.get(made.id));
  const heading = made.created ? `Created ${plan.name} ${made.id}.` : `That key has an instance already: ${made.id}.`;
  return { exitCode: 0, json: made, text: () => [printable(heading), ...stateLines(machine, made.state)].join('\n') };
}

async function deploy(
  { kernel, caller }: Session,
  configuration: string,
  key: string | undefined,
): Promise<CommandResult> {
  const made = await kernel.deploy(caller, { configuration, key });
  const heading = made.created ? `Created the instances of ${configuration}.` : 'That key has its instances already.';
  const text = (): string => [printable(heading), ...tableLines(Object.entries(made.instances), '  ')].join('\n');
  return { exitCode: 0, json: made, text };
}

export const run: Runner = (invocation) => {
  const [operand, ...pairs] = invocation.operands;
  const { name: given, key } = splitKey(operand);
  return inSession(invocation, { mustExist: false }, (session) => {
    const { machines, build } = session.kernel.context.program;
    const known = [...machineNames(session.kernel), ...build.manifest.configurations.map(({ name }) => name)];
    const name = fullName(given, known, 'machine or configuration');
    const machine = machines.get(name);
    if (machine) return createOne(session, machine, key, pairs);
    if (pairs.length > 0) throw new UsageError('A configuration gives its own initial values. Leave them out.');
    return deploy(session, name, key);
  });
};
