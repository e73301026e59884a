// What an operator should look at. The repairs need a judgement and a reason, so the terminal offers them.
import { showCount, showDuration } from '@poly-lang/core';
import { shellWord } from '@poly-lang/pins/text';
import { badge, html, type Markup } from '@poly-lang/report/markup';
import { type AttentionItem, IDLE_DEFAULT_MS, readAttention } from '@poly-lang/run/operate';
import { ATTENTION_TITLES } from '../words/gate.ts';
import { code, exact, time } from './text.ts';
import { command, empty, facts, instanceLink, payload, type View, type Visit, whyLink } from './view.ts';

const ITEMS_MAX = 50;

function itemCard(item: AttentionItem): Markup {
  const { what, instance, machine, key, since } = item;
  const from = ['Instance', instanceLink(instance, machine, key)] as const;
  const details =
    item.what === 'idle'
      ? facts([from, ['Since', time(since)]])
      : html`<p>${exact(item.reason)}</p><div class="columns"><div><h3>Payload</h3>${payload(item.data)}</div><div><h3>Request</h3>
        ${facts([from, ['Intent', whyLink(item.intent, code(item.intent))], ['Its key', code(item.idempotencyKey)], ['Since', time(since)]])}</div></div>`;
  return html`<article class="card"><h2>${code(item.what === 'idle' ? machine : item.kind)} ${badge(what === 'idle' ? 'quiet' : 'bad', ATTENTION_TITLES[what])}</h2>${details}</article>`;
}

export async function attentionView({ kernel, dir, storeFlags, idleMs = IDLE_DEFAULT_MS }: Visit): Promise<View> {
  const { items, inDoubt, rejectedCompletions, idle } = await readAttention(kernel.context, {
    idleMs,
    limit: ITEMS_MAX,
  });
  const [title, total] = ['Attention', inDoubt + rejectedCompletions + idle];
  const help = `No effect is in doubt, no completion was rejected, and no unfinished instance has been idle for ${showDuration(idleMs)}.`;
  if (total === 0) return { title, body: empty('Nothing needs repair', help) };
  const lead = html`<p class="aside">${showCount(total, 'thing')} to look at${total > items.length && `, of which the first ${items.length} are shown`}. This lists each with the commands that repair it.</p>`;
  return {
    title,
    body: [lead, command('command', `poly ls --attention ${shellWord(dir)}${storeFlags}`), items.map(itemCard)],
  };
}
