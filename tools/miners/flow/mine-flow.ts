import { LIMITS } from '@poly-lang/core';
import {
  breaches,
  type CompactLog,
  caseCount,
  type FlowAnswer,
  type FlowRequest,
  type Rule,
  traceOf,
} from '@poly-lang/mine/shared';
import { scramble } from '../scramble.ts';
import { totalWeight, type Variant, variantsOf } from '../variants.ts';
import { type Automaton, accepts } from './automaton.ts';
import { namesOf } from './naming.ts';
import { learnPhases, onePhase } from './phases.ts';
import { type Plan, planOf } from './plan.ts';
import { precisionOf } from './precision.ts';
import { programOf } from './program.ts';

const FOLDS = 5;
/** Once this many cases have been held out, more would not move the figure. */
const HELD_OUT_ENOUGH = 2000;

type Learner = (variants: readonly Variant[], size: number) => Automaton;

const rounded = (share: number): number => Math.floor(share * 10_000) / 10_000;

/** Learns phases again without a fifth of the cases, and replays that fifth. A case that a `require` stops does not fit. */
function crossValidate(
  log: CompactLog,
  learn: Learner,
  isSlip: Uint8Array,
  isStopped: Uint8Array,
): { heldOut: number; fitness: number } {
  const foldOf = (at: number): number => Math.floor(scramble(at) * FOLDS);
  let [heldOut, fitting] = [0, 0];
  for (let fold = 0; fold < FOLDS && heldOut < HELD_OUT_ENOUGH; fold++) {
    const phases = learn(
      variantsOf(log, (at) => !isSlip[at] && foldOf(at) !== fold),
      log.activities.length,
    );
    for (let at = 0; at < caseCount(log); at++) {
      if (foldOf(at) !== fold) continue;
      heldOut++;
      if (!isStopped[at] && accepts(phases, traceOf(log, at))) fitting++;
    }
  }
  return { heldOut, fitness: rounded(fitting / heldOut) };
}

function breakersOf(log: CompactLog, rules: readonly Rule[]): Uint8Array {
  const breaks = new Uint8Array(caseCount(log));
  const broken = rules.filter((rule) => rule.broken > 0);
  if (broken.length > 0) for (const [at] of breaches(log, broken)) breaks[at] = 1;
  return breaks;
}

export function mineFlow(log: CompactLog, { rules }: FlowRequest): FlowAnswer {
  const isSlip = breakersOf(
    log,
    rules.filter(({ tolerated }) => !tolerated),
  );
  const variants = variantsOf(log, (at) => !isSlip[at]);
  const written = (learn: Learner): { learn: Learner; plan: Plan; program: string } => {
    const plan = planOf(learn(variants, log.activities.length), rules, log);
    return { learn, plan, program: programOf(plan, rules, log, namesOf(plan, log), totalWeight(variants)) };
  };
  const detailed = written(learnPhases);
  const { learn, plan, program } =
    Buffer.byteLength(detailed.program) <= LIMITS.fileBytes ? detailed : written(onePhase);
  const names = namesOf(plan, log);
  const required = rules.filter(({ kind }, at) => kind !== 'followed-by' && plan.forms[at].as !== 'unstated');
  const { precision, precisionAllPrefixes } = precisionOf(plan.product.edges, variantsOf(log));
  return {
    program,
    actions: names.actions,
    standings: plan.forms.map((form, at) =>
      form.as === 'unstated' ? { property: null, unstated: form.why } : { property: names.property(rules[at]) },
    ),
    phases: plan.phases.length,
    ...crossValidate(log, learn, isSlip, breakersOf(log, required)),
    precision: rounded(precision),
    precisionAllPrefixes: rounded(precisionAllPrefixes),
  };
}
