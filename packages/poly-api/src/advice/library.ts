// Judging with a key that is already unlocked.
import { resolve } from 'node:path';
import type { Kernel } from '@poly-lang/run';
import type { Signer } from '@poly-lang/trust';
import { refuseUnlessMay, signDraft } from '../people/drafts.ts';
import { badRequest } from '../people/names.ts';
import { sightOf } from '../people/sight.ts';
import { optionsOf } from '../running/arguments.ts';
import type { JudgingCalls } from './calls.ts';
import { draftAdjudication, draftVerdict } from './drafts.ts';
import { readMinedRules } from './rules-file.ts';

function isFirstOf(words: readonly [string, string], judgement: unknown): boolean {
  if (words.includes(judgement as string)) return judgement === words[0];
  throw badRequest(`The judgement must be '${words[0]}' or '${words[1]}'.`);
}

const isTable = (given: unknown): boolean => typeof given === 'object' && given !== null && !Array.isArray(given);

export const judgingCalls = (kernel: Kernel, signer: Signer, root: string): JudgingCalls => ({
  async adjudicate(rule, judgement, more) {
    refuseUnlessMay(signer, 'adjudication');
    const real = isFirstOf(['real', 'not-real'], judgement);
    const options = optionsOf('adjudicate', more, ['rules', 'machine', 'actions', 'value', 'people', 'note']);
    const { rules, actions = {}, people = {} } = options;
    if (rules !== undefined && typeof rules !== 'string') throw badRequest('`rules` must be the path of a rules.json.');
    if (!isTable(actions)) throw badRequest("`actions` must be an object, as in { 'Manager OK': 'Approve' }.");
    if (typeof people !== 'string' && !isTable(people))
      throw badRequest("`people` must be a place, or an object such as { Approve: 'claims.id' }.");
    const [sight, mined] = [await sightOf(kernel), readMinedRules(root, rules && resolve(rules))];
    const draft = await draftAdjudication(kernel, sight.programs, mined, rule, real, options);
    return (await kernel.file(signDraft(sight, signer, draft))).id;
  },
  async verdict(intent, judgement, more) {
    refuseUnlessMay(signer, 'verdict');
    const right = isFirstOf(['right', 'wrong'], judgement);
    const draft = await draftVerdict(kernel, intent, right, optionsOf('verdict', more, ['note']));
    return (await kernel.file(signDraft(await sightOf(kernel), signer, draft))).id;
  },
});
