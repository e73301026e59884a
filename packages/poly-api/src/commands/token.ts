import { Failure, showDuration, UsageError } from '@poly-lang/core';
import { identifySigner, signToken, TOKEN_LIFE_MS_MAX } from '@poly-lang/trust/tokens';
import { openTrust } from '../admission/open.ts';
import { projectFolder } from '../admission/places.ts';
import { loadSigner } from '../admission/signer.ts';
import type { Runner } from './command.ts';
import { millisecondsFlag, textFlag } from './flags.ts';

const LIFE_MS = 15 * 60_000;

export const run: Runner = async (invocation) => {
  const lifeMs = millisecondsFlag(invocation, 'ttl') ?? LIFE_MS;
  if (lifeMs > TOKEN_LIFE_MS_MAX)
    throw new UsageError(`A token lasts at most ${showDuration(TOKEN_LIFE_MS_MAX)}. Give a shorter \`--ttl\`.`);
  const dev = invocation.options.dev === true;
  const root = projectFolder(invocation.operands[0] ?? '.', invocation.cwd);
  const { project, keyrings } = openTrust(root, { dev });
  const signer = await loadSigner(root, { dev, key: textFlag(invocation, 'key') });
  // The server judges it. A caller's computer may have no keyrings, or old ones, but a revocation is for good.
  const judged = identifySigner(signer, keyrings());
  if ('refused' in judged && keyrings().find(signer.id)) throw new Failure(judged.refused);
  const expiresAt = Math.ceil((Date.now() + lifeMs) / 1000) * 1000;
  const token = await signToken(signer, project, expiresAt);
  return { exitCode: 0, json: { token, name: signer.name, expiresAt }, text: () => token };
};
