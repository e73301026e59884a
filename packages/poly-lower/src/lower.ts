// A typed machine to one ES module with no imports. The same machine always gives the same bytes.
import type { ProbeGroup, TypedBlock, TypedExpr, TypedMachine } from '@poly-lang/lang';
import { guardDomains } from './domains.ts';
import { block, constantSlots, type Emitter, indented, intern, line, newEmitter, number, quoted } from './emitter.ts';
import { loop, test } from './expressions.ts';
import {
  ACCEPTED,
  CLAIMS_UNVERIFIED,
  CONTENT_MISSING,
  type IntentForm,
  LACKS_CLAIMS,
  LACKS_CONTENT,
  TERMINAL,
  UNHANDLED,
} from './module.ts';
import { rowOf, widthOfAll } from './slots.ts';
import { type Forms, lowerBlock, mostRoom, type Room } from './statements.ts';

export interface Lowered {
  readonly machine: TypedMachine;
  /** Printable ASCII and line feeds. */
  readonly source: string;
  /** As the module exports them. */
  readonly intentForms: readonly IntentForm[];
}

export function lower(machine: TypedMachine): Lowered {
  const { description } = machine;
  const emitter = newEmitter(description);
  const forms: Forms = {
    forms: description.effects.map((_, effect) => ({ kind: 'emit', effect })),
    lengths: description.effects.map(({ params }) => 1 + widthOfAll(params)),
  };
  block(emitter, 'export function init(state)', () =>
    line(emitter, `state.set([${constantSlots(emitter, rowOf(description.fields), machine.initial).join(', ')}]);`),
  );
  lowerStep(emitter, machine);
  const capacity = mostRoom(
    machine.handlers.flatMap((body, action) => (body ? lowerHandler(emitter, forms, machine, action, body) : [])),
  );
  emitter.inStep = false;
  lowerProbes(emitter, 'probeState(state, truths)', machine.stateProbes);
  lowerProbes(emitter, 'probeStep(state, post, action, data, at, outcome, log, truths)', machine.stepProbes);
  const tables = [
    `export const description = ${quoted(description)};`,
    `export const strings = ${quoted([...emitter.strings.keys()])};`,
    `export const reasons = ${quoted([...emitter.reasons.keys()])};`,
    `export const intentForms = ${quoted(forms.forms)};`,
    `export const capacity = { writes: ${capacity.writes}, intents: ${capacity.intents} };`,
    `const intentLengths = [${forms.lengths.join(', ')}];`,
    `const scratch = new Float64Array(${emitter.scratchLength});`,
  ];
  return { machine, source: `${tables.join('\n')}\n${indented(emitter.lines)}\n`, intentForms: forms.forms };
}

/** The rows of the step table that all actions share. */
function lowerStep(emitter: Emitter, { terminal, guards, handlers }: TypedMachine): void {
  block(emitter, 'export function step(state, action, data, at, facts, log)', () => {
    if (terminal) line(emitter, `if (${test(emitter, terminal)}) return ${TERMINAL};`);
    block(emitter, 'switch (action)', () => {
      for (const [action, body] of handlers.entries()) {
        if (body) line(emitter, `case ${action}: return on${action}(state, data, at, facts, log);`);
      }
    });
    line(emitter, `return ${UNHANDLED};`);
  });
  if (guards.length === 0) return;
  block(emitter, 'function guard(state, action, data, at)', () => {
    for (const { condition, reason } of guards)
      line(emitter, `if (${test(emitter, condition)}) return ${intern(emitter.reasons, reason)};`);
    line(emitter, `return ${ACCEPTED};`);
  });
}

function lowerHandler(emitter: Emitter, forms: Forms, machine: TypedMachine, action: number, body: TypedBlock): Room {
  const { params, claims } = machine.description.actions[action];
  line(emitter, `function on${action}(state, data, at, facts, log) {`);
  guardDomains(emitter, params, { array: 'data', base: 'at', offset: 0 });
  if (claims) {
    line(emitter, `if (facts & ${LACKS_CLAIMS}) return ${CLAIMS_UNVERIFIED};`);
    guardDomains(emitter, claims, { array: 'data', base: 'at', offset: widthOfAll(params) });
  }
  line(emitter, `if (facts & ${LACKS_CONTENT}) return ${CONTENT_MISSING};`);
  if (machine.guards.length > 0) {
    line(emitter, `const guarded = guard(state, ${action}, data, at);`);
    line(emitter, `if (guarded !== ${ACCEPTED}) return guarded;`);
  }
  line(emitter, 'let writes = 0, intents = 0;');
  const room = lowerBlock(emitter, forms, body);
  line(emitter, 'log.writeCount = writes; log.intentsLength = intents;');
  line(emitter, `return ${ACCEPTED};`);
  line(emitter, '}');
  return room;
}

function lowerProbes(emitter: Emitter, signature: string, groups: readonly ProbeGroup[]): void {
  block(emitter, `export function ${signature}`, () => {
    line(emitter, 'let probe = 0;');
    for (const { cases, conditions, notesVacuity } of groups) {
      const lowerAll = (): void => {
        for (const condition of conditions) lowerProbe(emitter, condition, notesVacuity);
      };
      if (cases) loop(emitter, cases.binder, cases.over, number(cases.over.max), lowerAll);
      else lowerAll();
    }
  });
}

function lowerProbe(emitter: Emitter, condition: TypedExpr, notesVacuity: boolean): void {
  const record = (expr: TypedExpr): void => line(emitter, `truths[probe++] = ${test(emitter, expr)} ? 1 : 0;`);
  if (notesVacuity && condition.kind === 'logic' && condition.operator === 'implies') {
    block(emitter, `if (${test(emitter, condition.left)})`, () => record(condition.right));
    line(emitter, 'else truths[probe++] = 2;');
  } else {
    record(condition);
  }
}
