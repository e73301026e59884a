// The policies of a build. A person signs one by admitting the build that holds its source and its Cedar text.
import type { CheckedSource } from '@poly-lang/check/build';
import { type Diagnostic, locator, type PolicyDecl, type PolicyPlan, showPath } from '@poly-lang/core';
import { fileNameOf } from './file-name.ts';

export interface BuiltPolicy {
  readonly plan: PolicyPlan;
  /** What goes in the file `plan.cedar`. */
  readonly text: string;
}

type PolicySource = Pick<CheckedSource, 'input' | 'policies'>;

export function builtPolicies(sources: readonly PolicySource[]): BuiltPolicy[] {
  const all = sources.flatMap(({ input, policies }) => policies?.lowered.map((each) => ({ ...each, input })) ?? []);
  const names = all.map(({ plan }) => plan.name);
  return all.map(({ plan: { name, scope, ...rest }, text, input }) => ({
    plan: { name, scope, source: input.file, cedar: `build/policies/${fileNameOf(name, names)}.cedar`, ...rest },
    text,
  }));
}

/** Each with its full name. */
export function policyDecls({ parsed }: CheckedSource): { readonly name: string; readonly decl: PolicyDecl }[] {
  const module = showPath(parsed.path);
  return parsed.decls.flatMap((decl) => (decl.kind === 'policy' ? { name: `${module}.${decl.name.text}`, decl } : []));
}

/** At run time a policy governs its whole module, and it was checked with one file. */
export function scopeClashes(sources: readonly CheckedSource[]): Diagnostic[] {
  return sources.flatMap((source) =>
    policyDecls(source).flatMap(({ decl: { scope } }) => {
      const other = sources.find(
        ({ parsed, machines }) =>
          machines.length > 0 && parsed !== source.policies?.program && showPath(parsed.path) === scope.value,
      );
      if (!other) return [];
      const message = `${other.input.file} is the module \`${scope.value}\` too, and this policy was not checked with it`;
      const hint = 'give that file a module of its own, or move its machines into the governed one.';
      return locator(source.input)({ code: 'PL1002', span: scope.span, subject: scope.value, message, hint });
    }),
  );
}
