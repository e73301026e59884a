// A policy as Cedar text, and the plan by which the gate asks it. The same policy gives the same bytes.
import {
  type MonitorPlan,
  monitorKey,
  type PolicyItem,
  type PolicyPlan,
  type Problem,
  type RuleFinding,
  type RulePlan,
  statementId,
} from '@poly-lang/core';
import type { TypedMonitor, TypedPolicy, TypedRule } from '@poly-lang/lang/policy';
import { type Context, newContext } from './context.ts';
import { lowerCondition } from './expressions.ts';
import { whereKnown } from './kleene.ts';
import { quoted, statement } from './print.ts';
import { all, among, FALSE, key, not, type Term, TooLarge, TRUE } from './terms.ts';

export interface LoweredPolicy {
  /** Without its paths, which are the build's to choose. */
  readonly plan: Omit<PolicyPlan, 'source' | 'cedar'>;
  readonly text: string;
}

interface Statement {
  readonly id: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly condition: Term;
}

const HEADING = `// Written by Poly from a policy. Poly reads which statements hold, and not Cedar's own decision.
// The context has each input under its name, unless it is unknown.
//
//   RULE/applies     its \`when\` is true        RULE/broken     it applies, and \`require\` is false
//   RULE/may-apply   its \`when\` is unknown     RULE/unproven   it applies, and \`require\` is unknown
//   MONITOR/N        its Nth \`from\` or \`deny in\` fits the proposal
`;

function rulePlan({ item, reads }: TypedRule): RulePlan {
  const onUnknown = item.onUnknown ?? (item.else === 'warn' ? 'warn' : 'escalate');
  const outcomes = { else: item.else, onUnknown: onUnknown === 'skip' ? 'nothing' : onUnknown } as const;
  return { name: item.name.text, text: item.text.value, reads, ...outcomes };
}

function monitorPlan({ item, reads }: TypedMonitor): MonitorPlan {
  return {
    name: item.name.text,
    text: item.text.value,
    reads,
    states: item.states.map(({ text }) => text),
    initial: item.initial.text,
    edges: item.edges.map((edge) => (edge.kind === 'from' ? { to: edge.to.text } : { reason: edge.reason.value })),
  };
}

function ruleStatements(context: Context, rule: TypedRule): Statement[] {
  const { name, text, ...outcomes } = rulePlan(rule);
  const when = rule.when ? lowerCondition(context, rule.when) : whereKnown(TRUE, TRUE);
  const require = lowerCondition(context, rule.require);
  const findings: [RuleFinding, Statement['annotations'], Term][] = [
    ['applies', { text }, when.yes],
    ['may-apply', { outcome: outcomes.onUnknown }, when.unknown],
    ['broken', { outcome: outcomes.else }, all([when.yes, require.no])],
    ['unproven', { outcome: outcomes.else }, all([when.yes, require.unknown])],
  ];
  return findings.map(([finding, annotations, condition]) => ({
    id: statementId(name, finding),
    annotations,
    condition,
  }));
}

function monitorStatements(context: Context, { item, conditions }: TypedMonitor): Statement[] {
  return item.edges.map((edge, at): Statement => {
    const { yes, no } = lowerCondition(context, conditions[at]);
    const states = (edge.kind === 'from' ? edge.from : edge.states)?.map(({ text }) => text);
    const isThere = states ? among(key(monitorKey(item.name.text)), states) : TRUE;
    const id = statementId(item.name.text, at);
    return edge.kind === 'from'
      ? { id, annotations: { to: edge.to.text }, condition: all([yes, isThere]) }
      : { id, annotations: { outcome: 'deny', reason: edge.reason.value }, condition: all([not(no), isThere]) };
  });
}

/** The problems, if an obligation is too large for Cedar. */
export function lowerPolicy({ name, decl, inputs, rules, monitors }: TypedPolicy): LoweredPolicy | Problem[] {
  const context = newContext(inputs);
  const problems: Problem[] = [];
  function written({ name: { text: subject, span } }: PolicyItem, lower: () => Statement[]) {
    try {
      return lower()
        .filter(({ condition }) => condition !== FALSE)
        .map(({ id, annotations, condition }) => ({
          id,
          condition,
          text: statement({ id, ...annotations }, condition),
        }));
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      const hint = 'split it into several obligations, or have the machine work the answer out and keep it in a field.';
      const message = `${subject} cannot be lowered: written out for Cedar, it ${error.message}`;
      problems.push({ code: 'PL0902', span, subject, message, hint });
      return [];
    }
  }
  const statements = [
    ...rules.flatMap((rule) => written(rule.item, () => ruleStatements(context, rule))),
    ...monitors.flatMap((monitor) => written(monitor.item, () => monitorStatements(context, monitor))),
  ];
  if (problems.length > 0) return problems;
  const plan = {
    name,
    scope: decl.scope.value,
    rules: rules.map(rulePlan),
    monitors: monitors.map(monitorPlan),
    ...context.planFor(statements.map(({ condition }) => condition)),
    statements: statements.map(({ id }) => id),
  };
  const title = `// policy ${quoted(name)}, scope ${quoted(plan.scope)}\n`;
  return { plan, text: [title + HEADING, ...statements.map(({ text }) => `${text}\n`)].join('\n') };
}
