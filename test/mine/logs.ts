// Logs for the tests: random walks of the seeds' machines, and ways to write and mine them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { placesToJson } from '@poly-lang/core';
import { machinesIn } from '../../packages/poly-mine/src/replay/machines.ts';
import { offersOf } from '../../packages/poly-ref/test/search.ts';
import { scramble } from '../../tools/miners/scramble.ts';
import { folderWith, poly } from '../cli.ts';

export const SOAK = process.env.POLY_SOAK === '1';

export function randomFrom(seed) {
  let count = seed * 7_654_321;
  const random = () => scramble(count++);
  const below = (limit) => Math.floor(random() * limit);
  return { random, below, pick: (items) => items[below(items.length)] };
}

/** Every machine of every seed. */
export const MACHINES = readdirSync('seeds').flatMap((seed) =>
  machinesIn({
    file: join('seeds', seed, `${seed}.poly`),
    text: readFileSync(join('seeds', seed, `${seed}.poly`), 'utf8'),
  }).map((machine) => ({ name: machine.reference.description.name, ...machine })),
);

/** The first machine of each seed, which is the one that a case passes through. */
export const SEEDS = MACHINES.filter(({ file }, at) => file !== MACHINES[at - 1]?.file);

/** For each state, its accepted steps by action. */
function movesIn(reference) {
  const [offers, known] = [offersOf(reference), new Map()];
  return (state) => {
    const key = JSON.stringify(state);
    if (!known.has(key)) {
      const byAction = new Map();
      for (const offer of offers) {
        const step = reference.step(state, offer);
        if (step.outcome !== 'accepted') continue;
        const { name, params, claims } = reference.description.actions[offer.action];
        const event = {
          activity: name,
          ...placesToJson(params, offer.data),
          ...(claims && placesToJson(claims, offer.claims)),
        };
        byAction.set(name, [...(byAction.get(name) ?? []), { event, next: reference.next(state, step) }]);
      }
      known.set(key, [...byAction.values()]);
    }
    return known.get(key);
  };
}

const byAction = (groups, { pick }) => pick(pick(groups));

/** A machine that never ends is followed until it is back at its start. */
export const STYLES = {
  'to the end': { choose: byAction, length: () => 60, stopsAtStart: true },
  'cut at random': { choose: byAction, length: ({ below }) => 1 + below(12) },
  'long, by offer': { choose: (groups, { pick }) => pick(groups.flat()), length: ({ below }) => 20 + below(20) },
  'mostly onward': {
    choose: (groups, dice) => byAction(dice.random() < 0.6 ? groups.slice(0, 1) : groups, dice),
    length: ({ below }) => 5 + below(20),
  },
};

export function walks(reference, style, count, seed) {
  const [moves, dice, start] = [movesIn(reference), randomFrom(seed), JSON.stringify(reference.initial)];
  return Array.from({ length: count }, () => {
    const events = [];
    for (let [state, left] = [reference.initial, style.length(dice)]; left > 0 && moves(state).length > 0; left--) {
      const { event, next } = style.choose(moves(state), dice);
      events.push(event);
      state = next;
      if (style.stopsAtStart && JSON.stringify(state) === start) break;
    }
    return events;
  });
}

const START_MS = Date.UTC(2024, 2, 1);

/** A case is a list of events, and an event an object or just its activity. */
export const eventsOf = (cases) =>
  cases.flatMap((events, at) =>
    events.map((event, step) => ({
      case: `c${at}`,
      time: new Date(START_MS + at * 3_600_000 + step * 60_000).toISOString(),
      ...(typeof event === 'string' ? { activity: event } : event),
    })),
  );

export const jsonLines = (cases) =>
  eventsOf(cases)
    .map((event) => `${JSON.stringify(event)}\n`)
    .join('');

export const times = (count, make) =>
  Array.from({ length: count }, (_, at) => (typeof make === 'function' ? make(at) : make));

export function mined(cases, ...flags) {
  const cwd = folderWith({ 'log.jsonl': jsonLines(cases) });
  const { status, stdout } = poly(['mine', 'log.jsonl', '--json', ...flags], { cwd });
  return { status, cwd, ...JSON.parse(stdout) };
}
