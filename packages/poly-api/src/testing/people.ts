// What people do at the gate, done by the test: each call signs a real record, with a key that it makes on demand.
import { type Kernel, RuntimeError } from '@poly-lang/run';
import type { LifeOptions } from '../people/calls.ts';
import { sightOf } from '../people/sight.ts';
import { signingCalls } from '../people/signing-calls.ts';
import { TESTER, type TestProject } from './project.ts';
import type { GateCalls } from './test-runtime.ts';

const lasting = <Options extends LifeOptions>(more: Options | undefined): LifeOptions =>
  (more?.expiresIn ?? more?.expiresAt) === undefined ? { ...more, expiresIn: '365d' } : (more as Options);

export function gateCallsOn(kernel: Kernel, { signer, root }: TestProject): GateCalls {
  const person = signingCalls(kernel, signer(TESTER, 'person'), root);
  return {
    ...person,
    grant: (credential, scopes, more) => person.grant(credential, scopes, lasting(more)),
    async mandate(agent, allowed, more) {
      signer(agent, 'agent');
      if (more?.parent === undefined) return person.mandate(agent, allowed, lasting(more));
      const { mandates } = await (await sightOf(kernel)).authority();
      const held = mandates.find(({ id }) => id === more.parent)?.body;
      if (!held) throw new RuntimeError('not-found', '`parent` must be an id that `mandate` gave.');
      return signingCalls(kernel, signer(held.agent, 'agent'), root).mandate(agent, allowed, more);
    },
  };
}
