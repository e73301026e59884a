// The five refusals. Each says nothing of an effect that it does not concern, and denies where it lacks an input.
import { showDuration } from '@poly-lang/core';
import { exceeds, isNegative, sum } from './amounts.ts';
import type { Charge, Check, Facts } from './facts.ts';
import { whyBroken, whyUnfit } from './mandates.ts';
import { shortId, whyVoid } from './records.ts';

export type Finding = Omit<Check, 'by'>;

const pass = (message: string): Finding => ({ outcome: 'pass', message });
const deny = (reason: string, message: string): Finding => ({ outcome: 'deny', reason, message });

export function origin({ limits, bodies }: Facts): Finding[] {
  return limits.envelopes.map((name) => {
    const body = bodies.find(({ param }) => param === name)?.body;
    if (!body) return deny('untrusted-origin', `\`${name}\` is none, or its body is erased`);
    const from = `\`${name}\` came from ${JSON.stringify(body.source)}, which poly.json`;
    return body.isTrusted ? pass(`${from} trusts`) : deny('untrusted-origin', `${from} does not trust`);
  });
}

export function memory({ limits: { audience, freshnessMs }, bodies, data, now }: Facts): Finding[] {
  if (!audience && freshnessMs === null) return [];
  const found = bodies.flatMap(({ param, body }): Finding | Finding[] => {
    const where = `a body in \`${param}\``;
    if (!body) return deny('content-missing', `${where} is erased`);
    const above = audience && body.classes.find((name) => !audience.classes.includes(name));
    if (audience && typeof above === 'string')
      return deny(
        'above-audience',
        `${where} is of the class ${JSON.stringify(above)}, and this audience may see only ${audience.classes.join(', ')}`,
      );
    const reader = audience?.owner;
    if (reader && body.owners.some((owner) => owner !== data[reader]))
      return deny('other-owner', `${where} is owned by someone other than \`${reader}\``);
    if (freshnessMs === null || now - body.since <= freshnessMs) return [];
    const message = `${where} dates from ${new Date(body.since).toISOString()}, and is older than ${showDuration(freshnessMs)}`;
    return { outcome: 'escalate', reason: 'stale', message };
  });
  if (found.length > 0) return found;
  const wrongs = [
    audience && `above ${audience.classes.at(-1)}`,
    audience?.owner && `owned by anyone but \`${audience.owner}\``,
    freshnessMs !== null && `older than ${showDuration(freshnessMs)}`,
  ];
  return [pass(`no body is ${wrongs.filter(Boolean).join(', or ')}`)];
}

function spend({ budget: { name, unit, onExhausted }, cost, caps }: Charge): Finding {
  if (cost === null || isNegative(cost))
    return deny('bad-cost', `its cost to ${name} is ${cost ?? 'not known'}, and must be 0 or more`);
  const uses = (listed: Charge['caps']): string =>
    listed.map(({ used, amount, period }) => `${used} of ${amount} per ${period}`).join(' and ');
  const full = caps.filter(({ used, amount }) => exceeds(sum(used, cost), amount));
  if (full.length === 0) return pass(`${cost} ${unit} fit ${name}, which had used ${uses(caps) || 'nothing'}`);
  const message = `${cost} ${unit} do not fit ${name}, which has used ${uses(full)}`;
  return { outcome: onExhausted, reason: `over-budget:${name}`, message };
}

export const budget = ({ charges }: Facts): Finding[] => charges.map(spend);

export function grant({ limits, grants, now }: Pick<Facts, 'limits' | 'grants' | 'now'>): Finding[] {
  return limits.uses.flatMap(({ credential, scopes }) =>
    scopes.map((scope) => {
      const given = grants.filter(({ body }) => body.credential === credential && body.scopes.includes(scope));
      const good = given.find((each) => !whyVoid(each, now));
      const what = `${credential} { ${scope} }`;
      if (good) return pass(`${good.by} granted ${what}, in grant ${shortId(good)}`);
      const [last] = given;
      return deny(
        'no-grant',
        last ? `grant ${shortId(last)} of ${what} ${whyVoid(last, now)}` : `no person has granted ${what}`,
      );
    }),
  );
}

export function mandate({ agent, kind, data, now }: Pick<Facts, 'agent' | 'kind' | 'data' | 'now'>): Finding[] {
  if (!agent) return [];
  let [broken, unfit]: (string | null)[] = [null, null];
  for (const chain of agent.chains) {
    const flaw = whyBroken(chain, now);
    const misfit = flaw ? null : whyUnfit(chain, kind, data);
    if (!flaw && !misfit) {
      const names = [chain[0].by, ...chain.map(({ body }) => body.agent)];
      return [pass(`it fits mandate ${shortId(chain[chain.length - 1])}, from ${names.join(' to ')}`)];
    }
    broken ??= flaw;
    unfit ??= misfit;
  }
  if (unfit) return [deny('outside-mandate', unfit)];
  return [deny('no-mandate', broken ?? `the agent ${agent.name} has no mandate`)];
}
