import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS } from '@poly-lang/api/commands';
import { expect, it } from 'vitest';
import { invocationOf, OFFERS } from '../../packages/poly-agent/src/mcp/commands/offered.ts';
import { poly, read, withOwnConfiguration } from '../admission/projects.ts';
import { folderWith } from '../cli.ts';
import { connect } from './client.ts';

withOwnConfiguration();

const SECRET = 'module   secret\nconst HIDDEN = 4711\n';
const light = (more = '') => `module light
${more}
service machine Light {
  state { isOn: bool = false }
  action Flip()
  on Flip { isOn' = !isOn }
  step property flips: post.isOn != pre.isOn
}
`;

/** A project, beside a folder whose name starts with its own. `links` are from the project. */
function besideOutside(files, links) {
  const top = folderWith({ 'app-old/secret.poly': SECRET, 'app/light/light.poly': light(), ...files });
  const [root, outside] = [join(top, 'app'), join(top, 'app-old')];
  for (const [link, target] of Object.entries(links)) {
    mkdirSync(join(root, link, '..'), { recursive: true });
    symlinkSync(join(top, target), join(root, link));
  }
  return { top, root, outside };
}

const PATH_ARGUMENTS = {
  check: ['paths', 'html'],
  grade: ['paths'],
  format: ['paths'],
  new: ['dir', 'from'],
  mine: ['log', 'out', 'against'],
  audit: ['dir', 'tarballs', 'baseline'],
};

function invoke(root, tool, args) {
  const offer = OFFERS.find((each) => each.tool === tool);
  return invocationOf(
    root,
    offer,
    COMMANDS.find(({ name }) => name === offer.command),
    args,
  );
}

it('no operand or option takes a path that leads out, to keys, or to standard input', () => {
  const links = {
    out: 'app-old',
    'a.poly': 'app-old/secret.poly',
    loose: 'app-old/new',
    loop: 'app/loop',
    key: 'app/.poly/dev.key',
  };
  const { root, outside } = besideOutside({ 'app/.poly/dev.key': 'key' }, links);
  const ways = [
    '..',
    '../app-old',
    'light/../../app-old/x',
    outside,
    'out',
    'out/new/deep',
    'a.poly',
    'loose',
    'loose/x',
    'loop',
  ];
  for (const [tool, names] of Object.entries(PATH_ARGUMENTS))
    for (const name of names) {
      const given = (path) => () => invoke(root, tool, { [name]: name === 'paths' ? ['light', path] : path });
      for (const path of ways) expect(given(path), `${tool} ${name} ${path}`).toThrow('outside the project');
      for (const path of ['.poly/dev.key', 'key']) expect(given(path)).toThrow("Poly's keys");
      expect(given('.git/config')).toThrow("git's own");
      expect(given('-')).toThrow('standard input');
      expect(given('a\0')).toThrow('is no path');
      expect(given('light/new')).not.toThrow();
    }
});

it('a path inside is taken however it is spelt, and none becomes a flag or standard input', () => {
  const { top, root } = besideOutside({}, { alias: 'app/light', '../door': 'app' });
  const paths = [join(root, 'light'), join(top, 'door/light'), '../app/light', 'alias', '..x', '--html=x', './-', '.'];
  expect(invoke(root, 'check', { paths })).toEqual({
    operands: ['light', 'light', 'light', 'alias', '..x', './--html=x', './-', '.'],
    options: {},
  });
});

it("an option that is new in the table is taken for a path, and the owner's keys are barred even inside", () => {
  const command = { options: [{ name: 'rules', value: 'RULES', help: '' }] };
  expect(() => invocationOf(folderWith({}), OFFERS[0], command, { rules: '../x' })).toThrow('outside the project');
  expect(() => invoke(process.env.XDG_CONFIG_HOME, 'check', { paths: ['poly/keys/a.key'] })).toThrow("Poly's keys");
});

it('the server reads and writes nothing outside, where a walk or a policy leads there', async () => {
  const links = {
    'walk/a.poly': 'app-old/secret.poly',
    'ruled/light.policy.poly': 'app-old/secret.poly',
    'tars/deep/a.tgz': 'app-old/secret.poly',
    'page.html': 'app-old/page.html',
  };
  const files = { 'app/ruled/light.poly': light(), 'app/log.csv': 'case,activity\n1,Flip\n' };
  const { root, outside } = besideOutside(files, links);
  const { call } = await connect(['mcp', root]);
  for (const [tool, args] of [
    ['check', {}],
    ['check', { paths: ['ruled/light.poly'] }],
    ['check', { paths: ['light'], html: 'page.html' }],
    ['grade', { paths: ['walk'] }],
    ['format', { paths: ['walk'] }],
    ['mine', { log: 'log.csv', against: 'walk', 'file-order': true }],
    ['audit', { tarballs: 'tars' }],
  ])
    expect(await call(tool, args), tool).toMatchObject({
      isError: true,
      text: expect.stringMatching(/side the project/),
    });
  expect([readdirSync(outside), read(outside, 'secret.poly')]).toEqual([['secret.poly'], SECRET]);
});

it.each([
  ['a link', {}, { 'light/secret.poly': 'app-old/secret.poly' }],
  ['a poly.json above it', { 'poly.json': '{}' }, {}],
])('`use` does not find a module outside through %s, as the terminal does', async (_, files, links) => {
  const { root } = besideOutside({ ...files, 'app/light/light.poly': light('use secret') }, links);
  expect(poly(['check', 'light/light.poly'], { cwd: root }).status).toBe(0);
  const { call } = await connect(['mcp', root]);
  expect((await call('check', { paths: ['light/light.poly'] })).json.verdict).toBe('REFUSED');
});
