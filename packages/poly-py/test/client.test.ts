import { ERROR_STATUSES } from '@poly-lang/core';
import { expect, it, onTestFinished } from 'vitest';
import { withBudget } from '../../../test/mcp/desk.ts';
import { makeProject } from '../../../test/serve/project.ts';
import { describeWith } from '../../../tools/test/outside-programs.ts';
import { expectExampleToWork, expectToPass, python } from './python.ts';

describeWith(['python3'], 'the Python client', () => {
  it("works against the real server, as the manual's example does", async () => {
    const project = await makeProject(onTestFinished, {
      callers: { agent: ['mail.Box.Keep'] },
      sources: { inbox: { trusted: true, keys: ['bot'] } },
    });
    for (const command of ['init --name ada', 'keys add bot --agent', 'admit']) await project.succeed(command);
    const [server, person, agent] = await Promise.all([
      project.serve(),
      project.succeed('token'),
      project.succeed('token --key bot'),
    ]);
    await expectToPass('test_client', { SERVER_URL: server.url, PERSON_TOKEN: person, AGENT_TOKEN: agent });
    await expectExampleToWork(0, { POLY_TOKEN: person }, (code) => code.replace('http://127.0.0.1:7659', server.url));
    expect(project.payments.map(({ data }) => data)).toEqual([{ order: 'paid-once', cents: 40 }]);
  });

  it("has each of the server's routes, and carries what people sign", async () => {
    const project = await makeProject(onTestFinished, { callers: { agent: ['refunds.Desk.Ask'] } });
    project.write('refund.poly', withBudget(project.read('refund.poly')));
    for (const command of ['init --name ada', 'keys add bot --agent', 'admit']) await project.succeed(command);
    const server = await project.serve();
    const [person, agent, mandate] = await Promise.all(
      ['token', 'token --key bot', 'mandate bot --kind payments.refund --for 1h --out -'].map(async (command) => {
        const { status, stdout } = await project.poly(command);
        expect(status).toBe(0);
        return stdout;
      }),
    );
    await expectToPass('test_routes', {
      SERVER_URL: server.url,
      PERSON_TOKEN: person,
      AGENT_TOKEN: agent,
      MANDATE: mandate,
    });
  });

  it('copes with redirects, broken connections and replies that are not ours', () => expectToPass('test_transport'));

  it('has a class of error for each code of the server', async () => {
    const { stdout } = await python(['-c', 'from poly.client.errors import *; print(*ERRORS_BY_CODE)']);
    expect(stdout.trim().split(' ').sort()).toEqual(Object.keys(ERROR_STATUSES).sort());
  });
});
