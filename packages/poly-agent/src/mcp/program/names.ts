// A tool's name holds only what every host takes: up to 64 ASCII letters, digits, `_` and `-`.
import { sha256 } from '@poly-lang/trust';

const [LENGTH_MAX, HASH_LENGTH] = [64, 8];

const short = (full: string): string => full.split('.').slice(-2).join('_');
const long = (full: string): string => full.replaceAll('.', '_');

/** Of `module.Machine.Action`, among all such: `Machine_Action` where that is clear. It always has a `_`. */
export function toolName(full: string, all: readonly string[]): string {
  const isFit = (name: string): boolean =>
    /^\w+$/.test(name) &&
    name.length <= LENGTH_MAX &&
    all.every((other) => other === full || (short(other) !== name && long(other) !== name));
  const stem = short(full)
    .replace(/\W/g, '')
    .slice(0, LENGTH_MAX - HASH_LENGTH - 2);
  return [short(full), long(full)].find(isFit) ?? `${stem}_-${sha256(full).slice(0, HASH_LENGTH)}`;
}
