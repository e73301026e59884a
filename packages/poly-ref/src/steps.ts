// The step table. An offer takes the first row that applies, so the order of the tests here is the definition.
import type { ActionDescription, HandlerItem, MachineDecl, Shape } from '@poly-lang/core';
import { domainTest, placesTest, storedTest, type Test } from './domains.ts';
import { prepare } from './expressions.ts';
import { clear, type Outcomes, UNHANDLED } from './outcomes.ts';
import { staticShape } from './ranges.ts';
import type { Reference, Surroundings } from './reference.ts';
import { bind, type Scope } from './scope.ts';
import { type Handling, prepareStatements, type Run } from './statements.ts';
import { choose, computed, OutsideDomain } from './terms.ts';
import { BOOL } from './values.ts';

/** By the name of their action. */
export function handlersOf({ items }: MachineDecl): ReadonlyMap<string, HandlerItem> {
  return new Map(items.filter((item) => item.kind === 'handler').map((handler) => [handler.action.text, handler]));
}

/** The rows that come from the program's text. */
export interface Rules {
  readonly terminal: readonly Run[];
  /** For each action, the guards and then its handler's statements. Null if it has no handler. */
  readonly handlers: readonly (readonly Run[] | null)[];
}

export function prepareRules(machine: MachineDecl, scope: Scope, handling: Handling): Rules {
  const terminal: Run[] = [];
  const guards: Run[] = [];
  const guardScope: Scope = { ...scope, sees: { ...scope.sees, action: true } };
  for (const item of machine.items) {
    if (item.kind === 'terminal') {
      terminal.push(choose(prepare(item.condition, scope, BOOL), handling.rejected('terminal'), null));
    } else if (item.kind === 'guard') {
      guards.push(choose(prepare(item.condition, guardScope, BOOL), handling.rejected(item.reason.value), null));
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
function runTimeRows({ params, claims }: ActionDescription, { isStored }: Surroundings, outcomes: Outcomes): Run[] {
  const row = (part: 'data' | 'claims', passes: Test, reason: string): Run[] => {
    const rejection = outcomes.rejected(reason);
    return passes === null ? [] : [(_, offer) => (passes(offer[part]) ? null : rejection)];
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
  const table = handlers.map((handler, action): Run[] =>
    handler === null
      ? [...terminal, () => UNHANDLED]
      : [...terminal, ...runTimeRows(actions[action], surroundings, outcomes), ...handler],
  );
  const { draft } = outcomes;
  const outside = outcomes.rejected('outside-check-domain');
  return (state, offer) => {
    const rows = table[offer.action];
    clear(draft);
    try {
      for (let i = 0; i < rows.length; i++) {
        const step = rows[i](state, offer);
        if (step !== null) return step;
      }
      return draft;
    } catch (error) {
      if (error instanceof OutsideDomain) return outside;
      throw error;
    }
  };
}
