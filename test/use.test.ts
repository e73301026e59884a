import { readModule } from '@poly-lang/lang';
import { describe, expect, it } from 'vitest';
import { checkFiles } from './check-files.ts';

// Both modules use the same names for different things, and in the store a local name hides each constant somewhere.
const STORE = `module acme.store
  const N = 2 const k = 9 const left = 7 const Take = 5 const LIMITS = { n: 1 }
  enum Size { Small, Large } enum Phase { Open, Shut } opaque Order quantity Cents 0..99
  type Box = { n: 0..N } type Slot = Empty | Full { n: 0..N } claims Staff { id: Principal }
  audience { Public < Secret } budget day { cap eur 5 per day } credential bank: oauth { scopes { pay } }
  def less(x: int): int = max(x - LIMITS.n, 0)
  service machine Stock {
    state { left: 0..N = N, phase: Phase = Phase.Open, slot: Slot = Slot.Full { n: N } }
    action Take(size: Size, k: 0..1) action Audit(order: Order, sum: Cents)
    effect log(k: 0..1) { audience Public budget day cost 1 uses bank { pay } ok -> Take(Small, k) }
    guard all when action == Take && k == 1 && size is Size.Large reject "no"
    on Take { let shut = Shut let box = { n: less(left) } left' = box.n phase' = box.n + k == 0 ? shut : phase }
    on Audit by who: Staff {
      require sum > N && (forall N in Size: N == N) else reject "no"
      match slot { Full { n: N } => slot' = Full { n: left } Full { n: x } => { let N = x slot' = Full { n: N } } _ => reject "no" }
    }
    step property p: action in { Take } implies post.left <= pre.left
  }
  configuration broken { x: Nowhere }`;

const shop = (uses = 'use acme.store', size = 'acme.store.Size') => `module shop
  ${uses}
  const N = 1 enum Phase { Shut, Open, Small } type Crate = { n: 0..5 } audience { Public }
  service machine Buyer {
    state { from: Ref<acme.store.Stock> = none, size: ${size} = Small, asked: 0..N = 0 }
    action Buy()
    on Buy {
      require asked < N && Shut != Open && { n: 1 }.n == 1 else reject "no"
      match size { Small => size' = ${size}.Large ${size}.Large => reject "no" }
      asked' = asked + 1
      if from != none { send from <- Take(size, 0) }
    }
  }
  configuration sale {
    stock: acme.store.Stock  buyers[2]: Buyer { from: stock }
    inputs { buyers[*].Buy }  bounds { transit 2 }
    reachable sold-out: stock is acme.store.Phase.Shut
    invariant kept: stock.left + sum(buyers[*].asked) >= init(stock.left)
  }`;

const said = async (files) =>
  (await checkFiles(files)).diagnostics.map(({ code, line, message, hint }) => `${code} ${line}: ${message}; ${hint}`);

describe('a used machine', () => {
  it.each(['use acme.store', 'use acme.store.Stock use acme.store.Size use acme.store.Phase'])(
    'runs in a configuration after `%s`, and is not checked alone',
    async (uses) => {
      const { diagnostics, checked } = await checkFiles({ 'shop.poly': shop(uses), 'any name.poly': STORE });
      expect(diagnostics).toEqual([]);
      expect(checked.map(({ name, states }) => `${name} ${states}`)).toEqual(['shop.Buyer 2', 'shop.sale 8']);
    },
  );

  it('takes --set too', async () => {
    const { diagnostics } = await checkFiles({ 'shop.poly': shop(), 'store.poly': STORE }, { N: '3' });
    expect(diagnostics.map(({ code }) => code)).toEqual(['PL3004']);
  });

  it('may use the module that uses it', async () => {
    const side = (own, other) => `module ${own} use ${other} enum Side { Here }
      service machine M {
        state { peer: Ref<${other}.M> = none, hit: bool = false }
        action Hit(side: Side)
        on Hit { require !hit && peer != none else reject "no" hit' = true send peer <- Hit(${other}.Side.Here) }
      }
      configuration both { x: M { peer: y } y: ${other}.M { peer: x } inputs { x.Hit } bounds { transit 1 } reachable r: y.hit }`;
    const { diagnostics, checked } = await checkFiles({ 'a.poly': side('a', 'b'), 'b.poly': side('b', 'a') });
    expect([diagnostics, checked.at(-1).states]).toEqual([[], 4]);
  });

  it('is in the tree that readModule gives', () => {
    const { module } = readModule(shop(), { neighbours: () => [{ file: 'store.poly', text: STORE }] });
    const names = module.decls.flatMap(({ kind, name }) =>
      ['machine', 'configuration'].includes(kind) ? name.text : [],
    );
    expect(names).toEqual(['Buyer', 'sale', 'acme.store.Stock']);
  });
});

describe('`use` looks', () => {
  it.each([
    ['in the whole project', { 'poly.json': '{}', 'lib/deep/store.poly': STORE }, true],
    ['past files that are no programs', { 'app/store.poly': STORE, 'app/a.poly': '\0', 'app/b.poly': 'module' }, true],
    ['past a copy of the file itself', { 'app/store.poly': STORE, 'app/copy.poly': shop() }, true],
    ['not below the folder, outside a project', { 'app/lib/store.poly': STORE }, false],
    ['not into another project', { 'poly.json': '{}', 'lib/poly.json': '{}', 'lib/store.poly': STORE }, false],
    ['not into node_modules', { 'poly.json': '{}', 'node_modules/store.poly': STORE }, false],
  ])('%s', async (_, files, isFound) => {
    expect(await said({ 'app/shop.poly': shop(), ...files })).toEqual(
      isFound ? [] : [expect.stringContaining('PL1001 2: there is no module `acme.store`')],
    );
  });
});

describe('a mistake is named', () => {
  const user = (text) => ({ 'a.poly': `module a\nuse acme.store\n${text}`, 'store.poly': STORE });
  const broken = (text) => ({ 'a.poly': 'module a\nuse b', 'b.poly': `module b\n\n${text}` });
  it.each([
    [{ 'a.poly': 'module a use acme.stroe', 'store.poly': STORE }, /^PL1001 1: .*did you mean `acme.store`/],
    [{ ...user(''), 'twin.poly': STORE }, /^PL1002 2: both store.poly and twin.poly/],
    [{ ...user(''), 'store.poly': `${STORE}\0` }, /^PL1001 2: .*store.poly was passed over: this is a binary file/],
    [user('use acme.store.Stok'), /^PL1001 3: .*did you mean `Stock`/],
    [user('type T = { f: acme.store.Box }'), /^PL1001 3: .*only a module's machines and enums/],
    [user('const X = acme.store.N'), /^PL1001 3: .*only a module's machines and enums/],
    [user('const X = less(1)'), /^PL1001 3: .*`less`/],
    [
      user('const X = Large == Large machine M { state { b: bool = X } }'),
      /^PL1001 3: .*write `acme.store.Size.Large`/,
    ],
    [
      { 'a.poly': 'module a use acme.store.Stock type T = { f: acme.store.Size }', 'store.poly': STORE },
      /add `use acme.store`/,
    ],
    [
      { ...broken('use c'), 'a.poly': 'module a use b type T = { f: c.E }', 'c.poly': 'module c enum E { X }' },
      /add `use c`/,
    ],
    [broken('enum {'), /^PL0001 2: the module `b` has an error, at b.poly:3:6: expected a name/],
    [broken('const X = 1 + true const Y = Z'), /^PL1201 2: .* at b.poly:3:15: expected an integer/],
    [broken('use c'), /^PL1001 2: .* at b.poly:3:5: there is no module `c`/],
    [
      { ...broken('use c'), 'c.poly': 'module c const X = X' },
      /^PL1001 2: the module `c` has an error, at c.poly:1:20/,
    ],
    [{ ...broken('const X = N'), 'a.poly': 'module a\nuse b const N = 1' }, /^PL1001 2: .* at b.poly:3:11/],
    [{ ...broken('type T = { f: E }'), 'a.poly': 'module a\nuse b enum E { X }' }, /^PL1001 2: .* at b.poly:3:15/],
    [{ ...broken('const X = f()'), 'a.poly': 'module a\nuse b def f(): int = 1' }, /^PL1001 2: .* at b.poly:3:11/],
  ])('case %#', async (files, expected) => expect((await said(files))[0]).toMatch(expected));
});
