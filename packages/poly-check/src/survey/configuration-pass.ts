// An instance's step depends only on its own state and the offer. So the search merely counts how often each comes up,
// and each is then taken once on the marked machine, with that weight.
import type { TypedConfiguration, TypedMachine } from '@poly-lang/lang';
import {
  ACCEPTED,
  applyWrites,
  createCodec,
  LACKS_CLAIMS,
  newLog,
  rowOf,
  TERMINAL,
  widthOfAll,
} from '@poly-lang/lower';
import type { Offer, State } from '@poly-lang/ref';
import type { ConfigurationModel } from '../configuration/model.ts';
import { LEFT, type Observer } from '../search/model.ts';
import { BLANK, type Marked, withMarks } from './marks.ts';
import type { Written } from './outline.ts';
import type { Pass } from './pass.ts';
import { Sketch } from './sketch.ts';
import { Tally } from './tally.ts';

/** Past this many, the counts are settled and forgotten. */
const UNSETTLED_MAX = 50_000;

/** A single instance, or a whole group. */
interface Party {
  readonly machine: TypedMachine;
  readonly marked: Marked;
  readonly tally: Tally;
  readonly sketch: Sketch;
}

/** How often the search found one instance in one state, and what it took from there. */
interface Visits {
  count: number;
  /** By offer. `lands` is whether the step ever stayed within the bounds. */
  readonly taken: Map<number, { count: number; lands: boolean }>;
}

/** Makes the function that enters the visits to one state of an instance in its party's tally and sketch. */
function settler(model: ConfigurationModel, instance: number, party: Party): (state: State, visits: Visits) => void {
  const { tally, sketch } = party;
  const { module } = party.marked;
  const { fields, actions } = module.description;
  const [codec, log, row] = [createCodec(module, model.instances[instance].name), newLog(module), rowOf(fields)];
  const readFirst = fields.length > 0 ? codec.reader(fields[0].shape) : () => null;
  const slots = new Float64Array(widthOfAll(fields));
  const inputs = [...model.inputs.keys()].filter((offer) => model.inputs[offer].instance === instance);
  log.intents.fill(BLANK);

  function step({ action, data, claims }: Offer): number {
    const { params, claims: claimed } = actions[action];
    const places = [...params, ...((claims && claimed) ?? [])];
    const given = new Float64Array(widthOfAll(places));
    codec.write(rowOf(places), [...data, ...(claims ?? [])], given, 0);
    return module.step(slots, action, given, 0, claimed && !claims ? LACKS_CLAIMS : 0, log);
  }

  return (state, { count, taken }) => {
    codec.write(row, state, slots, 0);
    const from = sketch.nodeOf(state[0]);
    if (module.step(slots, -1, slots, 0, 0, log) === TERMINAL) sketch.note(from, 'terminal');
    for (const position of new Set([...inputs, ...taken.keys()])) {
      const { offer } = model.addressOf(position);
      const outcome = step(offer);
      if (outcome === ACCEPTED && taken.get(position)?.lands) {
        const after = slots.slice();
        applyWrites(log, after);
        sketch.connect(from, sketch.nodeOf(readFirst(after, 0)), offer.action);
      }
      tally.count(
        offer.action,
        outcome,
        log,
        position < model.inputs.length ? count : (taken.get(position)?.count ?? 0),
      );
    }
  };
}

export async function configurationPass(
  { instances }: TypedConfiguration,
  model: ConfigurationModel,
  find: (machine: string) => Written,
  nodesMax: number,
): Promise<Pass> {
  const parties = new Map<string, Party>();
  const settlers: ReturnType<typeof settler>[] = [];
  for (const [at, { machine, group }] of instances.entries()) {
    const name = group === null ? model.instances[at].name : `${group}[*]`;
    let party = parties.get(name);
    if (!party) {
      const marked = await withMarks(machine);
      party = { machine, marked, tally: new Tally(marked), sketch: new Sketch(machine.description, nodesMax) };
      parties.set(name, party);
    }
    party.sketch.note(party.sketch.nodeOf(model.states[at][0]), 'initial');
    settlers.push(settler(model, at, party));
  }

  const unsettled = instances.map(() => new Map<State, Visits>());
  const current: Visits[] = [];
  let size = 0;
  function settle(): void {
    for (const [at, states] of unsettled.entries()) {
      for (const [state, visits] of states) settlers[at](state, visits);
      states.clear();
    }
    size = 0;
  }

  const observer: Observer = {
    seesRefusals: false,
    enter() {
      if (size > UNSETTLED_MAX) settle();
      for (let at = 0; at < unsettled.length; at++) {
        let visits = unsettled[at].get(model.states[at]);
        if (!visits) {
          visits = { count: 0, taken: new Map() };
          unsettled[at].set(model.states[at], visits);
          size++;
        }
        visits.count++;
        current[at] = visits;
      }
    },
    step(offer, move) {
      const { taken } = current[model.addressOf(offer).instance];
      let step = taken.get(offer);
      if (!step) {
        step = { count: 0, lands: false };
        taken.set(offer, step);
        size++;
      }
      step.count++;
      step.lands ||= move !== LEFT;
    },
    leave() {},
  };
  return {
    model,
    observer,
    finish() {
      settle();
      return [...parties].map(([name, { machine, tally, sketch }]) => ({
        name,
        actions: tally.actions(find(machine.name)),
        ...sketch.finish(),
      }));
    },
  };
}
