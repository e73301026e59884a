// A misspelt name would be signed, and then deny everything or limit nothing. So each is held to the program and the keyrings.
import { didYouMean, type Json, type Place, valueFromJson } from '@poly-lang/core';
import type { Allowance } from '@poly-lang/gate';
import { parse } from '@poly-lang/lang';
import { noSuch, type Program, RuntimeError } from '@poly-lang/run';
import { optionsOf } from '../running/arguments.ts';
import type { Allowed } from './calls.ts';
import type { Sight } from './sight.ts';

export const badRequest = (message: string): RuntimeError => new RuntimeError('bad-request', message);

export function refuseUnlessAmong(what: string, name: unknown, known: readonly string[]): void {
  if (!known.includes(name as string)) throw badRequest(`${what} ${noSuch(name, [...new Set(known)])}`);
}

export function listOf<Item>(what: string, given: readonly Item[] | undefined): readonly Item[] {
  if (Array.isArray(given) && given.length > 0) return given;
  throw badRequest(`${what} must be a list, and not an empty one.`);
}

/** The manifest has only the scopes that some effect uses. */
function declaredScopes({ build }: Program, credential: string): string[] {
  return [...build.files].flatMap(([path, bytes]) => {
    const parsed = path.endsWith('.poly') ? parse(Buffer.from(bytes).toString()) : undefined;
    return (parsed?.ok ? parsed.module.decls : []).flatMap((item) =>
      item.kind === 'credential' && item.name.text === credential ? item.scopes.map(({ text }) => text) : [],
    );
  });
}

export function checkedScopes({ programs }: Sight, credential: string, scopes: readonly string[]): string[] {
  const effects = programs.flatMap(({ build }) => build.manifest.machines.flatMap((machine) => machine.effects));
  const uses = effects.flatMap(({ limits }) => limits?.uses ?? []);
  const credentials = uses.map((use) => use.credential);
  refuseUnlessAmong('No effect uses the credential', credential, credentials);
  const used = uses.flatMap((use) => (use.credential === credential ? use.scopes : []));
  for (const scope of listOf('`scopes`', scopes).filter((each) => !used.includes(each))) {
    const declared = programs.flatMap((program) => declaredScopes(program, credential));
    refuseUnlessAmong(`${credential} has no scope`, scope, [...used, ...declared]);
  }
  return [...new Set(scopes)];
}

/** Those of every effect of the kind. */
export function paramsOfKind({ programs }: Sight, kind: unknown): Place[] {
  const effects = programs.flatMap(({ machines }) =>
    [...machines.values()].flatMap(({ module }) => module.description.effects),
  );
  const kinds = effects.map((effect) => effect.kind);
  refuseUnlessAmong('The program has no effect of the kind', kind, kinds);
  return effects.flatMap((effect) => (effect.kind === kind ? effect.params : []));
}

function entriesOf<Value>(what: string, table: Readonly<Record<string, Value>>): [string, Value][] {
  if (typeof table === 'object' && table !== null && !Array.isArray(table)) return Object.entries(table);
  throw badRequest(`\`${what}\` must be an object, with a key for each parameter.`);
}

function refuseMisfit(name: string, value: Json, places: readonly Place[]): void {
  if (places.some(({ shape }) => valueFromJson(shape, value) !== undefined)) return;
  const [{ shape }] = places;
  const names = shape.kind === 'union' ? shape.constructors.map((each) => each.name) : [];
  const hint =
    didYouMean(String(value), names) ?? `give a value of its type${names.length > 0 ? `: ${names.join(', ')}` : ''}.`;
  throw badRequest(`\`${name}\` can never be ${JSON.stringify(value)?.slice(0, 100)}; ${hint}`);
}

export function checkedAllowance(sight: Sight, allowed: Allowed): Allowance {
  const given = typeof allowed === 'string' ? { kind: allowed } : allowed;
  const { kind, values = {}, ceilings = {} } = optionsOf('mandate', given, ['kind', 'values', 'ceilings']);
  const params = paramsOfKind(sight, kind);
  const names = params.map(({ name }) => name);
  function placesOf(name: string): Place[] {
    refuseUnlessAmong(`${kind} has no parameter`, name, names);
    return params.filter((param) => param.name === name);
  }
  for (const [name, listed] of entriesOf('values', values)) {
    const places = placesOf(name);
    for (const value of listOf(`The values of \`${name}\``, listed)) refuseMisfit(name, value, places);
  }
  for (const [name, ceiling] of entriesOf('ceilings', ceilings)) {
    if (!placesOf(name).some(({ shape }) => shape.kind === 'int' || shape.kind === 'conf'))
      throw badRequest(`\`${name}\` of ${kind} is not a number, so it has no ceiling. List its values.`);
    if (!Number.isFinite(ceiling)) throw badRequest(`The ceiling of \`${name}\` must be a number.`);
  }
  return { kind: kind as string, values, ceilings };
}

/** Null for an agent that an issuer vouches for, which has no key here. */
export function keyOfAgent({ keyrings: { keys }, programs }: Sight, name: string): string | null {
  const issuers = programs.flatMap(({ build }) => build.manifest.issuers).filter(({ caller }) => caller === 'agent');
  if (issuers.some(({ issuer }) => String(name).startsWith(`${issuer}#`) && name !== `${issuer}#`)) return null;
  const entry = keys.findLast((key) => key.name === name);
  if (entry?.kind === 'agent' && !entry.revoked) return entry.id;
  if (entry?.kind === 'agent') throw badRequest(`The key of ${name} is revoked, so a mandate would give it nothing.`);
  if (entry) throw badRequest(`${name} is a person, and only an agent needs a mandate.`);
  const agents = keys.flatMap((key) => (key.kind === 'agent' && !key.revoked ? key.name : []));
  const known = [...agents, ...new Set(issuers.map(({ issuer }) => `${issuer}#SUBJECT`))];
  const make = known.length > 0 ? '' : ' `poly keys add NAME --agent` adds one.';
  throw badRequest(`The keyrings have no agent ${noSuch(name, known)}${make}`);
}

/** By its id, or the start of that. */
export function oneWithId<Item extends { readonly id: string }>(
  what: string,
  named: string,
  items: readonly Item[],
): Item {
  const found =
    typeof named === 'string' && named !== '' ? items.filter(({ id }) => id.startsWith(named.toLowerCase())) : [];
  if (found.length === 1) return found[0];
  if (found.length > 1)
    throw badRequest(
      `${named} is the start of ${found.length} ids, such as ${found[0].id} and ${found[1].id}. Give more of it.`,
    );
  throw new RuntimeError(
    'not-found',
    `There is no ${what} ${JSON.stringify(String(named).slice(0, 100))}. Use an id that \`grant\` or \`mandate\` gave; each shows them with \`--list\`.`,
  );
}
