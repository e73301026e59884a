// What a check lets by, and admission cannot.
import type { CheckedSource } from '@poly-lang/check/build';
import { type Diagnostic, locator, type Problem } from '@poly-lang/core';
import { showOncePer } from '@poly-lang/trust';
import { ownDecls } from './declared.ts';
import { budgetPlan } from './limits.ts';
import { policyDecls, scopeClashes } from './policies.ts';

/** A budget is known by its name in the whole project, so that modules can share it. */
function budgetClashes(sources: readonly CheckedSource[]): Diagnostic[] {
  const firsts = new Map<string, { readonly plan: string; readonly file: string }>();
  return sources.flatMap(({ input, parsed }) =>
    ownDecls(parsed).flatMap((decl) => {
      if (decl.kind !== 'budget') return [];
      const { text: name, span } = decl.name;
      const plan = JSON.stringify(budgetPlan(decl));
      const first = firsts.get(name) ?? { plan, file: input.file };
      firsts.set(name, first);
      if (first.plan === plan) return [];
      const message = `the budget \`${name}\` is declared otherwise in ${first.file}`;
      const hint = 'declare both alike, so that the modules share it, or rename one.';
      return locator(input)({ code: 'PL1002', span, subject: name, message, hint });
    }),
  );
}

/** Across files: each name is one thing, and each kind has one `once per`, since its claims are shared. */
function clashes(sources: readonly CheckedSource[]): Diagnostic[] {
  const files = new Map<string, string>();
  const rules = new Map<string, { readonly rule: string; readonly effect: string }>();
  return sources.flatMap((source) => {
    const { input, machines, configurations } = source;
    const problems: Problem[] = [];
    const named = [
      ...machines.map(({ machine }) => ({ name: machine.description.name, span: machine.spans.machine })),
      ...configurations.map(({ description, span }) => ({ name: description.name, span })),
      ...policyDecls(source).map(({ name, decl }) => ({ name, span: decl.name.span })),
    ];
    for (const { name, span } of named) {
      const other = files.get(name);
      files.set(name, input.file);
      if (other === undefined) continue;
      const hint = 'rename one of them, or move one file out of the project.';
      problems.push({ code: 'PL1002', span, subject: name, message: `\`${name}\` is declared in ${other} too`, hint });
    }
    for (const { description, spans } of machines.map(({ machine }) => machine)) {
      for (const [at, { name, kind, oncePer }] of description.effects.entries()) {
        const rule = showOncePer(oncePer);
        const first = rules.get(kind) ?? { rule, effect: `${description.name}.${name}` };
        rules.set(kind, first);
        if (first.rule === rule) continue;
        const message = `the kind "${kind}" is declared with ${rule} here, and with ${first.rule} in \`${first.effect}\``;
        const hint = 'give all effects of one kind the same `once per`, or give these two different kinds.';
        problems.push({ code: 'PL1002', span: spans.effects[at], subject: kind, message, hint });
      }
    }
    return problems.map(locator(input));
  });
}

export const refusalsOf = (sources: readonly CheckedSource[]): Diagnostic[] => [
  ...budgetClashes(sources),
  ...scopeClashes(sources),
  ...clashes(sources),
];
