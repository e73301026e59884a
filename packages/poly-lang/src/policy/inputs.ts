// What only a policy can say: its inputs, `has` and `unknown`. All else is typed as it is in a machine.
import { type Call, didYouMean, type Expr, type Ident } from '@poly-lang/core';
import { asPath } from '../parse/expressions.ts';
import { LABELS } from '../types/clauses.ts';
import { constantNamed, functionNamed } from '../types/definitions.ts';
import { constantOf, infer } from '../types/expressions.ts';
import { isVariable, joinPath } from '../types/names.ts';
import { addProblem, FAILED, report, reportUnknown, type Scope, type Unit } from '../types/scope.ts';
import type { TypedExpr, TypedMachine } from '../types/tree.ts';
import { BOOL, isUnknown, STRING } from '../types/type.ts';
import { UNBUILT_WORDS, unbuilt } from '../unbuilt.ts';
import { claimsFields, payloadFields, stateFields, typeOfField } from './fields.ts';
import type { TypedInput } from './tree.ts';

const MEMBERS: ReadonlyMap<string, readonly string[]> = new Map([
  ['proposal', ['kind']],
  ['effect', ['kind', 'class', 'machine', 'labels', 'payload']],
  ['step', ['claims']],
]);

/** What is no value by itself, and how it is used. */
const USAGE: ReadonlyMap<string, string> = new Map([
  ['proposal', 'proposal.kind'],
  ['effect', 'effect.kind'],
  ['effect.labels', 'effect.labels has "egress:external"'],
  ['effect.payload', 'effect.payload.amount'],
  ['step', 'step.claims.role'],
  ['step.claims', 'step.claims.role'],
]);

export interface Reader {
  readonly ofPolicy: NonNullable<Scope['ofPolicy']>;
  readonly inputs: readonly TypedInput[];
  /** The names of those that have been read since the last call. */
  readonly takeReads: () => string[];
}

/** The path of an expression that starts with one of the policy's own words. */
function inputPath(scope: Scope, expr: Expr): readonly Ident[] | null {
  const path = asPath(expr);
  const head = path?.[0].text ?? '';
  return MEMBERS.has(head) && !isVariable(scope, head) && !constantNamed(scope, head) ? path : null;
}

const callOf = (scope: Scope, expr: Expr, name: string): Call | null =>
  expr.kind === 'call' && expr.call.callee.text === name && !functionNamed(scope, name) ? expr.call : null;

function onlyArgument(unit: Unit, call: Call, example: string): Expr | undefined {
  if (call.args.length === 1 && !call.args[0].name) return call.args[0].value;
  report(unit, 'PL1201', call, `\`${call.callee.text}\` takes one argument`, `write \`${example}\`.`);
  return undefined;
}

export function newReader(unit: Unit, machines: readonly TypedMachine[]): Reader {
  const inputs: TypedInput[] = [];
  const reads = new Set<string>();
  const effects = machines.flatMap(({ description }) => description.effects);
  const machineNames = machines.map(({ description }) => description.name);
  const choices: ReadonlyMap<string, readonly [what: string, known: readonly string[]]> = new Map([
    ['proposal.kind', ['kind of proposal', ['effect']]],
    ['effect.kind', ['effect of the kind', effects.map(({ kind }) => kind)]],
    ['effect.class', ['class', ['none', 'reversible', 'compensable', 'irreversible']]],
    ['effect.machine', ['governed machine', machineNames]],
    ['effect.labels', ['label', LABELS]],
  ]);
  const fields = {
    payload: machines.flatMap((machine) => payloadFields(unit, machine)),
    claims: machines.flatMap((machine) => claimsFields(unit, machine)),
  };

  function read(input: TypedInput): TypedExpr {
    if (isUnknown(input.type)) return FAILED;
    const known = inputs.findIndex(({ name }) => name === input.name);
    reads.add(input.from === 'labels' ? 'effect.labels' : input.name);
    return { kind: 'param', type: input.type, action: 0, param: known >= 0 ? known : inputs.push(input) - 1 };
  }

  /** The text that `expr` stands for, if it is one that the input can be. */
  function chosen(scope: Scope, input: string, expr: Expr): string | undefined {
    const [what, known] = choices.get(input) ?? ['', []];
    const text = constantOf(scope, expr, STRING);
    if (typeof text !== 'string') return undefined;
    if (known.includes(text)) return text;
    const inFull = machineNames.find((name) => input === 'effect.machine' && name.endsWith(`.${text}`));
    const meant = inFull ?? effects.find(({ name }) => input === 'effect.kind' && name === text)?.kind;
    reportUnknown(unit, { text, span: expr.span }, what, known, meant && `did you mean \`${meant}\`?`);
    return undefined;
  }

  /** Whether a mistake has been reported. */
  function isMisspelt(scope: Scope, side: Expr, others: readonly Expr[]): boolean {
    const before = unit.problems.length;
    const path = inputPath(scope, side);
    const input = path ? joinPath(path).text : '';
    if (!choices.has(input) || USAGE.has(input)) return false;
    for (const other of others) {
      const name = other.kind === 'name' && !isVariable(scope, other.name) ? other.name : null;
      if (other.kind === 'string' || (name && constantNamed(scope, name))) chosen(scope, input, other);
      else if (name && choices.get(input)?.[1].includes(name))
        report(unit, 'PL1201', other, `\`${input}\` is a string`, `write \`${JSON.stringify(name)}\`, in quotes.`);
    }
    return unit.problems.length > before;
  }

  function typePath(path: readonly Ident[]): TypedExpr | undefined {
    const [head, member, field] = path;
    const whole = joinPath(path);
    const members = MEMBERS.get(head.text) ?? [];
    if (member && !members.includes(member.text)) {
      if (UNBUILT_WORDS.has(member.text)) return addProblem(unit, unbuilt(member.text, member.span));
      return reportUnknown(unit, member, `part of \`${head.text}\` called`, members);
    }
    const usage = USAGE.get(whole.text);
    if (usage) return report(unit, 'PL1201', whole, `\`${whole.text}\` is no value`, `use it as in \`${usage}\`.`);
    if (path.length === 2) return read({ name: whole.text, type: STRING, from: 'declared' });
    const from = member.text;
    if (path.length > 3 || (from !== 'payload' && from !== 'claims')) return undefined;
    const what = from === 'payload' ? 'parameter of an effect' : 'field of any claims';
    const type = typeOfField(unit, fields[from], field, what);
    return read({ name: whole.text, type, from, machine: null, field: field.text });
  }

  function typeState(scope: Scope, call: Call, field: Ident | null): TypedExpr {
    const example = `machine(${JSON.stringify(machineNames[0] ?? 'shop.Order')}).phase`;
    const argument = onlyArgument(unit, call, example);
    const name = argument && chosen(scope, 'effect.machine', argument);
    if (name === undefined) return FAILED;
    if (!field) return report(unit, 'PL1201', call, 'a machine is no value', `read a field, as in \`${example}\`.`);
    const declared = stateFields(unit, machines[machineNames.indexOf(name)]);
    const type = typeOfField(unit, declared, field, `field of \`${name}\``);
    return read({ name: `machine("${name}").${field.text}`, type, from: 'state', machine: name, field: field.text });
  }

  function typeHas(scope: Scope, left: Expr, right: Expr): TypedExpr | undefined {
    const isLabels = (expr: Expr): boolean => {
      const path = inputPath(scope, expr);
      return path !== null && joinPath(path).text === 'effect.labels';
    };
    if (left.kind === 'unary' && left.operator === '!' && isLabels(left.operand))
      return report(unit, 'PL1201', left, '`!` binds more tightly than `has`', 'write `!(effect.labels has "…")`.');
    if (!isLabels(left)) return isUnknown(infer(scope, left).type) ? FAILED : undefined;
    const label = chosen(scope, 'effect.labels', right);
    return label ? read({ name: `effect.labels has "${label}"`, type: BOOL, from: 'labels', label }) : FAILED;
  }

  function ofPolicy(scope: Scope, expr: Expr): TypedExpr | undefined {
    // A constant or a function is the same wherever it is used, and reads no input.
    if (scope.setting === 'constant') return undefined;
    const machine = callOf(scope, expr.kind === 'member' ? expr.target : expr, 'machine');
    if (machine) return typeState(scope, machine, expr.kind === 'member' ? expr.member : null);
    const unknown = callOf(scope, expr, 'unknown');
    if (!unknown) return typeOperation(scope, expr);
    const operand = onlyArgument(unit, unknown, 'unknown(step.claims.role)');
    return operand ? { kind: 'unknown', type: BOOL, operand: infer(scope, operand) } : FAILED;
  }

  function typeOperation(scope: Scope, expr: Expr): TypedExpr | undefined {
    if (expr.kind === 'in' && isMisspelt(scope, expr.target, expr.options)) return FAILED;
    if (expr.kind === 'binary' && expr.operator === 'has') return typeHas(scope, expr.left, expr.right);
    if (expr.kind === 'binary' && (expr.operator === '==' || expr.operator === '!=')) {
      if (isMisspelt(scope, expr.left, [expr.right]) || isMisspelt(scope, expr.right, [expr.left])) return FAILED;
    }
    const path = inputPath(scope, expr);
    return path ? typePath(path) : misspeltHead(scope, expr);
  }

  function misspeltHead(scope: Scope, expr: Expr): TypedExpr | undefined {
    const isCall = expr.kind === 'call' && !functionNamed(scope, expr.call.callee.text);
    const head = isCall ? expr.call.callee : expr.kind === 'member' ? asPath(expr)?.[0] : undefined;
    if (!head || isVariable(scope, head.text) || constantNamed(scope, head.text) || unit.typeDecls.has(head.text))
      return undefined;
    const hint = didYouMean(head.text, isCall ? ['machine', 'unknown'] : MEMBERS.keys());
    return hint ? reportUnknown(unit, head, 'name', [], hint) : undefined;
  }

  function takeReads(): string[] {
    const names = [...reads];
    reads.clear();
    return names;
  }
  return { ofPolicy, inputs, takeReads };
}
