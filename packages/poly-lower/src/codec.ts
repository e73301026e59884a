// Between values and slots. Strings and identities are interned as small numbers, for the life of one codec.
import { type Intent, isEnum, type Place, type Shape, type Timer, unionParts, type Value } from '@poly-lang/core';
import type { IntentForm, MachineModule, StepLog, TimerForm } from './module.ts';
import { ABSENT, offsetsOf, payloadOffset, rowOf, widthOf } from './slots.ts';

export type Reader = (slots: Float64Array, at: number) => Value;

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

  function rowReader(places: readonly Place[], start: number, head: readonly Value[]): Reader {
    const readers = places.map(({ shape }) => reader(shape));
    const offsets = offsetsOf(places);
    return (slots, at) => {
      const row = new Array<Value>(head.length + readers.length);
      if (head.length > 0) row[0] = head[0];
      for (let part = 0; part < readers.length; part++)
        row[head.length + part] = readers[part](slots, at + start + offsets[part]);
      return row;
    };
  }

  function reader(shape: Shape): Reader {
    switch (shape.kind) {
      case 'bool':
        return (slots, at) => slots[at] !== 0;
      case 'string':
        return (slots, at) => strings.entries[slots[at]];
      case 'identity':
        return (slots, at) => identities.entries[slots[at]];
      case 'record':
        return rowReader(shape.fields, 0, []);
      case 'map': {
        const entry = reader(shape.entry);
        const width = widthOf(shape.entry);
        const { size } = shape;
        return (slots, at) => {
          const entries = new Array<Value>(size);
          for (let key = 0; key < size; key++) entries[key] = entry(slots, at + key * width);
          return entries;
        };
      }
      case 'union': {
        if (isEnum(shape)) return (slots, at) => slots[at] | 0;
        const payloads = shape.constructors.map(({ fields }, tag) =>
          rowReader(fields, payloadOffset(shape, tag), [tag]),
        );
        return (slots, at) => payloads[slots[at]](slots, at);
      }
      default:
        // A small integer must not come out as a boxed double.
        return (slots, at) => ((slots[at] | 0) === slots[at] ? slots[at] | 0 : slots[at]);
    }
  }

  function writeRow(places: readonly Place[], values: readonly Value[], slots: Float64Array, start: number): void {
    for (let part = 0, at = start; part < places.length; at += widthOf(places[part++].shape)) {
      write(places[part].shape, values[part], slots, at);
    }
  }

  function write(shape: Shape, value: Value, slots: Float64Array, at: number): void {
    if (shape.kind === 'record') {
      writeRow(shape.fields, value as Value[], slots, at);
    } else if (shape.kind === 'map') {
      const width = widthOf(shape.entry);
      for (let key = 0; key < shape.size; key++) write(shape.entry, (value as Value[])[key], slots, at + key * width);
    } else if (shape.kind === 'union' && Array.isArray(value)) {
      const [tag, payload] = unionParts(value);
      slots.fill(ABSENT, at, at + widthOf(shape));
      slots[at] = tag;
      writeRow(shape.constructors[tag].fields, payload, slots, at + payloadOffset(shape, tag));
    } else {
      slots[at] =
        shape.kind === 'string'
          ? strings.numberOf(value)
          : shape.kind === 'identity'
            ? identities.numberOf(value)
            : Number(value);
    }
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

  return { module, reader, write, formsAndIntents };
}
