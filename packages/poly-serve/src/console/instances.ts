// The list of instances: a page at a time, by machine, or found by key or id.
import { clipped } from '@poly-lang/core';
import { badge, type Content, html, type Markup } from '@poly-lang/report/markup';
import { showFields } from '@poly-lang/report/states';
import { type InstancePage, type InstanceSummary, isInstanceId, type Kernel, keyedId } from '@poly-lang/run';
import { visible } from '../words/visible.ts';
import { code, time } from './text.ts';
import { empty, href, instanceLink, pager, type View, type Visit } from './view.ts';

const INSTANCES_PER_PAGE = 50;
const STATE_LENGTH_MAX = 140;

export const marksOf = ({ context }: Kernel, { terminal, abandoned, marked, build }: InstanceSummary): Content => [
  abandoned ? [' ', badge('open', 'abandoned')] : terminal && [' ', badge('quiet', 'finished')],
  marked && [' ', badge('open', 'outside what was checked')],
  build !== context.program.build.digest && [' ', badge('quiet', 'another build')],
];

/** Those of this build, and any that only another build has. */
async function machinesIn({ context }: Kernel): Promise<string[]> {
  const sql = 'SELECT DISTINCT machine FROM poly_instances';
  const stored = await context.database.reader.all<{ machine: string }>(sql);
  return [...new Set([...context.program.machines.keys(), ...stored.map(({ machine }) => machine)])].sort();
}

/** A key is no column of the store, so it is found whole, by the id that it gives. */
function find({ context }: Kernel, machines: readonly string[], key: string): Promise<InstancePage> {
  const { project } = context.program.build.manifest;
  const keys = [...new Set([key, key.trim()])];
  const ids = [...machines.flatMap((machine) => keys.map((each) => keyedId(project, machine, each))), ...keys];
  return context.look(async (work) => {
    const instances: InstanceSummary[] = [];
    for (const id of ids.filter(isInstanceId)) {
      const found = await work.get('instances', id);
      if (found) instances.push(found);
    }
    return { instances, next: null };
  });
}

const searchForm = (machines: readonly string[], machine: string | undefined): Markup =>
  html`<form class="search" id="search" role="search" data-to="/instances">
    <label>Machine <select name="machine"><option value="">All</option>
    ${machines.map((name) => html`<option value="${name}"${name === machine && html` selected`}>${visible(name)}</option>`)}</select></label>
    <label>Key or id <input name="key" type="search" autocomplete="off" autocapitalize="off" spellcheck="false"></label>
    <button>Find</button></form>`;

function row(kernel: Kernel, instance: InstanceSummary): Markup {
  const { id, machine, key, state, updatedAt } = instance;
  return html`<li id="instance-${id}"><div>${instanceLink(id, machine, key)}${marksOf(kernel, instance)}</div>
    <div>${code(clipped(showFields(state), STATE_LENGTH_MAX))}</div><div class="aside">${time(updatedAt)}</div></li>`;
}

export async function instancesView({ kernel, query }: Visit): Promise<View> {
  const [machine, key, after] = [query.machine, query.key, query.after].map((given) => given || undefined);
  const machines = await machinesIn(kernel);
  const { instances, next } = key
    ? await find(kernel, machine ? [machine] : machines, key)
    : await kernel.list({ machine, after, limit: INSTANCES_PER_PAGE });
  const none = key
    ? empty('No instance has that key', 'Give the whole key, in the same letter case, or the whole id.')
    : empty('No instances yet', '`poly create MACHINE/KEY` makes one, and so does the first `poly send` to a key.');
  return {
    title: 'Instances',
    body: [
      searchForm(machines, machine),
      instances.length === 0 ? none : html`<ul class="card rows">${instances.map((each) => row(kernel, each))}</ul>`,
      pager(
        [key ? 'Show all' : 'First page', Boolean(key ?? after) && href('/instances', { machine })],
        ['Next', next !== null && href('/instances', { machine, after: next })],
      ),
    ],
  };
}
