// A running program, as one agent's key reaches it.
import { Failure, UsageError } from '@poly-lang/core';
import type { Kernel } from '@poly-lang/run';
import { type Authenticated, entryOfEvent, entryOfNotice, type Log, Refused } from '@poly-lang/serve';
import { identifySigner } from '@poly-lang/trust/tokens';
import { openProject } from '../admission/open.ts';
import { projectFolder } from '../admission/places.ts';
import { findKey, loadSigner } from '../admission/signer.ts';
import type { Invocation } from '../commands/command.ts';
import { textFlag } from '../commands/flags.ts';
import { storeFlags } from '../commands/store-flags.ts';
import { connect } from '../running/connect.ts';
import { needsDevAdmission } from './dev-admission.ts';

export { fullName } from './address.ts';
export { logTo } from './log-output.ts';
export { machineOf, stateLines, timeText } from './values.ts';

export interface AgentSession {
  readonly kernel: Kernel;
  readonly keyId: string;
  /** Judged against the keyrings of the moment. Throws `Refused` once the key is revoked. */
  readonly caller: () => Authenticated;
  readonly close: () => Promise<void>;
}

const MAKE_ONE = 'A person makes one with `poly keys add NAME --agent`.';

const notAnAgent = (name: string): string =>
  `${name} is a person's key, and whatever called these tools would act as that person. Give \`--key\` an agent's key. ${MAKE_ONE}`;

async function admitToTryOut(invocation: Invocation): Promise<void> {
  const { runAdmit } = await import('../commands/admission.ts');
  const admission = await runAdmit({ ...invocation, options: { dev: true }, color: false });
  if (admission.exitCode !== 0) throw new Failure(`The program was not admitted.\n${admission.text()}`);
}

export async function openAgentSession(invocation: Invocation, log: Log): Promise<AgentSession> {
  const root = projectFolder(invocation.operands[0] ?? '.', invocation.cwd);
  const flags = { ...storeFlags(invocation), environment: textFlag(invocation, 'environment') };
  const { dev } = flags;
  const key = textFlag(invocation, 'key') ?? process.env.POLY_KEY;
  if (!key) throw new UsageError(`Name the agent's key with \`--key NAME\`. ${MAKE_ONE}`);
  // While it is still locked, so that no person's passphrase is asked for or used.
  const file = findKey(root, { dev, key });
  if (file.kind !== 'agent') throw new Failure(notAnAgent(file.name));
  const signer = await loadSigner(root, { dev, key });
  if (dev && (await needsDevAdmission(root))) await admitToTryOut(invocation);

  const { keyrings } = openProject(root, { dev, forStore: true });
  function caller(): Authenticated {
    const judged = identifySigner(signer, keyrings());
    if ('refused' in judged) throw new Refused('unauthenticated', judged.refused);
    if (judged.kind !== 'agent') throw new Refused('unauthenticated', notAnAgent(judged.name));
    return judged;
  }
  try {
    caller();
  } catch (error) {
    throw error instanceof Refused ? new Failure(error.message) : error;
  }
  const { kernel, close } = await connect(root, {
    ...flags,
    onEvent(event) {
      const entry = entryOfEvent(event);
      if (entry) log(entry);
    },
    onNotice: (notice) => log(entryOfNotice(notice)),
  });
  return { kernel, keyId: signer.id, caller, close };
}
