import type { TypedMachine } from '@poly-lang/lang';
import { MachineModel } from '../machine/model.ts';
import { MOVED, type Observer, STAYED } from '../search/model.ts';
import { BLANK, withMarks } from './marks.ts';
import type { Written } from './outline.ts';
import type { Pass } from './pass.ts';
import { Sketch } from './sketch.ts';
import { Tally } from './tally.ts';

export async function machinePass(machine: TypedMachine, written: Written, nodesMax: number): Promise<Pass> {
  const marked = await withMarks(machine);
  const model = new MachineModel(marked.module, machine.workPerState);
  const [tally, sketch] = [new Tally(marked), new Sketch(machine.description, nodesMax)];
  const shape = machine.description.fields[0]?.shape;
  const read = shape ? model.codec.reader(shape) : () => null;
  /** The slots that decide the node. Those of a union are its constructor alone. */
  const width = shape?.kind === 'union' ? 1 : (model.fieldOffsets[1] ?? 0);
  const nodes = new Map<number | string, number>();

  function nodeAt(slots: Float64Array): number {
    const key = width === 1 ? slots[0] : slots.subarray(0, width).join();
    const known = nodes.get(key) ?? (sketch.isFull ? nodesMax : undefined);
    if (known !== undefined) return known;
    const node = sketch.nodeOf(read(slots, 0));
    nodes.set(key, node);
    return node;
  }

  let from = nodeAt(model.state);
  sketch.note(from, 'initial');
  model.log.intents.fill(BLANK);
  const observer: Observer = {
    seesRefusals: true,
    enter() {
      from = nodeAt(model.state);
      if (model.isTerminal()) sketch.note(from, 'terminal');
    },
    step(offer, move) {
      const action = model.offers.actions[offer];
      if (move === MOVED || move === STAYED)
        sketch.connect(from, move === MOVED ? nodeAt(model.after()) : from, action);
      tally.count(action, model.outcome, model.log, 1);
    },
    leave() {},
  };
  return {
    model,
    observer,
    finish: () => [{ name: machine.name, actions: tally.actions(written), ...sketch.finish() }],
  };
}
