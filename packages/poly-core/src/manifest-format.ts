import type { Manifest } from './manifest.ts';

/** The newest that this Poly reads. */
export const MANIFEST_FORMAT = 2;

/** The least that holds all that it says. An older Poly then refuses a build, and never runs it without its limits. */
export function formatOf({ machines, budgets, policies, webhook }: Omit<Manifest, 'format'>): Manifest['format'] {
  const effects = machines.flatMap((machine) => machine.effects);
  const isDescribed = effects.some(({ performer }) => performer.kind === 'http' && performer.request);
  return budgets || policies || webhook || isDescribed || effects.some(({ limits }) => limits) ? 2 : 1;
}
