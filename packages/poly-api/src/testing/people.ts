// What people do at the gate, done by the test: each call signs a real record, and files it as any other is.
import { type Manifest, UsageError } from '@poly-lang/core';
import { type Kernel, RuntimeError } from '@poly-lang/run';
import { readAuthority, readInbox, signFor } from '@poly-lang/run/gate';
import { noSuch } from '@poly-lang/run/testing';
import type { RecordType } from '@poly-lang/trust';
import { millisecondsOf, optionsOf } from '../running/arguments.ts';
import { TESTER, type TestProject } from './project.ts';
import type { Allowed, GateCalls } from './test-runtime.ts';

const LIFE = '365d';

function refuseUnlessAmong(what: string, name: unknown, known: readonly string[]): void {
  if (!known.includes(name as string)) throw new UsageError(`${what} ${noSuch(name, [...new Set(known)])}`);
}

function listOf<Item>(what: string, given: readonly Item[]): readonly Item[] {
  if (Array.isArray(given) && given.length > 0) return given;
  throw new UsageError(`${what} must be a list, and not an empty one.`);
}

/** A misspelt name would deny everything, and a test that expects a denial would then pass for the wrong reason. */
function allowanceOf({ context }: Kernel, allowed: Allowed): object {
  const given = typeof allowed === 'string' ? { kind: allowed } : allowed;
  const { kind, values = {}, ceilings = {} } = optionsOf('mandate', given, ['kind', 'values', 'ceilings']);
  const effects = [...context.program.machines.values()].flatMap(({ module }) => module.description.effects);
  refuseUnlessAmong(
    'The program has no effect of the kind',
    kind,
    effects.map((effect) => effect.kind),
  );
  const params = effects.flatMap((effect) => (effect.kind === kind ? effect.params.map(({ name }) => name) : []));
  for (const name of Object.keys({ ...values, ...ceilings }))
    refuseUnlessAmong(`${kind} has no parameter`, name, params);
  return { kind, values, ceilings };
}

function refuseUnused({ machines }: Manifest, credential: string, scopes: readonly string[]): void {
  const uses = machines.flatMap(({ effects }) => effects.flatMap(({ limits }) => limits?.uses ?? []));
  refuseUnlessAmong(
    'No effect uses the credential',
    credential,
    uses.map((use) => use.credential),
  );
  listOf('`scopes`', scopes);
}

export function gateCallsOn(kernel: Kernel, { build, signer }: TestProject): GateCalls {
  const { context } = kernel;
  const authority = () => context.look((work) => readAuthority(context, work));
  const inbox = () => context.look(({ session }) => readInbox(session));

  async function file(type: RecordType, body: object, life?: unknown, by = signer(TESTER, 'person')): Promise<string> {
    const lifeMs = life === undefined ? undefined : millisecondsOf('`expiresIn`', life);
    const envelope = await signFor(context, by, type, (now) => ({
      ...(lifeMs !== undefined && { expiresAt: now + lifeMs }),
      ...body,
    }));
    return (await kernel.file(envelope)).id;
  }

  async function answer(intent: string, answer: 'approve' | 'deny'): Promise<void> {
    const waiting = (await inbox()).find((each) => each.intent === intent);
    if (!waiting)
      throw new RuntimeError(
        'not-found',
        `\`${answer}\` takes the \`intent\` of an entry of \`inbox()\`, and this is none that waits.`,
      );
    await file('approval', { answer, intent, payload: waiting.payload, reason: waiting.reason }, LIFE);
  }

  return {
    async grant(credential, scopes, more) {
      const { expiresIn = LIFE } = optionsOf('grant', more, ['expiresIn']);
      refuseUnused(build.manifest, credential, scopes);
      return file('grant', { credential, scopes }, expiresIn);
    },
    async mandate(agent, allowed, more) {
      const { expiresIn, parent = null } = optionsOf('mandate', more, ['expiresIn', 'parent']);
      const allows = listOf('What a mandate allows', allowed).map((each) => allowanceOf(kernel, each));
      const body = { agent, key: signer(agent, 'agent').id, parent, allows };
      if (parent === null) return file('mandate', body, expiresIn ?? LIFE);
      const { mandates } = await authority();
      const held = mandates.find(({ id }) => id === parent)?.body;
      if (!held) throw new RuntimeError('not-found', '`parent` must be an id that `mandate` gave.');
      const end = expiresIn === undefined ? { expiresAt: held.expiresAt } : {};
      return file('delegation', { ...body, ...end }, expiresIn, signer(held.agent, 'agent'));
    },
    async revoke(record) {
      const { grants, mandates } = await authority();
      if (![...grants, ...mandates].some(({ id }) => id === record))
        throw new RuntimeError('not-found', '`revoke` takes an id that `grant` or `mandate` gave.');
      await file('revocation', { record });
    },
    inbox,
    approve: (intent) => answer(intent, 'approve'),
    deny: (intent) => answer(intent, 'deny'),
  };
}
