// All that is outside the runtime, in a test. The real performer makes each attempt, and scripts answer its requests.
import { Failure, type Manifest, UsageError } from '@poly-lang/core';
import {
  type Answer,
  type Attempt,
  type Clock,
  createPerformer,
  type HostHandler,
  type Perform,
  type Setup,
  type Transport,
} from '@poly-lang/run';
import { noSuch } from '@poly-lang/run/testing';
import { createFlights, type Flight } from './flights.ts';
import { answerOf, deliveryOf, type Reply, refuseUnlessOutcome, wirePartsOf } from './outcomes.ts';
import type { RecordedRequest, Scripted } from './test-runtime.ts';

export interface WorldParts extends Setup {
  readonly manifest: Manifest;
  readonly clock: Clock;
  readonly hostHandlers: ReadonlyMap<string, HostHandler>;
  readonly secrets: Readonly<Record<string, string>>;
  /** What a script throws, such as a failed assertion, is the test's failure and not the target's. */
  readonly onFault: (error: unknown) => void;
}

export interface World extends Pick<Perform, 'digestSecrets'> {
  readonly perform: Perform;
  readonly hostKinds: readonly string[];
  changeSecrets(secrets: WorldParts['secrets']): void;
  script(kind: string, outcomes: readonly Scripted[]): void;
  reply(kind: string, outcome: Reply): void;
  requests(kind?: string): RecordedRequest[];
  /** Lets one attempt go on. False if none can. Throws `Failure` if that is for want of a script. */
  step(): Promise<boolean>;
  close(): Promise<void>;
}

interface Parked<Given> {
  readonly request: RecordedRequest;
  readonly resume: (given: Given) => void;
}

const NO_NETWORK: Transport = { send: async () => ({ kind: 'unsent', reason: 'a test has no network' }), close() {} };

export function createWorld(parts: WorldParts): World {
  const { manifest, clock, hostHandlers, onFault } = parts;
  const secrets = new Map(Object.entries(parts.secrets));
  const secretOf = ({ name }: { readonly name: string }): string => secrets.get(name) ?? `test-secret-${name}`;
  const performer = createPerformer({ ...parts, transport: NO_NETWORK, secretOf });
  const plans = manifest.machines.flatMap(({ effects }) => effects);
  const kinds = [...new Set(plans.map(({ kind }) => kind))];
  const hostKinds = kinds.filter((kind) => plans.some((plan) => plan.kind === kind && plan.performer.kind === 'host'));
  const flights = createFlights();
  const scripts = new Map<string, Scripted[]>();
  const recorded: RecordedRequest[] = [];
  const [held, unscripted] = [new Set<Parked<Reply>>(), new Set<Parked<void>>()];

  function refuseUnlessKind(kind: string): void {
    if (!kinds.includes(kind)) throw new UsageError(`The program has no effect of the kind ${noSuch(kind, kinds)}`);
  }

  const isAnswerable = ({ kind, url }: RecordedRequest): boolean =>
    scripts.has(kind) || (url === undefined && hostHandlers.has(kind));

  function record(
    { plan, data, instance, intent, number, key }: Attempt,
    wire?: Partial<RecordedRequest>,
  ): RecordedRequest {
    const request = { kind: plan.kind, data, instance, intent, attempt: number, key, at: clock.now(), ...wire };
    recorded.push(structuredClone(request));
    return structuredClone(request);
  }

  /** Undefined if the attempt was given up first, or if it is the host program's handler that answers. */
  async function replyTo(request: RecordedRequest, flight: Flight, signal: AbortSignal): Promise<Reply | undefined> {
    const parkIn = <Given>(place: Set<Parked<Given>>): Promise<Given | undefined> =>
      flight.park<Given>(signal, (resume) => {
        const parked = { request, resume };
        place.add(parked);
        return () => place.delete(parked);
      });
    if (!isAnswerable(request)) await parkIn(unscripted);
    const script = scripts.get(request.kind);
    if (!script || signal.aborted) return undefined;
    const [next] = script.length > 1 ? script.splice(0, 1) : script;
    try {
      const outcome = typeof next === 'function' ? await next(request) : next;
      refuseUnlessOutcome(request.kind, outcome, request.url === undefined);
      return outcome === 'hold' ? parkIn(held) : outcome;
    } catch (error) {
      onFault(error);
      return 'lost';
    }
  }

  async function fly(attempt: Attempt, flight: Flight): Promise<Answer> {
    if (!attempt.maySend()) return answerOf('unsent');
    const { kind } = attempt.plan.performer;
    if (kind === 'host') {
      const reply = await replyTo(record(attempt), flight, attempt.signal);
      return reply ? answerOf(reply) : performer(attempt);
    }
    let last: Reply | undefined;
    const answer = await performer(attempt, {
      ...NO_NETWORK,
      async send(outgoing) {
        const { signal } = outgoing;
        last = await replyTo(record(attempt, wirePartsOf(outgoing)), flight, signal);
        return last ? deliveryOf(last, outgoing) : { kind: 'broken', reason: String(signal.reason) };
      },
    });
    // Whichever statuses poly.json counts as definite.
    return kind === 'http' && last === 'refused' ? answerOf(last) : answer;
  }

  return {
    hostKinds,
    perform: (attempt) => flights.add(attempt.plan.kind, attempt.signal, (flight) => fly(attempt, flight)),
    digestSecrets: performer.digestSecrets,
    changeSecrets(changed) {
      for (const [name, secret] of Object.entries(changed)) secrets.set(name, secret);
    },
    script(kind, outcomes) {
      refuseUnlessKind(kind);
      for (const outcome of outcomes.length > 0 ? outcomes : [undefined])
        if (typeof outcome !== 'function') refuseUnlessOutcome(kind, outcome, hostKinds.includes(kind));
      scripts.set(kind, [...outcomes]);
    },
    reply(kind, outcome) {
      refuseUnlessKind(kind);
      refuseUnlessOutcome(kind, outcome, hostKinds.includes(kind));
      if ((outcome as string) === 'hold') throw new UsageError("`reply` takes any outcome but 'hold'.");
      const oldest = [...held].find(({ request }) => request.kind === kind);
      if (!oldest) throw new UsageError(`No request of ${kind} is on hold. Script 'hold' before it is made.`);
      oldest.resume(outcome);
    },
    requests(kind) {
      if (kind !== undefined) refuseUnlessKind(kind);
      return structuredClone(recorded.filter((request) => kind === undefined || request.kind === kind));
    },
    async step() {
      const scripted = [...unscripted].find(({ request }) => isAnswerable(request));
      scripted?.resume();
      if ((await flights.step()) || scripted) return true;
      const [first] = unscripted;
      if (!first) return false;
      const { kind, method, url } = first.request;
      const [what, or] = url ? [` (${method} ${url})`, ''] : ['', ', or give it a handler with `handle`'];
      throw new Failure(
        `Nothing answers ${kind}${what}, and nothing was sent. Say what happens, as in script(${JSON.stringify(kind)}, 'ok')${or}.`,
      );
    },
    close: performer.close,
  };
}
