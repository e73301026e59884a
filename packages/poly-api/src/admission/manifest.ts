// Joins `poly.json` to the program, and refuses whatever in either has no match in the other.
import { type CheckedSource, initialStates } from '@poly-lang/check/build';
import type {
  CallerKind,
  ConfigurationPlan,
  EffectDescription,
  EffectPlan,
  MachineDescription,
  MachinePlan,
  Manifest,
  Performer,
} from '@poly-lang/core';
import { formatOf } from '@poly-lang/core';
import { at, Fault, inSettings, oneOf, type Settings } from '@poly-lang/project/settings';
import { isTarget } from '@poly-lang/run';
import { isUsableJwk, RSA_BITS_MIN } from '@poly-lang/trust';
import { type DeclaredEffect, ownDecls } from './declared.ts';
import { audienceOrders, budgetPlan, withCredential } from './limits.ts';
import { builtPolicies } from './policies.ts';
import { naturalMethodOf, planRequest } from './requests.ts';

export interface BuiltMachine extends Pick<MachinePlan, 'source' | 'module'> {
  readonly description: MachineDescription;
  readonly declared: readonly DeclaredEffect[];
  /** Its completions and timer actions. */
  readonly runtimeActions: ReadonlySet<string>;
}

const MARGIN_MS_MAX = 5 * 60_000;

export const compiledPath = (handler: string): string => `build/handlers/${handler}.js`;

const isAmong = (url: string, targets: EffectPlan['targets']): boolean =>
  isTarget({ targets, moves: [] }, new URL(url));

/** Where in `poly.json` its entry is, or would be. */
function entryOf(
  settings: Settings,
  { kind }: EffectDescription,
  { provider }: DeclaredEffect,
): ['effects' | 'providers', string] {
  return provider !== null && !settings.effects.has(kind) ? ['providers', provider] : ['effects', kind];
}

function servedBy(settings: Settings, machines: readonly BuiltMachine[], entry: string): EffectDescription[] {
  return machines.flatMap(({ description, declared }) =>
    description.effects.filter((effect, index) => at(...entryOf(settings, effect, declared[index])) === entry),
  );
}

function performerOf(
  settings: Settings,
  machines: readonly BuiltMachine[],
  effect: EffectDescription,
  declared: DeclaredEffect,
): Performer {
  const [{ kind }, { targets }] = [effect, declared];
  const [table, name] = entryOf(settings, effect, declared);
  const setting = settings[table].get(name) ?? { kind: 'http', url: null, credential: null };
  if (setting.kind === 'host') return setting;
  if (setting.kind === 'handler')
    return { kind: 'handler', file: compiledPath(setting.source), credentials: setting.credentials };
  const url = setting.url ?? (targets.length === 1 ? targets[0].url : null);
  if (url !== null && isAmong(url, targets)) {
    // Its retries carry no key, so it must go out as the method that makes them safe.
    const { request = naturalMethodOf(effect) && {}, credential } = setting;
    if (!request) return { kind: 'http', url, credential };
    const [served, where] = [servedBy(settings, machines, at(table, name)), at(at(table, name), 'http')];
    const subject = { effect, served, url, targets, credentials: settings.credentials, where };
    return { kind: 'http', url, credential, request: planRequest(request, subject) };
  }

  const write = (value: string): string => `Under "${table}", write ${JSON.stringify(name)}: ${value}`;
  if (targets.length === 0) {
    throw new Fault(
      `nothing carries out "${kind}", which has no \`egress\` target. ${write('{ "host": true }')} for your own program to do it, or { "handler": "handlers/NAME.ts" }`,
    );
  }
  const urls = targets.map((target) => target.url).join(', ');
  if (url !== null) throw new Fault(`${at(table, name)}.http.url is outside the targets of "${kind}". Use: ${urls}`);
  const example = `{ "http": { "url": ${JSON.stringify(targets[0].url)} } }`;
  throw new Fault(
    `"${kind}" has several targets (${urls}), so say which is asked. ${write(example)}, or name a handler`,
  );
}

function marginOf({ idempotence }: EffectDescription): number {
  return idempotence?.kind === 'header' ? Math.min(MARGIN_MS_MAX, Math.floor(idempotence.windowMs / 10)) : 0;
}

function machinePlan(
  settings: Settings,
  machines: readonly BuiltMachine[],
  machine: BuiltMachine,
  granted: readonly string[],
): MachinePlan {
  const { description, declared, runtimeActions, source, module } = machine;
  const { name } = description;
  const callable = (kind: CallerKind): string[] =>
    description.actions
      .map((action) => action.name)
      .filter((action) => !runtimeActions.has(action))
      .filter((action) =>
        ['*', `${name}.*`, `${name}.${action}`].some((form) => settings.callers[kind].includes(form)),
      );
  const effects = description.effects.map((effect, index): EffectPlan => {
    const { labels, targets, limits } = declared[index];
    const performer = performerOf(settings, machines, effect, declared[index]);
    const plan = { name: effect.name, kind: effect.kind, labels, targets, marginMs: marginOf(effect), performer };
    return withCredential(settings, { ...plan, ...(limits && { limits }) }, granted);
  });
  const callers = { person: callable('person'), agent: callable('agent'), host: callable('host') };
  return { name, source, module, effects, callable: callers };
}

function refuseStrayCallers({ callers }: Settings, machines: readonly BuiltMachine[]): void {
  const actions = machines.flatMap(({ description: { name, actions }, runtimeActions }) => [
    [`${name}.*`, true] as const,
    ...actions.map((action) => [`${name}.${action.name}`, !runtimeActions.has(action.name)] as const),
  ]);
  const isOpen = new Map([['*', true], ...actions]);
  const open = [...isOpen.keys()].filter((form) => isOpen.get(form));
  for (const [kind, forms] of Object.entries(callers)) {
    const stray = forms.find((form) => !isOpen.get(form));
    if (stray === undefined) continue;
    const lists = `${at('callers', kind)} lists ${JSON.stringify(stray)}`;
    if (isOpen.has(stray))
      throw new Fault(`${lists}, a completion or a timer's action, which only the runtime may offer. Remove it`);
    const full = open.find((form) => form.endsWith(`.${stray}`) || form === `${stray}.*`);
    throw new Fault(`${lists}, which is no action; ${full ? `did you mean \`${full}\`?` : oneOf(stray, open)}`);
  }
}

/** A misspelt entry would otherwise leave its effect to the default, or a staging run to the real target. */
function refuseStrayEntries(settings: Settings, machines: readonly BuiltMachine[]): void {
  const declared = machines.flatMap((machine) => machine.declared);
  const known = {
    effects: machines.flatMap(({ description }) => description.effects.map(({ kind }) => kind)),
    providers: declared.flatMap(({ provider }) => provider ?? []),
  };
  for (const [table, noun] of [['effects', 'kind'] as const, ['providers', 'provider'] as const]) {
    const stray = [...settings[table].keys()].find((name) => !known[table].includes(name));
    if (stray !== undefined)
      throw new Fault(`${at(table, stray)} is a ${noun} that the program does not have; ${oneOf(stray, known[table])}`);
  }
  const hooks = settings.webhook ? [{ url: settings.webhook.url, exact: true }] : [];
  const targets = [...declared.flatMap((effect) => effect.targets), ...hooks];
  for (const { name, targets: moves } of settings.environments) {
    const stray = moves.find(
      ({ target }) =>
        !isAmong(target, targets) && !targets.some(({ url }) => isAmong(url, [{ url: target, exact: false }])),
    );
    if (!stray) continue;
    const origins = targets.map(({ url }) => new URL(url).origin);
    throw new Fault(
      `${at(at('environments', name), stray.target)} matches no \`egress\` target; ${oneOf(stray.target, origins)}`,
    );
  }
}

/** A key that was cut short in pasting would otherwise show only once it runs, as a 401 that blames the token. */
function refuseUnusableKeys({ issuers }: Settings): void {
  for (const { issuer, keys } of issuers) {
    const index = keys.findIndex((key) => !isUsableJwk(key));
    if (index < 0) continue;
    throw new Fault(
      `${at('issuers', issuer)}.keys[${index}] is no whole OKP or EC key, nor an RSA key of ${RSA_BITS_MIN} bits or more. Copy it again from the issuer's key set`,
    );
  }
}

function refuseGrantedWebhook({ webhook }: Settings, granted: readonly string[]): void {
  if (!webhook?.credential || !granted.includes(webhook.credential)) return;
  throw new Fault(
    `escalation.webhook.credential is ${webhook.credential}, which the program declares, so only an effect with a grant may use it. Give the webhook a credential of its own`,
  );
}

function configurationPlans({ parsed, configurations }: CheckedSource): ConfigurationPlan[] {
  return configurations.map((configuration) => {
    const { description, instances } = configuration;
    return {
      name: description.name,
      instances: initialStates(parsed, configuration).map((state, index) => ({
        name: description.instances[index].name,
        machine: instances[index].machine.description.name,
        state,
      })),
    };
  });
}

/** Throws `Failure`. */
export function planManifest(
  settings: Settings,
  machines: readonly BuiltMachine[],
  sources: readonly CheckedSource[],
): Manifest {
  return inSettings(() => {
    refuseStrayEntries(settings, machines);
    refuseStrayCallers(settings, machines);
    refuseUnusableKeys(settings);
    const decls = sources.flatMap(({ parsed }) => ownDecls(parsed));
    const granted = decls.flatMap((decl) => (decl.kind === 'credential' ? decl.name.text : []));
    refuseGrantedWebhook(settings, granted);
    const budgets = new Map(
      decls.flatMap((decl) => (decl.kind === 'budget' ? [[decl.name.text, budgetPlan(decl)]] : [])),
    );
    const audiences = new Set(sources.flatMap(({ parsed }) => audienceOrders(parsed).flat()));
    const policies = builtPolicies(sources).map(({ plan }) => plan);
    const plans = {
      project: settings.project,
      machines: machines.map((machine) => machinePlan(settings, machines, machine, granted)),
      configurations: sources.flatMap(configurationPlans),
      credentials: settings.credentials,
      environments: settings.environments,
      sources: settings.sources,
      issuers: settings.issuers,
      escalationMs: settings.escalationMs,
      ...(settings.webhook && { webhook: settings.webhook }),
      ...(audiences.size > 0 && { audiences: [...audiences] }),
      ...(budgets.size > 0 && { budgets: [...budgets.values()] }),
      ...(policies.length > 0 && { policies }),
    };
    return { format: formatOf(plans), ...plans };
  });
}
