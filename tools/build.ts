// Makes the checkout runnable and packable: the engines' copies, dist/, and the record of pins. It uses no network.
import { existsSync } from 'node:fs';
import { syncVendor, writeReleaseRecord } from '@poly-lang/pins';
import { buildDist } from './product/dist.ts';

/** What `npm run nix` fetched also serves where npm's cache is empty. */
const FETCHED = '.nix/inputs/npm';

await syncVendor('.', { from: existsSync(FETCHED) ? [FETCHED] : [] });
await buildDist();
writeReleaseRecord('.');
