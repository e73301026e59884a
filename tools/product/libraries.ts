import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';
import { byBytes, readJson } from '../files.ts';

const LICENSE_FILE = /^(licen[sc]e|copying|notice|third[-_]party)/i;

/** The folders of the npm packages whose code is in a bundle. */
export function bundledFolders({ outputs }: Metafile): string[] {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort(byBytes);
}

export function licenseSection(title: string, texts: readonly string[]): string {
  const rule = '='.repeat(78);
  const body =
    texts.map((text) => text.trim()).join('\n\n') || 'The package names this licence and holds no text of it.';
  return `${rule}\n${title}\n${rule}\n\n${body}\n\n`;
}

/** An installed npm package's licence, in its own words. */
export function licenseOfLibrary(folder: string): string {
  const { name, version, license } = readJson<{ name: string; version: string; license?: string }>(
    join(folder, 'package.json'),
  );
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENSE_FILE.test(entry.name))
    .map((entry) => entry.name)
    .sort(byBytes)
    .map((file) => readFileSync(join(folder, file), 'utf8'));
  return licenseSection(`${name} ${version} (${license ?? 'no licence named'})`, texts);
}
