// A configuration as the search sees it. A state is the number of each instance's own state, and then the numbers of
// the messages in transit, ascending, each in as few bits as the domains allow. The offers are the inputs, and after them
// one delivery for each message ever sent.
//
// A machine is deterministic, so an instance's step depends only on its own state and the offer. Each is taken and
// validated once, and remembered for every state of the configuration in which it comes up again.
import type { State } from '@poly-lang/ref';
import { LEFT, MOVED, type Model, type Move, REFUSED, STAYED } from '../search/model.ts';
import type { Instance } from './instance.ts';
import { Lanes } from './lanes.ts';
import type { Addressed, LocalMove, Post } from './moves.ts';
import { sizeOfDomains } from './values.ts';

/** A message's lane holds its number plus one. */
const VACANT = 0;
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
  private readonly lanes: Lanes;
  private readonly words: Int32Array;
  /** The numbers of the messages in transit. */
  private readonly waiting: Int32Array;
  private readonly standings: Standing[];
  private readonly known: (Standing | undefined)[][];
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
    const messagesMax = instances
      .flatMap(({ paramDomains }) => paramDomains)
      .reduce((sum, params) => sum + sizeOfDomains(params, true), 0);
    const numbersMax = instances.map(({ fieldDomains }) => sizeOfDomains(fieldDomains) - 1);
    this.lanes = new Lanes([...numbersMax, ...Array<number>(transit).fill(messagesMax)]);
    this.waiting = new Int32Array(transit);
    this.known = instances.map(() => []);
    this.standings = instances.map((instance, at) => this.standingOf(at, instance.numberOf(initial[at])));
    this.initial = new Int32Array(this.lanes.words);
    for (const [at, { number }] of this.standings.entries()) this.lanes.set(this.initial, at, number);
    [this.words, this.next] = [this.initial.slice(), this.initial.slice()];
    this.states = this.standings.map(({ state }) => state);
    this.workPerState = workPerProbe + (1 + inputs.length + transit) * (50 + instances.length + transit);
  }

  private standingOf(instance: number, number: number): Standing {
    let standing = this.known[instance][number];
    if (standing) return standing;
    if (this.remembered > REMEMBERED_MAX) {
      for (const each of this.known) each.length = 0;
      this.remembered = 0;
    }
    const state = this.instances[instance].stateNumbered(number);
    standing = { number, state, byInput: [], byMessage: new Map() };
    this.known[instance][number] = standing;
    this.remembered += 4 + this.instances[instance].width;
    return standing;
  }

  enter(words: Int32Array, at: number): number {
    const { standings, lanes, waiting, words: own } = this;
    for (let word = 0; word < own.length; word++) own[word] = words[at + word];
    for (let instance = 0; instance < standings.length; instance++) {
      const number = lanes.get(own, instance);
      if (standings[instance].number === number) continue;
      standings[instance] = this.standingOf(instance, number);
      this.states[instance] = standings[instance].state;
    }
    let count = 0;
    this.deliveries = 0;
    for (; count < waiting.length; count++) {
      const lane = lanes.get(own, standings.length + count);
      if (lane === VACANT) break;
      waiting[count] = lane - 1;
      if (count === 0 || waiting[count] !== waiting[count - 1]) this.deliveries++;
    }
    this.inTransit = count;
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
      const local = this.localInputs[offer];
      byInput[local] ??= this.work(offer);
      return byInput[local];
    }
    const known = byMessage.get(offer);
    if (known) return known;
    const move = this.work(offer);
    byMessage.set(offer, move);
    return move;
  }

  /** The first delivery from `offer` on that can be made. */
  private deliveryFrom(offer: number): number {
    const { waiting, inputs, inTransit } = this;
    for (let at = 0; at < inTransit; at++) if (inputs.length + waiting[at] >= offer) return inputs.length + waiting[at];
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
    const { words, next, offer, lanes } = this;
    this.move = this.moveFor(offer);
    const { next: landing, sent } = this.move;
    const delivered = offer - this.inputs.length;
    if (landing < 0 || this.inTransit + sent.length - Number(delivered >= 0) > this.waiting.length) return LEFT;
    for (let word = 0; word < next.length; word++) next[word] = words[word];
    lanes.set(next, this.addressOf(offer).instance, landing);
    if (delivered >= 0 || sent.length > 0) this.exchange(delivered, sent);
    for (let word = 0; word < next.length; word++) if (next[word] !== words[word]) return MOVED;
    return STAYED;
  }

  /** Puts in `next` the messages in transit, less one copy of `delivered` and with those that are `sent`. */
  private exchange(delivered: number, sent: readonly number[]): void {
    const { next, lanes, waiting, inTransit } = this;
    const first = this.instances.length;
    let isDelivered = false;
    let lane = first;
    let added = 0;
    for (let old = 0; old < inTransit; old++) {
      const message = waiting[old];
      while (added < sent.length && sent[added] < message) lanes.set(next, lane++, sent[added++] + 1);
      if (message === delivered && !isDelivered) isDelivered = true;
      else if (lane++ !== first + old) lanes.set(next, lane - 1, message + 1);
    }
    while (added < sent.length) lanes.set(next, lane++, sent[added++] + 1);
    if (lane < first + inTransit) lanes.set(next, lane, VACANT);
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
