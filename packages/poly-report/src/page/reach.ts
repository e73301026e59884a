// How often each action and each `require` was reached.
import { type ActionCount, type CheckCount, type Conduct, type Survey, showCount } from '@poly-lang/core';
import type { Listings } from './listings.ts';
import { badge, type Content, figure, html, type Markup } from './markup.ts';

const row = (
  kind: 'action' | 'check',
  label: Content,
  reached: number | null,
  passed: number | null,
  rejected: number,
): Markup =>
  html`<tr class="${kind}"><th scope="row">${label}</th>${[reached, passed, rejected].map((count) => (count === null ? html`<td></td>` : figure(count)))}</tr>`;

/** `never` is said only of a search that saw everything. */
function checkRow({ kind, reason, region, reached, rejected }: CheckCount, never: string, listings: Listings): Markup {
  const text = listings.quote(region) || `${kind} … ${JSON.stringify(reason)}`;
  const remark =
    reached === 0
      ? badge('open', `${never} reached`)
      : kind === 'require' &&
        (rejected === 0 ? badge('quiet', `${never} false`) : rejected === reached && badge('open', `${never} true`));
  return row(
    'check',
    [listings.link(region, html`<code>${text}</code>`), ' ', remark],
    reached,
    reached - rejected,
    rejected,
  );
}

function actionRows(action: ActionCount, never: string, listings: Listings): Content {
  const { name, region, handled, offered, accepted, turnedAway, checks } = action;
  const remark = !handled ? 'no handler' : accepted === 0 && `${never} ${offered === 0 ? 'offered' : 'accepted'}`;
  return html`<tbody>${[
    row(
      'action',
      [listings.link(region, name), ' ', remark && badge('open', remark)],
      offered,
      accepted,
      offered - accepted,
    ),
    turnedAway.map(({ reason, count }) => {
      const label = reason === 'terminal' ? 'in a terminal state' : `before the handler: ${JSON.stringify(reason)}`;
      return row('check', html`<span class="aside">${label}</span>`, null, null, count);
    }),
    checks.map((check) => checkRow(check, never, listings)),
  ]}</tbody>`;
}

export function reachTables({ kind, states, leaving, stopped, conducts }: Survey, listings: Listings): Content {
  const never = stopped === null && leaving === 0 ? 'never' : 'not yet';
  const table = ({ name, actions }: Conduct): Content =>
    actions.length > 0 &&
    html`<table class="reach"><thead><tr><th>${kind === 'configuration' ? html`<b>${name}</b>` : 'Action'}</th>
      ${['Reached', 'Passed', 'Rejected'].map((title) => html`<th class="figure">${title}</th>`)}</tr></thead>
      ${actions.map((action) => actionRows(action, never, listings))}</table>`;
  const scope =
    stopped === null
      ? showCount(states, 'reachable state')
      : `only the ${showCount(states, 'state')} nearest the start`;
  return html`<h4>What was reached</h4><p class="aside">Steps, counted over ${scope}.${leaving > 0 && ' Nothing is counted beyond a step that leaves a type, a domain or a bound.'}</p>${conducts.map(table)}`;
}
