// From what became of each mutant to shares and verdicts.
import { type Checked, showCount } from '@poly-lang/core';
import type { GradedFile, GradedProperty, Mutant, Share } from './result.ts';

const having = (mutants: readonly Mutant[], status: Mutant['status']): Mutant[] =>
  mutants.filter((mutant) => mutant.status === status);

export function shareOf(mutants: readonly Mutant[]): Share {
  const [caught, counted] = [having(mutants, 'caught').length, mutants.length - having(mutants, 'same').length];
  return { caught, counted, score: counted > 0 ? Math.floor((1000 * caught) / counted) / 10 : null };
}

function shortfall(
  mutants: readonly Mutant[],
  hasProperty: boolean,
  min: number,
): Pick<GradedFile, 'verdict' | 'reason'> | null {
  const { caught, counted } = shareOf(mutants);
  const [unknown, strayed] = [having(mutants, 'unknown'), having(mutants, 'strayed')];
  const weak = (reason: string) => ({ verdict: 'UNDERPOWERED', reason }) as const;
  const open = (reason: string) => ({ verdict: 'INCONCLUSIVE', reason }) as const;
  if (unknown.length > 0)
    return open(`${showCount(unknown.length, 'mutant')} could not be judged: ${unknown[0].reason}`);
  if (!hasProperty) return weak('it has no property. State what must always hold, as with an `invariant`');
  if (counted === 0)
    return weak(
      'no mutant behaves differently, so there is nothing to catch. If its machines are in other files, name those too',
    );
  if (100 * (caught + strayed.length) < min * counted)
    return weak(`less than ${min}% is caught. Add a property that a survivor's run breaks`);
  if (100 * caught < min * counted)
    return open(`less than ${min}% is caught within its bounds. Widen those that its mutants leave, or add a property`);
  if (min > 0 && !mutants.some(({ caughtBy }) => caughtBy.some(({ property }) => property !== null)))
    return weak('its properties catch nothing; only the built-in checks do');
  return null;
}

export function gradeFile(file: string, mutants: readonly Mutant[], hasProperty: boolean, min: number): GradedFile {
  return { file, verdict: 'CLEAN', ...shareOf(mutants), ...shortfall(mutants, hasProperty, min) };
}

export function gradeProperties(checked: readonly Checked[], mutants: readonly Mutant[]): GradedProperty[] {
  return checked.flatMap(({ name: machine, file, properties }) =>
    properties.map(({ name }) => {
      const isOwn = (each: Mutant['caughtBy'][number]): boolean =>
        each.property === name && each.machine === machine && each.file === file;
      const caught = mutants.filter(({ caughtBy }) => caughtBy.some(isOwn));
      const caughtAlone = caught.filter(({ caughtBy }) => caughtBy.every(isOwn)).length;
      return { machine, file, name, caught: caught.length, caughtAlone };
    }),
  );
}
