// So that an agent can know its limits before it meets them.
import { type AgentSession, timeText } from '@poly-lang/api/agent-session';
import { printable } from '@poly-lang/core';
import type { Allowance } from '@poly-lang/gate';
import { readAuthority } from '@poly-lang/run/gate';
import type { AgentTool } from './agent-tool.ts';

const allowanceText = ({ kind, values, ceilings }: Allowance): string =>
  [
    kind,
    ...Object.entries(values).map(([name, listed]) => `${name} among ${JSON.stringify(listed)}`),
    ...Object.entries(ceilings).map(([name, ceiling]) => `${name} up to ${ceiling}`),
  ].join(', ');

export const whoamiTool = ({ kernel: { context }, keyId }: AgentSession): AgentTool => ({
  name: 'whoami',
  description: 'Show your name and claims, and the mandates that say which effects you may cause.',
  parameters: {},
  required: [],
  annotations: { readOnlyHint: true, openWorldHint: false },
  async call({ caller: { name, claims = {} } }) {
    const authority = await context.look((work) => readAuthority(context, work));
    const mandates = authority.mandates
      .filter(({ body, flaw }) => flaw === null && body.agent === name && (body.key ?? keyId) === keyId)
      .map(({ id, by, body: { allows, expiresAt } }) => ({ id, by, allows, expiresAt }));
    const lines = [
      `You are the agent ${name}, with the claims ${JSON.stringify(claims)}.`,
      ...(mandates.length > 0
        ? []
        : ['You have no mandate, so every effect that you cause is denied. Ask a person for one.']),
      ...mandates.flatMap(({ by, allows, expiresAt }) => [
        `Until ${timeText(expiresAt)}, ${by} lets you cause:`,
        ...allows.map((allowance) => `  ${allowanceText(allowance)}`),
      ]),
    ];
    return { text: lines.map(printable).join('\n'), json: { name, claims, mandates }, isError: false };
  },
});
