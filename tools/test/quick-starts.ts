// Extra certificates more than double the start of each Node that a test runs. Only the suites that fetch need them.
import { relative } from 'node:path';
import { expect } from 'vitest';

const FETCHES = /^(tools\/test\/|test\/(audit\/|vendor|pins)|packages\/poly-(pins|audit)\/)/;

const path = relative('.', expect.getState().testPath);
const fetchesInSoak = process.env.POLY_SOAK && path === 'test/docs/pages.test.ts';

if (!FETCHES.test(path) && !fetchesInSoak) delete process.env.NODE_EXTRA_CA_CERTS;
