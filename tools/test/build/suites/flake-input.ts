import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { checksumsOf, filesUnder, readJson, writeFile } from '../../../files.ts';
import { SYSTEM } from '../../../nix/flake.ts';
import { storeIn } from '../../../nix/store.ts';
import { INSTALLED_AT } from '../../../sandbox/plan.ts';
import { underThisNode } from '../bytecode.ts';
import { refusal, succeed } from '../processes.ts';
import { ROOT, withServer } from '../workshop.ts';

/** The caller's Node is the one that runs the tests. The sandbox is opened to it and its libraries. */
const NODE_PREFIX = dirname(dirname(process.execPath));
const HOST_PATHS = [...new Set([NODE_PREFIX, '/usr', '/lib', '/lib64'])].filter((path) => existsSync(path));

const callerFlake = (clone, url) => `{
  inputs.poly.url = "git+file://${clone}";
  outputs = { self, poly }:
    let
      nodeOn = system: { outPath = "${NODE_PREFIX}"; inherit system; };
      overlaid = config: let pkgs = { nodejs = nodeOn "${SYSTEM}"; inherit config; }; in poly.overlays.default pkgs pkgs;
    in {
      direct = poly.lib.mkPoly { nodejs = nodeOn "${SYSTEM}"; npmRegistry = "${url}/"; };
      mac = poly.lib.mkPoly { nodejs = nodeOn "aarch64-darwin"; npmRegistry = "${url}"; };
      overlay = (overlaid { npmRegistry = "${url}"; }).poly-lang;
      unconfigured = (overlaid { }).poly-lang;
    };
}`;

export function flakeInput(shop) {
  function callerAt(name, url) {
    const cwd = join(shop.folder, name, 'flake');
    const store = storeIn(join(shop.folder, name, 'store'));
    writeFile(join(cwd, 'flake.nix'), callerFlake(shop.clone, url));
    const NIX_CONFIG = `${store.env.NIX_CONFIG}\nsandbox-paths = ${HOST_PATHS.join(' ')}`;
    return { store: store.folder, options: { cwd, env: { NIX_CONFIG, no_proxy: '127.0.0.1' } } };
  }

  /** A registry keeps `@scope/name` at /@scope/name/-/name-VERSION.tgz. */
  function registry(url) {
    const [, scope, file] = /^\/(?:@([^/]+)\/)?[^/]+\/-\/([^/]+)$/.exec(url) ?? [];
    const path = join(shop.exported, 'npm', scope ? `${scope}-${file}` : `${file}`);
    return existsSync(path) ? readFileSync(path) : undefined;
  }

  it("builds the same package with the caller's Node and registry, directly and by the overlay", async () => {
    const requests = await withServer(registry, async (url) => {
      const { store, options } = callerAt('caller', url);
      const build = async (output) =>
        JSON.parse((await succeed('nix', ['build', '--no-link', '--json', `.#${output}`], options)).stdout)[0].outputs
          .out;
      const out = await build('direct');
      expect(await build('overlay')).toBe(out);
      expect(readFileSync(join(store, out, 'bin/poly'), 'utf8').split('\n')[0]).toBe(`#!${NODE_PREFIX}/bin/node`);
      const pinned = join(await shop.built('poly'), INSTALLED_AT);
      expect(checksumsOf(join(store, out, INSTALLED_AT))).toBe(
        underThisNode(checksumsOf(pinned), join(pinned, 'dist')),
      );

      const { stdout } = await succeed('nix', ['run', '.#direct', '--', 'check', join(ROOT, 'seeds/refund')], options);
      expect(stdout).toContain('CLEAN');
    });
    expect(new Set(requests).size).toBe(filesUnder(join(shop.exported, 'npm')).length);
  });

  it('refuses a registry that serves other bytes', async () => {
    const lying = (url) => (url.startsWith('/tar/') ? Buffer.concat([registry(url), Buffer.of(0)]) : registry(url));
    await withServer(lying, async (url) => {
      const output = await refusal('nix', ['build', '--no-link', '.#direct'], callerAt('deceived', url).options);
      expect(output).toMatch(/hash mismatch in fixed-output derivation '\S+-tar-[\d.]+\.tgz\.drv'/);
    });
  });

  it("asks for a Mac's tarballs, by the lockfile's hashes", async () => {
    const { options } = callerAt('mac', 'http://127.0.0.1');
    const { stdout } = await succeed('nix', ['show-derivation', '--recursive', '.#mac'], options);
    const derivations = Object.values(JSON.parse(stdout));
    const downloads = Object.fromEntries(
      derivations.filter(({ env }) => env.url).map(({ env }) => [env.url, env.outputHash]),
    );
    const { version, integrity } = readJson(join(ROOT, 'package-lock.json')).packages[
      'node_modules/@esbuild/darwin-arm64'
    ];
    expect(downloads[`http://127.0.0.1/@esbuild/darwin-arm64/-/darwin-arm64-${version}.tgz`]).toBe(integrity);
    expect(Object.keys(downloads).filter((url) => /linux|win32|x64/.test(url))).toEqual([]);
    expect(new Set(derivations.map(({ system }) => system))).toEqual(new Set(['aarch64-darwin', 'builtin']));
  });

  it('says what the overlay needs', async () => {
    const output = await refusal('nix', ['build', '.#unconfigured'], callerAt('mac', 'http://127.0.0.1').options);
    expect(output).toContain("Poly's overlay needs config.npmRegistry");
  });
}
