import { type Block, didYouMean, type Expr, type Stmt, type Text, type TimerKey } from '@poly-lang/core';
import { typeArguments } from './calls.ts';
import { checkCoverage } from './coverage.ts';
import { check, checkKey, condition, infer, integerOperand, kept, skipping } from './expressions.ts';
import { sizeOf } from './intervals.ts';
import { reportMismatch, reportMisuse } from './mismatch.ts';
import { typePattern } from './patterns.ts';
import { placed, reportQuantity } from './quantities.ts';
import { bind, charge, distinct, FAILED, positionOf, report, type Scope, type Signature } from './scope.ts';
import type { TypedBlock, TypedExpr, TypedIntent, TypedStmt, TypedTimer } from './tree.ts';
import { holdsQuantity, integer, isUnknown, measure, sameType, staticRange, UNKNOWN } from './type.ts';

type Of<Kind extends Stmt['kind']> = Extract<Stmt, { kind: Kind }>;

export interface MachineScope extends Scope {
  readonly machine: Signature;
}

const RESERVED_REASONS = [
  'terminal',
  'outside-check-domain',
  'claims-unverified',
  'content-missing',
  'poisoned',
  'archived',
];

export function reasonOf(scope: Scope, { value, span }: Text): string {
  if (RESERVED_REASONS.includes(value)) {
    report(
      scope.unit,
      'PL1207',
      { text: value, span },
      `only the runtime gives the reason "${value}"`,
      'choose another reason.',
    );
  }
  return value;
}

export function typeBlock(outer: MachineScope, block: Block): TypedBlock {
  let scope = outer;
  distinct(
    scope.unit,
    block.filter((stmt) => stmt.kind === 'let'),
    'in this block, the name',
    ({ name }) => name,
  );
  return block.map((stmt): TypedStmt => {
    charge(scope, stmt, 1);
    if (stmt.kind !== 'let') return typeStatement(scope, stmt);
    const value = kept(scope, stmt.value);
    const bound = bind(scope, stmt.name, value.type);
    scope = bound.scope;
    return { kind: 'let', local: bound.local, value, span: stmt.span };
  });
}

function typeStatement(scope: MachineScope, stmt: Exclude<Stmt, { kind: 'let' }>): TypedStmt {
  const { span } = stmt;
  switch (stmt.kind) {
    case 'require':
      return {
        kind: 'require',
        condition: condition(scope, stmt.condition),
        reason: reasonOf(scope, stmt.reason),
        span,
      };
    case 'reject':
      return { kind: 'reject', reason: reasonOf(scope, stmt.reason), span };
    case 'write':
    case 'writeEntry':
      return typeWrite(scope, stmt);
    case 'if':
      return {
        kind: 'if',
        condition: condition(scope, stmt.condition),
        consequent: typeBlock(scope, stmt.consequent),
        alternate: typeBlock(scope, stmt.alternate),
        span,
      };
    case 'match':
      return typeMatch(scope, stmt);
    case 'for': {
      const to = integerOperand(scope, stmt.to);
      const over = { min: stmt.from, max: isUnknown(to.type) ? stmt.from : staticRange(to.type).max };
      const type = isUnknown(to.type) ? UNKNOWN : integer({ min: over.min, max: Math.max(over.min, over.max) });
      const inner = bind({ ...scope, copies: scope.copies * Math.max(1, sizeOf(over)) }, stmt.binder, type);
      charge(inner.scope, stmt, 1);
      return { kind: 'for', binder: inner.local, over, to, body: typeBlock(inner.scope, stmt.body), span };
    }
    default:
      return typeIntent(scope, stmt);
  }
}

function typeWrite(scope: MachineScope, stmt: Of<'write' | 'writeEntry'>): TypedStmt {
  const { unit, machine } = scope;
  const field = positionOf(unit, stmt.field, 'field', machine.fields);
  const type = machine.fields[field]?.shape ?? UNKNOWN;
  const write = { kind: 'write', field, key: null, span: stmt.span } as const;
  if (stmt.kind === 'write') return { ...write, value: check(scope, stmt.value, type) };

  const base: Expr = { kind: 'name', name: stmt.base.text, span: stmt.base.span };
  const target = stmt.base.text === stmt.field.text && field < 0 ? FAILED : infer(scope, base);
  if (target.type.kind !== 'map') {
    reportMisuse(unit, base, target.type, 'a map');
    return { ...write, key: skipping(scope, stmt.key), value: skipping(scope, stmt.value) };
  }
  if (!sameType(target.type, type)) reportMismatch(unit, base, target.type, type);
  const entry = type.kind === 'map' && sameType(target.type, type) ? type.entry : target.type.entry;
  const key = checkKey(scope, stmt.key, target.type);
  const value = check(scope, stmt.value, entry);
  if (target.kind === 'field' && target.field === field) return { ...write, key, value };
  charge(scope, stmt, measure(type).parts);
  const copied = sameType(target.type, type) ? placed(scope, base, target, type) : target;
  return { ...write, value: { kind: 'withEntry', type: copied.type, target: copied, key, value } };
}

function typeMatch(scope: MachineScope, stmt: Of<'match'>): TypedStmt {
  const { unit } = scope;
  const subject = kept(scope, stmt.subject);
  if (subject.type.kind === 'identity') reportMisuse(unit, stmt.subject, subject.type, 'an enum or a union');
  const type = subject.type.kind === 'identity' ? UNKNOWN : subject.type;
  const problemsBefore = unit.problems.length;
  const heads = stmt.arms.map(({ pattern }) => ({ ...typePattern(scope, pattern, type), span: pattern.span }));
  if (unit.problems.length === problemsBefore && !isUnknown(type)) checkCoverage(scope, stmt, type, heads);
  const arms = heads.map(({ pattern, scope: inner, bindings }, at) => {
    const before = unit.problems.length;
    const body = typeBlock({ ...inner, machine: scope.machine }, stmt.arms[at].body);
    // An error in the arm may be a misspelling of its binder.
    const unused =
      unit.problems.length > before ? [] : bindings.filter((each) => !each.used && !isUnknown(each.value.type));
    for (const { name } of unused) {
      const hint = didYouMean(name.text, unit.owners.keys()) ?? 'write `_` in its place.';
      report(unit, 'PL1504', name, `the pattern binds \`${name.text}\`, and its arm never reads it`, hint);
    }
    return { pattern, body };
  });
  return { kind: 'match', subject, arms, span: stmt.span };
}

function typeTimer(scope: Scope, { name, index }: TimerKey): TypedTimer {
  const typed = index && kept(scope, index);
  if (index && typed && holdsQuantity(typed.type)) reportQuantity(scope.unit, index, 'a quantity cannot index a timer');
  return { name: name.text, index: typed };
}

function typeDelay(scope: Scope, expr: Expr, unitMs: number): TypedExpr {
  const times = infer(scope, expr);
  if (times.type.kind !== 'int') return reportMisuse(scope.unit, expr, times.type, 'an integer');
  if (staticRange(times.type).max * unitMs <= Number.MAX_SAFE_INTEGER) return times;
  const message = 'this delay can be over 2^53 − 1 milliseconds';
  return report(scope.unit, 'PL1201', { span: expr.span }, message, 'give it a narrower type, or cap it with `min`.');
}

function typeIntent(scope: MachineScope, stmt: Of<'emit' | 'decide' | 'send' | 'after' | 'cancel'>): TypedIntent {
  const { unit, machine } = scope;
  const { span } = stmt;
  if (stmt.kind === 'cancel') return { kind: 'cancel', timer: typeTimer(scope, stmt.key), span };
  const { call } = stmt;
  if (stmt.kind === 'after') {
    const times = stmt.times && typeDelay(scope, stmt.times, stmt.delayMs);
    const action = positionOf(unit, call.callee, 'action', machine.actions);
    const args = typeArguments(scope, call, machine.actions[action]?.params);
    return { kind: 'after', delayMs: stmt.delayMs, times, action, args, timer: typeTimer(scope, stmt.key), span };
  }
  if (stmt.kind === 'send') {
    const target = infer(scope, stmt.target);
    const name = target.type.kind === 'identity' ? /^Ref<(.*)>$/.exec(target.type.type)?.[1] : undefined;
    const receiver = unit.signatures.get(name ?? '');
    if (!receiver) reportMisuse(unit, stmt.target, target.type, 'a `Ref` to send to');
    const params =
      receiver?.actions[positionOf(unit, call.callee, `action of \`${name}\` called`, receiver.actions)]?.params;
    return {
      kind: 'send',
      target,
      action: call.callee.text,
      params: params ?? [],
      args: typeArguments(scope, call, params),
      span,
    };
  }
  const effect = positionOf(unit, call.callee, stmt.kind === 'emit' ? 'effect' : 'decision', machine.effects);
  const signature = machine.effects[effect];
  if (signature && signature.isDecision !== (stmt.kind === 'decide')) {
    const [what, verb] = signature.isDecision ? ['a decision', 'decide'] : ['an effect', 'emit'];
    report(unit, 'PL1201', call.callee, `\`${signature.name}\` is ${what}`, `write \`${verb} ${signature.name}(…)\`.`);
  }
  const args = typeArguments(scope, call, signature?.params);
  for (const [param, value] of args.entries()) scope.tally.emitted.push({ effect, param, value });
  return { kind: 'emit', effect, args, span };
}
