// Moves a pin to a new version and shows the difference. docs/vendoring.md describes it.
import { didYouMean } from '@poly-lang/core';
import { PACKAGE_NAME, pinStdlib, pinsOf, STDLIB, splitSpec } from '@poly-lang/pins/moving';
import { lockfileNow, movePackages } from './pin/packages.ts';
import { moveToolchain, toolchainNames } from './pin/toolchain.ts';
import { pinToolchain } from './toolchain/download.ts';

const USAGE = `Usage: node tools/run.js pin NAME@VERSION...   an npm package, an engine's package, or one of the toolchain
       node tools/run.js pin stdlib            after editing ${STDLIB}`;

async function move(words: readonly string[]): Promise<string> {
  if (words.join() === '--help') return USAGE;
  if (words.join() === 'stdlib') {
    const { before, after } = pinStdlib('.');
    return before === after ? `${STDLIB} is pinned already.` : `${STDLIB}\n  was ${before}\n  now ${after}`;
  }
  const targets = words.map(splitSpec);
  const wellFormed = targets.every(({ name, version }) => PACKAGE_NAME.test(name) && /^\d[\w.+-]*$/.test(version));
  if (targets.length === 0 || !wellFormed) throw new Error(USAGE);

  const inLockfile = pinsOf(lockfileNow()).map(({ name }) => name);
  const inToolchain = toolchainNames();
  const unknown = targets.find(({ name }) => !inLockfile.includes(name) && !inToolchain.includes(name));
  if (unknown) {
    const advice = didYouMean(unknown.name, [...inLockfile, ...inToolchain]);
    throw new Error(`Nothing pins ${unknown.name}; ${advice ?? 'add a new package with `npm install --save-exact`.'}`);
  }
  if (targets.every(({ name }) => inLockfile.includes(name))) return movePackages(targets);
  if (targets.every(({ name }) => inToolchain.includes(name))) return moveToolchain(targets, pinToolchain);
  throw new Error("Move npm's packages and the toolchain's in two separate runs.");
}

console.log(await move(process.argv.slice(2)));
