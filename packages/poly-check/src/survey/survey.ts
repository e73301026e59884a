// A second search, for what a verdict does not need: how often each thing was reached, and the diagram.
import type { Survey } from '@poly-lang/core';
import type { Environment } from '../index.ts';
import { Budget, Stopped } from '../search/budget.ts';
import { LEFT } from '../search/model.ts';
import { Search } from '../search/search.ts';
import { machinePass } from './machine-pass.ts';
import { machineFinder } from './outline.ts';
import type { Pass } from './pass.ts';
import type { Program } from './program.ts';

export interface SurveyOptions extends Pick<Environment, 'limits' | 'host' | 'onProgress'> {
  /** How many values of a first field are told apart. */
  readonly nodesMax: number;
}

async function passFor(program: Program, name: string, nodesMax: number): Promise<[Survey['kind'], Pass]> {
  const machine = program.machines.find(({ description }) => description.name === name);
  if (!machine) throw new Error(`${name} is not in the program`);
  return ['machine', await machinePass(machine, machineFinder(program)(machine.name), nodesMax)];
}

/** `name` is that of one of the program's outlines. */
export async function survey(program: Program, name: string, options: SurveyOptions): Promise<Survey> {
  const { limits, host, onProgress, nodesMax } = options;
  const budget = new Budget(limits, host, () => {
    const { store, transitions, current } = search;
    onProgress({ machine: name, states: store.count, transitions, waiting: store.count - current });
  });
  const [kind, { model, observer, finish }] = await passFor(program, name, nodesMax);
  const search: Search = new Search(model, budget);
  let [states, leaving] = [0, 0];
  let stopped: string | null = null;
  try {
    await search.run(
      {
        ...observer,
        step(offer, move) {
          if (move === LEFT) leaving++;
          observer.step(offer, move);
        },
        leave: () => void states++,
      },
      () => true,
    );
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    stopped = error.message;
  }
  return { name, kind, file: program.input.file, states, leaving, stopped, conducts: finish() };
}
