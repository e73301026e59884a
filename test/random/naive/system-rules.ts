// What is asked of a configuration, in the form of rules.ts.
import { inState, onStep, propertyRules } from './rules.ts';

export function systemRulesOf(graph) {
  const { system, description, edges } = graph;
  const messages = [...new Set(edges.flatMap(({ message }) => message ?? []))];
  const deliveries = messages.map((message) => (edge) => edge.message === message);
  const properties = propertyRules(graph).map((rule) => ({
    ...rule,
    code: rule.code === 'PL3001' ? 'PL5401' : rule.code,
    groups: rule.groups && [...rule.groups, ...deliveries],
  }));

  const ofSteps = [...new Set(edges.flatMap(({ findings }) => findings))].map((title) => {
    const [code, subject] = title.split(' ');
    return { code, subject, watches: onStep(({ findings }) => findings.includes(title)) };
  });

  const waits = (instance, state) => !instance.description.service && !instance.isTerminal(state);
  const isStuck = (node) =>
    !node.edges.some(({ isAccepted }) => isAccepted) &&
    system.instances.some((each, at) => waits(each, node.states[at]));
  const deadlock = { code: 'PL5402', subject: description.name.split('.').at(-1), watches: inState(isStuck) };
  return [...properties, ...ofSteps, deadlock];
}
