// The step table. An offer takes the first row that applies, so the order of the tests here is the definition.
import type { ActionDescription, HandlerItem, MachineDecl, Shape } from '@poly-lang/core';
import { domainTest, placesTest, storedTest, type Test } from './domains.ts';
import { prepare } from './expressions.ts';
import { clear, type Outcomes, UNHANDLED } from './outcomes.ts';
import { staticShape } from './ranges.ts';
import type { Reference, Surroundings } from './reference.ts';
import { conditionRow, type Row, rowOf, runRows } from './rows.ts';
import { bind, type Scope } from './scope.ts';
import { type Handling, prepareStatements } from './statements.ts';
import { computed, OutsideDomain } from './terms.ts';
import { BOOL } from './values.ts';

/** By the name of their action. */
export function handlersOf({ items }: MachineDecl): ReadonlyMap<string, HandlerItem> {
  return new Map(items.filter((item) => item.kind === 'handler').map((handler) => [handler.action.text, handler]));
}

/** The rows that come from the program's text. */
export interface Rules {
  readonly terminal: readonly Row[];
  /** For each action, the guards and then its handler's statements. Null if it has no handler. */
  readonly handlers: readonly (readonly Row[] | null)[];
}

export function prepareRules(machine: MachineDecl, scope: Scope, handling: Handling): Rules {
  const terminal: Row[] = [];
  const guards: Row[] = [];
  const guardScope: Scope = { ...scope, sees: { ...scope.sees, action: true } };
  for (const item of machine.items) {
    if (item.kind === 'terminal') {
      terminal.push(conditionRow(prepare(item.condition, scope, BOOL), handling.rejected('terminal'), null));
    } else if (item.kind === 'guard') {
      guards.push(conditionRow(prepare(item.condition, guardScope, BOOL), handling.rejected(item.reason.value), null));
    }
  }
  const declared = handlersOf(machine);
  const handlers = scope.actions.map(({ name, params }) => {
    const handler = declared.get(name);
    if (handler === undefined) return null;
    return [...guards, ...prepareStatements(handler.body, withClaims({ ...scope, params }, handler), handling)];
  });
  return { terminal, handlers };
}

function withClaims(scope: Scope, { by }: HandlerItem): Scope {
  if (by === null) return scope;
  const claims = computed(staticShape(scope.types.shapeOf(by.claims.text)), (_, offer) => offer.claims);
  return bind(scope, by.name.text, claims);
}

/** The rows that only an offer from outside a check can meet, and only those that this action's offers can. */
function runTimeRows({ params, claims }: ActionDescription, { isStored }: Surroundings, outcomes: Outcomes): Row[] {
  const row = (part: 'data' | 'claims', passes: Test, reason: string): Row[] => {
    const rejection = outcomes.rejected(reason);
    return passes === null ? [] : [rowOf((_, offer) => (passes(offer[part]) ? null : rejection))];
  };
  const stored = (shape: Shape): Test => (isStored === undefined ? null : storedTest(shape, isStored));
  return [
    ...row('data', placesTest(params, domainTest), 'outside-check-domain'),
    ...row('claims', claims && ((value) => value !== null), 'claims-unverified'),
    ...row('claims', claims && placesTest(claims, domainTest), 'outside-check-domain'),
    ...row('data', placesTest(params, stored), 'content-missing'),
    ...row('claims', claims && placesTest(claims, stored), 'content-missing'),
  ];
}

export function prepareStep(
  { terminal, handlers }: Rules,
  actions: readonly ActionDescription[],
  surroundings: Surroundings,
  outcomes: Outcomes,
): Reference['step'] {
  const table = handlers.map((handler, action): Row[] =>
    handler === null
      ? [...terminal, rowOf(() => UNHANDLED)]
      : [...terminal, ...runTimeRows(actions[action], surroundings, outcomes), ...handler],
  );
  const { draft } = outcomes;
  const outside = outcomes.rejected('outside-check-domain');
  return (state, offer) => {
    clear(draft);
    try {
      return runRows(table[offer.action], state, offer) ?? draft;
    } catch (error) {
      if (error instanceof OutsideDomain) return outside;
      throw error;
    }
  };
}
