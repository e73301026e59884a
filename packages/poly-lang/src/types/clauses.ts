// The rules that the clauses of an effect or a decision must keep.
import type { Clause, EffectItem, Ident } from '@poly-lang/core';
import { reportMismatch } from './mismatch.ts';
import { nameOf } from './names.ts';
import { distinct, positionOf, report, reportUnknown, type Unit } from './scope.ts';
import { INT, identity, type Member, sameType, type Type } from './type.ts';

export const LABELS = [
  ...['read:repo', 'read:private', 'read:store', 'read:web', 'write:store', 'write:repo', 'write:workspace'],
  ...['egress:public', 'egress:external', 'exec', 'admin'],
];

type Of<Kind extends Clause['kind']> = Extract<Clause, { kind: Kind }>;

export function clauseOf<Kind extends Clause['kind']>({ clauses }: EffectItem, kind: Kind): Of<Kind> | undefined {
  return clauses.find((clause): clause is Of<Kind> => clause.kind === kind);
}

export function kindOf(effect: EffectItem): string {
  return effect.answer ? `decision.${effect.name.text}` : (clauseOf(effect, 'kind')?.text.value ?? effect.name.text);
}

/** Two clauses with one title would contradict each other. */
export function titleOf(clause: Clause): string {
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

export function checkClause(unit: Unit, clause: Clause, params: readonly Member[]): void {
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

export function checkLabels(unit: Unit, effect: EffectItem): void {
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

export function checkDecision(unit: Unit, decision: EffectItem): void {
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
