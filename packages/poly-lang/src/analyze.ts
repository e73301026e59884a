import type { Module, Problem } from '@poly-lang/core';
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

/** Parses and types one file. */
export function analyze(text: string): Analysis {
  const parsed = parse(text);
  if (!parsed.ok) return parsed;
  const problems: Problem[] = [];
  try {
    const unit = declareTypes(parsed.module.decls, problems);
    checkGateDeclarations(unit);
    const machines = typeMachines(unit, parsed.module);
    if (problems.length === 0) {
      const disclosures = machines.flatMap(({ description, handlers }) => findDisclosures(description, handlers));
      return { ok: true, parsed: parsed.module, machines, problems: inTextOrder([...unit.findings, ...disclosures]) };
    }
  } catch (error) {
    if (!(error instanceof GiveUp)) throw error;
  }
  return { ok: false, problems: inTextOrder(problems) };
}
