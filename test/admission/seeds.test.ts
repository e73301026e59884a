import { readdirSync, readFileSync } from 'node:fs';
import { admit } from '@poly-lang/api';
import { expect, it } from 'vitest';
import { openProject } from '../../packages/poly-api/src/admission/open.ts';
import { folderWith } from '../cli.ts';
import { withOwnConfiguration } from './projects.ts';

withOwnConfiguration();

it.each(readdirSync('seeds'))('the seed %s is admitted with `dev`, and opens', async (seed) => {
  const root = folderWith({ [`${seed}.poly`]: readFileSync(`seeds/${seed}/${seed}.poly`) });
  const result = await admit(root, { dev: true, threads: 1 });
  expect(result).toMatchObject({ verdict: 'CLEAN', admitted: true, signedBy: 'dev', objections: [] });
  const { digest, manifest } = openProject(root, { dev: true }).build;
  expect(digest).toBe(result.digest);
  const planned = [...manifest.machines, ...manifest.configurations];
  expect(planned.map(({ name }) => name)).toEqual(result.checked.map(({ name }) => name));
  expect(readdirSync(process.env.XDG_CONFIG_HOME)).toEqual([]);
});
