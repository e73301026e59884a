// Policies: what each rule, monitor and `never` says of one proposal. Weighing them together is for the caller.
import type {
  Expr,
  Ident,
  Kleene,
  Module,
  MonitorRuling,
  PolicyDecl,
  PolicyItem,
  PolicyProposal,
  RuleOutcome,
  RuleRuling,
} from '@poly-lang/core';
import { prepareCondition } from './expressions.ts';
import { inputsOf, policyScope } from './governed.ts';
import { threeValued } from './kleene.ts';
import type { Cuts, Starts } from './quantities.ts';
import type { PolicyReference } from './reference.ts';
import { NO_OFFER } from './terms.ts';
import { unexpected } from './values.ts';

type ItemOf<Kind extends PolicyItem['kind']> = Extract<PolicyItem, { kind: Kind }>;
type Condition = (proposal: PolicyProposal) => Kleene;
type PrepareCondition = (expr: Expr) => Condition;

/** `program` is the linked module that the policy governs. The compiler must accept the two together. */
export function preparePolicy(program: Module, policyModule: Module, policy: PolicyDecl): PolicyReference {
  return prepareItems(policy, readerOf(program, policyModule, new Map()).condition);
}

/** Adds the constants that the policy compares a quantity or a `Conf` with. Preparing a condition notes them. */
export function notePolicy(program: Module, policyModule: Module, policy: PolicyDecl, cuts: Cuts): void {
  const { condition, payload, thresholds } = readerOf(program, policyModule, cuts.starts);
  prepareItems(policy, condition);
  for (const { name, shape } of payload) {
    cuts.payloadThresholds.set(name, [...(cuts.payloadThresholds.get(name) ?? []), ...(thresholds.get(shape) ?? [])]);
  }
}

function readerOf(program: Module, policyModule: Module, starts: Starts) {
  let asked: PolicyProposal | null = null;
  const inputs = inputsOf(program, () => asked ?? unexpected('an input in a constant'));
  const scope = policyScope(program, policyModule, inputs, starts);
  const condition: PrepareCondition = (expr) => {
    const truth = threeValued(prepareCondition(expr, scope));
    return (proposal) => {
      asked = proposal;
      return truth([], NO_OFFER);
    };
  };
  return { condition, payload: inputs.payload, thresholds: scope.thresholds };
}

function prepareItems({ items }: PolicyDecl, condition: PrepareCondition): PolicyReference {
  const rules = items.filter((item) => item.kind === 'rule').map((rule) => prepareRule(rule, condition));
  const monitors = items.filter((item) => item.kind === 'monitor').map((monitor) => prepareMonitor(monitor, condition));
  const nevers = items.filter((item) => item.kind === 'neverAllow').map(({ when }) => condition(when));
  return {
    ask: (proposal, states) => ({
      rules: rules.map((rule) => rule(proposal)),
      monitors: monitors.map(({ ruling }, i) => ruling(proposal, states[i])),
    }),
    nevers: (proposal) => nevers.map((when) => when(proposal)),
    conditions: (proposal) => monitors.map(({ conditions }) => conditions.map((when) => when(proposal))),
  };
}

function prepareRule(rule: ItemOf<'rule'>, condition: PrepareCondition): (proposal: PolicyProposal) => RuleRuling {
  const applies: Condition = rule.when === null ? () => true : condition(rule.when);
  const isMet = condition(rule.require);
  return (proposal) => {
    const when = applies(proposal);
    const met = when === true ? isMet(proposal) : null;
    return { name: rule.name.text, when, require: met, outcome: outcomeOf(rule, when, met) };
  };
}

/** The table of outcomes, row by row. */
function outcomeOf(rule: ItemOf<'rule'>, when: Kleene, met: Kleene | null): RuleOutcome {
  if (when === false) return 'nothing';
  if (when === true) return met === true ? 'nothing' : rule.else;
  if (rule.onUnknown === null) return rule.else === 'warn' ? 'warn' : 'escalate';
  return rule.onUnknown === 'skip' ? 'nothing' : rule.onUnknown;
}

interface Monitor {
  readonly conditions: readonly Condition[];
  ruling(proposal: PolicyProposal, state: string): MonitorRuling;
}

function prepareMonitor({ name, states, edges }: ItemOf<'monitor'>, condition: PrepareCondition): Monitor {
  const prepared = edges.map((edge) => ({ ...edge, when: condition(edge.when) }));
  const denials = prepared.filter((edge) => edge.kind === 'denyIn');
  const moves = prepared.filter((edge) => edge.kind === 'from');
  return {
    conditions: prepared.map(({ when }) => when),
    ruling: (proposal, state) => {
      const isIn = (named: readonly Ident[]): boolean => named.some(({ text }) => text === state);
      if (!isIn(states)) throw new Error(`the monitor ${name.text} has no state ${state}`);
      const denial = denials.find((edge) => isIn(edge.states) && edge.when(proposal) !== false);
      const move = moves.find((edge) => isIn(edge.from ?? states) && edge.when(proposal) === true);
      return { name: name.text, state, denial: denial?.reason.value ?? null, next: move?.to.text ?? state };
    },
  };
}
