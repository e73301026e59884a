import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { remove, writeFile } from '../../files.ts';
import { attempt } from './processes.ts';
import { ROOT, temporaryFolder } from './workshop.ts';

const cwd = temporaryFolder();
afterAll(() => remove(cwd));

symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
writeFile(
  join(cwd, 'absent.test.ts'),
  `import { describeWith } from ${JSON.stringify(join(ROOT, 'tools/test/outside-programs.ts'))};
  describeWith(['no-such-program'], 'a suite', () => { throw new Error('The suite ran.'); });`,
);

it.each([
  ['skipped by name', '', 0, 'SKIPPED: "a suite" needs no-such-program on PATH'],
  ['a failure under CI', 'true', 1, '"a suite" needs no-such-program on PATH, and under CI no suite may be skipped'],
])('a suite whose program is missing is %s', async (_, CI, status, message) => {
  const result = await attempt(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'], {
    cwd,
    env: { CI },
  });
  expect(result).toMatchObject({ status, output: expect.stringContaining(message) });
});
