// The library's and the test kit's way to sign: draft, sign and file, in one call.
import type { Kernel } from '@poly-lang/run';
import type { Signer } from '@poly-lang/trust';
import { judgingCalls } from '../advice/library.ts';
import { optionsOf } from '../running/arguments.ts';
import type { Answerable, NoteOptions, SigningCalls } from './calls.ts';
import {
  type Draft,
  draftAnswer,
  draftGrant,
  draftMandate,
  draftRevocation,
  parentFor,
  refuseUnlessMay,
  signDraft,
} from './drafts.ts';
import { draftAbandonment, draftHold, draftRetry, draftSettlement, type RepairDraft } from './repair-drafts.ts';
import { type Sight, sightOf } from './sight.ts';

const LIFE = ['expiresIn', 'expiresAt', 'note'] as const;

export function signingCalls(kernel: Kernel, signer: Signer, root: string): SigningCalls {
  async function file(draft: (sight: Sight) => Draft | Promise<Draft>): Promise<string> {
    const sight = await sightOf(kernel);
    return (await kernel.file(signDraft(sight, signer, await draft(sight)))).id;
  }

  async function answer(how: 'approve' | 'deny', given: Answerable, more?: NoteOptions): Promise<void> {
    refuseUnlessMay(signer, 'approval');
    const read = typeof given === 'object' && given !== null ? given : { intent: given };
    await file((sight) => draftAnswer(sight, how, read, optionsOf(how, more, ['note'])));
  }

  async function repair(type: RepairDraft['type'], draft: () => Promise<RepairDraft>): Promise<void> {
    refuseUnlessMay(signer, type);
    await file(draft);
  }

  return {
    ...judgingCalls(kernel, signer, root),
    async grant(credential, scopes, more) {
      refuseUnlessMay(signer, 'grant');
      return file((sight) => draftGrant(sight, credential, scopes, optionsOf('grant', more, LIFE)));
    },
    async mandate(agent, allowed, more) {
      const { parent, ...options } = optionsOf('mandate', more, [...LIFE, 'parent']);
      return file(async (sight) =>
        draftMandate(sight, await parentFor(sight, signer, parent), agent, allowed, options),
      );
    },
    async revoke(id, more) {
      await file((sight) => draftRevocation(sight, signer, id, optionsOf('revoke', more, ['note'])));
    },
    approve: (intent, more) => answer('approve', intent, more),
    deny: (intent, more) => answer('deny', intent, more),
    resolve: (intent, more) =>
      repair('settlement', () => draftSettlement(kernel, intent, optionsOf('resolve', more, ['happened', 'reason']))),
    retry: (intent, more) => repair('retry', () => draftRetry(kernel, intent, optionsOf('retry', more, ['reason']))),
    abandon: (id, more) =>
      repair('abandonment', () => draftAbandonment(kernel, id, optionsOf('abandon', more, ['reason']))),
    pause: (more) => repair('pause', () => draftHold(kernel, 'pause', optionsOf('pause', more, ['kind', 'reason']))),
    resume: (more) =>
      repair('resumption', () => draftHold(kernel, 'resumption', optionsOf('resume', more, ['kind', 'reason']))),
  };
}
