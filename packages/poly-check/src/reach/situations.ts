// Finds the explored states that are like those asked about.
import type { Value } from '@poly-lang/core';
import { placesFromJson, rowOf } from '@poly-lang/lower';
import type { Search } from '../search/search.ts';
import { keyOf, type Naming, newNaming } from './naming.ts';
import type { Question } from './question.ts';
import type { Space } from './space.ts';

/** An explored state, with the names that it gives to its stand-ins. */
export interface Likeness {
  readonly state: number;
  readonly naming: Naming;
}

export interface Situation {
  readonly question: Question;
  /** Each member's position among the instances of the space. */
  readonly roles: readonly number[];
  readonly naming: Naming;
  /** Situations that are alike share one list. */
  readonly likes: Likeness[];
}

interface Sought {
  readonly roles: readonly number[];
  readonly byKey: Map<string, Likeness[]>;
}

const BYTES_PER_LIKENESS = 600;
const WORK_PER_KEY = 200;

/** One pass over the states, however many questions there are. */
export async function situate(space: Space, search: Search, questions: readonly Question[]): Promise<Situation[]> {
  const { instances } = space;
  const { budget, store } = search;
  const shapes = instances.map(({ description }) => rowOf(description.fields));
  const sought = new Map<string, Sought>();

  const situations = questions.map((question): Situation => {
    const { setting, members } = question;
    const roles =
      'roles' in setting ? setting.roles.map((role) => instances.findIndex(({ name }) => name === role)) : [0];
    const naming = newNaming(members.map(({ id }) => id));
    const values = members.map(({ state }, at) => placesFromJson(instances[roles[at]].description.fields, state));
    if (values.includes(undefined)) return { question, roles, naming, likes: [] };
    const key = keyOf(
      naming,
      roles.map((role, at) => ({ shape: shapes[role], value: values[at] as Value })),
    );
    const group = sought.get(roles.join()) ?? { roles, byKey: new Map<string, Likeness[]>() };
    sought.set(roles.join(), group);
    const likes = group.byKey.get(key) ?? [];
    group.byKey.set(key, likes);
    return { question, roles, naming, likes };
  });

  for (let state = 0; state < store.count; state++) {
    search.enter(state);
    const states = space.states();
    if (!states) continue;
    for (const { roles, byKey } of sought.values()) {
      const naming = newNaming(roles.map((role) => instances[role].name));
      const likes = byKey.get(
        keyOf(
          naming,
          roles.map((role) => ({ shape: shapes[role], value: states[role] })),
        ),
      );
      if (likes) budget.reserve(BYTES_PER_LIKENESS);
      likes?.push({ state, naming });
    }
    if (budget.due(WORK_PER_KEY * sought.size)) await budget.breathe();
  }
  return situations;
}
