import { ERROR_STATUSES } from '@poly-lang/core';
import { expect, it, onTestFinished } from 'vitest';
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

  it('copes with redirects, broken connections and replies that are not ours', () => expectToPass('test_transport'));

  it('has a class of error for each code of the server', async () => {
    const { stdout } = await python(['-c', 'from poly.client.errors import *; print(*ERRORS_BY_CODE)']);
    expect(stdout.trim().split(' ').sort()).toEqual(Object.keys(ERROR_STATUSES).sort());
  });
});
