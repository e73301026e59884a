// `poly ls --attention`. Whoever can open the store can read all this anyway, so it asks for no key.
import { showCount, showDuration, UsageError } from '@poly-lang/core';
import { type AttentionItem, IDLE_DEFAULT_MS, readAttention } from '@poly-lang/run/operate';
import { ATTENTION_TITLES, holdTexts } from '@poly-lang/serve/words';
import { linesText, placeFlags, rootOf } from '../people/terminal.ts';
import { fullName, machineNames } from '../serving/address.ts';
import { lookAtKernel } from '../serving/session.ts';
import { callText, timeText } from '../serving/values.ts';
import type { CommandResult, Invocation } from './command.ts';
import { countFlag, millisecondsFlag, textFlag } from './flags.ts';

const LIMIT_DEFAULT = 100;

function commandsFor(item: AttentionItem): string[] {
  if (item.what === 'idle') return [`abandon ${item.instance}`];
  const { intent, outcome, mayRetry } = item;
  const words = [
    ...(outcome === 'ok' || outcome === 'exhausted' ? ['happened'] : []),
    ...(outcome !== 'ok' && !item.isAnsweredOk ? ['did-not-happen'] : []),
  ];
  const settling = outcome === null ? [] : words.map((word) => `resolve ${intent} --${word}`);
  return [...(mayRetry ? [`retry ${intent}`] : []), ...settling];
}

function itemLines(item: AttentionItem & { readonly commands: readonly string[] }): string[] {
  const { what, machine, key, instance, since, commands } = item;
  const details =
    item.what === 'idle'
      ? [JSON.stringify(item.state)]
      : [`${callText(item.kind, undefined, item.data)}: ${item.reason}`, `its key is ${item.idempotencyKey}`];
  const title = `${ATTENTION_TITLES[what]} since ${timeText(since)}: ${machine}${key === null ? ` ${instance}` : `/${key}`}`;
  return [title, ...details.map((line) => `  ${line}`), ...commands.map((line) => `    ${line}`), ''];
}

export function listAttention(invocation: Invocation): Promise<CommandResult> {
  if (invocation.options.after !== undefined)
    throw new UsageError('`--attention` shows the oldest first, and has no `--after`. Raise `--limit`.');
  const [dir] = invocation.operands;
  const idleMs = millisecondsFlag(invocation, 'idle') ?? IDLE_DEFAULT_MS;
  const [limit, named] = [countFlag(invocation, 'limit') ?? LIMIT_DEFAULT, textFlag(invocation, 'machine')];
  const flags = placeFlags(invocation, dir);
  return lookAtKernel(invocation, rootOf(invocation, dir), async (kernel) => {
    const machine = named && fullName(named, machineNames(kernel), 'machine');
    const { hold, holds } = await kernel.status();
    const { items: found, ...counts } = await readAttention(kernel.context, { idleMs, limit, machine });
    const items = found.map((item) => ({
      ...item,
      commands: commandsFor(item).map((words) => `poly ${words}${flags} --reason TEXT`),
    }));
    const { inDoubt, rejectedCompletions, idle } = counts;
    const total = inDoubt + rejectedCompletions + idle;
    const held = holdTexts({ hold, holds });
    const sum = `${showCount(inDoubt, 'intent')} in doubt, ${showCount(rejectedCompletions, 'rejected completion')}, ${showCount(idle, 'instance')} idle for ${showDuration(idleMs)}.`;
    const lines = [
      ...held.flatMap((line) => [line, '']),
      ...items.flatMap(itemLines),
      total + held.length > 0 ? sum : 'Nothing needs attention.',
      ...(total > items.length ? [`Only ${items.length} are shown. Raise \`--limit\`.`] : []),
    ];
    return { exitCode: 0, json: { ...counts, hold, holds, items }, text: () => linesText(lines) };
  });
}
