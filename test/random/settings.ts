export const SEED = Number(process.env.POLY_SEED ?? 20_240_611);
if (!Number.isSafeInteger(SEED)) throw new Error('POLY_SEED must be an integer.');

const SCALE = process.env.POLY_SOAK === '1' ? 20 : 1;

/** The longest test takes a minute by itself, and several times that beside the other suites. */
export const TIMEOUT_MS = 300_000 * SCALE;

/** The parameters of `fc.assert` for a test that has `cases` cases in a normal run. */
export const trials = (cases) => ({ seed: SEED, numRuns: cases * SCALE });
