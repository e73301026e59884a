// A lowered policy, asked through Cedar. The check validates this very function against poly-ref.
import {
  type AskPolicy,
  type Kleene,
  type MonitorPlan,
  type MonitorRuling,
  monitorKey,
  type PolicyPlan,
  type RuleFinding,
  type RulePlan,
  type RuleRuling,
  statementId,
} from '@poly-lang/core';
import { declaredOf, inputsOf } from './policy-context.ts';
import { type Cedar, type Narrowed, openEngine } from './policy-engine.ts';

export type { Cedar };

/** A program has far fewer. Past this many, they are worked out again as they are needed. */
const NARROWED_MAX = 1_000;

/** The statements that hold. */
type Held = ReadonlySet<string>;

function ruleReader(rule: RulePlan): (held: Held) => RuleRuling {
  const { name } = rule;
  const findings: RuleFinding[] = ['applies', 'may-apply', 'broken', 'unproven'];
  const [applies, mayApply, broken, unproven] = findings.map((finding) => statementId(name, finding));
  return (held) => {
    if (held.has(mayApply)) return { name, when: 'unknown', require: null, outcome: rule.onUnknown };
    if (!held.has(applies)) return { name, when: false, require: null, outcome: 'nothing' };
    const require: Kleene = held.has(broken) ? false : held.has(unproven) ? 'unknown' : true;
    return { name, when: true, require, outcome: require === true ? 'nothing' : rule.else };
  };
}

function monitorReader({ name, edges }: MonitorPlan): (held: Held, state: string) => MonitorRuling {
  const named = edges.map((edge, at) => ({ ...edge, id: statementId(name, at) }));
  const denials = named.filter((edge) => 'reason' in edge);
  const moves = named.filter((edge) => 'to' in edge);
  return (held, state) => ({
    name,
    state,
    denial: denials.find(({ id }) => held.has(id))?.reason ?? null,
    next: moves.find(({ id }) => held.has(id))?.to ?? state,
  });
}

/** `cedar` is what `loadEngine('cedar')` gives. Throws if `cedarText` is not the text of this plan. */
export function openPolicy(cedar: Cedar, plan: PolicyPlan, cedarText: string): AskPolicy {
  const narrow = openEngine(cedar, cedarText, plan.statements);
  const rules = plan.rules.map(ruleReader);
  const monitors = plan.monitors.map(monitorReader);
  const narrowed = new Map<string, Narrowed>();

  return (proposal, states) => {
    const inputs = inputsOf(plan, proposal);
    for (const [at, { name, states: possible }] of plan.monitors.entries()) {
      if (!possible.includes(states[at])) throw new Error(`The monitor ${name} has no state ${states[at]}.`);
      inputs[monitorKey(name)] = states[at];
    }
    const known = Object.keys(inputs);
    const situation = JSON.stringify([proposal.machine, proposal.kind, proposal.class, proposal.labels, known]);
    let ask = narrowed.get(situation);
    if (!ask) {
      if (narrowed.size >= NARROWED_MAX) narrowed.clear();
      ask = narrow(declaredOf(proposal), known);
      narrowed.set(situation, ask);
    }
    const held = ask(inputs);
    return { rules: rules.map((read) => read(held)), monitors: monitors.map((read, at) => read(held, states[at])) };
  };
}
