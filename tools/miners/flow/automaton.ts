/** For each state, where each activity that it accepts leads. State 0 is the start. */
export type Automaton = readonly ReadonlyMap<number, number>[];

export function accepts(automaton: Automaton, trace: Uint16Array): boolean {
  let state: number | undefined = 0;
  for (let at = 0; at < trace.length && state !== undefined; at++) state = automaton[state].get(trace[at]);
  return state !== undefined;
}

/** The states that can be reached from these without the activity `avoided`, in the order of their distance. */
export function reachable(automaton: Automaton, from: Iterable<number>, avoided = -1): Set<number> {
  const found = new Set(from);
  for (const state of found) for (const [activity, next] of automaton[state]) if (activity !== avoided) found.add(next);
  return found;
}

/** The states that a run can be in once it has done the activity. */
export function statesAfter(automaton: Automaton, activity: number): Set<number> {
  return reachable(
    automaton,
    automaton.flatMap((edges) => edges.get(activity) ?? []),
  );
}

/** Moore's algorithm: states with the same futures become one. */
export function minimised(automaton: Automaton): Automaton {
  const sorted = automaton.map((edges) => new Map([...edges].sort(([a], [b]) => a - b)));
  const states = [...reachable(sorted, [0])];
  let [classOf, classes] = [sorted.map(() => 0), 0];
  for (;;) {
    const [numbers, refined] = [new Map<string, number>(), [...classOf]];
    for (const state of states) {
      const future = [...sorted[state]].map(([activity, next]) => `${activity}>${classOf[next]}`).join();
      if (!numbers.has(future)) numbers.set(future, numbers.size);
      refined[state] = numbers.get(future) ?? 0;
    }
    classOf = refined;
    if (numbers.size === classes) break;
    classes = numbers.size;
  }
  const result: Map<number, number>[] = [];
  for (const state of states)
    result[classOf[state]] ??= new Map([...sorted[state]].map(([activity, next]) => [activity, classOf[next]]));
  return result;
}
