import type { MachineModule } from '@poly-lang/lower';
import type { Environment } from '../environment.ts';
import { Budget, reasonToStop, Stopped } from '../search/budget.ts';
import type { Observer } from '../search/model.ts';
import { Search } from '../search/search.ts';
import type { Program } from '../survey/program.ts';
import { countedRules } from './counters.ts';
import { type Traced, trace, unreachedHistories } from './histories.ts';
import type { Question, Reach } from './question.ts';
import { situate } from './situations.ts';
import { configurationSpace, machineSpace, type Space } from './space.ts';

/** The sources of a build, analysed, and its machines as they were admitted. */
export interface Judged {
  readonly programs: readonly Pick<Program, 'parsed' | 'machines' | 'configurations'>[];
  readonly moduleOf: (machine: string) => MachineModule;
}

const BLIND: Observer = { seesRefusals: false, enter() {}, step() {}, leave() {} };

async function spaceOf({ programs, moduleOf }: Judged, { setting }: Question, budget: Budget): Promise<Space> {
  for (const { parsed, machines, configurations } of programs) {
    if ('machine' in setting) {
      const machine = machines.find(({ description }) => description.name === setting.machine);
      if (machine) return machineSpace(moduleOf(setting.machine), machine.workPerState);
    } else {
      const configuration = configurations.find(({ description }) => description.name === setting.configuration);
      if (configuration) return configurationSpace(parsed, configuration, budget);
    }
  }
  throw new Error(`the build's sources do not declare ${JSON.stringify(setting)}`);
}

async function judgeOne(judged: Judged, questions: readonly Question[], budget: Budget): Promise<Map<Question, Reach>> {
  const space = await spaceOf(judged, questions[0], budget);
  const search = new Search(space.model, budget);
  await search.run(BLIND, () => true);
  const situations = await situate(space, search, questions);
  const answers = new Map<Question, Reach>(
    situations.map(({ question, likes }) => [question, { kind: likes.length > 0 ? 'reachable' : 'state' }]),
  );
  let traced: Traced | undefined;
  for (const [role, { description }] of space.instances.entries()) {
    for (const counted of countedRules(description)) {
      const open = situations.filter(
        ({ question, roles }) => roles.includes(role) && answers.get(question)?.kind === 'reachable',
      );
      if (open.length === 0) continue;
      traced ??= await trace(space, search);
      for (const { question, roles } of await unreachedHistories(traced, role, counted, open))
        answers.set(question, { kind: 'history', member: roles.indexOf(role), property: counted.property });
    }
  }
  return answers;
}

/** One search for each machine or configuration that is asked about. */
export async function judgeReach(
  judged: Judged,
  questions: readonly Question[],
  { limits, host }: Pick<Environment, 'limits' | 'host'>,
): Promise<Map<Question, Reach>> {
  const bySubject = new Map<string, Question[]>();
  for (const question of questions) {
    const { setting } = question;
    const subject = 'machine' in setting ? `machine ${setting.machine}` : `configuration ${setting.configuration}`;
    if (!bySubject.has(subject)) bySubject.set(subject, []);
    bySubject.get(subject)?.push(question);
  }
  const answers = new Map<Question, Reach>();
  for (const asked of bySubject.values()) {
    try {
      const stop = reasonToStop(limits, host);
      if (stop) throw stop;
      for (const [question, reach] of await judgeOne(judged, asked, new Budget(limits, host)))
        answers.set(question, reach);
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      for (const question of asked) answers.set(question, { kind: 'limit', stopped: error.message });
    }
  }
  return answers;
}
