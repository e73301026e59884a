import { buildDist } from './product/dist.ts';

await buildDist();
