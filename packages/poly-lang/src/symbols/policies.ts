// What a policy names in the program that it governs.
import { type Expr, type Ident, type Path, type PolicyDecl, showPath } from '@poly-lang/core';
import { readExpr } from './expressions.ts';
import { offer, type Sight, seek, seekAll, seekKind, seekQuoted, sortOf, usedModules } from './sight.ts';
import { allOf, type Declared, type Sort, type Table, tableOf } from './symbol.ts';

const INPUTS: ReadonlyMap<string, string[]> = new Map([
  ['proposal', ['kind']],
  ['effect', ['kind', 'class', 'machine', 'labels', 'payload']],
  ['step', ['claims']],
]);

function modulesGoverned({ reading: { project, module } }: Sight): Table {
  const program = project.governedBy(module);
  return new Map(program ? [...usedModules(project, program), [program.name, program]] : []);
}

/** The claims that a machine's handlers take. */
function claimsOf({ home, name, owner }: Declared): Declared[] {
  const items = home.draft.decls.flatMap((decl) =>
    decl.kind === 'machine' && decl.name.text === name ? decl.items : [],
  );
  return items.flatMap(
    (item) => (item.kind === 'handler' && item.by && tableOf(owner, 'type').get(item.by.claims.text)) || [],
  );
}

/** Null unless `path.member` is a part of the proposal. */
export function proposalPart(sight: Sight, path: Path, member: Ident): { readonly sort: Sort } | null {
  const machines = sight.governed ?? [];
  const input = showPath(path);
  const among = (tables: Table[]) => ({ sort: sortOf(sight, seekAll(sight, member, [...new Set(tables)])) });
  if (input === 'effect.payload')
    return among(machines.flatMap((machine) => allOf(machine, 'effect')).map((effect) => tableOf(effect, 'parameter')));
  if (input === 'step.claims') return among(machines.flatMap(claimsOf).map((claims) => tableOf(claims, 'field')));
  const parts = INPUTS.get(input);
  if (parts) offer(sight, member.text, () => parts);
  return parts ? { sort: null } : null;
}

/** A string that stands for a `kind` of effect, or for a `machine`, which is then given. */
export function quotedInPolicy(sight: Sight, what: string, expr: Expr): Sort {
  if (!sight.governed || expr.kind !== 'string') return null;
  if (what === 'kind') seekKind(sight, expr, sight.governed);
  return what === 'machine' ? seekQuoted(sight, expr, modulesGoverned(sight), true) : null;
}

export function readPolicy(outer: Sight, { scope, items }: PolicyDecl): void {
  const sight = { ...outer, governed: allOf(seekQuoted(outer, scope, modulesGoverned(outer), false), 'machine') };
  for (const item of items) {
    if (item.kind !== 'monitor') {
      for (const expr of [item.when, item.kind === 'rule' && item.require]) if (expr) readExpr(sight, expr);
      continue;
    }
    const states = tableOf(sight.reading.module.home.declared.get(item.name.span.start), 'state');
    const named = item.edges.flatMap((edge) => (edge.kind === 'from' ? [...(edge.from ?? []), edge.to] : edge.states));
    for (const state of [item.initial, ...named, ...item.ends]) seek(sight, state, states);
    for (const { when } of item.edges) readExpr(sight, when);
  }
}
