// The first `poly.json` of a project.
import { basename, join } from 'node:path';
import { isPolicyFile } from '@poly-lang/core';
import { analyze } from '@poly-lang/lang';
import { formatRecord } from '@poly-lang/pins/files';
import { declaredEffects } from './declared.ts';
import { createFile, readIfThere } from './disk.ts';
import { variableOf } from './limits.ts';
import { SETTINGS_PATH } from './places.ts';
import { readProjectSources, sourcePaths } from './sources.ts';

/** Records and idempotency keys carry it, so no two projects may share one. */
export function newProjectName(root: string): string {
  const stem = basename(root)
    .normalize('NFD')
    .toLowerCase()
    .match(/[a-z\d\p{M}]+/gu)
    ?.join('-')
    .replace(/\p{M}/gu, '');
  return `${stem?.replace(/^-+/, '').slice(0, 60) || 'project'}-${crypto.randomUUID().slice(0, 8)}`;
}

/**
 * Hands each effect that has nowhere to be sent to the host program, and names a variable for each credential that the
 * others use. Null if the program's text has an error.
 */
function firstEntries(root: string): Record<'effects' | 'providers' | 'credentials', Map<string, object>> | null {
  const empty = () => new Map<string, object>();
  const entries = { effects: empty(), providers: empty(), credentials: empty() };
  for (const source of sourcePaths(root).length > 0 ? readProjectSources(root) : []) {
    if (isPolicyFile(source.file)) continue;
    const analysis = source.problem ? undefined : analyze(source.text, source);
    if (!analysis?.ok) return null;
    for (const { name, description } of analysis.machines) {
      for (const [at, { targets, provider, limits }] of declaredEffects(analysis.parsed, name).entries()) {
        const table = provider === null ? entries.effects : entries.providers;
        if (targets.length === 0) table.set(provider ?? description.effects[at].kind, { host: true });
        else
          for (const { credential } of limits?.uses ?? [])
            entries.credentials.set(credential, { env: variableOf(credential) });
      }
    }
  }
  return entries;
}

/** Null if the program's text has an error. */
export function firstSettings(root: string, project: string): string | null {
  const entries = firstEntries(root);
  if (!entries) return null;
  const settings = {
    format: 1,
    project,
    effects: Object.fromEntries(entries.effects),
    providers: entries.providers.size > 0 ? Object.fromEntries(entries.providers) : undefined,
    credentials: entries.credentials.size > 0 ? Object.fromEntries(entries.credentials) : undefined,
    callers: { person: ['*'], agent: [] },
  };
  return formatRecord(settings)
    .replace('{  }', '{}')
    .replace(/\[\s+"\*"\s+\]/, '["*"]');
}

/**
 * Never touches one that is there. While the program has an error, none is written: it would lack entries, and stay so.
 */
export function ensureSettings(root: string): 'kept' | 'written' | 'program-has-errors' {
  const path = join(root, SETTINGS_PATH);
  if (readIfThere(path)) return 'kept';
  const text = firstSettings(root, newProjectName(root));
  if (text === null) return 'program-has-errors';
  return createFile(path, text) ? 'written' : 'kept';
}
