// Between values and slots. Strings and identities are interned as small numbers, for the life of one codec.
import type { Intent, Place, Shape, Timer, Value } from '@poly-lang/core';
import { type Layout, layoutOf } from './layout.ts';
import type { IntentForm, MachineModule, StepLog, TimerForm } from './module.ts';
import { ABSENT, rowOf, widthOf } from './slots.ts';

export type Reader = (slots: Float64Array, at: number) => Value;
export type Writer = (value: Value, slots: Float64Array, at: number) => void;

const IDENTITY: Shape = { kind: 'identity', type: '', standIns: 0, self: false, none: true };

function interner<Entry>(initial: readonly Entry[]): { entries: Entry[]; numberOf: (entry: Entry) => number } {
  const entries = [...initial];
  const numbers = new Map(entries.map((entry, at) => [entry, at]));
  const numberOf = (entry: Entry): number => {
    const known = numbers.get(entry);
    if (known !== undefined) return known;
    numbers.set(entry, entries.length);
    return entries.push(entry) - 1;
  };
  return { entries, numberOf };
}

export interface Codec {
  readonly module: MachineModule;
  /** Prepares once what reading many values of a shape needs. */
  reader(shape: Shape): Reader;
  writer(shape: Shape): Writer;
  write(shape: Shape, value: Value, slots: Float64Array, at: number): void;
  formsAndIntents(log: StepLog): [IntentForm, Intent][];
}

const DELAY: Shape = { kind: 'int', bounds: null, check: null };

/** The parameters that an intent's arguments fill. */
export function paramsOf({ description }: MachineModule, form: IntentForm): readonly Place[] {
  if (form.kind === 'emit') return description.effects[form.effect].params;
  if (form.kind === 'after') return description.actions[form.action].params;
  return form.kind === 'send' ? form.params : [];
}

/** Everything that follows a form's position in the log: a target, the arguments, an index and a delay. */
export function intentLayout(module: MachineModule, form: IntentForm): Place[] {
  const index = 'timer' in form ? form.timer.index : null;
  return [
    { name: 'target', shape: rowOf(form.kind === 'send' ? [{ name: '', shape: IDENTITY }] : []) },
    { name: 'args', shape: rowOf(paramsOf(module, form)) },
    { name: 'index', shape: rowOf(index ? [{ name: '', shape: index }] : []) },
    { name: 'delay', shape: rowOf(form.kind === 'after' && form.delayMs === null ? [{ name: '', shape: DELAY }] : []) },
  ];
}

function intentOf(form: IntentForm, [[target], args, index, [delayMs]]: readonly (readonly Value[])[]): Intent {
  const timer = ({ name }: TimerForm): Timer => ({ name, index });
  switch (form.kind) {
    case 'emit':
      return { kind: 'emit', effect: form.effect, args };
    case 'send':
      return { kind: 'send', target, action: form.action, args };
    case 'after':
      return {
        kind: 'after',
        delayMs: form.delayMs ?? (delayMs as number),
        action: form.action,
        args,
        timer: timer(form.timer),
      };
    case 'cancel':
      return { kind: 'cancel', timer: timer(form.timer) };
  }
}

/** `self` is the instance's own id. */
export function createCodec(module: MachineModule, self: string): Codec {
  const strings = interner<Value>(module.strings);
  const identities = interner<Value>([null, self]);

  /** A small integer must not come out as a boxed double. */
  const integerIn = (slot: number): number => ((slot | 0) === slot ? slot | 0 : slot);

  function read(layout: Layout, slots: Float64Array, at: number): Value {
    const { kind } = layout;
    if (kind === 'number') return integerIn(slots[at]);
    if (kind === 'bool') return slots[at] !== 0;
    if (kind === 'string') return strings.entries[slots[at]];
    if (kind === 'identity') return identities.entries[slots[at]];
    // A union's value is its constructor's position, and then a row.
    const head = kind === 'union' ? 1 : 0;
    const { parts, start } = head === 1 ? layout.parts[slots[at]] : layout;
    const row = new Array<Value>(head + parts.length);
    if (head === 1) row[0] = slots[at] | 0;
    for (let part = 0, from = at + start; part < parts.length; from += parts[part++].width) {
      row[head + part] = parts[part].kind === 'number' ? integerIn(slots[from]) : read(parts[part], slots, from);
    }
    return row;
  }

  function writeRow({ parts, start }: Layout, row: readonly Value[], head: number, slots: Float64Array, at: number) {
    for (let part = 0, to = at + start; part < parts.length; to += parts[part++].width) {
      const value = row[head + part];
      if (typeof value === 'number' && parts[part].kind === 'number') slots[to] = value;
      else write(parts[part], value, slots, to);
    }
  }

  function write(layout: Layout, value: Value, slots: Float64Array, at: number): void {
    const { kind } = layout;
    if (kind === 'row') {
      writeRow(layout, value as Value[], 0, slots, at);
    } else if (kind === 'union') {
      const tag = (value as Value[])[0] as number;
      slots[at] = tag;
      for (let slot = at + 1, end = at + layout.width; slot < end; slot++) slots[slot] = ABSENT;
      writeRow(layout.parts[tag], value as Value[], 1, slots, at);
    } else if (kind === 'string' || kind === 'identity') {
      slots[at] = (kind === 'string' ? strings : identities).numberOf(value);
    } else {
      slots[at] = value === true ? 1 : value === false ? 0 : (value as number);
    }
  }

  function reader(shape: Shape): Reader {
    const layout = layoutOf(shape);
    return (slots, at) => read(layout, slots, at);
  }

  function writer(shape: Shape): Writer {
    const layout = layoutOf(shape);
    return (value, slots, at) => write(layout, value, slots, at);
  }

  const layouts = module.intentForms.map((form) => rowOf(intentLayout(module, form)));
  const forms = layouts.map((layout, at) => ({
    form: module.intentForms[at],
    read: reader(layout),
    length: 1 + widthOf(layout),
  }));

  function formsAndIntents(log: StepLog): [IntentForm, Intent][] {
    const found: [IntentForm, Intent][] = [];
    for (let at = 0; at < log.intentsLength; ) {
      const { form, read, length } = forms[log.intents[at]];
      found.push([form, intentOf(form, read(log.intents, at + 1) as Value[][])]);
      at += length;
    }
    return found;
  }

  return { module, reader, writer, write: (shape, ...rest) => write(layoutOf(shape), ...rest), formsAndIntents };
}
