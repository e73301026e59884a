// One instance: where it is in its machine, what it awaits, and what has happened to it.
import { Failure, messageOf, showNumber } from '@poly-lang/core';
import { badge, type Content, html, type Markup, prose, type Tone } from '@poly-lang/report/markup';
import { rowsOf, showFields } from '@poly-lang/report/states';
import { type InstanceView, isUntrusted, type LedgerEvent } from '@poly-lang/run';
import { wholeNumber } from '../request.ts';
import { eventWording, timerText } from '../words/timeline.ts';
import { diagram } from './diagram.ts';
import { marksOf } from './instances.ts';
import { code, exact, json, time } from './text.ts';
import { facts, href, pager, type View, type Visit, whyLink } from './view.ts';

const EVENTS_PER_PAGE = 50;

const TONES: Readonly<Record<string, Tone | undefined>> = { yellow: 'open', green: 'good', red: 'bad' };

/** From the build that it runs. What the store holds is shown even if that build is no longer trusted. */
async function drawing({ kernel: { context }, diagrams }: Visit, instance: InstanceView): Promise<Content> {
  try {
    const program = await context.programs.get(context.database.reader, instance.build);
    const machine = program.machines.get(instance.machine);
    if (!machine) throw new Failure('Its build has no such machine. Run `poly ledger verify`.');
    const panel = await diagrams.panelOf(machine);
    return panel ? diagram(panel, diagrams.labelOf(machine, instance.state)) : html`<p class="aside">Drawing…</p>`;
  } catch (error) {
    if (!isUntrusted(error)) throw error;
    return html`<p class="notice open">There is no diagram. ${prose(messageOf(error))}</p>`;
  }
}

function awaited({ intents, timers }: InstanceView): Content {
  const items = [
    ...intents.map(
      ({ id, kind, status, inDoubt }) =>
        html`<li>${whyLink(id, code(kind))} ${badge(status === 'escalated' ? 'open' : 'quiet', status)} ${inDoubt && badge('bad', 'in doubt')}</li>`,
    ),
    ...timers.map(
      (timer) =>
        html`<li>Timer ${code(timerText(timer))}: ${code(`${timer.action}(${showFields(timer.data)})`)} at ${time(timer.deadline)}</li>`,
    ),
  ];
  return items.length > 0 && html`<h3>Open effects and timers</h3><ul class="findings">${items}</ul>`;
}

function intentsOf(event: LedgerEvent): string[] {
  if (event.type === 'step') return (event.intents ?? []).flatMap((each) => (each.intent === 'emit' ? [each.id] : []));
  return 'intent' in event && typeof event.intent === 'string' ? [event.intent] : [];
}

async function timeline({ kernel, query }: Visit, id: string): Promise<Markup> {
  const latest = (await kernel.context.look((work) => work.get('instances', id)))?.position ?? 1;
  const until = Math.min(latest, wholeNumber(query, 'until') || latest);
  const first = Math.max(1, until - EVENTS_PER_PAGE + 1);
  // The page before is read too, for the state that this one's first step changed and the kinds of its intents.
  const after = Math.max(0, first - 1 - EVENTS_PER_PAGE);
  const wordsOf = eventWording();
  const items = (await kernel.events(id, { after, limit: until - after })).map((event) => {
    const [title, style = 'plain', ...details] = wordsOf(event);
    return html`<li id="event-${event.position}" class="${TONES[style] ?? style}">
      <div class="aside">${showNumber(event.position)} · ${time(event.at)}${intentsOf(event).map((intent) => [' · ', whyLink(intent)])}</div>
      <div class="title">${exact(title)}</div>${details.map((detail) => html`<div>${code(detail)}</div>`)}</li>`;
  });
  const path = `/instances/${id}`;
  return html`<section class="card" id="timeline"><h2>Timeline <span class="aside">the newest first</span></h2>
    <ol class="timeline">${items.slice(first - 1 - after).reverse()}</ol>
    ${pager(
      ['Newest', until < latest && href(path)],
      ['Newer', until + EVENTS_PER_PAGE < latest && href(path, { until: until + EVENTS_PER_PAGE })],
      ['Older', first > 1 && href(path, { until: first - 1 })],
    )}</section>`;
}

export async function instanceView(visit: Visit): Promise<View> {
  const instance = await visit.kernel.get(visit.params.id);
  const { id, machine, key, build, state, seq, createdAt } = instance;
  const fields = rowsOf(state, false).map(({ field, value }) => [code(field), code(value)] as const);
  return {
    title: machine,
    body: html`<p>${key === null ? code(id) : json(key)}${marksOf(visit.kernel, instance)}</p>
        <div class="instance"><section class="card" id="diagram"><h2>State diagram</h2>${await drawing(visit, instance)}</section>
        <section class="card" id="state"><h2>State</h2>${fields.length > 0 ? facts(fields, 'values') : html`<p class="aside">It has no fields.</p>`}
        ${awaited(instance)}<h3>Instance</h3>
        ${facts([
          ['Id', code(id)],
          ['Build', code(build.slice(0, 12))],
          ['Created', time(createdAt)],
          ['Steps', showNumber(seq)],
        ])}</section>${await timeline(visit, id)}</div>`,
  };
}
