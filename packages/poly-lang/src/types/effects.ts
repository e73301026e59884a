// The clauses of effects and decisions, and the declarations that they name.
import type {
  Clause,
  Completion,
  CompletionArgument,
  EffectDescription,
  EffectItem,
  Expr,
  Ident,
} from '@poly-lang/core';
import { misfit, showValue } from '@poly-lang/core';
import { inParamOrder } from './calls.ts';
import { storedType } from './declarations.ts';
import { constantOf } from './expressions.ts';
import { reportMismatch } from './mismatch.ts';
import { nameOf } from './names.ts';
import { passes } from './quantities.ts';
import {
  distinct,
  type EffectSignature,
  homeOf,
  nameIn,
  positionOf,
  report,
  reportUnknown,
  type Unit,
} from './scope.ts';
import type { MachineScope } from './statements.ts';
import { CONF, INT, identity, type Member, sameType, showType, type Type } from './type.ts';

export const LABELS = [
  ...['read:repo', 'read:private', 'read:store', 'read:web', 'write:store', 'write:repo', 'write:workspace'],
  ...['egress:public', 'egress:external', 'exec', 'admin'],
];

const DEFAULT_RETRY = { attempts: 5, baseMs: 500, timeoutMs: 30_000 };

type Of<Kind extends Clause['kind']> = Extract<Clause, { kind: Kind }>;

function clauseOf<Kind extends Clause['kind']>({ clauses }: EffectItem, kind: Kind): Of<Kind> | undefined {
  return clauses.find((clause): clause is Of<Kind> => clause.kind === kind);
}

export function kindOf(effect: EffectItem): string {
  return effect.answer ? `decision.${effect.name.text}` : (clauseOf(effect, 'kind')?.text.value ?? effect.name.text);
}

/** Two clauses with one title would contradict each other. */
function titleOf(clause: Clause): string {
  switch (clause.kind) {
    case 'completion':
      return clause.outcome;
    case 'header':
    case 'nature':
      return 'idempotent';
    case 'oncePer':
      return 'once per';
    case 'uses':
      return `uses ${clause.credential.text}`;
    case 'budget':
      return `budget ${clause.budget.text}`;
    case 'envelope':
      return `envelope ${clause.param.text}`;
    default:
      return clause.kind;
  }
}

export function typeEffect(
  scope: MachineScope,
  effect: EffectItem,
  signature: EffectSignature,
  handled: ReadonlySet<string>,
): EffectDescription {
  const { unit } = scope;
  const clauses = distinct(unit, effect.clauses, 'the clause', (clause) => ({
    text: titleOf(clause),
    span: clause.span,
  }));
  for (const clause of clauses) checkClause(unit, clause, signature.params);
  checkLabels(unit, effect);
  const answer = effect.answer && storedType(unit, effect.answer);
  if (answer) checkDecision(unit, effect);
  const retry = clauseOf(effect, 'retry');
  const header = clauseOf(effect, 'header');
  const nature = clauseOf(effect, 'nature');
  return {
    name: signature.name,
    kind: signature.kind,
    class: clauseOf(effect, 'class')?.class ?? 'none',
    params: signature.params,
    ...(answer
      ? { ...DEFAULT_RETRY, attempts: 1, timeoutMs: clauseOf(effect, 'timeout')?.timeoutMs ?? 0 }
      : {
          attempts: retry?.attempts.value ?? DEFAULT_RETRY.attempts,
          baseMs: retry?.baseMs ?? DEFAULT_RETRY.baseMs,
          timeoutMs: retry?.timeoutMs ?? DEFAULT_RETRY.timeoutMs,
        }),
    idempotence: header
      ? { kind: 'header', header: header.header.value, windowMs: header.windowMs }
      : nature
        ? { kind: 'nature', nature: nature.nature.value }
        : null,
    oncePer: clauseOf(effect, 'oncePer')?.params.map(({ text }) => text) ?? [],
    completions: clauses.flatMap((clause) =>
      clause.kind === 'completion' ? typeCompletion(scope, clause, signature.params, answer, handled) : [],
    ),
  };
}

function checkClause(unit: Unit, clause: Clause, params: readonly Member[]): void {
  const param = (name: Ident, expected?: Type): void => {
    const found = params[positionOf(unit, name, 'parameter', params)]?.shape;
    if (found && expected && !sameType(found, expected)) reportMismatch(unit, name, found, expected);
  };
  const among = (name: Ident, what: string, known: readonly Ident[]): void => {
    if (!known.some(({ text }) => text === name.text))
      reportUnknown(
        unit,
        name,
        what,
        known.map(({ text }) => text),
      );
  };
  switch (clause.kind) {
    case 'retry':
      if (clause.attempts.value < 1)
        report(
          unit,
          'PL1201',
          clause.attempts,
          'an effect needs at least one attempt',
          'write `attempts 1` for no retries.',
        );
      return;
    case 'header':
      if (/^[\w!#$%&'*+.^`|~-]+$/.test(clause.header.value)) return;
      report(
        unit,
        'PL1201',
        clause.header,
        'this is not the name of an HTTP header',
        'write one such as "Idempotency-Key".',
      );
      return;
    case 'targets':
      for (const { name, values } of distinct(unit, clause.targets, 'the target', (target) => target.name)) {
        for (const url of name.text === 'egress' ? values : []) {
          if (/^https?:\/\//i.test(url.value) && URL.canParse(url.value)) continue;
          report(
            unit,
            'PL1201',
            url,
            'an `egress` target is an http or https URL',
            'write one such as "https://api.example.com/v1".',
          );
        }
      }
      return;
    case 'oncePer':
      for (const name of distinct(unit, clause.params, 'the parameter', (each) => each)) param(name);
      return;
    case 'envelope':
      param(clause.param, identity('Content'));
      return;
    case 'audience':
      among(
        clause.audience,
        'audience class',
        unit.decls.flatMap((decl) => (decl.kind === 'audience' ? decl.classes : [])),
      );
      if (clause.owner) param(clause.owner, identity('Principal'));
      return;
    case 'budget':
      among(
        clause.budget,
        'budget',
        unit.decls.flatMap((decl) => (decl.kind === 'budget' ? [decl.name] : [])),
      );
      if (clause.cost.kind === 'name') param(nameOf(clause.cost), INT);
      return;
    case 'uses': {
      const credentials = unit.decls.filter((decl) => decl.kind === 'credential');
      among(
        clause.credential,
        'credential',
        credentials.map(({ name }) => name),
      );
      const credential = credentials.find(({ name }) => name.text === clause.credential.text);
      if (credential)
        for (const name of clause.scopes) among(name, `scope of \`${credential.name.text}\` called`, credential.scopes);
      return;
    }
    default:
      return;
  }
}

function checkLabels(unit: Unit, effect: EffectItem): void {
  const { name } = effect;
  const labels = clauseOf(effect, 'labels')?.labels ?? [];
  const unknown = labels.filter(({ text }) => !LABELS.includes(text));
  for (const label of unknown) reportUnknown(unit, label, 'label', LABELS);
  if (unknown.length > 0) return;
  const isEgress = labels.some(({ text }) => text.startsWith('egress:'));
  if (!isEgress && clauseOf(effect, 'targets')?.targets.some((target) => target.name.text === 'egress')) {
    report(
      unit,
      'PL6303',
      name,
      `\`${name.text}\` has an \`egress\` target and no \`egress:\` label`,
      'add `labels { egress:external }`, or `egress:public` for what anyone may read.',
    );
  } else if (labels.length === 0) {
    const message = `\`${name.text}\` does not say what it touches`;
    const hint = `add \`labels { … }\`, from: ${LABELS.join(', ')}.`;
    unit.findings.push({ code: 'PL6301', span: effect.span, subject: name.text, message, hint });
  }
  if (isEgress && !effect.answer && !clauseOf(effect, 'class')) {
    report(
      unit,
      'PL6304',
      name,
      `\`${name.text}\` leaves the system and has no class`,
      'add `class` with `none`, `reversible`, `compensable` or `irreversible`.',
    );
  }
}

function checkDecision(unit: Unit, decision: EffectItem): void {
  const { name } = decision;
  for (const needed of ['timeout', 'failed'].filter(
    (title) => !decision.clauses.some((clause) => titleOf(clause) === title),
  )) {
    report(
      unit,
      'PL6202',
      name,
      `the decision \`${name.text}\` has no \`${needed}\``,
      'a model may never answer: add both `timeout 20s` and `failed -> Action()`.',
    );
  }
  for (const clause of decision.clauses) {
    const contradicts =
      (clause.kind === 'kind' && clause.text.value !== kindOf(decision)) ||
      (clause.kind === 'class' && clause.class !== 'none') ||
      (clause.kind === 'retry' && clause.attempts.value > 1);
    if (contradicts)
      report(
        unit,
        'PL1201',
        { span: clause.span },
        `a decision has the kind "${kindOf(decision)}" and the class \`none\`, and is tried once`,
        'remove this clause.',
      );
  }
}

function leadingName(expr: Expr): string | null {
  if (expr.kind === 'name') return expr.name;
  if (expr.kind === 'binary') return leadingName(expr.left);
  return expr.kind === 'member' || expr.kind === 'index' ? leadingName(expr.target) : null;
}

function typeCompletion(
  scope: MachineScope,
  { outcome, result, call }: Of<'completion'>,
  params: readonly Member[],
  answer: Type | null,
  handled: ReadonlySet<string>,
): Completion[] {
  const { unit, machine } = scope;
  const action = positionOf(unit, call.callee, 'action', machine.actions);
  if (action < 0) return [];
  if (!handled.has(call.callee.text)) {
    report(
      unit,
      'PL6101',
      call.callee,
      `the completion \`${call.callee.text}\` has no handler`,
      `add \`on ${call.callee.text} { … }\`.`,
    );
  }
  const decided = answer && [
    { name: 'answer', shape: answer },
    { name: 'conf', shape: CONF },
    { name: 'margin', shape: CONF },
  ];

  function argument(expr: Expr, expected: Type): CompletionArgument {
    const agree = (found: Type | undefined): void => {
      if (found && !sameType(found, expected)) reportMismatch(unit, expr, found, expected);
      else if (found) passes(scope, expr, found, expected);
    };
    if (expr.kind === 'member' && expr.target.kind === 'name' && expr.target.name === result?.text) {
      if (decided) agree(decided[positionOf(unit, expr.member, "field of a decision's result called", decided)]?.shape);
      return { kind: 'result', field: expr.member.text };
    }
    const param = params.findIndex(({ name }) => expr.kind === 'name' && expr.name === name);
    if (param >= 0) {
      agree(params[param].shape);
      return { kind: 'param', param };
    }
    const named = leadingName(expr);
    if (named === result?.text || params.some(({ name }) => name === named)) {
      const message =
        "a completion's argument is a constant, a whole parameter of the effect, or one field of the result";
      report(unit, 'PL1201', { span: expr.span }, message, 'pass it as it is, and calculate in the handler.');
      return { kind: 'constant', value: null };
    }
    const value = constantOf(scope, expr, expected);
    if (value !== undefined && misfit({ name: '', shape: expected, value }, 'type')) {
      report(
        unit,
        'PL1201',
        { span: expr.span },
        `\`${showValue(expected, value)}\` is outside the type \`${showType(expected)}\``,
        'pass a value of that type.',
      );
    }
    return { kind: 'constant', value: value ?? null };
  }

  const expected = machine.actions[action].params;
  const args = inParamOrder(scope, call, expected) ?? [];
  return [{ outcome, action, args: args.map((expr, at) => argument(expr, expected[at].shape)) }];
}

/** Budgets, credentials and the audience order. The runtime enforces them; here they need only be well formed. */
export function checkGateDeclarations(unit: Unit): void {
  const { decls } = unit;
  const orders = distinct(
    unit,
    decls.filter((decl) => decl.kind === 'audience'),
    'the declaration',
    ({ span, classes }) => ({ text: nameIn(homeOf(classes[0].text), 'audience'), span }),
  );
  for (const { classes } of orders) distinct(unit, classes, 'the audience class', (name) => name);
  for (const { scopes } of distinct(
    unit,
    decls.filter((decl) => decl.kind === 'credential'),
    'the credential',
    ({ name }) => name,
  )) {
    distinct(unit, scopes, 'the scope', (name) => name);
  }
  for (const { caps } of distinct(
    unit,
    decls.filter((decl) => decl.kind === 'budget'),
    'the budget',
    ({ name }) => name,
  )) {
    for (const cap of caps.filter((each) => each.unit.text !== caps[0].unit.text)) {
      report(
        unit,
        'PL1201',
        cap.unit,
        "a budget's caps share one unit",
        `write \`${caps[0].unit.text}\`, or declare a second budget.`,
      );
    }
  }
}
