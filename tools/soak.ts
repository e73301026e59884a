// The long run: every trial in full, the whole suite again in Nix's sandbox, and a release with its rebuild in an empty store.
import { attempt } from './programs.ts';

const STAGES = [
  ['test', '--', ...process.argv.slice(2)],
  ['run', 'nix', '--', 'flake', 'check', '--print-build-logs'],
  ['run', 'release'],
  ['run', 'release', '--', '--verify'],
];

// A failure does not stop the later stages, so that one long run reports all that is wrong.
const failed = STAGES.filter((args) => !attempt('npm', args, { env: { POLY_SOAK: '1' }, show: true }).ok);
if (failed.length > 0)
  throw new Error(`The soak failed in: ${failed.map((args) => `npm ${args.join(' ')}`).join('; ')}`);
console.log('The soak passed.');
