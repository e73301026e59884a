// Gives the check the very function, and the very engine, with which the runtime asks a policy.
import type { Input } from '@poly-lang/check';
import { type Opener, pairPolicies } from '@poly-lang/check/policy';
import { openPolicy } from '@poly-lang/gate/policy';
import { loadEngine } from '@poly-lang/pins/engine';

let opener: Opener | undefined;

export async function loadOpener(): Promise<Opener> {
  if (opener) return opener;
  const cedar = await loadEngine('cedar');
  opener = ({ plan, text }) => openPolicy(cedar, { ...plan, source: '', cedar: '' }, text);
  return opener;
}

export const pair = (inputs: readonly Input[]): Input[] => pairPolicies(inputs, { loadOpener });
