import type { Shape } from '@poly-lang/core';
import {
  canStray,
  type TypedBlock,
  type TypedExpr,
  type TypedIntent,
  type TypedPattern,
  type TypedStmt,
  type TypedTimer,
} from '@poly-lang/lang';
import {
  allOf,
  block,
  constantSlots,
  type Emitter,
  equal,
  freshName,
  intern,
  line,
  named,
  number,
  type Operand,
  partOf,
  rejectIf,
  settled,
  slotOf,
  slotsOf,
} from './emitter.ts';
import { bindLocal, entryOffset, guardExact, loop, operand, scalar, test } from './expressions.ts';
import { type IntentForm, OUTSIDE_DOMAIN, type TimerForm } from './module.ts';
import { offsetsOf, payloadOffset } from './slots.ts';

/** The forms of a module's intents, and how much room each takes in the log. */
export interface Forms {
  readonly forms: IntentForm[];
  readonly lengths: number[];
}

/** The most that running some statements adds to the log. */
export interface Room {
  readonly writes: number;
  readonly intents: number;
}

const NO_ROOM: Room = { writes: 0, intents: 0 };

export function mostRoom(rooms: readonly Room[]): Room {
  return rooms.reduce(
    (a, b) => ({ writes: Math.max(a.writes, b.writes), intents: Math.max(a.intents, b.intents) }),
    NO_ROOM,
  );
}

export function lowerBlock(emitter: Emitter, forms: Forms, statements: TypedBlock): Room {
  return statements
    .map((stmt) => lowerStatement(emitter, forms, stmt))
    .reduce((a, b) => ({ writes: a.writes + b.writes, intents: a.intents + b.intents }), NO_ROOM);
}

function lowerStatement(emitter: Emitter, forms: Forms, stmt: TypedStmt): Room {
  const rooms: Room[] = [];
  const inner = (statements: TypedBlock): void => void rooms.push(lowerBlock(emitter, forms, statements));
  switch (stmt.kind) {
    case 'require':
      line(emitter, `if (!${test(emitter, stmt.condition)}) return ${intern(emitter.reasons, stmt.reason)};`);
      return NO_ROOM;
    case 'reject':
      line(emitter, `return ${intern(emitter.reasons, stmt.reason)};`);
      return NO_ROOM;
    case 'let':
      bindLocal(emitter, stmt);
      return NO_ROOM;
    case 'write':
      return lowerWrite(emitter, stmt);
    case 'if':
      block(emitter, `if (${test(emitter, stmt.condition)})`, () => inner(stmt.consequent));
      if (stmt.alternate.length > 0) block(emitter, 'else', () => inner(stmt.alternate));
      return mostRoom(rooms);
    case 'match': {
      const { type } = stmt.subject;
      const subject = settled(emitter, operand(emitter, stmt.subject), type);
      const label = freshName(emitter);
      // Side by side rather than `else if`, which an engine parses by recursion.
      block(emitter, `${label}:`, () => {
        for (const { pattern, body } of stmt.arms) {
          block(emitter, `if (${allOf(matches(emitter, pattern, subject, type))})`, () => {
            inner(body);
            line(emitter, `break ${label};`);
          });
        }
        line(emitter, `return ${OUTSIDE_DOMAIN};`);
      });
      return mostRoom(rooms);
    }
    case 'for': {
      const last = named(emitter, scalar(emitter, stmt.to));
      if (canStray(stmt.to.type)) rejectIf(emitter, `${last} > ${number(stmt.over.max)}`);
      loop(emitter, stmt.binder, stmt.over, last, () => inner(stmt.body));
      const copies = Math.max(0, stmt.over.max - stmt.over.min + 1);
      return { writes: rooms[0].writes * copies, intents: rooms[0].intents * copies };
    }
    default:
      return lowerIntent(emitter, forms, stmt);
  }
}

/** The tests that the pattern makes. Its binders become names for parts of the subject. */
function matches(emitter: Emitter, pattern: TypedPattern, subject: Operand, shape: Shape): string[] {
  if (pattern.kind === 'constant')
    return [equal(subject, { slots: constantSlots(emitter, shape, pattern.value) }, shape)];
  if (pattern.kind === 'any') {
    if (pattern.binder) emitter.locals.set(pattern.binder.id, subject);
    return [];
  }
  if (shape.kind !== 'union') throw new Error('only a union has constructors');
  const { fields } = shape.constructors[pattern.tag];
  const offsets = offsetsOf(fields);
  const inPayload = pattern.fields.flatMap((field, at) =>
    matches(
      emitter,
      field,
      partOf(subject, payloadOffset(shape, pattern.tag) + offsets[at], fields[at].shape),
      fields[at].shape,
    ),
  );
  return [`(${slotOf(subject, 0)} === ${pattern.tag})`, ...inPayload];
}

function lowerWrite(emitter: Emitter, { field, key, value }: Extract<TypedStmt, { kind: 'write' }>): Room {
  const type = key && emitter.description.fields[field].shape;
  const entry = key && type ? `${named(emitter, entryOffset(emitter, type, key))} + ` : '';
  const slots = slotsOf(operand(emitter, value), value.type);
  for (const [at, slot] of slots.entries()) {
    line(emitter, `log.slots[writes] = ${entry}${emitter.fieldOffsets[field] + at}; log.values[writes++] = ${slot};`);
  }
  return { writes: slots.length, intents: 0 };
}

const timerForm = ({ name, index }: TypedTimer): TimerForm => ({ name, index: index?.type ?? null });
const timerIndex = ({ index }: TypedTimer): TypedExpr[] => (index ? [index] : []);

function formAndValues(stmt: TypedIntent): [IntentForm, readonly TypedExpr[]] {
  switch (stmt.kind) {
    case 'emit':
      return [{ kind: 'emit', effect: stmt.effect }, stmt.args];
    case 'send':
      return [{ kind: 'send', action: stmt.action, params: stmt.params }, [stmt.target, ...stmt.args]];
    case 'after':
      return [
        { kind: 'after', delayMs: stmt.times ? null : stmt.delayMs, action: stmt.action, timer: timerForm(stmt.timer) },
        [...stmt.args, ...timerIndex(stmt.timer)],
      ];
    case 'cancel':
      return [{ kind: 'cancel', timer: timerForm(stmt.timer) }, timerIndex(stmt.timer)];
  }
}

function lowerDelay(emitter: Emitter, times: TypedExpr, unitMs: number): string {
  const delayMs = named(emitter, `Math.max(0, ${scalar(emitter, times)}) * ${unitMs}`);
  if (canStray(times.type)) guardExact(emitter, delayMs);
  return delayMs;
}

function lowerIntent(emitter: Emitter, { forms, lengths }: Forms, stmt: TypedIntent): Room {
  const [form, values] = formAndValues(stmt);
  const delay = stmt.kind === 'after' && stmt.times ? [lowerDelay(emitter, stmt.times, stmt.delayMs)] : [];
  const slots = [...values.flatMap((value) => slotsOf(operand(emitter, value), value.type)), ...delay];
  const position = form.kind === 'emit' ? form.effect : forms.push(form) - 1;
  lengths[position] = 1 + slots.length;
  for (const slot of [position, ...slots]) line(emitter, `log.intents[intents++] = ${slot};`);
  return { writes: 0, intents: 1 + slots.length };
}
