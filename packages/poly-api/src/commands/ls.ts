import { clipped, UsageError } from '@poly-lang/core';
import { paragraphs, tableLines } from '@poly-lang/pins/text';
import type { InstanceSummary, Kernel } from '@poly-lang/run';
import { refuseUnlessReadsAll } from '@poly-lang/serve';
import { fullName, machineNames } from '../serving/address.ts';
import { inSession } from '../serving/session.ts';
import { descriptionOf, fieldTexts, machineToShow, timeText } from '../serving/values.ts';
import { waitingLines, watchWaiting } from '../serving/waiting.ts';
import { listAttention } from './attention.ts';
import type { Runner } from './command.ts';
import { countFlag, textFlag } from './flags.ts';

const CELL_LENGTH_MAX = 40;
const COLUMNS = ['ID', 'MACHINE', 'KEY', 'STEPS', 'CHANGED', 'STATE'];

/** A machine's first field is its phase. */
async function rowOf(kernel: Kernel, instance: InstanceSummary): Promise<string[]> {
  const { id, machine, key, seq, updatedAt, state, terminal, marked, abandoned } = instance;
  const fields = descriptionOf(await machineToShow(kernel, instance))?.fields;
  const first = fields
    ? fieldTexts(fields.slice(0, 1), state).map((pair) => clipped(pair.join(': '), CELL_LENGTH_MAX))
    : ['(its build is not trusted)'];
  const notes = [
    ...first,
    ...(terminal ? ['(terminal)'] : []),
    ...(marked ? ['(marked)'] : []),
    ...(abandoned ? ['(abandoned)'] : []),
  ];
  return [id, machine, clipped(key ?? '-', CELL_LENGTH_MAX), String(seq), timeText(updatedAt), notes.join(' ')];
}

export const run: Runner = (invocation) => {
  if (invocation.options.attention) return listAttention(invocation);
  if (invocation.options.idle !== undefined) throw new UsageError('`--idle` goes with `--attention`. Add that.');
  const [named, after, limit] = [
    textFlag(invocation, 'machine'),
    textFlag(invocation, 'after'),
    countFlag(invocation, 'limit'),
  ];
  return inSession(
    invocation,
    { dir: invocation.operands[0], mustExist: true, onlyLooks: true },
    async ({ kernel, caller }) => {
      refuseUnlessReadsAll(caller, 'list instances');
      // An earlier build may have had a machine that this one lacks.
      const isStored = named?.includes('.') && (await kernel.list({ machine: named, limit: 1 })).instances.length > 0;
      const machine = named === undefined || isStored ? named : fullName(named, machineNames(kernel), 'machine');
      const page = await kernel.list({ machine, after, limit });
      const rows: string[][] = [];
      for (const instance of page.instances) rows.push(await rowOf(kernel, instance));
      const waiting = await watchWaiting(kernel);
      return {
        exitCode: 0,
        json: { ...page, waiting },
        text: () =>
          paragraphs(
            rows.length > 0
              ? tableLines([COLUMNS, ...rows])
              : ['There are no instances. `poly create` or `poly send` makes one.'],
            page.next === null ? [] : [`There are more. Add \`--after ${page.next}\`.`],
            waitingLines(waiting),
          ),
      };
    },
  );
};
