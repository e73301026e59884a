// Runs one script of package.json for `nix flake check`, with neither npm nor a shell.
import { join, resolve } from 'node:path';
import { copy, readJson, writeFile } from '../files.ts';
import { attempt } from '../programs.ts';
import { copyPatched, type ToolchainPlan } from './patch.ts';
import { readPlan } from './plan.ts';

interface Plan extends ToolchainPlan {
  readonly script: string;
  readonly tarballs: Readonly<Record<string, { readonly integrity: string; readonly path: string }>>;
}

const plan = readPlan<Plan>();
const { scripts } = readJson<{ scripts: Record<string, string> }>('package.json');
const env = { BIOME_BINARY: resolve('../biome'), npm_config_cache: resolve('../npm-cache'), NO_COLOR: '1' };

/** The engines are copied from npm's cache, which files a tarball under its hash. */
function fillNpmCache(): void {
  for (const { integrity, path } of Object.values(plan.tarballs)) {
    const hex = Buffer.from(integrity.replace('sha512-', ''), 'base64').toString('hex');
    copy(
      path,
      join(env.npm_config_cache, '_cacache/content-v2/sha512', hex.slice(0, 2), hex.slice(2, 4), hex.slice(4)),
    );
  }
}

/** A script is commands joined by `&&`, each of plain words. */
function runScript(name: string): void {
  for (const command of scripts[name].split(' && ')) {
    const [program, ...args] = command.split(' ');
    if (program === 'npm') {
      runScript(args[1]);
      continue;
    }
    // Through a pipe: Nix gives a step a terminal, where vitest would redraw its progress into the log.
    const entry = program === 'node' ? [] : [`node_modules/.bin/${program}`];
    const { ok, stdout, stderr } = attempt('node', [...entry, ...args], { env });
    process.stderr.write(stdout + stderr);
    if (!ok) throw new Error(`\`${command}\` failed; the reason is above.`);
  }
}

copyPatched(plan, `node_modules/@biomejs/cli-linux-${process.arch}/biome`, env.BIOME_BINARY);
fillNpmCache();
runScript(plan.script);
writeFile(plan.out, '');
