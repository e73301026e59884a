// Gives each mention of a module's declarations, and of those that it uses, the name that they have once linked.
// Constructors, fields and actions are found through their types, and keep their names.
import type {
  Block,
  Clause,
  Decl,
  Expr,
  Ident,
  Item,
  Over,
  Path,
  Property,
  Stmt,
  Typed,
  TypeSyntax,
} from '@poly-lang/core';
import { fixedAction } from '../fixed-action.ts';
import { mapExpressions } from '../map-expressions.ts';
import { asPath } from '../parse/expressions.ts';
import { BUILT_IN_TYPES } from '../types/declarations.ts';
import { joinPath } from '../types/names.ts';

export interface Names {
  /** Of one of the module's own declarations. */
  own(name: string): string;
  /** Of `m.M` or `m.E`. A name that the module may not use is reported. */
  used(name: Ident): string;
  isUsedModule(name: string): boolean;
}

type Of<Node, Kind> = Extract<Node, { kind: Kind }>;

/** What a place sees that hides the module's names. */
interface Sight {
  readonly variables: (name: string) => boolean;
  readonly functions: ReadonlySet<string>;
  /** In a guard, or a step or reject property: the parameters of each action. */
  readonly actions: ReadonlyMap<string, readonly Typed[]> | null;
}

const NOTHING: Sight = { variables: () => false, functions: new Set(), actions: null };

function seeing(sight: Sight, names: readonly Ident[]): Sight {
  const added = new Set(names.map(({ text }) => text));
  return { ...sight, variables: (name) => added.has(name) || sight.variables(name) };
}

const namesOf = (declared: readonly { readonly name: Ident }[]): Ident[] => declared.map(({ name }) => name);

const isAction = (expr: Expr, sight: Sight): boolean =>
  sight.actions !== null && expr.kind === 'name' && expr.name === 'action';

export function rename(decls: readonly Decl[], names: Names): Decl[] {
  const declared = (...kinds: Decl['kind'][]): Set<string> =>
    new Set(decls.flatMap((decl) => (kinds.includes(decl.kind) && 'name' in decl ? [decl.name.text] : [])));
  const [constants, functions] = [declared('const'), declared('def')];
  const types = declared('union', 'record', 'claims', 'opaque', 'quantity');
  const own = ({ text, span }: Ident): Ident => ({ text: names.own(text), span });

  /** A name that is declared nowhere becomes the module's own too, so that no other module can supply it. */
  function mention(path: Path, builtIn: readonly string[] = []): Path {
    const name = joinPath(path);
    if (path.length > 1) return [{ ...name, text: names.used(name) }];
    return builtIn.includes(name.text) ? path : [own(name)];
  }

  const constructorPath = (path: Path): Path =>
    path.length > 1 ? [...mention(path.slice(0, -1)), ...path.slice(-1)] : path;

  const over = (range: Over): Over =>
    range.kind === 'range' ? range : { ...range, path: mention(range.path, BUILT_IN_TYPES) };

  function type(syntax: TypeSyntax): TypeSyntax {
    if (syntax.kind === 'map') return { ...syntax, key: type(syntax.key), entry: type(syntax.entry) };
    return syntax.kind === 'ref' ? { ...syntax, machine: mention(syntax.machine) } : over(syntax);
  }

  function typed<Each extends Typed>(each: Each, sight: Sight): Each {
    return { ...inside(each, sight), type: type(each.type) };
  }

  /** The same node, with every expression in it renamed. */
  function inside<Node extends object>(node: Node, sight: Sight): Node {
    return mapExpressions(node, (expr) => expression(expr, sight));
  }

  function member(expr: Of<Expr, 'member'>, sight: Sight): Expr {
    const path = asPath(expr) ?? [];
    const head = path[0]?.text;
    const isState = head === 'pre' || (head === 'post' && sight.actions !== null);
    if (isState && path.length === 2) return expr;
    if (!head || isState || sight.variables(head) || (constants.has(head) && !types.has(head)))
      return inside(expr, sight);
    const owner = path.slice(0, -1);
    const isOfModule = (part: Path): boolean => part.length > 0 && names.isUsedModule(joinPath(part).text);
    if (isOfModule(owner.slice(0, -1)) || (owner.length === 1 && types.has(head)))
      return { ...expr, target: { kind: 'name', name: mention(owner)[0].text, span: expr.target.span } };
    if (isOfModule(owner)) return { kind: 'name', name: mention(path)[0].text, span: expr.span };
    return inside(expr, sight);
  }

  function expression(expr: Expr, sight: Sight): Expr {
    switch (expr.kind) {
      case 'name':
        return constants.has(expr.name) && !sight.variables(expr.name) ? { ...expr, name: names.own(expr.name) } : expr;
      case 'member':
        return member(expr, sight);
      case 'call': {
        const { callee, args } = expr.call;
        const isOfModule = functions.has(callee.text) && !sight.functions.has(callee.text);
        const renamed = args.map((arg, at) => (callee.text === 'emits' && at === 0 ? arg : inside(arg, sight)));
        return { ...expr, call: { ...expr.call, callee: isOfModule ? own(callee) : callee, args: renamed } };
      }
      case 'binary': {
        const { operator, left, right } = expr;
        if (isAction(left, sight) || isAction(right, sight)) return expr;
        const fixed =
          operator === '&&' || operator === 'implies' ? fixedAction(left, (each) => isAction(each, sight)) : undefined;
        const params = namesOf(sight.actions?.get(fixed ?? '') ?? []);
        return { ...expr, left: expression(left, sight), right: expression(right, seeing(sight, params)) };
      }
      case 'in':
        return isAction(expr.target, sight) ? expr : inside(expr, sight);
      case 'is':
        return { ...inside(expr, sight), constructors: expr.constructors.map(constructorPath) };
      case 'construct':
        return { ...inside(expr, sight), path: constructorPath(expr.path) };
      case 'quantified':
      case 'comprehension':
        return { ...expr, over: over(expr.over), body: expression(expr.body, seeing(sight, [expr.binder])) };
      default:
        return inside(expr, sight);
    }
  }

  function arm({ pattern, body }: Of<Stmt, 'match'>['arms'][number], sight: Sight): Of<Stmt, 'match'>['arms'][number] {
    const [first] = pattern.path;
    const isLeaf = pattern.path.length === 1 && pattern.entries.length === 0;
    const leaves = pattern.entries.flatMap(({ value }) =>
      value.kind === 'name' ? [{ text: value.name, span: value.span }] : [],
    );
    const binders = [...(isLeaf ? [first] : []), ...leaves].filter(({ text }) => !constants.has(text));
    const path = isLeaf && constants.has(first.text) ? [own(first)] : constructorPath(pattern.path);
    return {
      pattern: { ...inside(pattern, { ...sight, variables: NOTHING.variables }), path },
      body: block(body, seeing(sight, binders)),
    };
  }

  function statement(stmt: Stmt, sight: Sight): Stmt {
    switch (stmt.kind) {
      case 'if':
        return {
          ...stmt,
          condition: expression(stmt.condition, sight),
          consequent: block(stmt.consequent, sight),
          alternate: block(stmt.alternate, sight),
        };
      case 'match':
        return { ...stmt, subject: expression(stmt.subject, sight), arms: stmt.arms.map((each) => arm(each, sight)) };
      case 'for':
        return { ...stmt, to: expression(stmt.to, sight), body: block(stmt.body, seeing(sight, [stmt.binder])) };
      case 'writeEntry': {
        const isConstant = constants.has(stmt.base.text) && !sight.variables(stmt.base.text);
        return { ...inside(stmt, sight), base: isConstant ? own(stmt.base) : stmt.base };
      }
      default:
        return inside(stmt, sight);
    }
  }

  function block(statements: Block, outer: Sight): Block {
    const lets = new Set<string>();
    const sight = { ...outer, variables: (name: string): boolean => lets.has(name) || outer.variables(name) };
    return statements.map((stmt) => {
      const renamed = statement(stmt, sight);
      if (stmt.kind === 'let') lets.add(stmt.name.text);
      return renamed;
    });
  }

  function clause(each: Clause, sight: Sight): Clause {
    switch (each.kind) {
      case 'completion':
        return inside(each, seeing(sight, each.result ? [each.result] : []));
      case 'uses':
        return { ...each, credential: own(each.credential) };
      case 'audience':
        return { ...each, audience: own(each.audience) };
      case 'budget':
        return { ...each, budget: own(each.budget) };
      default:
        return each;
    }
  }

  function def(each: Of<Item, 'def'>, sight: Sight): Of<Item, 'def'> {
    return {
      ...each,
      params: each.params.map((param) => typed(param, NOTHING)),
      result: type(each.result),
      body: expression(each.body, seeing(sight, namesOf(each.params))),
    };
  }

  function property<Each extends Property>(each: Each, sight: Sight): Each {
    if (each.kind !== 'liveness' || !each.forall) return inside(each, sight);
    const forall = { ...each.forall, over: over(each.forall.over) };
    return { ...inside(each, seeing(sight, [forall.binder])), forall };
  }

  function machine(decl: Of<Decl, 'machine'>): Decl {
    const ownFunctions = decl.items.flatMap((item) => (item.kind === 'def' ? [item.name.text] : []));
    const constant: Sight = { ...NOTHING, functions: new Set(ownFunctions) };
    const state = seeing(constant, namesOf(decl.fields));
    const actions = new Map(
      decl.items.flatMap((item) => (item.kind === 'action' ? [[item.name.text, item.params]] : [])),
    );
    const items = decl.items.map((item): Item => {
      switch (item.kind) {
        case 'def':
          return def(item, state);
        case 'action':
          return { ...item, params: item.params.map((param) => typed(param, constant)) };
        case 'handler': {
          const variables = [...namesOf(actions.get(item.action.text) ?? []), ...(item.by ? [item.by.name] : [])];
          const by = item.by && { ...item.by, claims: own(item.by.claims) };
          return { ...item, by, body: block(item.body, seeing(state, variables)) };
        }
        case 'effect':
          return {
            ...item,
            params: item.params.map((param) => typed(param, constant)),
            answer: item.answer && type(item.answer),
            clauses: item.clauses.map((each) => clause(each, seeing(constant, namesOf(item.params)))),
          };
        case 'terminal':
          return inside(item, state);
        case 'guard':
        case 'stepProperty':
        case 'rejectProperty':
          return inside(item, { ...state, actions });
        default:
          return property(item, state);
      }
    });
    return { ...decl, name: own(decl.name), fields: decl.fields.map((field) => typed(field, constant)), items };
  }

  function configuration(decl: Of<Decl, 'configuration'>): Decl {
    const sight = seeing(NOTHING, namesOf(decl.instances));
    return {
      ...decl,
      instances: decl.instances.map((each) => ({ ...inside(each, sight), machine: mention(each.machine) })),
      properties: decl.properties.map((each) => property(each, sight)),
    };
  }

  const members = (fields: readonly Typed[]): Typed[] => fields.map((field) => typed(field, NOTHING));

  return decls.map((decl): Decl => {
    switch (decl.kind) {
      case 'use':
        return decl;
      case 'machine':
        return machine(decl);
      case 'configuration':
        return configuration(decl);
      case 'policy':
        return inside(decl, NOTHING);
      case 'def':
        return { ...def(decl, NOTHING), name: own(decl.name) };
      case 'const':
        return { ...inside(decl, NOTHING), name: own(decl.name) };
      case 'audience':
        return { ...decl, classes: decl.classes.map(own) };
      case 'union': {
        const renamed = decl.constructors.map((each) => ({ ...each, fields: members(each.fields) }));
        return { ...decl, name: own(decl.name), constructors: renamed };
      }
      case 'record':
      case 'claims':
        return { ...decl, name: own(decl.name), fields: members(decl.fields) };
      default:
        return { ...decl, name: own(decl.name) };
    }
  });
}
