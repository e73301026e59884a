// A configuration as the search sees it. A state is the number of each instance's own state, and then the numbers of
// the messages in transit, ascending. The offers are the inputs, and after them one delivery for each message ever sent.
//
// A machine is deterministic, so an instance's step depends only on its own state and the offer. Each is taken and
// validated once, and remembered for every state of the configuration in which it comes up again.
import type { State } from '@poly-lang/ref';
import { LEFT, MOVED, type Model, type Move, REFUSED, STAYED } from '../search/model.ts';
import type { Instance } from './instance.ts';
import type { Addressed, LocalMove, Post } from './moves.ts';

const VACANT = 2 ** 31 - 1;
/** Past this much, all that is remembered is forgotten, and worked out again as it is needed. */
const REMEMBERED_MAX = 1_000_000;

/** One state of one instance, with the steps that have been taken from it. */
interface Standing {
  readonly number: number;
  readonly state: State;
  readonly byInput: (LocalMove | undefined)[];
  readonly byMessage: Map<number, LocalMove>;
  isTerminal?: boolean;
}

export interface Parts {
  readonly instances: readonly Instance[];
  readonly post: Post;
  readonly inputs: readonly Addressed[];
  readonly initial: readonly State[];
  readonly transit: number;
  readonly workPerProbe: number;
}

export class ConfigurationModel implements Model {
  readonly instances: readonly Instance[];
  readonly inputs: readonly Addressed[];
  readonly initial: Int32Array;
  readonly next: Int32Array;
  readonly workPerState: number;
  /** Of each instance, in the state that was entered. One that has not changed is the same object as before. */
  readonly states: State[];
  /** How many messages are in transit there, and how many of them differ. */
  inTransit = 0;
  deliveries = 0;
  /** The last offer, and what its instance did. */
  offer = -1;
  move: LocalMove = { isAccepted: false, next: 0, sent: [], faults: [] };
  private readonly post: Post;
  private readonly words: Int32Array;
  private readonly standings: Standing[];
  private readonly known: readonly Map<number, Standing>[];
  /** For each input, its position among those of its instance. */
  private readonly localInputs: readonly number[];
  private remembered = 0;
  private offered = 0;

  constructor({ instances, post, inputs, initial, transit, workPerProbe }: Parts) {
    const counts = instances.map(() => 0);
    this.instances = instances;
    this.inputs = inputs;
    this.post = post;
    this.localInputs = inputs.map(({ instance }) => counts[instance]++);
    this.initial = new Int32Array(instances.length + transit).fill(VACANT);
    this.initial.set(instances.map((instance, at) => instance.numberOf(initial[at])));
    [this.words, this.next] = [this.initial.slice(), this.initial.slice()];
    this.known = instances.map(() => new Map());
    this.standings = instances.map((_, at) => this.standingOf(at, this.initial[at]));
    this.states = this.standings.map(({ state }) => state);
    this.workPerState = workPerProbe + (1 + inputs.length + transit) * (50 + this.initial.length);
  }

  private standingOf(instance: number, number: number): Standing {
    let standing = this.known[instance].get(number);
    if (standing) return standing;
    if (this.remembered > REMEMBERED_MAX) {
      for (const each of this.known) each.clear();
      this.remembered = 0;
    }
    const state = this.instances[instance].stateNumbered(number);
    standing = { number, state, byInput: [], byMessage: new Map() };
    this.known[instance].set(number, standing);
    this.remembered += 4 + this.instances[instance].width;
    return standing;
  }

  enter(words: Int32Array, at: number): number {
    const { standings, words: own } = this;
    for (let word = 0; word < own.length; word++) own[word] = words[at + word];
    for (let instance = 0; instance < standings.length; instance++) {
      if (standings[instance].number === own[instance]) continue;
      standings[instance] = this.standingOf(instance, own[instance]);
      this.states[instance] = standings[instance].state;
    }
    this.inTransit = this.deliveries = 0;
    for (let word = standings.length; word < own.length && own[word] !== VACANT; word++) {
      if (this.inTransit++ === 0 || own[word] !== own[word - 1]) this.deliveries++;
    }
    this.offered = this.inputs.length + this.post.messages.length;
    return this.offered;
  }

  addressOf(offer: number): Addressed {
    return offer < this.inputs.length ? this.inputs[offer] : this.post.messages[offer - this.inputs.length];
  }

  private work(offer: number): LocalMove {
    const { instance, offer: given } = this.addressOf(offer);
    const { number, state } = this.standings[instance];
    this.offer = offer;
    this.remembered++;
    return this.post.moveOf(instance, number, this.instances[instance].take(state, given));
  }

  private moveFor(offer: number): LocalMove {
    const { byInput, byMessage } = this.standings[this.addressOf(offer).instance];
    if (offer < this.inputs.length) {
      byInput[this.localInputs[offer]] ??= this.work(offer);
      return byInput[this.localInputs[offer]] as LocalMove;
    }
    const move = byMessage.get(offer) ?? this.work(offer);
    byMessage.set(offer, move);
    return move;
  }

  /** The first delivery from `offer` on that can be made. */
  private deliveryFrom(offer: number): number {
    const { words, inputs, instances, inTransit } = this;
    for (let word = instances.length; word < instances.length + inTransit; word++) {
      if (inputs.length + words[word] >= offer) return inputs.length + words[word];
    }
    return this.offered;
  }

  seek(from: number): number {
    let offer = from;
    while (offer < this.inputs.length && !this.moveFor(offer).isAccepted) offer++;
    if (offer >= this.inputs.length) offer = this.deliveryFrom(offer);
    this.offer = offer;
    return offer;
  }

  take(offer: number): Move {
    const isTaken =
      offer < this.inputs.length
        ? this.moveFor(offer).isAccepted
        : offer < this.offered && this.deliveryFrom(offer) === offer;
    this.offer = offer;
    return isTaken ? this.land() : REFUSED;
  }

  land(): Move {
    const { words, next, offer } = this;
    this.move = this.moveFor(offer);
    const { next: landing, sent } = this.move;
    const first = this.instances.length;
    const end = first + this.inTransit;
    let delivered = offer - this.inputs.length;
    if (landing < 0 || end + sent.length - Number(delivered >= 0) > next.length) return LEFT;
    for (let word = 0; word < first; word++) next[word] = words[word];
    next[this.addressOf(offer).instance] = landing;
    for (let word = first, old = first, added = 0; word < next.length; word++) {
      if (old < end && words[old] === delivered) {
        old++;
        delivered = -1;
      }
      const waiting = old < end ? words[old] : VACANT;
      if (added < sent.length && sent[added] < waiting) next[word] = sent[added++];
      else {
        next[word] = waiting;
        old++;
      }
    }
    for (let word = 0; word < next.length; word++) if (next[word] !== words[word]) return MOVED;
    return STAYED;
  }

  /** The instances that are neither terminal nor a service. */
  unfinished(): Instance[] {
    return this.instances.filter((instance, at) => {
      const standing = this.standings[at];
      standing.isTerminal ??= instance.isTerminal(standing.state);
      return !standing.isTerminal && !instance.module.description.service;
    });
  }

  get messageCount(): number {
    return this.post.messages.length;
  }
}
