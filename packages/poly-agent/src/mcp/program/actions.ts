// One tool for each action that poly.json allows an agent. The kernel judges each call again, as it does over HTTP.
import { type ActionDescription, type JsonObject, printable } from '@poly-lang/core';
import { idForKey, type Kernel, type Machine, type StepResult } from '@poly-lang/run';
import type { KeyAddress } from '@poly-lang/run/public';
import { Refused, schemaOfPlaces } from '@poly-lang/serve';
import { type AgentTool, type Call, text } from './agent-tool.ts';
import { watchEffects } from './effects.ts';
import { situationOf, toolOf } from './situation.ts';

/** Long enough for the gate, and for most targets to answer. */
const EFFECTS_WAIT_MS = 3000;

/** The runtime's own reasons. Any other is the program's. */
const MEANINGS: ReadonlyMap<string, string> = new Map([
  ['claims-unverified', 'Your key lacks a claim that this action needs, and only a person can give it one.'],
  ['poisoned', 'The step would have taken a value outside its type.'],
]);

function outcomeLine(action: string, { seq, stepKind, rejectReason = '' }: StepResult): string {
  if (stepKind === 'accepted') return `Step ${seq}: ${action} is accepted.`;
  const outcome = stepKind === 'unhandled' ? 'has no handler' : `is rejected: ${rejectReason}`;
  return `Step ${seq}: ${action} ${outcome}. ${MEANINGS.get(rejectReason) ?? 'The state is unchanged.'}`;
}

async function addressOf(kernel: Kernel, machine: string, { id, key }: JsonObject): Promise<string | KeyAddress> {
  if ((id === undefined) === (key === undefined))
    throw new Refused('bad-request', `Name the instance of ${machine} by \`key\` or by \`id\`, and not both.`);
  if (typeof key === 'string') return { machine, key, create: true };
  if ((await kernel.get(String(id))).machine === machine) return String(id);
  throw new Refused('bad-request', `${id} is not an instance of ${machine}. Use a tool of its own machine.`);
}

function actionTool(kernel: Kernel, machine: Machine, { name: action, params }: ActionDescription): AgentTool {
  const { name } = machine.plan;
  async function call({ args, caller, signal }: Call): ReturnType<AgentTool['call']> {
    const address = await addressOf(kernel, name, args);
    const id = typeof address === 'string' ? address : idForKey(kernel.context, name, address.key);
    const actionId = args.actionId as string | undefined;
    const step = await kernel.dispatch(caller, { id: address, action, data: args.data, actionId });
    const [heading, isAccepted] = [printable(outcomeLine(action, step)), step.stepKind === 'accepted'];
    try {
      const effects = await watchEffects(kernel, { id, caller, seq: step.seq, waitMs: EFFECTS_WAIT_MS, signal });
      const now = await situationOf(kernel, caller, id, effects);
      const isError = !isAccepted || effects.some(({ status }) => status === 'denied');
      return { text: `${heading}\n${now.text}`, json: { ...step, ...now.json }, isError };
    } catch {
      // The step is committed. To report a failure now would have the agent ask a second time.
      const advice = 'What came of it cannot be read just now. Do not ask again: call `show` later.';
      return { text: `${heading}\n${advice}`, json: { id, ...step }, isError: !isAccepted };
    }
  }
  return {
    name: toolOf(kernel, name, action),
    description: `Offer the action ${action} to an instance of ${name}. The machine accepts or rejects it, and a gate judges each effect that it causes.`,
    parameters: {
      key: text("The instance's key, such as a customer's id. It is created if there is none. Give this or `id`"),
      id: text("The instance's id"),
      data: schemaOfPlaces(params),
      actionId: text('Any text that is new for this request. It makes the call safe to repeat'),
    },
    required: params.length > 0 ? ['data'] : [],
    annotations: { readOnlyHint: false },
    call,
  };
}

export const actionTools = (kernel: Kernel): AgentTool[] =>
  [...kernel.context.program.machines.values()].flatMap((machine) =>
    machine.module.description.actions
      .filter(({ name }) => machine.plan.callable.agent.includes(name))
      .map((action) => actionTool(kernel, machine, action)),
  );
