// Among the shortest witnesses, prefers one in which every completion and timer action was asked for.
import type { MachineModel } from '../machine/model.ts';
import { SafetyObserver, type Sign } from '../properties/safety.ts';
import type { Graph } from '../search/graph.ts';
import type { Hop } from '../search/run.ts';
import type { Search } from '../search/search.ts';
import { BROKEN, SAFE, type Watch } from '../search/watch.ts';
import { NOTHING_PENDING, type Pending, type Requests, requestsOf, spell } from './pending.ts';

/** What a run must do to show the same finding. */
export interface Aim {
  /** Follows the hop with a counter, as a `Watch` does. The run may end on a hop that gives `BROKEN`. */
  advance(counter: number, hop: Hop): number;
  /** Whether it may end in this state instead. */
  endsIn(counter: number, state: number): boolean;
}

interface Node {
  readonly state: number;
  readonly counter: number;
  readonly pending: Pending;
  readonly from: { readonly node: Node; readonly offer: number } | null;
}

/** Past this many (state, pending requests) pairs, the witness in hand is kept. It is as short, and says what it needs. */
const NODES_MAX = 200_000;
/** When several requests could have caused an action, this many readings of the run are followed. */
const READINGS_MAX = 32;

function requestsIn({ description, module }: MachineModel): Requests {
  return requestsOf(
    description,
    module.intentForms.flatMap((form) => (form.kind === 'after' ? [form.action] : [])),
  );
}

/** The positions of the hops that nothing asked for. Of a run with hops left out, that cannot be told. */
export function unsolicitedHops(model: MachineModel, search: Search, run: readonly Hop[]): Set<number> {
  const requests = requestsIn(model);
  const found = new Set<number>();
  if (run.some(({ skipped }) => skipped) || !run.some(({ offer }) => requests.isAnswer(model.offers.actions[offer])))
    return found;
  let readings = [NOTHING_PENDING];
  for (const [at, { state, offer }] of run.entries()) {
    search.enter(state);
    model.offer(offer);
    const intents = model.intents();
    const given = readings.flatMap((pending) => requests.given(pending, model.offers.list[offer]));
    if (given.length === 0) found.add(at);
    readings = (given.length > 0 ? given : readings).map((pending) => requests.asking(pending, intents));
    if (readings.length > 1)
      readings = [...new Map(readings.map((pending) => [spell(pending), pending])).values()].slice(0, READINGS_MAX);
  }
  return found;
}

function runTo(last: Node, offers: readonly number[]): Hop[] {
  const hops = offers.map((offer) => ({ state: last.state, offer }));
  for (let { from } = last; from; from = from.node.from) hops.push({ state: from.node.state, offer: from.offer });
  return hops.reverse();
}

/** A run of at most `length` hops that meets the aim and needs nothing unsolicited. */
export async function findSolicited(
  model: MachineModel,
  search: Search,
  aim: Aim,
  length: number,
): Promise<Hop[] | null> {
  const requests = requestsIn(model);
  const seen = new Set<string>();
  let layer: Node[] = [{ state: 0, counter: 0, pending: NOTHING_PENDING, from: null }];
  for (let depth = 1; depth <= length; depth++) {
    const nextLayer: Node[] = [];
    for (const node of layer) {
      const { state } = node;
      const offered = search.enter(state);
      for (let offer = 0; offer < offered; offer++) {
        const remainders = requests.given(node.pending, model.offers.list[offer]);
        const counter = remainders.length > 0 ? aim.advance(node.counter, { state, offer }) : SAFE;
        if (counter === BROKEN) return runTo(node, [offer]);
        const target = counter === SAFE ? -1 : search.follow(state, offer);
        // A state that the search has not explored has not been validated.
        if (target < 0 || target >= search.current) continue;
        const intents = model.intents();
        for (const pending of remainders.map((rest) => requests.asking(rest, intents))) {
          const key = `${target} ${counter} ${spell(pending)}`;
          if (seen.has(key)) continue;
          if (seen.add(key).size > NODES_MAX) return null;
          nextLayer.push({ state: target, counter, pending, from: { node, offer } });
        }
      }
      if (search.budget.due(10 * model.workPerState)) await search.budget.breathe();
    }
    layer = nextLayer;
    for (const node of depth === length ? layer : []) {
      if (aim.endsIn(node.counter, node.state)) return runTo(node, []);
      if (search.budget.due(model.workPerState)) await search.budget.breathe();
    }
  }
  return null;
}

/** `advance` is called while the model is in the hop's state, and leaves it there. */
export function aimAtSign(model: MachineModel, search: Search, { kind, of }: Sign, isInState: boolean): Aim {
  let seen = false;
  const observer = new SafetyObserver(model, () => {
    seen = true;
  });
  for (const sign of observer.signs) sign.wanted = sign.kind === kind && sign.of === of;
  let probed = -1;
  return {
    advance(counter, { state, offer }) {
      if (isInState) return counter;
      if (probed !== state) observer.enter();
      probed = state;
      seen = false;
      observer.step(offer, model.take(offer));
      return seen ? BROKEN : counter;
    },
    endsIn(_, state) {
      if (!isInState) return false;
      const offered = search.enter(state);
      observer.enter();
      observer.leave(model.seek(0) < offered ? 1 : 0);
      return seen;
    },
  };
}

/** The step that meets `once`, and straight after it the same again. The counter remembers that step. */
export function aimTwice(once: Aim): Aim {
  return {
    advance(counter, hop) {
      if (counter > 0) return counter === hop.offer + 1 ? BROKEN : SAFE;
      return once.advance(0, hop) === BROKEN ? hop.offer + 1 : 0;
    },
    endsIn: () => false,
  };
}

export function aimAtWatch({ first, offers, targets }: Graph, watch: Watch): Aim {
  return {
    advance(counter, { state, offer }) {
      const position = offers.subarray(first[state], first[state + 1]).indexOf(offer);
      return position < 0 || targets[first[state] + position] < 0
        ? SAFE
        : watch.advance(counter, first[state] + position);
    },
    endsIn: watch.brokenIn,
  };
}

export const aimAtState = (wanted: number): Aim => ({ advance: () => 0, endsIn: (_, state) => state === wanted });
