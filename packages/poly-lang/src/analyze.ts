import type { Module, Problem, Span } from '@poly-lang/core';
import { type Configurations, outlineConfigurations } from './configuration/index.ts';
import { atUse, type Linked, merge, type Part } from './link/link.ts';
import { parse } from './parse/module.ts';
import { blameSettings, namesSet } from './parse/settings.ts';
import { inTextOrder, linkModule, type Surroundings } from './read.ts';
import { declareTypes } from './types/declarations.ts';
import { findDisclosures } from './types/disclosure.ts';
import { checkGateDeclarations } from './types/gate-declarations.ts';
import { typeMachine } from './types/machine.ts';
import { joinPath } from './types/names.ts';
import { outline } from './types/outline.ts';
import { distinct, GiveUp, type Unit } from './types/scope.ts';
import type { Analysis } from './types/tree.ts';

interface Typing {
  /** Null when the problems refuse the module. Otherwise they are findings. */
  readonly typed: ReturnType<Configurations['finish']> | null;
  readonly problems: readonly Problem[];
}

/** `alsoType` comes before the domains are settled, so its constants cut the quantities too. */
export function typeModule(module: Module, alsoType?: (unit: Unit) => void): Typing {
  const problems: Problem[] = [];
  try {
    const unit = declareTypes(module.decls, problems);
    checkGateDeclarations(unit);
    const declared = module.decls.filter((decl) => decl.kind === 'machine');
    const outlines = distinct(unit, declared, 'the machine', ({ name }) => name).map((decl) => outline(unit, decl));
    for (const { signature } of outlines) unit.signatures.set(signature.name, signature);
    const configurations = outlineConfigurations(unit, module);
    const path = joinPath(module.path).text;
    const typed = [...outlines, ...configurations.outlines].map((each) => typeMachine(unit, path, each));
    alsoType?.(unit);
    const machines = typed.map((describe) => describe());
    if (problems.length === 0) return { typed: configurations.finish(machines), problems: unit.findings };
  } catch (error) {
    if (!(error instanceof GiveUp)) throw error;
  }
  return { typed: null, problems };
}

/** Types the modules as if their texts stood one after another, so that each error can be traced to its own. */
function errorsAcross(text: string, linked: Linked, set: Surroundings['set']): Problem[] {
  const starts = new Map<Part, number>();
  let end = text.length + 1;
  for (const part of linked.parts) {
    starts.set(part, end);
    end += part.source.text.length + 1;
  }
  const shifted = (span: Span, by = 0): Span => ({ start: span.start + by, end: span.end + by });
  const module = merge(linked, (part, span) => shifted(span, starts.get(part)));
  const { typed, problems } = typeModule(module);
  const errors = inTextOrder(typed ? [] : blameSettings(module, problems, set));
  const ofParts = [...starts].flatMap(([part, start]) => {
    const first = errors.find(({ span }) => span.start >= start && span.start <= start + part.source.text.length);
    return first ? [atUse(part, { ...first, span: shifted(first.span, -start) })] : [];
  });
  return [...errors.filter(({ span }) => span.start <= text.length), ...ofParts];
}

const MISPLACED_POLICY = {
  code: 'PL0901',
  subject: 'policy',
  message: "a `policy` in a program's own file is not built yet",
  hint: 'move it to a file of its own: `x.policy.poly` governs the `x.poly` beside it.',
} as const;

/** Parses, links and types one program. */
export function analyze(text: string, surroundings: Surroundings = {}): Analysis {
  const parsed = parse(text, surroundings.set);
  if (!parsed.ok) return { ...parsed, set: namesSet([text], surroundings.set) };
  const policy = parsed.module.decls.find(({ kind }) => kind === 'policy');
  if (policy) return { ok: false, set: [], problems: [{ ...MISPLACED_POLICY, span: policy.span }] };
  const linked = linkModule(parsed.module, surroundings);
  const set = namesSet([text, ...linked.parts.map(({ source }) => source.text)], surroundings.set);
  const isLinked = linked.parts.length > 0 && linked.problems.length === 0;
  const errors = isLinked ? errorsAcross(text, linked, surroundings.set) : linked.problems;
  if (errors.length > 0) return { ok: false, set, problems: inTextOrder(errors) };

  const module = merge(linked);
  const { typed, problems } = typeModule(module);
  if (!typed) return { ok: false, set, problems: inTextOrder(blameSettings(module, problems, surroundings.set)) };
  // A used module's findings are told when its own file is checked.
  const findings = problems.filter(({ span }) => !linked.parts.some(({ via }) => via.start === span.start));
  const disclosures = typed.machines.flatMap(({ description, handlers }) => findDisclosures(description, handlers));
  return { ok: true, set, parsed: module, ...typed, problems: inTextOrder([...findings, ...disclosures]) };
}
