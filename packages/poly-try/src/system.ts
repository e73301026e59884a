// What is stepped. A machine alone is a system of one member with no name, so all else is written once for both.
import { probeOffsets } from '@poly-lang/check';
import type {
  ConfigurationDescription,
  MachineDescription,
  Module,
  PropertyDescription,
  Source,
  Truth,
} from '@poly-lang/core';
import { SELF, type TypedConfiguration, type TypedMachine } from '@poly-lang/lang';
import { loadModule, lower, type MachineModule } from '@poly-lang/lower';
import { prepareConfiguration, prepareReference, type Reference, type State } from '@poly-lang/ref';
import { type Blame, blamer } from './blame.ts';

export interface Member {
  /** The instance, as in `buyers[0]`. */
  readonly name: string | null;
  /** As the module names it. */
  readonly machine: string;
  readonly reference: Reference;
  readonly description: MachineDescription;
  /** Read only for the shapes of intents. Every step is poly-ref's. */
  readonly module: MachineModule;
  readonly blame: Blame;
}

export interface System {
  readonly name: string;
  readonly source: Source;
  readonly members: readonly Member[];
  readonly initial: readonly State[];
  readonly inputs: ConfigurationDescription['inputs'];
  /** The bound on messages in transit. Null for a machine alone, whose messages go nowhere. */
  readonly transit: number | null;
  readonly properties: readonly PropertyDescription[];
  readonly stateProbes: readonly ((states: readonly State[]) => Truth)[];
  /** Where each property's probes start. */
  readonly offsets: ReturnType<typeof probeOffsets>;
  /** Null for a machine alone, whose shapes say it. */
  readonly standInsOf: ((type: string) => number) | null;
}

async function memberOf(
  source: Source,
  parsed: Module,
  { name, machine }: { readonly name: string | null; readonly machine: string },
  reference: Reference,
  typed: TypedMachine,
): Promise<Member> {
  return {
    name,
    machine,
    reference,
    description: reference.description,
    module: await loadModule(lower(typed).source),
    blame: blamer(source, parsed, machine, name ?? SELF),
  };
}

export async function machineSystem(source: Source, parsed: Module, machine: TypedMachine): Promise<System> {
  const reference = prepareReference(parsed, machine.name, { self: SELF });
  const { name, actions, properties } = reference.description;
  return {
    name,
    source,
    members: [await memberOf(source, parsed, { name: null, machine: machine.name }, reference, machine)],
    initial: [reference.initial],
    inputs: actions.map((_, action) => ({ instance: 0, action })),
    transit: null,
    properties,
    stateProbes: reference.stateProbes.map((probe) => (states) => probe(states[0])),
    offsets: probeOffsets(reference.description),
    standInsOf: null,
  };
}

export async function configurationSystem(source: Source, parsed: Module, typed: TypedConfiguration): Promise<System> {
  const { description, instances, initial, stateProbes } = prepareConfiguration(parsed, typed.name);
  const members = await Promise.all(
    description.instances.map((each, at) => memberOf(source, parsed, each, instances[at], typed.instances[at].machine)),
  );
  const offsets = probeOffsets({ ...typed.watcher.description, properties: description.properties });
  return { ...description, source, members, initial, stateProbes, offsets, standInsOf: typed.standInsOf };
}
