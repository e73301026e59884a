import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { Version } from '@cyclonedx/cyclonedx-library/Spec';
import { JsonStrictValidator } from '@cyclonedx/cyclonedx-library/Validation';
import { beforeAll, expect, it } from 'vitest';
import { checksumsOf, filesUnder, readJson, sha256, writeFile } from '../../../files.ts';
import { SYSTEM } from '../../../nix/flake.ts';
import { attempt, succeed } from '../processes.ts';
import { ROOT, withChangedByte } from '../workshop.ts';

const { version } = readJson(join(ROOT, 'package.json'));
export const TARBALL = `poly-lang-poly-${version}.tgz`;
export const ARCHIVE = `poly-${version}-${SYSTEM}.tar.gz`;
const WHEEL = `poly_lang-${version}-py3-none-any.whl`;
const SBOM = `poly-${version}.cdx.json`;
const PROVENANCE = `poly-${version}.intoto.json`;
const LICENSES = 'THIRD-PARTY-LICENSES.txt';

const toolchain = () => readJson(join(ROOT, 'pins/toolchain.json')).systems[SYSTEM].packages;
const enginePackages = () =>
  readdirSync(join(ROOT, 'vendor'))
    .map((engine) => join(ROOT, 'vendor', engine, 'engine.json'))
    .filter((record) => existsSync(record))
    .flatMap((record) => readJson(record).packages);
const hexOf = (integrity) => Buffer.from(integrity.replace('sha512-', ''), 'base64').toString('hex');

export function releaseFiles(shop) {
  const inRelease = (name = '') => join(shop.clone, 'release', name);
  const unpacked = (path = '') => join(shop.folder, 'unpacked here', path);
  const inArchive = (path) => unpacked(join(ARCHIVE.replace('.tar.gz', ''), path));

  beforeAll(async () => {
    await shop.npmRun('release');
    mkdirSync(unpacked());
    for (const name of [TARBALL, ARCHIVE]) await succeed('tar', ['-xzf', inRelease(name)], { cwd: unpacked() });
  });

  it('is what `nix build .#release` made, and nothing else', async () => {
    expect(filesUnder(inRelease()).sort()).toEqual(
      [TARBALL, ARCHIVE, WHEEL, SBOM, PROVENANCE, LICENSES, 'SHA256SUMS'].sort(),
    );
    expect(checksumsOf(inRelease())).toBe(checksumsOf(await shop.built('release')));
  });

  it('has a checksum for every other file', async () => {
    const { stdout } = await succeed('sha256sum', ['--check', '--strict', 'SHA256SUMS'], { cwd: inRelease() });
    expect(stdout.trim().split('\n')).toHaveLength(6);
  });

  it('has an npm tarball with no scripts and no dependencies', () => {
    const fields = Object.keys(readJson(unpacked('package/package.json')));
    expect(fields).toContain('bin');
    expect(fields.filter((field) => /scripts|dependencies|workspaces/i.test(field))).toEqual([]);
    // npm would make up an install script for this one.
    expect(existsSync(unpacked('package/binding.gyp'))).toBe(false);
  });

  it('names no store path and no folder of the build', () => {
    const telltale = (path) => /\/nix\/store\/\w{32}|\/build\/poly/.test(readFileSync(unpacked(path), 'latin1'));
    expect(filesUnder(unpacked()).filter(telltale)).toEqual([]);
  });

  it('has an archive that runs with no Node and no library of the host', async () => {
    const spy = join(shop.folder, 'spy.cjs');
    writeFile(
      spy,
      "process.on('exit', () => console.error(JSON.stringify(process.report.getReport().sharedObjects)));",
    );
    const env = { PATH: '/nowhere', NODE_OPTIONS: `--require ${spy}` };
    const { stdout, stderr } = await succeed(inArchive('bin/poly'), ['check', inArchive('seeds/refund')], { env });
    expect(stdout).toContain('CLEAN');
    const libraries = JSON.parse(stderr)
      .filter((path) => path.includes('/'))
      .map(normalize);
    expect(libraries).toContain(inArchive('runtime/lib/libc.so.6'));
    expect(libraries.filter((path) => !path.startsWith(inArchive('runtime/')))).toEqual([]);
  });

  it('has an archive that starts its miners with its own Node', async () => {
    const log = join(shop.folder, 'log.jsonl');
    const events = Array.from({ length: 400 }, (_, at) => ({
      case: at >> 1,
      activity: at % 2 ? 'pay' : 'ask',
      time: `2026-01-0${1 + (at % 2)}`,
    }));
    writeFile(log, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    const args = ['mine', log, '--out', join(shop.folder, 'mined'), '--json'];
    const { verdict, launches } = JSON.parse(
      (await succeed(inArchive('bin/poly'), args, { env: { PATH: '/nowhere' } })).stdout,
    );
    expect([verdict, ...launches.map(({ argv }) => argv.at(-2))]).toEqual([
      'CLEAN',
      ...Array(2).fill(inArchive('runtime/bin/node')),
    ]);
  });

  it('has an archive that verifies itself, its Node too, when started through a link', async () => {
    const link = join(shop.folder, 'poly-link');
    symlinkSync(inArchive('bin/poly'), link);
    expect((await succeed(link, ['pins', 'verify'])).stdout).toContain('CLEAN');
    const { status, stdout } = await withChangedByte(inArchive('runtime/licenses/nodejs/LICENSE'), () =>
      attempt(link, ['pins', 'verify']),
    );
    expect(status).toBe(1);
    expect(stdout).toContain('runtime/licenses/nodejs/LICENSE');
  });

  it('has an SBOM that passes the CycloneDX schema', async () => {
    const validator = new JsonStrictValidator(Version.v1dot6);
    const text = readFileSync(inRelease(SBOM), 'utf8');
    expect(await validator.validate(text)).toBeNull();
    expect(await validator.validate(text.replace('"required"', '"needed"'))).not.toBeNull();
  });

  it('lists every engine, bundled library and toolchain package in the SBOM, by hash', () => {
    const listed = readJson(inRelease(SBOM)).components.map(({ name, version, scope, hashes }) =>
      [name, version, scope, hashes[0].content].join(' '),
    );
    const tar = { name: 'tar', ...readJson(join(ROOT, 'package-lock.json')).packages['node_modules/tar'] };
    expect(enginePackages().map(({ name }) => name)).toContain('@cedar-policy/cedar-wasm');
    for (const { name, version, integrity } of [...enginePackages(), tar]) {
      expect(listed).toContain(`${name} ${version} required ${hexOf(integrity)}`);
    }
    for (const { name, version, shipped, sha256 } of toolchain()) {
      expect(listed).toContain(`${name} ${version} ${shipped ? 'optional' : 'excluded'} ${sha256}`);
    }
  });

  it('has the licence of all that the SBOM says is shipped', () => {
    const text = readFileSync(inRelease(LICENSES), 'utf8');
    const shipped = readJson(inRelease(SBOM)).components.filter(({ scope }) => scope !== 'excluded');
    for (const { name, version } of shipped) expect(text).toContain(`\n${name} ${version} (`);
    expect(text).toContain(readFileSync(join(ROOT, 'node_modules/ssri/LICENSE.md'), 'utf8').trim());
    expect(text).toContain('GNU LESSER GENERAL PUBLIC LICENSE');
    expect(text).toMatch(/GNU GENERAL PUBLIC LICENSE\s+Version 3/);
    // Cedar's tarball has no licence file.
    expect(readFileSync(unpacked(`package/dist/${LICENSES}`), 'utf8')).toMatch(/Apache License\s+Version 2.0/);
  });

  it('has provenance that binds the files to the source and the inputs, with no time or host', async () => {
    const text = readFileSync(inRelease(PROVENANCE), 'utf8');
    const { _type, predicateType, subject, predicate } = JSON.parse(text);
    expect([_type, predicateType]).toEqual(['https://in-toto.io/Statement/v1', 'https://slsa.dev/provenance/v1']);
    const digestOf = (name) => ({ name, digest: { sha256: sha256(readFileSync(inRelease(name))) } });
    expect(subject).toEqual([TARBALL, ARCHIVE, WHEEL, SBOM, LICENSES].sort().map(digestOf));

    const [source, ...inputs] = predicate.buildDefinition.resolvedDependencies;
    const { stdout } = await succeed('sh', ['-c', 'git ls-files -z | xargs -0 sha256sum | sha256sum'], {
      cwd: shop.clone,
    });
    expect(source.digest.dirHash).toBe(stdout.slice(0, 64));
    expect(inputs).toHaveLength(filesUnder(join(shop.exported, 'npm')).length + toolchain().length);

    expect(text).not.toMatch(/\d{4}-\d\d-\d\d|startedOn|finishedOn|invocationId/);
    expect(predicate.runDetails).toEqual({ builder: { id: 'urn:poly:builder:nix' } });
  });
}
