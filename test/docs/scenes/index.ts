import { CHECKING } from './checking.ts';
import { CHECKOUT } from './checkout.ts';
import { PEOPLE } from './people.ts';
import { PINNING } from './pinning.ts';
import { RUNNING } from './running.ts';
import { SEEDS } from './seeds.ts';
import { SERVICES } from './services.ts';

/** By page: the programs that it `needs`, its `setUp`, a `play` that goes through it, and whether it `isLong`. */
export const SCENES = { ...CHECKING, ...CHECKOUT, ...PEOPLE, ...PINNING, ...RUNNING, ...SEEDS, ...SERVICES };
