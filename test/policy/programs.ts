import { pairPolicies } from '@poly-lang/check/policy';
import { analyze } from '@poly-lang/lang';
import { analyzePolicies } from '@poly-lang/lang/policy';
import { lowerPolicy } from '@poly-lang/lower/cedar';
import { preparePolicy } from '@poly-lang/ref';
import { loadOpener } from '../../packages/poly-api/src/commands/policy-check.ts';
import { environmentFor } from '../../packages/poly-api/src/environment.ts';
import { checkSources } from '../../packages/poly-check/src/index.ts';

export const SHOP = `module shop
enum Phase { Open, Paid, Shut }
claims Staff { director: bool }
const HUGE = 4000
machine Order {
  state { phase: Phase = Open, euros: 0..5000 check { 0, 40, 2000 } = 0 }
  terminal phase == Shut
  action Pay(total: 1..5000 check { 40, 2000 })
  action Close()
  effect pay(amount: 0..5000) { kind "bank.transfer" labels { write:store } class reversible }
  effect note() { labels { read:private } }
  on Pay by who: Staff {
    require phase == Open else reject "paid"
    phase' = Paid
    euros' = total
    emit pay(total)
  }
  on Close { phase' = Shut emit note() }
}`;

export const policyOf = (items, before = '') =>
  `module controls\n${before}\npolicy limits {\n  scope "shop"\n${items}\n}`;

export const requiring = (condition) => `obligation only "x" rule { require ${condition} else deny }`;

/** `lower` stands in for the lowering to Cedar. */
export function checkPair(program, policy, { lower, ...options } = {}) {
  const inputs = [
    { file: 'a.poly', text: program },
    { file: 'a.policy.poly', text: policy },
  ];
  const pair = async (all) => pairPolicies(all, { loadOpener, lower });
  return checkSources(inputs, { ...environmentFor({ threads: 1, ...options }), pairPolicies: pair });
}

export const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

const analyses = new Map();

/** The first policy of a file, as Cedar and poly-ref each take it. */
export function bothWays(open, program, policy) {
  if (!analyses.has(program)) analyses.set(program, analyze(program));
  const subject = analyzePolicies(policy, analyses.get(program));
  if (!subject.ok) throw new Error(`${policy}\n${JSON.stringify([subject.problems, analyses.get(program).problems])}`);
  const lowered = lowerPolicy(subject.policies[0]);
  if (Array.isArray(lowered)) return { problems: lowered };
  const { ask } = preparePolicy(subject.program.parsed, subject.file, subject.policies[0].decl);
  return { lowered, cedar: open(lowered), reference: ask, machines: subject.machines };
}
