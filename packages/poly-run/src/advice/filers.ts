// Takes an adjudication or a verdict into the store.
import { canonicalJson } from '@poly-lang/core';
import { readAdjudication, readVerdict, type Standing, shortId, whyUntied } from '@poly-lang/gate';
import { RuntimeError } from '../errors.ts';
import type { Filing } from '../gate/filing.ts';
import { governing } from '../gate/governor.ts';
import { noIntent } from '../gate/intents.ts';
import { subjectOf } from '../gate/standing.ts';
import { isIntentId } from '../kernel/ids.ts';
import { machineNamed } from '../kernel/programs.ts';
import { record } from '../ledger/events.ts';
import { adjudicationsOf, verdictOn } from './judged.ts';
import { answerOf } from './recorded.ts';

function refuseStale(what: string, replaces: string | null, standing: Standing<unknown> | undefined): void {
  if (replaces === (standing?.id ?? null)) return;
  const now = standing ? `${standing.by}'s ${shortId(standing)} stands` : 'none stands';
  throw new RuntimeError(
    'conflict',
    `It was not signed over the latest ${what}: ${now}. Look again, and sign a new one.`,
  );
}

export async function fileAdjudication({ context, work, open, amend }: Filing): Promise<string> {
  const { machine, rule, tie, real, replaces } = open(readAdjudication).body;
  const judged = await adjudicationsOf(work, context.standing.keyrings(work), machine);
  const earlier = judged.find(({ body }) => body.rule.id === rule.id);
  refuseStale(`judgement of ${rule.id}`, replaces, earlier);
  if (real !== (tie !== null))
    throw new RuntimeError('bad-request', 'A rule that is real needs a `tie`, and one that is not takes none.');
  // A judgement can be taken back though its machine is gone.
  if (tie || !earlier) {
    const programs = [context.program, await governing(context, work)];
    const having = programs.flatMap(({ machines }) => machines.get(machine) ?? []);
    if (having.length === 0) machineNamed(context.program, machine);
    const flaws = having.map(({ module }) => tie && whyUntied(rule, tie, module.description));
    if (flaws.every(Boolean))
      throw new RuntimeError('bad-request', `The rule does not fit: ${flaws[0]}. Tie it again.`);
  }
  amend({ advised: [...new Set([...(work.rules.advised ?? []), machine])] });
  return subjectOf('machine', machine);
}

export async function fileVerdict({ context, work, row, open }: Filing): Promise<string> {
  const { signer, body } = open(readVerdict);
  const intent = isIntentId(body.intent) ? await work.get('intents', body.intent) : undefined;
  const owner = intent && (await work.get('instances', intent.instance));
  if (!intent || !owner) throw noIntent(body.intent);
  const { id, kind } = intent;
  if (kind !== body.kind || canonicalJson(await answerOf(work.session, intent)) !== canonicalJson(body.answer))
    throw new RuntimeError(
      'conflict',
      `Intent ${id} has another answer than the one that was signed. See \`poly why ${id}\`.`,
    );
  refuseStale(`verdict on ${id}`, body.replaces, await verdictOn(work, context.standing.keyrings(work), id));
  const { right, note } = body;
  record(work, owner, { type: 'verdict', intent: id, right, record: row.id, by: signer.name, note });
  return subjectOf('intent', id);
}
