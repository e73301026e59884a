// The gate's part of a loaded runtime. What signs is loaded at the first call, so a program that only runs does not pay for it.
import { explainIntent, readInbox } from '@poly-lang/run/gate';
import { optionsOf } from '../running/arguments.ts';
import type { Connection } from '../running/connect.ts';
import type { Runtime } from '../running/runtime.ts';

export function gateOn({
  kernel,
  project,
}: Connection): Pick<Runtime, 'withKey' | 'file' | 'inbox' | 'why' | 'adjudications' | 'verdicts'> {
  const { context } = kernel;
  return {
    async withKey(more) {
      const options = optionsOf('withKey', more, ['key', 'passphrase']);
      const { loadSigner } = await import('../admission/signer.ts');
      const { signingCalls } = await import('./signing-calls.ts');
      const dev = project.keyrings().keys.some((key) => key.dev);
      return signingCalls(kernel, await loadSigner(project.root, { ...options, dev }), project.root);
    },
    file: kernel.file,
    inbox: () => context.look(({ session }) => readInbox(session)),
    why: (intent) => context.look((work) => explainIntent(context, work, intent)),
    async adjudications() {
      const { listAdjudications } = await import('../advice/lists.ts');
      return context.look((work) => listAdjudications(work, context.standing.keyrings(work)));
    },
    async verdicts() {
      const { tallyVerdicts } = await import('../advice/lists.ts');
      return context.look((work) => tallyVerdicts(work, context.standing.keyrings(work)));
    },
  };
}
