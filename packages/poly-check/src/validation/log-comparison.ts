// Whether a lowered step's log says what poly-ref's step does. poly-ref's values are put into slots, since reading the
// log's back would allocate.
import { isEnum, type Shape, type Value } from '@poly-lang/core';
import { rowOf, type Writer, widthOf } from '@poly-lang/lower';
import type { Step } from '@poly-lang/ref';
import type { MachineModel } from '../machine/model.ts';
import { sameData } from './difference.ts';

type Accepted = Extract<Step, { outcome: 'accepted' }>;

/** What a value fills: a field, one entry of it, or an effect's parameters. */
interface Target {
  readonly write: Writer;
  readonly width: number;
  /** Whether its value is its one slot, with nothing to intern. */
  readonly isNumber: boolean;
}

export class LogComparison {
  private readonly model: MachineModel;
  private readonly fields: readonly { readonly offset: number; readonly whole: Target; readonly entry: Target }[];
  private readonly effects: readonly (Target & { readonly arity: number })[];
  private readonly expected: Float64Array;

  constructor(model: MachineModel) {
    const { description, codec, fieldOffsets } = model;
    const targetOf = (shape: Shape): Target => ({
      write: codec.writer(shape),
      width: widthOf(shape),
      isNumber: shape.kind === 'bool' || shape.kind === 'int' || (shape.kind === 'union' && isEnum(shape)),
    });
    this.model = model;
    this.fields = description.fields.map(({ shape }, field) => ({
      offset: fieldOffsets[field],
      whole: targetOf(shape),
      entry: targetOf(shape.kind === 'map' ? shape.entry : shape),
    }));
    this.effects = description.effects.map(({ params }) => ({ ...targetOf(rowOf(params)), arity: params.length }));
    this.expected = new Float64Array(
      this.effects.reduce((most, { width }) => Math.max(most, width), model.state.length),
    );
  }

  /** Both list their writes in text order, and equal writes to equal states give equal states. */
  sameWrites({ writes, writeCount }: Accepted): boolean {
    const { expected } = this;
    const { slots, values, writeCount: loggedCount } = this.model.log;
    let logged = 0;
    for (let at = 0; at < writeCount; at++) {
      const { field, key, value } = writes[at];
      const { offset, whole, entry } = this.fields[field];
      const { write, width, isNumber } = key < 0 ? whole : entry;
      const first = key < 0 ? offset : offset + key * width;
      if (isNumber) {
        const number = value === true ? 1 : value === false ? 0 : value;
        if (slots[logged] !== first || values[logged++] !== number) return false;
        continue;
      }
      write(value, expected, 0);
      for (let slot = 0; slot < width; slot++) {
        if (slots[logged] !== first + slot || values[logged++] !== expected[slot]) return false;
      }
    }
    return logged === loggedCount;
  }

  sameIntents({ intents }: Accepted): boolean {
    let logged = 0;
    for (let at = 0; at < intents.length; at++) {
      const intent = intents[at];
      if (intent.kind !== 'emit') return sameData(this.model.intents(), intents);
      if (!this.isEmitAt(logged, intent.effect, intent.args)) return false;
      logged += 1 + this.effects[intent.effect].width;
    }
    return logged === this.model.log.intentsLength;
  }

  private isEmitAt(logged: number, effect: number, args: readonly Value[]): boolean {
    const { expected } = this;
    const { intents } = this.model.log;
    const { write, width, arity } = this.effects[effect];
    if (intents[logged] !== effect || args.length !== arity) return false;
    write(args, expected, 0);
    for (let slot = 0; slot < width; slot++) if (intents[logged + 1 + slot] !== expected[slot]) return false;
    return true;
  }
}
