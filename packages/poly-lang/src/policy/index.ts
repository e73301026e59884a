// A policy's file is typed inside the program that it governs, whose quantities its constants cut.
import { didYouMean, type Module, type PolicyDecl, type Problem, type Span } from '@poly-lang/core';
import { typeModule } from '../analyze.ts';
import { parse } from '../parse/module.ts';
import { inTextOrder, type Surroundings } from '../read.ts';
import { respan } from '../respan.ts';
import { joinPath } from '../types/names.ts';
import { distinct } from '../types/scope.ts';
import type { Analysis, TypedMachine } from '../types/tree.ts';
import { declOf, shareCuts } from './fields.ts';
import { typePolicy } from './items.ts';
import { linkPolicies, misplacedIn } from './link.ts';
import { type Cuts, cutAtEach, finerCuts } from './refine.ts';
import type { GovernedMachine, TypedPolicy } from './tree.ts';

export type * from './tree.ts';

type Program = Extract<Analysis, { ok: true }>;

export interface Governed {
  /** With the domains that the policy's constants give it. */
  readonly program: Program;
  readonly machines: readonly GovernedMachine[];
  /** The policy's file, linked. */
  readonly file: Module;
  readonly policies: readonly TypedPolicy[];
  /** The machines as proposals are sought in them, with `amounts` among the values. Null if they are then too large. */
  readonly refined: (amounts: Cuts) => readonly TypedMachine[] | null;
}

export type PolicyAnalysis =
  ({ readonly ok: true } & Governed) | { readonly ok: false; readonly problems: readonly Problem[] };

/** While the two are typed together, the policy's text stands this far after the start of the program's. */
const OFFSET = 2 ** 30;

const shifted =
  (by: number) =>
  ({ start, end }: Span): Span => ({ start: start + by, end: end + by });

const policiesOf = ({ decls }: Module): PolicyDecl[] => decls.filter((decl) => decl.kind === 'policy');

function wrongScope(governed: string, { scope: { value, span } }: PolicyDecl): Problem[] {
  if (value === governed) return [];
  const hint = didYouMean(value, [governed]) ?? `write \`scope "${governed}"\`, or move the file beside its program.`;
  const message = `the program beside this policy is the module \`${governed}\`, and not \`${value}\``;
  return [{ code: 'PL1001', span, subject: value, message, hint }];
}

function governedMachine(parsed: Module, machine: TypedMachine): GovernedMachine {
  const items = declOf(parsed, machine).items.filter((item) => item.kind === 'effect');
  const effects = machine.description.effects.map((effect, at) => ({
    kind: effect.kind,
    class: effect.class,
    labels: items[at].clauses.flatMap((each) => (each.kind === 'labels' ? each.labels.map(({ text }) => text) : [])),
  }));
  return { machine, effects };
}

/** Where the program is refused, only the policy's syntax is judged, and there may be no problem to tell. */
export function analyzePolicies(text: string, program: Analysis, { set }: Surroundings = {}): PolicyAnalysis {
  const parsed = parse(text, set);
  if (!parsed.ok) return parsed;
  const early = misplacedIn(parsed.module);
  if (!program.ok) return { ok: false, problems: early };
  const file = linkPolicies(program.parsed, parsed.module, early);
  early.push(...policiesOf(file).flatMap((decl) => wrongScope(joinPath(program.parsed.path).text, decl)));
  if (early.length > 0) return { ok: false, problems: inTextOrder(early) };

  const apart = respan(file, shifted(OFFSET));
  const definitions = apart.decls.filter(({ kind }) => kind !== 'policy');
  let policies: TypedPolicy[] = [];
  const together = { ...program.parsed, decls: [...program.parsed.decls, ...definitions] };
  const typeWith = (cuts: Cuts) =>
    typeModule(together, (unit) => {
      policies = distinct(unit, policiesOf(apart), 'the policy', ({ name }) => name).map((decl) =>
        typePolicy(unit, program.machines, joinPath(file.path).text, decl),
      );
      shareCuts(unit);
      cutAtEach(unit, cuts);
    });
  const { typed, problems } = typeWith([]);
  if (!typed) return { ok: false, problems: inTextOrder(problems.map((each) => inPolicy(each, policiesOf(file)[0]))) };
  return {
    ok: true,
    program: { ...program, ...typed, parsed: { ...program.parsed, governedBy: [file] } },
    machines: typed.machines.map((machine) => governedMachine(program.parsed, machine)),
    file,
    policies: policies.map((policy, at) => asWritten(policy, policiesOf(file)[at])),
    refined(amounts) {
      const cuts = [...finerCuts(typed.machines, policies), ...amounts];
      return (cuts.length > 0 ? typeWith(cuts) : { typed }).typed?.machines ?? null;
    },
  };
}

/** With the declaration whose spans are those of its own file. */
function asWritten(policy: TypedPolicy, decl: PolicyDecl): TypedPolicy {
  const rules = decl.items.filter((item) => item.kind === 'rule');
  const monitors = decl.items.filter((item) => item.kind === 'monitor');
  return {
    ...policy,
    decl,
    rules: policy.rules.map((rule, at) => ({ ...rule, item: rules[at] })),
    monitors: policy.monitors.map((monitor, at) => ({ ...monitor, item: monitors[at] })),
  };
}

/** The program has no error alone, so one in its text comes of how the policy uses it. */
function inPolicy(problem: Problem, first: PolicyDecl): Problem {
  if (problem.span.start >= OFFSET) return { ...problem, span: shifted(-OFFSET)(problem.span) };
  return { ...problem, span: first.name.span, message: `in the program, as this policy uses it, ${problem.message}` };
}
