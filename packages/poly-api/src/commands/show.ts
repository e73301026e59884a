import { Failure, printable, showCount } from '@poly-lang/core';
import { paragraphs, tableLines } from '@poly-lang/pins/text';
import type { InstanceView, Machine } from '@poly-lang/run';
import { refuseUnlessReads } from '@poly-lang/serve';
import { addressOf, findInstance } from '../serving/address.ts';
import { escalatedLines, outdatedLines, setbackLines } from '../serving/progress.ts';
import { inSession } from '../serving/session.ts';
import { callText, descriptionOf, machineToShow, paramsOf, stateLines, timeText } from '../serving/values.ts';
import { waitingLines, watchWaiting } from '../serving/waiting.ts';
import type { Runner } from './command.ts';

const section = (title: string, rows: readonly string[][]): string[] =>
  rows.length > 0 ? [title, ...tableLines(rows, '  ')] : [];

function heading(view: InstanceView, loadedBuild: string, untrusted?: Failure): string[] {
  const { machine, key, id, seq, updatedAt, build } = view;
  return [
    `${machine}${key === null ? '' : `/${key}`}  ${id}`,
    `${showCount(seq, 'step')}, last changed at ${timeText(updatedAt)}.`,
    ...(view.terminal ? ['It is terminal, and rejects every action.'] : []),
    ...(view.abandoned ? ['A person has abandoned it, and it takes no more steps.'] : []),
    ...(view.marked ? ['It has left what was checked, so its irreversible effects are held for a person.'] : []),
    ...(untrusted ? [`It can take no step. ${untrusted.message}`] : []),
    ...(build === loadedBuild || untrusted || view.abandoned
      ? []
      : [`It runs another build, ${build.slice(0, 12)}. \`poly upgrade\` moves it to this one.`]),
  ].map(printable);
}

function effectRows(machine: Machine | Failure, { intents }: InstanceView): string[][] {
  return intents.map(({ id, kind, data, status, attempts, inDoubt }) => {
    const fits = (names: readonly string[]): boolean => names.toSorted().join() === Object.keys(data).sort().join();
    const effect = descriptionOf(machine)?.effects.find(
      (each) => each.kind === kind && fits(each.params.map(({ name }) => name)),
    );
    const progress = [status, showCount(attempts, 'attempt'), ...(inDoubt ? ['in doubt'] : [])];
    return [callText(kind, effect?.params, data), progress.join(', '), id];
  });
}

const timerRows = (machine: Machine | Failure, { timers }: InstanceView): string[][] =>
  timers.map(({ key, index, action, data, deadline }) => [
    index === undefined ? key : `${key}[${JSON.stringify(index)}]`,
    callText(action, machine instanceof Failure ? undefined : paramsOf(machine, action), data),
    `at ${timeText(deadline)}`,
  ]);

export const run: Runner = (invocation) =>
  inSession(invocation, { mustExist: true, onlyLooks: true }, async (session) => {
    const { kernel, caller } = session;
    const [operand] = invocation.operands;
    const { build } = kernel.context.program;
    const view = await findInstance(kernel, addressOf(kernel, operand));
    if (!view)
      throw new Failure(`There is no instance ${operand}. \`poly ls\` lists them, and \`poly create\` makes one.`);
    refuseUnlessReads(build.manifest, caller, view.machine);
    const [machine, waiting] = await Promise.all([machineToShow(kernel, view), watchWaiting(kernel)]);
    const setbacks = await setbackLines(session, view);
    const outdated = await outdatedLines(session);
    return {
      exitCode: 0,
      json: { ...view, waiting },
      text: () =>
        paragraphs(
          heading(view, build.digest, machine instanceof Failure ? machine : undefined),
          ['State', ...stateLines(machine, view.state)],
          section('Open effects', effectRows(machine, view)),
          section('Timers', timerRows(machine, view)),
          [...setbacks, ...escalatedLines(view), ...waitingLines(waiting), ...outdated],
        ),
    };
  });
