import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { compile } from '../tools/typescript.ts';
import { folderWith, poly } from './cli.ts';

const SHOP = `module shop
enum Size { Small, größer }
type Door = Shut | Ajar { gap: 0..2 }
type Pair = { class: bool, __proto__: Size }
claims Staff { id: Principal }

service machine Program {
  state { new: Size = Small, 状態: Door = Shut, seats: map<0..1, bool> = [false, false], note: Content = none }
  action delete(constructor: Pair, by_size: map<Size, 0..1>)
  action Knock()
  action Rang()
  action Judged(size: Size, sure: Conf)
  action Lost()
  effect tell(door: Door) { kind "it's \\"odd\\" */ \\\\ \\u2028" labels { exec } }
  effect tellMore(size: Size) { kind "shop.tell" labels { exec } }
  effect tellLess(quiet: bool) { kind "shop.tell" labels { exec } }
  decision judge(text: Content) -> Size {
    provider "model" labels { read:private } timeout 1s
    ok(r) -> Judged(size: r.answer, sure: r.conf)
    failed -> Lost()
  }
  on delete by who: Staff { new' = größer }
  on Knock { new' = Small after 1s -> Rang() as bell }
  on Rang { 状態' = Shut }
  on Judged { new' = size }
  on Lost { new' = Small }
}

configuration two-shops { shops[2]: Program bounds { transit 1 } }
`;

const USES = String.raw`import { type Handler as AnyHandler, load } from '@poly-lang/poly';
import type { Handler, HostHandler, Program } from './program.js';
type Shop = Program['machines']['shop.Program'];
type Data<Action extends keyof Shop['actions']> = Shop['actions'][Action]['data'];
const is = <Type>(value: Type): Type => value;

const state = is<Shop['state']>({ new: 'größer', 状態: { Ajar: { gap: 1 } }, seats: [true, false], note: null });
is<Data<'delete'>>({ constructor: { class: true, ['__proto__']: 'Small' }, by_size: { Small: 0, größer: 1 } });
is<Data<'Knock'>>({});
is<Shop['actions']['delete']['claims']>({ id: 'ana' });
is<Shop['actions']['Knock']['claims']>(undefined);
is<Program['configurations']['shop.two-shops']>('shops[1]');
is<HostHandler<'it\'s "odd" */ \\ \u2028'>>(({ door }) => door === 'Shut');
is<HostHandler<'shop.tell'>>(async (data, { signal }) => ('size' in data ? data.size : signal.aborted));
is<Handler<'decision.judge'>>(async ({ text }, { read, request, refuse }) => {
  if (text === null) return refuse('no text');
  const { json } = await request<{ score: number }>('https://example.com', { json: await read(text) });
  return { answer: 'Small', conf: json.score };
});

const runtime = await load<Program>('.');
const { id } = await runtime.create('shop.Program');
is<'Small' | 'größer'>((await runtime.dispatch(id, 'Knock')).state.new);
is<boolean>((await runtime.get(id)).state.seats[1]);
runtime.handle('shop.tell', async (data) => 'quiet' in data && data.quiet);
runtime.handle('decision.judge', async () => ({ answer: 'größer', conf: 0.5 }));
is<AnyHandler<{ cents: number }, string | null>>((_, { instanceKey }) => instanceKey);
const keyed = await runtime.dispatch({ machine: 'shop.Program', key: 'a', create: true }, 'Knock');
is<[boolean, 'Small' | 'größer']>([keyed.created, (await runtime.dispatch(keyed.id, 'Knock')).state.new]);
is<boolean>((await runtime.get({ machine: 'shop.Program', key: 'a' })).state.seats[1]);

BAD await runtime.dispatch({ machine: 'shop.Shop', key: 'a' }, 'Knock');
BAD await runtime.dispatch({ machine: 'shop.Program', key: 'a' }, 'Rang');
BAD (await runtime.dispatch(id, 'Knock')).created;
BAD await runtime.create('shop.Shop');
BAD await runtime.dispatch(id, 'delete');
BAD await runtime.dispatch(id, 'Rang');
BAD runtime.handle('decision.judge', async () => ({ answer: 'Large', conf: 0.5 }));
BAD is<Shop['state']>({ ...state, new: 'Large' });
BAD is<Shop['state']>({ ...state, 状態: 'Ajar' });
BAD is<Shop['state']>({ ...state, seats: [true] });
BAD is<Data<'delete'>['by_size']>({ Small: 0 });
BAD is<Data<'Knock'>>({ hard: true });
BAD is<keyof Shop['actions']>('Rang');
BAD is<keyof Shop['actions']>('Judged');
BAD is<keyof Shop['actions']>('Lost');
BAD is<Shop['actions']['delete']['claims']>({ id: null });
BAD is<Program['configurations']['shop.two-shops']>('shops[2]');
BAD is<HostHandler<'shop.tell'>>((data) => data.size);
BAD is<HostHandler<'shop.told'>>(() => {});
BAD is<Handler<'decision.judge'>>(() => ({ answer: 'Small' }));
BAD is<Handler<'decision.judge'>>((_, { signal }) => ({ answer: 'Small', conf: 1 }));
`.replaceAll('BAD ', '// @ts-expect-error\n');

/** In a project that has Poly installed. */
function compileIn(folder: string): void {
  mkdirSync(join(folder, 'node_modules/@poly-lang'), { recursive: true });
  symlinkSync(resolve('.'), join(folder, 'node_modules/@poly-lang/poly'));
  const compilerOptions = { strict: true, module: 'nodenext', noEmit: true, types: [] };
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  compile(['--project', folder], 'The types do not hold:');
}

it('the compiler takes good uses of the types, and refuses each bad one', () => {
  const cwd = folderWith({ 'shop.poly': SHOP, 'uses.ts': USES });
  expect(poly(['types', '--out', 'program.d.ts'], { cwd })).toMatchObject({ stdout: 'Wrote program.d.ts.\n' });
  expect(readFileSync(join(cwd, 'program.d.ts'), 'utf8')).toBe(poly(['types'], { cwd }).stdout);
  expect(() => compileIn(cwd)).not.toThrow();
});

it('the types of every seed compile, and so do the examples of the docs', () => {
  const examples = ['types', 'effects'].flatMap((page) => [
    ...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/^```ts\n(\/\/ (\S+)\n.*?)^```$/gms),
  ]);
  const cwd = folderWith(Object.fromEntries(examples.map(([, text, path]) => [path, text])));
  for (const seed of readdirSync('seeds'))
    expect(poly(['types', resolve('seeds', seed), '--out', `${seed}/program.d.ts`], { cwd }).status).toBe(0);
  expect(examples.length).toBeGreaterThan(1);
  expect(() => compileIn(cwd)).not.toThrow();
});

it.each([
  [['--out', 'mine.ts'], 64, 'mine.ts was not written by `poly types`'],
  [['--out', 'shop.poly'], 64, '`--out` takes a TypeScript file'],
  [['--out', 'mine.ts/a.ts'], 4, 'Cannot write mine.ts/a.ts'],
  [['missing'], 4, 'missing'],
])('poly types %j says what is wrong, and changes nothing', (args, status, message) => {
  const cwd = folderWith({ 'shop.poly': SHOP, 'mine.ts': 'export {};' });
  expect(poly(['types', ...args], { cwd })).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(['shop.poly', 'mine.ts'].map((file) => readFileSync(join(cwd, file), 'utf8'))).toEqual([SHOP, 'export {};']);
});

it('a program that is refused, or is there twice, gets no types', () => {
  const refused = poly(['types'], { cwd: folderWith({ 'a.poly': 'module a machine {' }) });
  expect(refused).toMatchObject({ status: 2, stdout: expect.stringContaining('PL0001') });
  const twice = poly(['types'], { cwd: folderWith({ 'a/shop.poly': SHOP, 'b/shop.poly': SHOP }) });
  expect(twice).toMatchObject({ status: 4, stderr: expect.stringContaining('declare shop.Program') });
});
