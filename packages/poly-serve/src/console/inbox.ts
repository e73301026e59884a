// What waits for a person, and why any intent went as it did.
import { showCount } from '@poly-lang/core';
import { badge, type Content, html, type Markup, type Tone } from '@poly-lang/report/markup';
import {
  answerCommand,
  type Explanation,
  evidenceText,
  explainIntent,
  failureText,
  type Moment,
  type Opinion,
  type Waiting,
} from '@poly-lang/run/gate';
import { causeText, OUTCOMES, sawText } from '../words/gate.ts';
import { code, exact, time } from './text.ts';
import { command, empty, facts, instanceLink, paged, payload, type View, type Visit, whyLink } from './view.ts';

const ENTRIES_PER_PAGE = 20;

type Advice = Waiting['advice'][number];

const OPINION_TONES: Readonly<Record<Opinion['outcome'], Tone>> = {
  pass: 'good',
  warn: 'open',
  lifted: 'good',
  escalate: 'open',
  deny: 'bad',
  'not-applicable': 'quiet',
  'not-asked': 'quiet',
};

const ADVICE_TONES: Readonly<Record<Advice['finding'], Tone>> = {
  broken: 'bad',
  'at-risk': 'open',
  pending: 'open',
  unknown: 'quiet',
  kept: 'good',
};

const opinionItem = ({ by, rule, outcome, message, saw = [] }: Opinion): Markup =>
  html`<li><b>${by}</b> ${rule !== undefined && [code(rule), ' ']}${badge(OPINION_TONES[outcome], OUTCOMES[outcome])} ${exact(message)}
    ${saw.length > 0 && html`<div class="aside">It saw ${code(sawText(saw))}</div>`}</li>`;

const momentItem = ({ at, text, opinions, advice = [] }: Moment): Markup =>
  html`<li><div class="aside">${time(at)}</div>${exact(text)}
    ${opinions.length > 0 && html`<ul class="findings">${opinions.map(opinionItem)}</ul>`}
    ${advice.length > 0 && html`<ul class="findings">${advice.map(adviceItem)}</ul>`}</li>`;

const story = ({ history }: Explanation): Markup => html`<ol class="timeline">${history.map(momentItem)}</ol>`;

const adviceItem = ({ finding, text, message, support, broken, by }: Advice): Markup =>
  html`<li>${badge(ADVICE_TONES[finding], finding)} ${exact(text)}
    <div class="aside">${exact(message)}</div>
    <div class="aside">It held in ${evidenceText({ support, broken })} of the log, and ${exact(by)} judged it real.</div></li>`;

const origin = ({
  intent,
  instance,
  machine,
  key,
  effect,
  kind,
  cause,
}: Waiting | Explanation): [string, Content][] => [
  ...(effect === kind ? [] : [['Effect', code(effect)] satisfies [string, Content]]),
  ['From', instanceLink(instance, machine, key)],
  ['Caused by', exact(causeText(cause))],
  ['Intent', whyLink(intent, code(intent))],
];

function waitingCard(waiting: Waiting, flags: string, why: Content): Markup {
  const { intent, kind, data, reason, message, since, deadline, advice, adviceFailure } = waiting;
  return html`<article class="card waiting" id="intent-${intent}"><h2>${code(kind)}</h2>
    <p class="notice open"><b>${code(reason)}</b> ${exact(message)}</p>
    <div class="columns"><div><h3>Payload</h3>${payload(data)}</div><div><h3>Request</h3>
    ${facts([...origin(waiting), ['Since', time(since)], ['Denied at', [time(deadline), ', if nobody answers']]])}</div></div>
    ${advice.length > 0 && html`<h3>Advice <span class="aside">from mined rules; it changes no decision</span></h3><ul class="findings advice">${advice.map(adviceItem)}</ul>`}
    ${adviceFailure !== undefined && html`<p class="notice bad">There is no advice, since ${exact(failureText(adviceFailure))}</p>`}
    ${why}<h3>Answer in your terminal</h3>
    ${(['approve', 'deny'] as const).map((answer) => command(answer, answerCommand(waiting, answer) + flags))}
    ${flags.includes('"$POLY_STORE"') && html`<p class="aside">Set <code>POLY_STORE</code> to the store's URL first. It is left out here, since it may hold a password.</p>`}</article>`;
}

const explain = ({ kernel: { context } }: Visit, intent: string): Promise<Explanation> =>
  context.look((work) => explainIntent(context, work, intent));

export async function inboxView(visit: Visit): Promise<View> {
  const { inbox, query, flags } = visit;
  const title = 'Inbox';
  if (inbox.length === 0) {
    const help =
      'When a budget, a policy or a stale body escalates an effect, it appears here by itself, with the `poly approve` command that answers it.';
    return { title, body: empty('Nothing waits for a person', help) };
  }
  const [shown, links] = paged(inbox, ENTRIES_PER_PAGE, '/inbox', query);
  const cards: Markup[] = [];
  for (const waiting of shown) {
    // One story that cannot be told must not hide all that waits. The intent's own page gives the cause.
    const told = await explain(visit, waiting.intent).then(story, () => whyLink(waiting.intent, 'It cannot be told.'));
    cards.push(
      waitingCard(
        waiting,
        flags,
        html`<details><summary>Why: what each refusal and rule said</summary>${told}</details>`,
      ),
    );
  }
  const lead = html`<p class="aside">${showCount(inbox.length, 'effect')} waiting, the oldest first. Each command signs only the payload and reason shown with it.</p>`;
  return { title, body: [lead, cards, links] };
}

export async function intentView(visit: Visit): Promise<View> {
  const why = await explain(visit, visit.params.intent);
  const { intent, kind, data, status, outcome } = why;
  const waiting = visit.inbox.find((each) => each.intent === intent);
  const tone = outcome === null ? 'open' : outcome === 'ok' ? 'good' : 'bad';
  const card = waiting
    ? waitingCard(waiting, visit.flags, null)
    : html`<article class="card"><h2>${code(kind)} ${badge(tone, outcome ?? status)}</h2>
      <div class="columns"><div><h3>Payload</h3>${payload(data)}</div><div><h3>Request</h3>${facts(origin(why))}</div></div></article>`;
  return { title: 'Intent', body: [card, html`<section class="card" id="why"><h2>Why</h2>${story(why)}</section>`] };
}
