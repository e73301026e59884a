// The gate over HTTP. No key reaches the server: a record is signed elsewhere, and counts only by its signature.
import { type HttpReply, jsonReply } from '@poly-lang/core';
import {
  answerCommand,
  type Explanation,
  explainIntent,
  isIntentId,
  noIntent,
  readAuthority,
  readInbox,
  type Waiting,
} from '@poly-lang/run/gate';
import { mayRead, readsAll } from './access.ts';
import { fieldsOf } from './request.ts';
import type { Call, Route } from './routes.ts';

/** A message may tell of a budget's total, a rule or a person's note, which would teach a caller how to stay just inside them. */
const UNTOLD = 'it waits for a person';

const isOwn = ({ kernel, caller }: Call, { cause, machine }: Pick<Waiting, 'cause' | 'machine'>): boolean =>
  cause.kind === caller.kind &&
  cause.name === caller.name &&
  mayRead(kernel.context.program.build.manifest, caller, machine);

async function file({ kernel, request }: Call): Promise<HttpReply> {
  return jsonReply(201, await kernel.file(await fieldsOf(request, ['payloadType', 'payload', 'signatures'])));
}

const inbox = (call: Call): Promise<HttpReply> =>
  call.kernel.context.look(async ({ session, rules }) => {
    const all = await readInbox(session);
    const shown = readsAll(call.caller)
      ? all.map((entry) => ({ ...entry, command: answerCommand(entry) }))
      : all.filter((entry) => isOwn(call, entry)).map(outlineOfWaiting);
    return jsonReply(200, { store: rules.id, inbox: shown });
  });

/** By the keys that it keeps, so that one which is added later is not told by mistake. */
function outlineOfWaiting(waiting: Waiting): Waiting {
  const { intent, instance, machine, key, effect, kind, data, payload, cause, reason, since, deadline } = waiting;
  return {
    intent,
    instance,
    machine,
    key,
    effect,
    kind,
    data,
    payload,
    cause,
    reason,
    message: UNTOLD,
    since,
    deadline,
    advice: [],
  };
}

const OUTLINED = ['allowed', 'escalated', 'denied', 'approved', 'attempt', 'completed'];

function outlineOf({ escalation, history, ...rest }: Explanation): Explanation {
  return {
    ...rest,
    escalation: escalation && { ...escalation, message: UNTOLD },
    history: history
      .filter(({ type }) => OUTLINED.includes(type))
      .map(({ at, position, type, reason }) => ({ at, position, type, reason, text: type, opinions: [] })),
  };
}

function why(call: Call): Promise<HttpReply> {
  const { context } = call.kernel;
  const { intent: id } = call.params;
  return context.look(async (work) => {
    // A prefix would tell of other callers' intents.
    if (!isIntentId(id) || !(await work.get('intents', id))) throw noIntent(id);
    const explanation = await explainIntent(context, work, id);
    if (readsAll(call.caller)) return jsonReply(200, explanation);
    if (!isOwn(call, explanation)) throw noIntent(id);
    return jsonReply(200, outlineOf(explanation));
  });
}

const authority = ({ kernel: { context }, caller }: Call): Promise<HttpReply> =>
  context.look(async (work) => {
    const [store, all] = [work.rules.id, await readAuthority(context, work)];
    if (readsAll(caller)) return jsonReply(200, { store, ...all });
    const mandates = all.mandates.filter(
      ({ by, body }) => caller.kind === 'agent' && [by, body.agent].includes(caller.name),
    );
    // A note is for whoever wrote it, and for people.
    const shown = mandates.map((each) =>
      each.by === caller.name ? each : { ...each, body: { ...each.body, note: undefined } },
    );
    return jsonReply(200, { store, grants: [], mandates: shown });
  });

export const GATE_ROUTES: readonly Route<(call: Call) => Promise<HttpReply>>[] = [
  { method: 'POST', path: '/v1/records', answer: file },
  { method: 'GET', path: '/v1/inbox', answer: inbox },
  { method: 'GET', path: '/v1/intents/{intent}/why', answer: why },
  { method: 'GET', path: '/v1/authority', answer: authority },
];
