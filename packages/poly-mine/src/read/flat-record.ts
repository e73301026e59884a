// A JSON object as fields: `{ "data": { "cents": 5 } }` has `data.cents`. Each field's slot is reused from line to line.
import { isObject, type JsonObject } from '@poly-lang/core';
import type { Field } from './fields.ts';
import type { ReadOptions } from './log.ts';

const NESTING_MAX = 8;
/** A log that uses data as keys has new ones on every line. */
const SLOTS_MAX = 100_000;

export interface Slot {
  readonly name: string;
  value: string | number;
  /** Where its values go, once that has been looked up. */
  field?: Field | null;
  inner?: Map<string, Slot>;
}

export class FlatRecord {
  /** Those that have a value now. */
  filled: Slot[] = [];
  readonly #top = new Map<string, Slot>();
  readonly #byName = new Map<string, Slot>();
  readonly #keepsText: ReadOptions['keepsText'];

  constructor({ keepsText }: ReadOptions) {
    this.#keepsText = keepsText;
  }

  readonly cell = (name: string): string => String(this.#byName.get(name)?.value ?? '');

  /** Gives false if a number may have lost digits. */
  read(object: JsonObject): boolean {
    for (const slot of this.filled) slot.value = '';
    this.filled = [];
    if (this.#byName.size > SLOTS_MAX) for (const slots of [this.#top, this.#byName]) slots.clear();
    return this.#readInto(this.#top, object, '', 1);
  }

  #slotOf(slots: Map<string, Slot>, key: string, prefix: string): Slot {
    const name = (prefix + key).normalize('NFC');
    const slot = this.#byName.get(name) ?? { name, value: '' };
    this.#byName.set(name, slot);
    slots.set(key, slot);
    return slot;
  }

  #fill(slot: Slot, value: string | number): void {
    if (value !== '' && slot.value === '') this.filled.push(slot);
    if (value !== '') slot.value = value;
  }

  #readInto(slots: Map<string, Slot>, object: JsonObject, prefix: string, depth: number): boolean {
    let isExact = true;
    for (const key in object) {
      const slot = slots.get(key) ?? this.#slotOf(slots, key, prefix);
      const value = object[key];
      if (typeof value !== 'object') this.#fill(slot, typeof value === 'boolean' ? String(value) : value);
      else if (value !== null && this.#keepsText?.(slot.name)) this.#fill(slot, JSON.stringify(value));
      if (typeof value === 'number') isExact &&= Math.abs(value) <= Number.MAX_SAFE_INTEGER;
      if (!isObject(value) || depth === NESTING_MAX) continue;
      slot.inner ??= new Map();
      isExact = this.#readInto(slot.inner, value, `${slot.name}.`, depth + 1) && isExact;
    }
    return isExact;
  }

  /** Every field so far, with its value now. */
  sample(): Map<string, string> {
    return new Map([...this.#byName].flatMap(([name, { inner }]) => (inner ? [] : [[name, this.cell(name)] as const])));
  }
}
