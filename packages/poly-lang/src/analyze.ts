import type { Module, Problem, Source } from '@poly-lang/core';
import { expandConfigurations } from './configuration/index.ts';
import { parse } from './parse/module.ts';
import { declareTypes } from './types/declarations.ts';
import { findDisclosures } from './types/disclosure.ts';
import { checkGateDeclarations } from './types/effects.ts';
import { outline, typeMachine } from './types/machine.ts';
import { joinPath } from './types/names.ts';
import { distinct, GiveUp, type Unit } from './types/scope.ts';
import type { Analysis, TypedMachine } from './types/tree.ts';

const inTextOrder = (problems: readonly Problem[]): Problem[] =>
  problems.toSorted((a, b) => a.span.start - b.span.start);

function typeMachines(unit: Unit, { path, decls }: Module): TypedMachine[] {
  const machines = distinct(
    unit,
    decls.filter((decl) => decl.kind === 'machine'),
    'the machine',
    ({ name }) => name,
  );
  const outlines = machines.map((decl) => outline(unit, decl));
  for (const { signature } of outlines) unit.signatures.set(signature.name, signature);
  return outlines.map((each) => typeMachine(unit, joinPath(path).text, each));
}

export interface Surroundings {
  /** New values for constants, as a program would write them. Names that the module lacks are passed over. */
  readonly set?: ReadonlyMap<string, string>;
  /** The other files among which `use` looks. Called only for a module that has a `use`. */
  readonly neighbours?: () => readonly Source[];
}

/** Parses and types one file. */
export function analyze(text: string, surroundings: Surroundings = {}): Analysis {
  const parsed = parse(text, surroundings.set);
  if (!parsed.ok) return parsed;
  const expansion = expandConfigurations(parsed.module);
  const problems = [...expansion.problems];
  try {
    const unit = declareTypes(expansion.module.decls, problems);
    checkGateDeclarations(unit);
    const typed = typeMachines(unit, expansion.module);
    if (problems.length === 0) {
      const { machines, configurations } = expansion.finish(typed);
      const disclosures = machines.flatMap(({ description, handlers }) => findDisclosures(description, handlers));
      return {
        ok: true,
        parsed: parsed.module,
        machines,
        configurations,
        problems: inTextOrder([...unit.findings, ...disclosures]),
      };
    }
  } catch (error) {
    if (!(error instanceof GiveUp)) throw error;
  }
  return { ok: false, problems: inTextOrder(problems) };
}
