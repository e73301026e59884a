// Runs a configuration's watcher, the lowered machine whose fields are what the configuration reads of its instances.
import type { Value } from '@poly-lang/core';
import type { TypedConfiguration } from '@poly-lang/lang';
import {
  ACCEPTED,
  applyWrites,
  type Codec,
  createCodec,
  type MachineModule,
  newLog,
  offsetsOf,
  type Reader,
  type Writer,
  widthOf,
} from '@poly-lang/lower';
import type { State } from '@poly-lang/ref';
import { probeOffsets } from '../machine/model.ts';

type View = TypedConfiguration['views'][number];

/** Where the watcher holds one thing about one instance. */
interface Window extends Pick<View, 'of' | 'field'> {
  readonly at: number;
  readonly write: Writer;
  readonly read: Reader;
  /** What was last written there. */
  shown: Value | undefined;
}

export class Watcher {
  /** Where each property's probes start, and last where they end. */
  readonly firstProbes: readonly number[];
  readonly truths: Uint8Array;
  private readonly module: MachineModule;
  private readonly slots: Float64Array;
  private readonly windows: readonly Window[][];

  constructor({ views, description }: TypedConfiguration, module: MachineModule) {
    const { fields } = module.description;
    const codec: Codec = createCodec(module, '');
    const offsets = offsetsOf(fields);
    const slots = new Float64Array(offsets[fields.length]);
    this.module = module;
    this.slots = slots;
    this.firstProbes = probeOffsets(module.description).state;
    this.truths = new Uint8Array(this.firstProbes[this.firstProbes.length - 1]);
    this.windows = description.instances.map(() => []);
    for (const [position, { of, field, instances, isGroup }] of views.entries()) {
      const whole = fields[position].shape;
      const shape = isGroup && whole.kind === 'map' ? whole.entry : whole;
      const [read, write] = [codec.reader(shape), codec.writer(shape)];
      for (const [index, instance] of instances.entries()) {
        const at = offsets[position] + index * widthOf(shape);
        if (of === 'refs') write(description.instances[instance].name, slots, at);
        else this.windows[instance].push({ of, field, at, write, read, shown: undefined });
      }
    }
  }

  show(instance: number, state: State, of: View['of'] = 'current'): void {
    for (const window of this.windows[instance]) {
      const value = state[window.field];
      if (window.of !== of || window.shown === value) continue;
      window.write(value, this.slots, window.at);
      window.shown = value;
    }
  }

  /** From the states that their machines declare to those that the configuration gives them. Call it first, and once. */
  start(declared: readonly State[]): State[] {
    const { module, slots } = this;
    const log = newLog(module);
    for (const [instance, state] of declared.entries()) this.show(instance, state);
    if (module.step(slots, 0, new Float64Array(0), 0, 0, log) === ACCEPTED) applyWrites(log, slots);
    return declared.map((state, instance) => {
      const started = [...state];
      for (const window of this.windows[instance]) {
        if (window.of === 'current') started[window.field] = window.shown = window.read(slots, window.at);
      }
      this.show(instance, started, 'initial');
      return started;
    });
  }

  /** Of the states that were last shown. */
  probe(): Uint8Array {
    this.module.probeState(this.slots, this.truths);
    return this.truths;
  }
}
