// The Nix build and the release, for real. Fetching is slow, so the suites share one clone and one store.
import { afterAll, beforeAll, describe, vi } from 'vitest';
import { remove } from '../../files.ts';
import { describeWith } from '../outside-programs.ts';
import { changedInputs } from './suites/changed-inputs.ts';
import { flakeInput } from './suites/flake-input.ts';
import { flakeOutputs } from './suites/flake-outputs.ts';
import { freshClone } from './suites/fresh-clone.ts';
import { installs } from './suites/installs.ts';
import { packages } from './suites/packages.ts';
import { programs } from './suites/programs.ts';
import { rebuilds } from './suites/rebuilds.ts';
import { releaseFiles } from './suites/release-files.ts';
import { sandbox } from './suites/sandbox.ts';
import { openWorkshop } from './workshop.ts';

const BUILD_TIMEOUT_MS = 15 * 60_000;
vi.setConfig({ testTimeout: BUILD_TIMEOUT_MS, hookTimeout: BUILD_TIMEOUT_MS });

describeWith(['nix', 'micromamba', 'git', 'npm', 'unshare'], 'the Nix build and the release', () => {
  const shop = {};

  beforeAll(async () => {
    Object.assign(shop, await openWorkshop());
    shop.beforeFetching = await shop.nixRefusal('build');
    await shop.npmRun('nix', '--export', shop.exported);
  });
  afterAll(() => shop.folder && remove(shop.folder));

  describe('a fresh clone', () => freshClone(shop));
  describe('the sandbox', () => sandbox(shop));
  describe('each package', () => packages(shop));
  describe('a changed byte', () => changedInputs(shop));
  describe('the flake', () => flakeOutputs(shop));
  describe('the release', () => releaseFiles(shop));
  describe('installed in another project', () => installs(shop));
  describe('a rebuild', () => rebuilds(shop));
  describe("a user's program", () => programs(shop));
  describe("as another flake's input", () => flakeInput(shop));
});
