// The way in. A quantity's stretches depend on the whole module, so all of it is read before any part is put together.
import type { Module } from '@poly-lang/core';
import { prepareSystem } from './configuration.ts';
import { moduleName, readMachine } from './machine.ts';
import { notePolicy } from './policy.ts';
import { addStarts, type Cuts, noCuts, type Starts } from './quantities.ts';
import type { ConfigurationReference, Reference, Surroundings } from './reference.ts';
import { moduleScope, NO_SELF } from './types.ts';
import { unexpected } from './values.ts';

/** The module must be one that the compiler accepts. `machineName` is as the module names it: `M`, or `m.M` if used. */
export function prepareReference(
  module: Module,
  machineName: string,
  surroundings: Surroundings,
  policyModules: readonly Module[] = [],
): Reference {
  return readMachine(module, machineName, surroundings, cutsIn(module, policyModules)).reference;
}

/** The module must be one that the compiler accepts. `configurationName` is the bare name. */
export function prepareConfiguration(
  module: Module,
  configurationName: string,
  policyModules: readonly Module[] = [],
): ConfigurationReference {
  const configurations = module.decls.filter((decl) => decl.kind === 'configuration');
  const found = configurations.find(({ name }) => name.text === configurationName);
  const configuration = found ?? unexpected(`the configuration ${configurationName}`);
  return prepareSystem(module, configuration, cutsIn(module, policyModules));
}

/** Those of the module, and of each policy that governs it. */
function cutsIn(module: Module, policyModules: readonly Module[]): Cuts {
  const cuts = noCuts();
  addStarts(startsIn(module), cuts.starts);
  for (const policyModule of policyModules) {
    for (const decl of policyModule.decls) {
      if (decl.kind === 'policy' && decl.scope.value === moduleName(module))
        notePolicy(module, policyModule, decl, cuts);
    }
  }
  return cuts;
}

const surveyed = new WeakMap<Module, Starts>();

/** Preparing an expression notes the starts in it, so everything is prepared once for that alone. */
function startsIn(module: Module): Starts {
  const known = surveyed.get(module);
  if (known !== undefined) return known;
  const cuts = noCuts();
  const { starts } = cuts;
  if (module.decls.some(({ kind }) => kind === 'quantity')) {
    // A type's `check` lists count even if nothing has that type.
    const { types } = moduleScope(module, NO_SELF, starts);
    for (const { name } of types.decls) types.shapeOf(name.text);
    for (const decl of module.decls) {
      if (decl.kind === 'machine') readMachine(module, decl.name.text, { self: 'self' }, cuts);
      if (decl.kind === 'configuration') prepareSystem(module, decl, cuts);
    }
  }
  surveyed.set(module, starts);
  return starts;
}
