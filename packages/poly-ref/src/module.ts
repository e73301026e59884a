// The way in. A quantity's stretches depend on the whole module, so all of it is read before any part is put together.
import type { Module } from '@poly-lang/core';
import { prepareSystem } from './configuration.ts';
import { prepareMachine } from './machine.ts';
import type { Starts } from './quantities.ts';
import type { ConfigurationReference, Reference, Surroundings } from './reference.ts';
import { moduleScope, NO_SELF } from './types.ts';
import { unexpected } from './values.ts';

/** The module must be one that the compiler accepts. `machineName` is as the module names it: `M`, or `m.M` if used. */
export function prepareReference(module: Module, machineName: string, surroundings: Surroundings): Reference {
  return prepareMachine(module, machineName, surroundings, startsIn(module));
}

/** The module must be one that the compiler accepts. `configurationName` is the bare name. */
export function prepareConfiguration(module: Module, configurationName: string): ConfigurationReference {
  const configurations = module.decls.filter((decl) => decl.kind === 'configuration');
  const found = configurations.find(({ name }) => name.text === configurationName);
  return prepareSystem(module, found ?? unexpected(`the configuration ${configurationName}`), startsIn(module));
}

const surveyed = new WeakMap<Module, Starts>();

/** Preparing an expression notes the starts in it, so everything is prepared once for that alone. */
function startsIn(module: Module): Starts {
  const known = surveyed.get(module);
  if (known !== undefined) return known;
  const starts: Starts = new Map();
  if (module.decls.some(({ kind }) => kind === 'quantity')) {
    // A type's `check` lists count even if nothing has that type.
    const { types } = moduleScope(module, NO_SELF, starts);
    for (const { name } of types.decls) types.shapeOf(name.text);
    for (const decl of module.decls) {
      if (decl.kind === 'machine') prepareMachine(module, decl.name.text, { self: 'self' }, starts);
      if (decl.kind === 'configuration') prepareSystem(module, decl, starts);
    }
  }
  surveyed.set(module, starts);
  return starts;
}
