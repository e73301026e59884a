// What a check lets by, and admission cannot.
import type { CheckedSource } from '@poly-lang/check/build';
import { type Clause, type Decl, type Diagnostic, locator, type Problem } from '@poly-lang/core';
import { effectItems, ownDecls } from './declared.ts';

const FOR_THE_GATE: ReadonlySet<string> = new Set([
  'envelope',
  'audience',
  'freshness',
  'budget',
  'uses',
  'credential',
]);

/** A limit that is written down and not enforced is worse than none. */
function unenforced({ input, parsed }: CheckedSource): Diagnostic[] {
  return ownDecls(parsed)
    .flatMap((decl): readonly (Decl | Clause)[] =>
      decl.kind === 'machine' ? effectItems(decl).flatMap(({ clauses }) => clauses) : [decl],
    )
    .filter(({ kind }) => FOR_THE_GATE.has(kind))
    .map(({ kind, span }) =>
      locator(input)({
        code: 'PL0901',
        span,
        subject: kind,
        message: `\`${kind}\` is enforced by the gate, which is not built yet, so this program cannot be admitted`,
        hint: 'take it out to run the program without that protection. `poly check` accepts it as it is.',
      }),
    );
}

/** Across files: each name is one thing, and each kind has one `once per`, since its claims are shared. */
function clashes(sources: readonly CheckedSource[]): Diagnostic[] {
  const files = new Map<string, string>();
  const rules = new Map<string, { readonly rule: string; readonly effect: string }>();
  return sources.flatMap(({ input, machines, configurations }) => {
    const problems: Problem[] = [];
    const named = [
      ...machines.map(({ machine }) => ({ name: machine.description.name, span: machine.spans.machine })),
      ...configurations.map(({ description, span }) => ({ name: description.name, span })),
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

export const showOncePer = (params: readonly string[]): string =>
  params.length > 0 ? `\`once per ${params.toSorted().join(', ')}\`` : 'no `once per`';

export const refusalsOf = (sources: readonly CheckedSource[]): Diagnostic[] => [
  ...sources.flatMap(unenforced),
  ...clashes(sources),
];
