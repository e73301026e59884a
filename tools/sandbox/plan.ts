import { readJson } from '../files.ts';

/** What the Nix expression passed to this step, and the store path that the step has to make. */
export function readPlan<Plan>(): Plan & { readonly out: string } {
  const { out, planPath } = process.env;
  if (!out || !planPath) throw new Error('This is a step of the Nix build. Run: npm run nix');
  return { ...readJson<Plan>(planPath), out };
}

/** Where the npm package lies in the `poly` output. */
export const INSTALLED_AT = 'lib/node_modules/@poly-lang/poly';
