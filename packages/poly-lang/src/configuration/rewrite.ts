// Turns a configuration's expressions into a machine's. Each thing that they read of the instances becomes one field.
import { type Call, type Expr, type Ident, type Over, type Quantifier, type Span, showPath } from '@poly-lang/core';
import { mapExpressions } from '../map-expressions.ts';
import { positionOf, report, type Unit } from '../types/scope.ts';
import { integer, type Member, mapOf, refTo, type Type, UNKNOWN } from '../types/type.ts';
import type { Party } from './instances.ts';

/** What one field of the watcher holds, for one instance or, as a map, for each of a group. */
export interface View {
  /** `refs` are the instances' own names, and `initial` is for `init(…)`. */
  readonly of: 'refs' | 'current' | 'initial';
  readonly instances: readonly number[];
  readonly isGroup: boolean;
  /** Of their machine; -1 for `refs`. */
  readonly field: number;
}

export interface Context {
  readonly binders: readonly string[];
  readonly isInitial: boolean;
  /** The innermost `count`, `sum`, `all` or `any`, which learns its group from the first `g[*]` in it. */
  readonly fold: { readonly binder: string; party: Party | null } | null;
  /** In an instance's braces, what `self` is. Null in a property. */
  readonly self: Expr | null;
}

export const IN_A_PROPERTY: Context = { binders: [], isInitial: false, fold: null, self: null };

export interface Rewriter {
  /** Both grow as expressions are rewritten. A name such as `stock.left` is one that no source can spell. */
  readonly fields: Member[];
  readonly views: (View | null)[];
  fieldFor(party: Party, of: View['of'], field: number): string;
  rewrite(expr: Expr, context: Context): Expr;
  overOf(over: Over): Over;
}

/** An expression that names one instance. */
interface Named {
  readonly party: Party;
  readonly index: Expr | null;
}

const FOLDS: ReadonlyMap<string, Quantifier> = new Map([
  ['count', 'count'],
  ['sum', 'sum'],
  ['all', 'forall'],
  ['any', 'exists'],
]);

const REPORTED = '?';

export function createRewriter(unit: Unit, parties: readonly Party[]): Rewriter {
  const fields: Member[] = [];
  const views: (View | null)[] = [];

  function declare(name: string, shape: Type, view: View | null): string {
    if (!fields.some((each) => each.name === name)) {
      fields.push({ name, shape });
      views.push(view);
    }
    return name;
  }

  const failed = (span: Span): Expr => ({ kind: 'name', name: declare(REPORTED, UNKNOWN, null), span });

  function fieldFor(party: Party, of: View['of'], field: number): string {
    const { machine, name, isGroup, size, first } = party;
    if (!machine) return declare(REPORTED, UNKNOWN, null);
    const shape = of === 'refs' ? refTo(machine.name) : machine.fields[field].shape;
    const path = of === 'refs' ? name : `${name}${isGroup ? '[*]' : ''}.${machine.fields[field].name}`;
    const instances = Array.from({ length: size }, (_, at) => first + at);
    const whole = isGroup ? mapOf(integer({ min: 0, max: size - 1 }), shape) : shape;
    return declare(of === 'initial' ? `init(${path})` : path, whole, { of, instances, isGroup, field });
  }

  function read({ party, index }: Named, of: View['of'], field: number, span: Span): Expr {
    const target: Expr = { kind: 'name', name: fieldFor(party, of, field), span };
    return index ? { kind: 'index', target, index, span } : target;
  }

  const partyNamed = (expr: Expr, { binders }: Context): Party | undefined =>
    expr.kind === 'name' && !binders.includes(expr.name) ? parties.find(({ name }) => name === expr.name) : undefined;

  function eachOf(party: Party | undefined, span: Span, { fold }: Context): Named | 'reported' {
    if (!party?.isGroup) report(unit, 'PL1201', { span }, '`[*]` must follow a group', 'name one, as in `buyers[*]`.');
    else if (!fold || (fold.party ?? party) !== party) {
      const [message, hint] = fold
        ? [
            `\`${party.name}[*]\` stands beside another group's \`[*]\``,
            'give each group a `count`, `sum`, `all` or `any` of its own.',
          ]
        : [
            `\`${party.name}[*]\` stands outside \`count\`, \`sum\`, \`all\` or \`any\``,
            'say which is meant, as in `all(…)`.',
          ];
      report(unit, 'PL5403', { text: party.name, span }, message, hint);
    } else {
      fold.party = party;
      return { party, index: { kind: 'name', name: fold.binder, span } };
    }
    return 'reported';
  }

  function instanceIn(expr: Expr, context: Context): Named | 'reported' | null {
    if (expr.kind === 'each') return eachOf(partyNamed(expr.target, context), expr.span, context);
    const party = partyNamed(expr.kind === 'index' ? expr.target : expr, context);
    if (!party || party.isGroup !== (expr.kind === 'index')) return null;
    return { party, index: expr.kind === 'index' ? rewrite(expr.index, context) : null };
  }

  /** `choose` gives the position of a field, or -1 once it has reported why not. */
  function fieldOf(
    target: Expr,
    span: Span,
    context: Context,
    choose: (fields: readonly Member[], party: Party) => number,
  ): Expr | null {
    const named = instanceIn(target, context);
    const group = named === null ? partyNamed(target, context) : undefined;
    if (group) {
      const hint = `name one instance, as in \`${group.name}[0]\`, or write \`all(${group.name}[*]…)\`.`;
      report(unit, 'PL1201', target, `\`${group.name}\` is a group`, hint);
    } else if (named === null) return null;
    else if (context.self)
      report(unit, 'PL1001', { span }, "an initial value cannot read an instance's state", 'use a constant.');
    else if (named !== 'reported' && named.party.machine) {
      const field = choose(named.party.machine.fields, named.party);
      if (field >= 0) return read(named, context.isInitial ? 'initial' : 'current', field, span);
    }
    return failed(span);
  }

  function fieldWith(
    { constructors, span }: Extract<Expr, { kind: 'is' }>,
    among: readonly Member[],
    party: Party,
  ): number {
    const has = (shape: Type, path: readonly Ident[]): boolean =>
      shape.kind === 'union' &&
      shape.constructors.some(({ name }) => name === path[path.length - 1].text) &&
      (path.length === 1 || shape.name === showPath(path.slice(0, -1)));
    const owners = among.filter(({ shape }) => constructors.every((path) => has(shape, path)));
    if (owners.length === 1) return among.indexOf(owners[0]);
    const text = constructors.map((path) => path[path.length - 1].text).join(' | ');
    if (owners.length > 1) {
      const hint = `name the field, as in \`.${owners[0].name} is ${text}\`.`;
      report(unit, 'PL1005', { text, span }, `several fields of \`${party.name}\` can be \`${text}\``, hint);
      return -1;
    }
    const known = among.flatMap(({ shape }) => (shape.kind === 'union' ? shape.constructors : []));
    const unknown = constructors.find((path) => !among.some(({ shape }) => has(shape, path)));
    if (unknown) positionOf(unit, unknown[unknown.length - 1], `field of \`${party.name}\` that can be`, known);
    report(
      unit,
      'PL1001',
      unknown?.at(-1) ?? { text, span },
      `no one field of \`${party.name}\` can be \`${text}\``,
      'test each field apart.',
    );
    return -1;
  }

  function builtIn({ callee, args, span }: Call, context: Context): Expr {
    const quantifier = FOLDS.get(callee.text);
    if (args.length !== 1 || args[0].name) {
      report(unit, 'PL1201', callee, `\`${callee.text}\` takes one expression`, `write \`${callee.text}(e)\`.`);
      return failed(span);
    }
    if (!quantifier) return rewrite(args[0].value, { ...context, isInitial: true });
    const fold: Context['fold'] = { binder: `*${span.start}`, party: null };
    const problems = unit.problems.length;
    const body = rewrite(args[0].value, { ...context, fold });
    if (fold.party) {
      const over: Over = { kind: 'range', min: 0, max: fold.party.size - 1, span };
      return { kind: 'quantified', quantifier, binder: { text: fold.binder, span }, over, body, span };
    }
    if (unit.problems.length === problems)
      report(
        unit,
        'PL1201',
        callee,
        `there is no \`g[*]\` for \`${callee.text}\` to run over`,
        'put one in, as in `buyers[*]`.',
      );
    return failed(span);
  }

  function overOf(over: Over): Over {
    const [first, ...rest] = over.kind === 'named' ? over.path : [];
    const party = rest.length === 0 ? parties.find(({ name, isGroup }) => isGroup && name === first?.text) : undefined;
    return party ? { kind: 'range', min: 0, max: party.size - 1, span: over.span } : over;
  }

  const inside = (expr: Expr, context: Context): Expr => mapExpressions(expr, (part) => rewrite(part, context));

  function rewrite(expr: Expr, context: Context): Expr {
    const { span } = expr;
    switch (expr.kind) {
      case 'name': {
        const party = partyNamed(expr, context);
        if (party) return read({ party, index: null }, 'refs', -1, span);
        if (expr.name !== 'self' || context.binders.includes('self')) return expr;
        if (context.self) return context.self;
        report(unit, 'PL1001', { text: 'self', span }, 'a configuration has no `self`', 'name an instance.');
        return failed(span);
      }
      case 'each': {
        const named = instanceIn(expr, context);
        return named && named !== 'reported' ? read(named, 'refs', -1, span) : failed(span);
      }
      case 'member': {
        const choose = (among: readonly Member[], { name }: Party): number =>
          positionOf(unit, expr.member, `field of \`${name}\` called`, among);
        return fieldOf(expr.target, span, context, choose) ?? inside(expr, context);
      }
      case 'is': {
        const target = fieldOf(expr.target, expr.target.span, context, (among, party) => fieldWith(expr, among, party));
        return target ? { ...expr, target } : inside(expr, context);
      }
      case 'call': {
        const { text } = expr.call.callee;
        return text === 'init' || FOLDS.has(text) ? builtIn(expr.call, context) : inside(expr, context);
      }
      case 'quantified':
      case 'comprehension': {
        const body = rewrite(expr.body, { ...context, binders: [...context.binders, expr.binder.text] });
        return { ...expr, over: overOf(expr.over), body };
      }
      default:
        return inside(expr, context);
    }
  }

  return { fields, views, fieldFor, rewrite, overOf };
}
