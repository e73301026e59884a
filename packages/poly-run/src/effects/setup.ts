// What would make every attempt fail is found at load, and not by the first refund.
import { didYouMean, Failure, type Manifest, printable } from '@poly-lang/core';
import { credentialsOf, readCredential } from './secrets.ts';
import { isMapped } from './targets.ts';

export interface Setup {
  /** The project's folder, from which the path of a credential's file starts. */
  readonly root: string;
  /** A name in the manifest. Without one, URLs are used as they are written. */
  readonly environment?: string | undefined;
}

/** Throws `Failure` for one that is unknown or half written. */
export function checkEnvironment(manifest: Manifest, environment: string | undefined): void {
  const names = manifest.environments.map(({ name }) => name);
  if (environment !== undefined && !names.includes(environment)) {
    const fix =
      names.length === 0
        ? 'add it under `environments` and admit the program again, or name none.'
        : (didYouMean(String(environment), names) ?? `use one of: ${names.join(', ')}.`);
    throw new Failure(printable(`poly.json has no environment ${JSON.stringify(environment)}; ${fix}`));
  }
  const effects = manifest.machines.flatMap((machine) => machine.effects);
  // Half a staging environment would reach production.
  const { targets: moves = [] } = manifest.environments.find(({ name }) => name === environment) ?? {};
  const reached = [...effects.flatMap(({ targets }) => targets), ...(manifest.webhook ? [manifest.webhook] : [])];
  const left = reached.find(({ url }) => moves.length > 0 && !isMapped(moves, url));
  if (left) {
    throw new Failure(
      printable(
        `The environment ${JSON.stringify(environment)} maps some targets and not ${left.url}. Map that too, to itself if it is meant to be reached, and admit the program again.`,
      ),
    );
  }
}

/** As `checkEnvironment`, and for each secret that an effect needs and that cannot be read. */
export function checkSetup(manifest: Manifest, { root, environment }: Setup): void {
  checkEnvironment(manifest, environment);
  const effects = manifest.machines.flatMap((machine) => machine.effects);
  const needed = new Set(effects.flatMap(({ performer }) => credentialsOf(manifest, performer)));
  for (const plan of manifest.credentials) if (plan.name === manifest.webhook?.credential) needed.add(plan);
  const lacks = [...needed].map((plan) => readCredential(plan, root)).filter((read) => typeof read === 'string');
  if (lacks.length > 0) {
    const lines = lacks.map((lack) => printable(`T${lack.slice(1)}.`));
    throw new Failure([...lines, 'Put each secret in its place, and start again.'].join('\n'));
  }
}
