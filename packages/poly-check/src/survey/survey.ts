// A second search, for what a verdict does not need: how often each thing was reached, and the diagram.
import { type Diagnostic, locator, type Survey } from '@poly-lang/core';
import { lower } from '@poly-lang/lower';
import { headingOf } from '../configuration/check.ts';
import { prepareModel } from '../configuration/prepare.ts';
import type { Environment } from '../environment.ts';
import { Budget, Stopped } from '../search/budget.ts';
import { LEFT, type Observer } from '../search/model.ts';
import { Search } from '../search/search.ts';
import { Refusal } from '../subject.ts';
import { configurationPass } from './configuration-pass.ts';
import { machinePass } from './machine-pass.ts';
import { machineFinder } from './outline.ts';
import type { Pass } from './pass.ts';
import type { Program } from './program.ts';

export interface SurveyOptions extends Pick<Environment, 'limits' | 'host' | 'onProgress'> {
  /** How many values of a first field are told apart. */
  readonly nodesMax: number;
}

async function passFor(program: Program, name: string, nodesMax: number, budget: Budget): Promise<Pass> {
  const { parsed, machines, configurations } = program;
  const find = machineFinder(program);
  const machine = machines.find(({ description }) => description.name === name);
  if (machine) return machinePass(machine, find(machine.name), nodesMax);
  const configuration = configurations.find(({ description }) => description.name === name);
  if (!configuration) throw new Error(`${name} is not in the program`);
  const heading = headingOf(configuration);
  const { model } = await prepareModel({ heading, parsed, configuration, lowerMachine: lower, budget });
  return configurationPass(configuration, model, find, nodesMax);
}

/** `name` is that of one of the program's outlines. A configuration can still be refused as it is set up. */
export async function survey(program: Program, name: string, options: SurveyOptions): Promise<Survey | Diagnostic> {
  const { limits, host, onProgress, nodesMax } = options;
  let [states, leaving] = [0, 0];
  let [pass, search, stopped]: [Pass | null, Search | null, string | null] = [null, null, null];
  const budget = new Budget(limits, host, () => {
    if (search) onProgress({ machine: name, ...search.progress });
  });
  try {
    pass = await passFor(program, name, nodesMax, budget);
    search = new Search(pass.model, budget);
    const { observer } = pass;
    const counting: Observer = {
      ...observer,
      step(offer, move) {
        if (move === LEFT) leaving++;
        observer.step(offer, move);
      },
      leave: () => void states++,
    };
    await search.run(counting, () => true);
  } catch (error) {
    if (error instanceof Refusal) return locator(program.input)(error.problem);
    if (!(error instanceof Stopped)) throw error;
    stopped = error.message;
  }
  const kind = program.machines.some(({ description }) => description.name === name) ? 'machine' : 'configuration';
  return { name, kind, file: program.input.file, states, leaving, stopped, conducts: pass?.finish() ?? [] };
}
