// From a project's files to a build in memory. Each file is read once, and those bytes are both checked and bound.
import { join } from 'node:path';
import type { StandardLibrary } from '@poly-lang/check';
import { type CheckedSource, checkForBuild } from '@poly-lang/check/build';
import {
  type CheckResult,
  type Diagnostic,
  Failure,
  foldVerdicts,
  type Manifest,
  UsageError,
  verdictOf,
} from '@poly-lang/core';
import { loadModule } from '@poly-lang/lower';
import { decodeText } from '@poly-lang/pins/files';
import { parseSettings, type Settings } from '@poly-lang/project/settings';
import { runtimeActions } from '@poly-lang/run';
import { bindFiles, buildDigest, type CertificateBody, MANIFEST_PATH, type OncePerRule } from '@poly-lang/trust';
import { environmentFor } from '../environment.ts';
import { withIndex } from './build-folder.ts';
import { declaredEffects } from './declared.ts';
import { jsonText, readIfThere } from './disk.ts';
import { checkRecords, premisesOf } from './evidence.ts';
import { fileNameOf } from './file-name.ts';
import { type BuiltMachine, compiledPath, planManifest } from './manifest.ts';
import { SETTINGS_PATH, settingsBytes } from './places.ts';
import { builtPolicies } from './policies.ts';
import { refusalsOf } from './refusals.ts';
import type { BuildOptions } from './results.ts';
import { type ProjectSource, readProjectSources } from './sources.ts';

export interface Build extends Pick<CertificateBody, 'subject' | 'checked' | 'assumptions' | 'oncePer'> {
  readonly digest: string;
  readonly manifest: Manifest;
  /** What goes in `build/`, by its path from the project's root. */
  readonly outputs: ReadonlyMap<string, Uint8Array>;
}

export interface Compiled {
  readonly project: string;
  readonly sources: readonly ProjectSource[];
  readonly result: CheckResult;
  /** Null where something that cannot be accepted is in the way. */
  readonly build: Build | null;
}

/** An irreversible effect that may run twice is never admitted. */
const NEVER_ACCEPTED: readonly string[] = ['PL4003', 'PL4004', 'PL4005'];

export const canBeAccepted = ({ code }: Pick<Diagnostic, 'code'>): boolean =>
  verdictOf(code) === 'FINDINGS' && !NEVER_ACCEPTED.includes(code);

function readHandlers(root: string, { effects, providers }: Settings): Map<string, Buffer> {
  const paths = [...effects.values(), ...providers.values()].flatMap((each) =>
    each.kind === 'handler' ? each.source : [],
  );
  return new Map(
    [...new Set(paths)].map((path) => {
      const bytes = readIfThere(join(root, path));
      if (bytes) return [path, bytes];
      throw new Failure(`poly.json names the handler ${path}, and there is no such file. Write it, or mend the path.`);
    }),
  );
}

async function makeOutputs(
  settings: Settings,
  checked: readonly CheckedSource[],
  handlers: ReadonlyMap<string, Buffer>,
  library: StandardLibrary,
) {
  const texts = new Map<string, string>();
  const names = checked.flatMap((source) => source.machines.map(({ machine }) => machine.description.name));
  const machines: BuiltMachine[] = [];
  for (const { input, parsed, machines: lowered } of checked) {
    for (const { machine, source: text } of lowered) {
      const { description } = machine;
      const module = `build/machines/${fileNameOf(description.name, names)}.js`;
      const declared = declaredEffects(parsed, machine.name);
      texts.set(module, text);
      machines.push({
        description,
        declared,
        source: input.file,
        module,
        runtimeActions: runtimeActions(await loadModule(text)),
      });
    }
  }
  for (const { plan, text } of builtPolicies(checked)) texts.set(plan.cedar, text);
  for (const [path, bytes] of handlers) {
    const { compileHandler } = await import('./handlers.ts');
    texts.set(compiledPath(path), compileHandler(path, decodeText(bytes)));
  }
  const manifest = planManifest(settings, machines, checked);
  texts.set(MANIFEST_PATH, jsonText(manifest)).set('build/stdlib.json', jsonText({ format: 1, ...library }));
  return { manifest, outputs: withIndex(new Map([...texts].map(([path, text]) => [path, Buffer.from(text)]))) };
}

function oncePerOf(checked: readonly CheckedSource[]): OncePerRule[] {
  const effects = checked.flatMap(({ machines }) => machines.flatMap(({ machine }) => machine.description.effects));
  return [...new Map(effects.map(({ kind, oncePer }) => [kind, { kind, params: oncePer.toSorted() }])).values()];
}

/** For a build that is only tested, and never admitted. */
export interface Trial {
  readonly settingsFile: Buffer;
  readonly isTolerated: (diagnostic: Diagnostic) => boolean;
}

/** Writes nothing. Throws `Failure` if a file cannot be read, or `poly.json` is wrong. */
export async function compile(root: string, options: BuildOptions, trial?: Trial): Promise<Compiled> {
  if (['set', 'sample'].some((name) => Reflect.get(options, name) !== undefined))
    throw new UsageError('A build checks the whole program as it is written. `set` and `sample` are for `check`.');
  const settingsFile = trial?.settingsFile ?? settingsBytes(root);
  const settings = parseSettings(settingsFile);
  const sources = readProjectSources(root);
  const handlers = readHandlers(root, settings);
  const environment = environmentFor(options);
  const { result: plain, sources: checked } = await checkForBuild(sources, environment);
  const refusals = refusalsOf(checked);
  const result: CheckResult = {
    ...plain,
    verdict: foldVerdicts([plain.verdict, refusals.length > 0 ? 'REFUSED' : 'CLEAN']),
    diagnostics: [...refusals, ...plain.diagnostics],
  };
  const compiled = { project: settings.project, sources, result };
  if (!result.diagnostics.every(trial?.isTolerated ?? canBeAccepted)) return { ...compiled, build: null };

  const { manifest, outputs } = await makeOutputs(settings, checked, handlers, environment.library);
  const inputs = sources.map(({ file, bytes }) => [file, bytes] as const);
  const subject = bindFiles(new Map([[SETTINGS_PATH, settingsFile], ...inputs, ...handlers, ...outputs]));
  const evidence = { checked: checkRecords(result, checked), assumptions: premisesOf(result, checked, manifest) };
  const build = { digest: buildDigest(subject), subject, manifest, outputs, ...evidence, oncePer: oncePerOf(checked) };
  return { ...compiled, build };
}
