// Budgets, credentials and the audience order. The runtime enforces them; here they need only be well formed.
import { distinct, homeOf, nameIn, report, type Unit } from './scope.ts';

function checkAudiences(unit: Unit): void {
  const declared = unit.decls.filter((decl) => decl.kind === 'audience');
  const orders = distinct(unit, declared, 'the declaration', ({ span, classes }) => ({
    text: nameIn(homeOf(classes[0].text), 'audience'),
    span,
  }));
  for (const { classes } of orders) distinct(unit, classes, 'the audience class', (name) => name);
}

function checkCredentials(unit: Unit): void {
  const declared = unit.decls.filter((decl) => decl.kind === 'credential');
  for (const { scopes } of distinct(unit, declared, 'the credential', ({ name }) => name))
    distinct(unit, scopes, 'the scope', (name) => name);
}

function checkBudgets(unit: Unit): void {
  const declared = unit.decls.filter((decl) => decl.kind === 'budget');
  for (const { caps } of distinct(unit, declared, 'the budget', ({ name }) => name)) {
    for (const cap of caps.filter((each) => each.unit.text !== caps[0].unit.text)) {
      const hint = `write \`${caps[0].unit.text}\`, or declare a second budget.`;
      report(unit, 'PL1201', cap.unit, "a budget's caps share one unit", hint);
    }
  }
}

export function checkGateDeclarations(unit: Unit): void {
  checkAudiences(unit);
  checkCredentials(unit);
  checkBudgets(unit);
}
