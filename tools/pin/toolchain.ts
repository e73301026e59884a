import { writeFileSync } from 'node:fs';
import { fileChangeLines, fileChanges, type PackageId, specOf } from '@poly-lang/pins/moving';
import { jsonText, readJson } from '../files.ts';
import { run } from '../programs.ts';
import {
  type PackagePin,
  TOOLCHAIN_PINS,
  type Toolchain,
  type ToolchainChoice,
  type ToolchainPins,
} from '../toolchain/pin.ts';

export function toolchainNames(): string[] {
  const { systems } = readJson<ToolchainPins>(TOOLCHAIN_PINS);
  return Object.values(systems).flatMap(({ packages }) => packages.map(({ name }) => name));
}

function packageDifference(before: PackagePin, after: PackagePin): string[] {
  const pinsOf = ({ files, folders }: PackagePin): Parameters<typeof fileChanges>[0] =>
    Object.entries({ ...files, ...folders }).map(([path, sha256]) => ({ path, sha256, executable: false }));
  return [
    `${specOf(before)} (${before.build}) -> ${specOf(after)} (${after.build})`,
    ...(before.license === after.license ? [] : [`Licence: ${before.license} -> ${after.license}`]),
    ...fileChangeLines(fileChanges(pinsOf(before), pinsOf(after))),
  ];
}

function toolchainDifference(
  system: string,
  before: Toolchain,
  after: Toolchain,
  moved: readonly PackageId[],
): string[] {
  const paragraphs = before.packages.flatMap((old, at) => {
    const now = after.packages[at];
    if (old.sha256 === now.sha256) return [];
    // The whole toolchain was downloaded again. A package that changed unasked must not be pinned along the way.
    if (!moved.some(({ name }) => name === old.name)) {
      throw new Error(
        `${specOf(old)} was downloaded with another hash than its pin. Check the mirror. No pin was moved.`,
      );
    }
    return [packageDifference(old, now).join('\n')];
  });
  return paragraphs.length === 0 ? [] : [...paragraphs, `${system}\n  was ${before.narHash}\n  now ${after.narHash}`];
}

export function moveToolchain(
  targets: readonly PackageId[],
  pinToolchain: (choice: ToolchainChoice) => Toolchain,
): string {
  const pins = readJson<ToolchainPins>(TOOLCHAIN_PINS);
  const systems = { ...pins.systems };
  const paragraphs: string[] = [];
  for (const [system, before] of Object.entries(pins.systems)) {
    const moved = targets.filter(({ name, version }) =>
      before.packages.some((old) => old.name === name && old.version !== version),
    );
    if (moved.length === 0) continue;
    const packages = before.packages.map((old) => {
      const target = moved.find(({ name }) => name === old.name);
      return target ? { ...old, version: target.version, build: undefined } : old;
    });
    systems[system] = pinToolchain({ ...before, packages });
    paragraphs.push(...toolchainDifference(system, before, systems[system], moved));
  }
  if (paragraphs.length === 0) return `Pinned already: ${targets.map(specOf).join(', ')}`;
  writeFileSync(TOOLCHAIN_PINS, jsonText({ ...pins, systems }));
  run(process.execPath, ['node_modules/@biomejs/biome/bin/biome', 'format', '--write', TOOLCHAIN_PINS]);
  return [...paragraphs, `Run \`npm run release\`, then commit ${TOOLCHAIN_PINS}`].join('\n\n');
}
