// The console's state diagrams. Each comes from a short search of the sources that a build binds, made once and on demand.
import { setTimeout } from 'node:timers/promises';
import { nodeLabel, survey } from '@poly-lang/check/survey';
import { Failure } from '@poly-lang/core';
import { valueFromJson } from '@poly-lang/lower';
import { type Panel, panelsOf } from '@poly-lang/report/diagram';
import type { Machine } from '@poly-lang/run';
import type { Diagrams } from '@poly-lang/serve/console';
import { environmentFor } from '../environment.ts';
import { analyseBound, boundSources } from '../ledger/sources.ts';

/** The search shares the server's thread, a few milliseconds at a time. */
const LIMITS = { maxMemoryBytes: 64 * 2 ** 20, timeoutMs: 3000 };
const [NODES_MAX, KEPT_MAX, PATIENCE_MS] = [1000, 64, 150];

async function search({ build, plan }: Machine, signal: AbortSignal): Promise<Panel> {
  const sources = boundSources(build);
  const input = { ...sources.filter(({ file }) => file === plan.source)[0], neighbours: () => sources };
  const program = { ...analyseBound(build, plan.source), input };
  const found = await survey(program, plan.name, { ...environmentFor({ ...LIMITS, signal }), nodesMax: NODES_MAX });
  if (!('conducts' in found)) throw new Failure(found.message);
  const [panel] = panelsOf([found]);
  if (!panel) throw new Failure(`The search was stopped ${found.stopped}. \`poly graph\` takes more time.`);
  return panel;
}

export function createDiagrams(signal: AbortSignal): Diagrams {
  const panels = new Map<string, Promise<Panel>>();
  return {
    panelOf(machine) {
      const name = `${machine.build.digest} ${machine.plan.name}`;
      const panel = panels.get(name) ?? search(machine, signal);
      panels.set(name, panel);
      if (panels.size > KEPT_MAX) panels.delete([...panels.keys()][0]);
      return Promise.race([panel, setTimeout(PATIENCE_MS, undefined)]);
    },
    labelOf({ module: { description } }, state) {
      const [first] = description.fields;
      const value = first ? valueFromJson(first.shape, state[first.name]) : null;
      return value === undefined ? JSON.stringify(state[first.name]) : nodeLabel(description, value);
    },
  };
}
