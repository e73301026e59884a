import { readdirSync, readFileSync } from 'node:fs';

function programsIn(folder) {
  const url = new URL(`../conformance/${folder}/`, import.meta.url);
  const names = readdirSync(url).filter((name) => name.endsWith('.poly'));
  return names.sort().map((name) => ({ name, source: readFileSync(new URL(name, url), 'utf8') }));
}

export const ACCEPTED_PROGRAMS = [...programsIn('machines'), ...programsIn('text')];
export const CONFIGURATION_PROGRAMS = programsIn('configurations');
export const REFUSED_PROGRAMS = programsIn('refused');
