// Numbers the distinct lists of emissions that steps make. Two are alike if they differ in no parameter that a `per` names.
import type { Intent } from '@poly-lang/core';
import { offsetsOf } from '@poly-lang/lower';
import type { MachineModel } from '../machine/model.ts';
import { type Budget, tooLarge } from '../search/budget.ts';

export type Emission = Extract<Intent, { kind: 'emit' }>;

export interface EmissionLists {
  /** The first is empty. */
  readonly lists: readonly (readonly Emission[])[];
  /** The position in `lists` of what the model's last step emitted. */
  numberOfLast(): number;
}

/** A trie over the slots of the log that tell lists apart, so that a step's intents are read only if they are new. */
interface Node {
  list: number;
  next: Map<number, Node> | null;
}

/** The lists and the trie are objects, so they have to fit the heap as well as the budget. */
const [EMISSIONS_MAX, BYTES_PER_EMISSION] = [1_000_000, 400];
const [BRANCHES_MAX, BYTES_PER_BRANCH] = [2_000_000, 250];

export function emissionLists(model: MachineModel, budget: Budget): EmissionLists {
  const { properties, effects } = model.description;
  const { log } = model;
  const watchedNames = properties.flatMap((property) => (property.kind === 'path' ? (property.per ?? []) : []));
  /** For each effect, the slots that count, from the one that holds its form. */
  const watched = effects.map(({ params }) => {
    const offsets = offsetsOf(params);
    const slotsOf = (at: number): number[] =>
      Array.from({ length: offsets[at + 1] - offsets[at] }, (_, slot) => 1 + offsets[at] + slot);
    return [0, ...params.flatMap(({ name }, at) => (watchedNames.includes(name) ? slotsOf(at) : []))];
  });
  const lists: Emission[][] = [[]];
  const root: Node = { list: 0, next: null };
  let [emissionCount, branchCount] = [0, 0];

  function grow(node: Node, slot: number): Node {
    if (!node.next) {
      if (++branchCount > BRANCHES_MAX) throw tooLarge();
      budget.reserve(BYTES_PER_BRANCH);
      node.next = new Map();
    }
    const child = { list: -1, next: null };
    node.next.set(slot, child);
    return child;
  }

  function addLast(): number {
    const emissions = model.intents().filter((intent) => intent.kind === 'emit');
    emissionCount += emissions.length;
    if (emissionCount > EMISSIONS_MAX) throw tooLarge();
    budget.reserve(emissions.length * BYTES_PER_EMISSION);
    return lists.push(emissions) - 1;
  }

  function numberOfLast(): number {
    let node = root;
    for (let at = 0; at < log.intentsLength; at = model.intentAfter(at)) {
      const form = log.intents[at] | 0;
      if (form >= watched.length) continue;
      for (const offset of watched[form]) {
        const slot = log.intents[at + offset];
        node = node.next?.get(slot) ?? grow(node, slot);
      }
    }
    if (node.list < 0) node.list = addLast();
    return node.list;
  }
  return { lists, numberOfLast };
}
