// PL1301: follows each `disclosed` parameter through lets, binders and fields to the payloads of irreversible effects.
// Only data flows count: a condition on the parameter does not carry it into a branch.
import type { MachineDescription, Problem, Shape } from '@poly-lang/core';
import { CALCULATE_OUTSIDE } from './quantities.ts';
import type { Local, TypedBlock, TypedExpr, TypedStmt } from './tree.ts';

/** The parameter that a value may hold, or the same for each of its parts. All entries of a map share one key. */
type Taint = string | ReadonlyMap<string, Taint> | undefined;

const ENTRY = 'entry';
const keyOf = (tag: number | null, position: number): string => `${tag} ${position}`;
const partOf = (taint: Taint, key: string): Taint => (typeof taint === 'object' ? taint.get(key) : taint);

function originOf(taint: Taint): string | undefined {
  return typeof taint === 'object' ? originOf([...taint.values()][0]) : taint;
}

/** `a` itself when `b` adds nothing to it. */
function join(a: Taint, b: Taint): Taint {
  if (a === undefined || b === undefined) return a ?? b;
  if (typeof a === 'string') return a;
  if (typeof b === 'string') return b;
  const grown = [...b]
    .map(([key, part]) => [key, join(a.get(key), part)] as const)
    .filter(([key, part]) => part !== a.get(key));
  return grown.length === 0 ? a : new Map([...a, ...grown]);
}

function ofParts(parts: readonly (readonly [key: string, taint: Taint])[]): Taint {
  const tainted = new Map<string, Taint>();
  for (const [key, taint] of parts) if (taint) tainted.set(key, join(tainted.get(key), taint));
  return tainted.size > 0 ? tainted : undefined;
}

function ofShape(shape: Shape, origin: string): Taint {
  if ('check' in shape && shape.check) return shape.check.disclosed ? origin : undefined;
  if (shape.kind === 'map') return ofParts([[ENTRY, ofShape(shape.entry, origin)]]);
  if (shape.kind === 'record')
    return ofParts(shape.fields.map((field, at) => [keyOf(null, at), ofShape(field.shape, origin)]));
  if (shape.kind !== 'union') return undefined;
  return ofParts(
    shape.constructors.flatMap(({ fields }, tag) =>
      fields.map((field, at) => [keyOf(tag, at), ofShape(field.shape, origin)] as const),
    ),
  );
}

export function findDisclosures(
  { actions, effects }: MachineDescription,
  handlers: readonly (TypedBlock | null)[],
): Problem[] {
  const fields: Taint[] = [];
  const locals = new Map<number, Taint>();
  const found = new Map<number, Problem>();
  let grew = true;

  const ofAll = (operands: readonly TypedExpr[]): Taint => originOf(operands.map(taintOf).find(Boolean));
  const asEntry = (key: TypedExpr, value: TypedExpr): Taint => ofParts([[ENTRY, join(taintOf(value), taintOf(key))]]);
  const setLocal = (local: Local | null, taint: Taint): void => void (local && locals.set(local.id, taint));

  function taintOf(expr: TypedExpr): Taint {
    switch (expr.kind) {
      case 'param': {
        const { name, params } = actions[expr.action];
        return ofShape(expr.type, `\`${params[expr.param].name}\` of \`${name}\``);
      }
      case 'claims':
        return ofShape(expr.type, `in the claims of \`${actions[expr.action].name}\``);
      case 'field':
        return fields[expr.field];
      case 'local':
        return locals.get(expr.id);
      case 'compound':
        return ofParts(
          expr.parts.map((part, at) => [expr.type.kind === 'map' ? ENTRY : keyOf(expr.tag, at), taintOf(part)]),
        );
      case 'member':
        return partOf(taintOf(expr.target), keyOf(null, expr.member));
      case 'entry':
        return join(partOf(taintOf(expr.target), ENTRY), taintOf(expr.key));
      case 'withEntry':
        return join(taintOf(expr.target), asEntry(expr.key, expr.value));
      case 'not':
        return taintOf(expr.operand);
      case 'let':
        for (const { local, value } of expr.bindings) setLocal(local, taintOf(value));
        return taintOf(expr.body);
      case 'conditional':
        return join(taintOf(expr.consequent), taintOf(expr.alternate));
      case 'comprehension':
        return ofParts([[ENTRY, taintOf(expr.body)]]);
      case 'extreme':
      case 'arithmetic':
      case 'order':
      case 'logic':
        return ofAll([expr.left, expr.right]);
      case 'oneOf':
        return ofAll([expr.target, ...expr.options]);
      case 'is':
        return ofAll([expr.target]);
      case 'quantified':
        return taintOf(expr.body);
      default:
        return undefined;
    }
  }

  function visit(stmt: TypedStmt): void {
    if (stmt.kind === 'let') setLocal(stmt.local, taintOf(stmt.value));
    if (stmt.kind === 'if') [...stmt.consequent, ...stmt.alternate].forEach(visit);
    if (stmt.kind === 'for') {
      setLocal(stmt.binder, taintOf(stmt.to));
      stmt.body.forEach(visit);
    }
    if (stmt.kind === 'match') {
      const subject = taintOf(stmt.subject);
      for (const { pattern, body } of stmt.arms) {
        if (pattern.kind === 'any') setLocal(pattern.binder, subject);
        for (const [at, field] of pattern.kind === 'constructor' ? pattern.fields.entries() : []) {
          if (field.kind === 'any' && pattern.kind === 'constructor')
            setLocal(field.binder, partOf(subject, keyOf(pattern.tag, at)));
        }
        body.forEach(visit);
      }
    }
    if (stmt.kind === 'write') {
      const joined = join(fields[stmt.field], stmt.key ? asEntry(stmt.key, stmt.value) : taintOf(stmt.value));
      grew ||= joined !== fields[stmt.field];
      fields[stmt.field] = joined;
    }
    if (stmt.kind === 'emit' && effects[stmt.effect].class === 'irreversible' && !found.has(stmt.effect)) {
      const origin = ofAll(stmt.args);
      const { name } = effects[stmt.effect];
      const message = `the disclosed value ${origin} reaches the irreversible effect \`${name}\``;
      const hint = `at run time it may be one that was never checked. Make the parameter \`strict\`, or for real amounts a \`quantity\`. ${CALCULATE_OUTSIDE}`;
      if (origin) found.set(stmt.effect, { code: 'PL1301', span: stmt.span, subject: name, message, hint });
    }
  }

  while (grew) {
    grew = false;
    for (const body of handlers) body?.forEach(visit);
  }
  return [...found.values()];
}
