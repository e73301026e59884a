// Budgets, grants and mandates, as they stand now.
import { type Grant, type Mandate, type Standing, shortId } from '@poly-lang/gate';
import { badge, type Content, html, type Markup } from '@poly-lang/report/markup';
import { ACCOUNTS_SHOWN_MAX, type BudgetView, type CapView, readAuthority, readBudgets } from '@poly-lang/run/gate';
import { allowanceText, nounOf } from '../words/gate.ts';
import { code, exact, json, time } from './text.ts';
import { command, empty, type Fact, facts, href, paged, type View, type Visit } from './view.ts';

const RECORDS_PER_PAGE = 30;

function accountItem({ amount, period }: CapView, account: CapView['accounts'][number]): Markup {
  const { window, scope, used, spent, reserved } = account;
  // Only the bar is rounded. The figures are exact.
  const share = (part: string): number => Math.min(100, (100 * Number(part)) / Number(amount) || 0);
  const tone = share(used) >= 100 ? 'bad' : share(used) >= 80 ? 'open' : 'good';
  const whose =
    period === 'run' ? html`<a href="${href(`/instances/${window}`)}">${code(window.slice(0, 12))}</a>` : window;
  return html`<li class="${tone}"><div class="spread"><span>${whose} ${scope !== null && code(scope)}</span><b>${used} of ${amount}</b></div>
    <svg class="bar" aria-hidden="true"><rect class="reserved" width="${share(used)}%" height="100%"/><rect width="${share(spent)}%" height="100%"/></svg>
    <div class="aside">${spent} spent, ${reserved} reserved</div></li>`;
}

const capSection = (unit: string, cap: CapView): Markup =>
  html`<h3>${cap.amount} ${exact(unit)} per ${cap.period}${cap.perScope && ', for each module'}</h3>
    ${cap.accounts.length > 0 ? html`<ul class="findings">${cap.accounts.map((each) => accountItem(cap, each))}</ul>` : html`<p class="aside">Nothing is counted yet.</p>`}
    ${cap.accounts.length >= ACCOUNTS_SHOWN_MAX && html`<p class="aside">Only the first ${ACCOUNTS_SHOWN_MAX} are shown.</p>`}`;

const budgetCard = ({ name, unit, caps, onExhausted }: BudgetView): Markup =>
  html`<article class="card"><h2>${code(name)} ${badge('quiet', `${onExhausted === 'deny' ? 'denies' : 'escalates'} when exhausted`)}</h2>
    ${caps.map((cap) => capSection(unit, cap))}</article>`;

export async function budgetsView({ kernel: { context } }: Visit): Promise<View> {
  const budgets = await context.look((work) => readBudgets(context, work));
  const help = 'Declare one, as in `budget refunds { cap cents 50000 per day }`, and give an effect its `cost`.';
  const lead = html`<p class="aside">For the present hour, day or month, in UTC. What is reserved is for effects that are allowed and still open.</p>`;
  return {
    title: 'Budgets',
    body: budgets.length > 0 ? [lead, budgets.map(budgetCard)] : empty('The program has no budget', help),
  };
}

function termsOf(body: Grant | Mandate): (Fact | false)[] {
  if ('credential' in body) return [['Scopes', code(body.scopes.join(', '))]];
  return [
    ['May cause', body.allows.map((each) => html`<div>${code(allowanceText(each))}</div>`)],
    body.parent !== null && ['Part of', ['mandate ', code(shortId({ id: body.parent }))]],
  ];
}

function recordCard(record: Standing<Grant | Mandate>, flags: string): Content {
  const { id, by, body, flaw } = record;
  return html`<article class="card" id="record-${id}">
    <h2>${'credential' in body ? ['Grant of ', code(body.credential)] : ['Mandate for ', code(body.agent)]} ${flaw === null ? badge('good', 'in force') : badge('quiet', 'void')}</h2>
    ${flaw !== null && html`<p>${exact(`This ${nounOf(record)} ${flaw}.`)}</p>`}
    ${facts([
      ...termsOf(body),
      ['Until', time(body.expiresAt)],
      ['Signed by', [exact(by), ', at ', time(body.signedAt)]],
      body.note !== undefined && ['Note', json(body.note)],
      ['Id', code(shortId(record))],
    ])}
    ${flaw === null && html`<details><summary>Take it back</summary>${command('revoke', `poly revoke ${id}${flags}`)}</details>`}</article>`;
}

export async function authorityView({ kernel: { context }, query, flags }: Visit): Promise<View> {
  const { grants, mandates } = await context.look((work) => readAuthority(context, work));
  const all = [...grants.toReversed(), ...mandates.toReversed()].sort(
    (a, b) => Number(a.flaw !== null) - Number(b.flaw !== null),
  );
  const [shown, links] = paged(all, RECORDS_PER_PAGE, '/authority', query);
  const help = '`poly grant` lets effects use a credential, and `poly mandate` lets an agent cause them.';
  return {
    title: 'Grants and mandates',
    body: all.length > 0 ? [shown.map((each) => recordCard(each, flags)), links] : empty('None has been signed', help),
  };
}
