import { readdirSync, readFileSync } from 'node:fs';
import { tasksOf } from '@poly-lang/check';
import { complete } from '@poly-lang/lang/symbols';
import { describe, expect, it } from 'vitest';
import { mentionAt, namesOf } from '../../packages/poly-agent/src/lsp/names.ts';
import { outlineOf } from '../../packages/poly-agent/src/lsp/outline.ts';
import { rename } from '../../packages/poly-agent/src/lsp/rename.ts';
import { analysisAmong } from '../../packages/poly-agent/src/lsp/workspace.ts';
import { BANK, BANK_POLICY, SHOP, STORE } from './programs.ts';

const IS_SOAK = process.env.POLY_SOAK === '1';
const sourcesOf = (files) => Object.entries(files).map(([file, text]) => ({ file, text }));

function renamed(names, mention, name) {
  const { places, refusal } = rename(names, mention, name);
  const edited = (source) =>
    places
      .filter((place) => place.source === source)
      .reduceRight(
        (text, { mention: { span } }) => text.slice(0, span.start) + name + text.slice(span.end),
        source.text,
      );
  return refusal ?? names.sources.map((source) => ({ ...source, text: edited(source) }));
}

/** The text after a rename at the `|`, or the refusal. */
function renamedAt(marked, name, others = {}) {
  const names = namesOf(sourcesOf({ 'a.poly': marked.replace('|', ''), ...others }));
  const result = renamed(names, mentionAt(names, names.sources[0], marked.indexOf('|')), name);
  return typeof result === 'string' ? result : result[0].text;
}

const machine = (body, decls = '') =>
  `module m ${decls} service machine M { state { x: 0..3 = 0, y: 0..3 = 0 } action A(n: 0..3) ${body} }`;

describe('rename', () => {
  /** What the compiler makes of the files, with every text blanked. */
  const skeleton = (sources) =>
    JSON.stringify(
      sources.map((source) => tasksOf(analysisAmong(source, sources)).map(({ typed }) => typed)),
      (key, part) => (/^(span|spans|start|end)$/.test(key) ? undefined : typeof part === 'string' ? '' : part),
    );
  const read = (file) => ({ file, text: readFileSync(file, 'utf8') });
  const files = ['test/conformance', 'seeds'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  );
  const corpus = files
    .filter((file) => /(?<!\.policy)\.poly$/.test(file) && !file.includes('refused'))
    .map((file) => [file, file.replace(/poly$/, 'policy.poly')].filter((each) => files.includes(each)).map(read));

  it('renames any name of any sample, and the compiler makes the same of it', { timeout: 600_000 }, () => {
    let count = 0;
    for (const sources of [
      sourcesOf({ 'store.poly': STORE, 'shop.poly': SHOP }),
      sourcesOf({ 'bank.poly': BANK, 'bank.policy.poly': BANK_POLICY }),
      ...corpus,
    ]) {
      if (!sources.every((source) => analysisAmong(source, sources).ok)) continue;
      const [names, before] = [namesOf(sources), skeleton(sources)];
      const declared = sources.flatMap((source) =>
        names.mentionsIn(source).filter(({ span, symbols }) => symbols[0]?.span === span),
      );
      for (const mention of declared.filter(
        () => count++ % (IS_SOAK || /^(store|bank)/.test(sources[0].file) ? 1 : 37) === 0,
      )) {
        const after = renamed(names, mention, mention.symbols[0].name.replace(/[^.]+$/, 'zNew'));
        const about = `${sources[0].file}: ${mention.symbols[0].name}`;
        expect(typeof after === 'string' ? after : skeleton(after), about).toBe(before);
      }
    }
    expect(count).toBeGreaterThan(1000);
  });

  it.each([
    ["on A { let |x = x + 0 x' = x }", "on A { let z = x + 0 x' = z }"],
    ["on A { if n > 0 { let x = 1 y' = x } else { y' = |x } }", /state \{ z:.*let x = 1 y' = x \} else \{ y' = z/],
    [
      "on A(|n) { x' = n } step property p: action == A implies post.x == n",
      /A\(z: .*on A\(z\) \{ x' = z \}.*post.x == z/,
    ],
    [
      'effect |e(k: 0..3) { labels { exec } } on A { x\' = n emit e(k: n) } path property p: count("e") <= 9 per k',
      /emit z\(.*count\("z"\)/,
    ],
    [
      'effect e(|k: 0..3) { labels { exec } } effect f(k: 0..3) { labels { exec } } path property p: before("e", "f") per k',
      /e\(z: .* f\(z: .* per z/,
    ],
    ["on A { x' = n after 1s -> A(0) as |t } action B() on B { cancel t }", /as z .* cancel z/],
  ])('%s', (body, expected) => {
    expect(renamedAt(machine(body), 'z')).toMatch(expected);
  });

  it('reaches constants that the parser works out, and only the constructor that is meant', () => {
    const text = `module m const N = 2 def f(a: 0..N): int = a + N enum P { On, Off } enum Q { On } quantity C 0..f(N)
      service machine M { version N state { p: P = On, q: Q = On, x: 0..N + 1 = 0 } action A()
      on A { for i in N - N..N { if On == p { x' = i } else { reject "no" } } } }
      configuration c { g[N]: M inputs { g[N - 1].A } bounds { transit N } }`.replace("x' = i", 'cancel t');
    expect(renamedAt(text.replace('const N', 'const |N'), 'Z')).toBe(text.replace(/\bN\b/g, 'Z'));
    expect(renamedAt(text.replace('Q { On', 'Q { |On'), 'Z')).toBe(text.replace(/(?<=Q \{ |Q = )On/g, 'Z'));
  });

  it('tells apart all that share one name', () => {
    const text = `module m const x = 1 enum E { x, y } type R = { x: 0..1, e: E } type U = V { x: 0..1 } | W
      def f(x: 0..1): 0..1 = x
      service machine M { state { r: R = { x: x, e: E.x }, u: U = W, at: map<E, bool> = { x: true, y: false } }
        action x(x: 0..1) action B()
        on x(x) { r' = { ...r, x: f(x: x) } u' = V { x: x } }
        on B { match u { V { x: z } => r' = { x: z, e: y }, W => reject "w" } }
        step property x: action == x implies post.r.x == x && (exists x in E: at[x]) }`;
    const names = namesOf(sourcesOf({ 'a.poly': text }));
    const declared = names
      .mentionsIn(names.sources[0])
      .filter(({ span, symbols: [symbol] }) => symbol.span === span && symbol.name === 'x');
    const counts = declared.map((mention) => {
      const after = renamed(names, mention, 'zNew');
      expect(skeleton(after)).toBe(skeleton(names.sources));
      return `${mention.symbols[0].kind} ${after[0].text.match(/zNew/g).length}`;
    });
    expect(counts.join(', ')).toBe(
      'constant 2, constructor 3, field 5, field 3, parameter 3, action 3, parameter 5, property 1, local 2',
    );
  });

  it.each([
    ['state', /state \{ state: .* state' = n/],
    ['n', 'a name would come to mean something else'],
    ['y', 'is called `y` already'],
    ['true', 'cannot be called `true`'],
    ['LIMIT', 'a name would come to mean something else'],
    ['action', 'cannot be called `action`'],
    ['a-b', 'Write one word'],
    ['', 'Write one word'],
  ])('a field to %j', (name, expected) => {
    const body = `guard all when x == LIMIT && true reject "full" on A { require x < 2 else reject "no" |x' = n }`;
    expect(renamedAt(machine(body, 'const LIMIT = 3'), name)).toMatch(expected);
  });

  it('is refused while a file that may use the name does not parse', () => {
    const marked = STORE.replace('Take', '|Take');
    expect(renamedAt(marked, 'Sell', { 'b.poly': SHOP.replace('Take(n: 1)', 'Take(n: 1') })).toMatch(
      /^Mend the error at b.poly:12/,
    );
    expect(renamedAt(marked, 'Sell', { 'b.poly': 'module other Take' })).toContain('Sell');
  });
});

describe('completion', () => {
  function offered(marked) {
    const sources = sourcesOf({ 'a.poly': marked.replace('|', ''), 'store.poly': STORE });
    const found = complete(sources[0], marked.indexOf('|'), namesOf(sources).project);
    return found?.offers.map((offer) => offer.name ?? offer);
  }
  const typing = (line) => `module m
use store
enum Phase { Idle, Busy }
type Box = { size: 0..3, phase: Phase }
service machine M {
  state { phase: Phase = Idle, box: Box = { size: 0, phase: Idle }, shelf: Ref<store.Shelf> = none }
  action Go(far: bool)
  on Go {
    let near = !far
    ${line}
    shelf' = none
  }
  action Later()
  effect pay(cents: 0..9) { labels { exec } }
}`;

  it.each([
    ['require box.|', ['size', 'phase']],
    ['if (box.phase is |', ['Idle', 'Busy']],
    ['if near && box.s| {', ['size', 'phase']],
    ['emit |', ['pay']],
    ['send shelf <- |', ['Take']],
    ['after 5s -> |', ['Go', 'Later']],
    ["phase' = Phase.|", ['Idle', 'Busy']],
    ['require store.Answer.| else', ['Yes', 'No']],
    ['require store.|', ['Answer', 'Shelf', 'Till']],
    ['match phase {\n      |', ['Idle', 'Busy']],
    ["box' = { ...box, |", ['size', 'phase']],
    ['require near else |', ['reject']],
    ['// near |', undefined],
    ['reject "ne|"', undefined],
    ['reject "ne|', undefined],
  ])('%s', (line, expected) => {
    expect(offered(typing(line))).toEqual(expected);
  });

  it.each([
    ["phase' = |", ['Idle', 'Busy', 'near', 'far', 'phase']],
    ['require ne|', ['near', 'far', 'phase', 'box']],
    ['emit pay(|', ['cents', 'near']],
    ['|', ['phase', 'box', 'shelf']],
  ])('%s starts with the likeliest', (line, expected) => {
    expect(offered(typing(line)).slice(0, expected.length)).toEqual(expected);
  });

  it.each([
    [typing('|'), 'require', 'invariant'],
    [typing('').replace('action Later()', 'inv|'), 'invariant', 'require'],
    [typing('').replace('action Later()', 'invariant a: |'), 'box', 'near'],
    [typing('').replace('action Later()', 'on |'), 'Go', 'pay'],
    [typing('').replace('Later()', 'Later(to: |'), 'Principal', 'Idle'],
    [typing('').replace('labels { exec }', 'class |'), 'irreversible', 'labels'],
    [`${typing('')}\nconfiguration c {\n  g[2]: M\n  inputs { g[*].|`, 'Later', 'box'],
    ['module m const N = 2 type T = { a: 0..| }', 'N', 'T'],
    ['module m const A = [[0], A] const B = |', 'A', 'require'],
    ['module m\nuse |', 'store', 'machine'],
    ['|', 'module', 'require'],
  ])('knows what the grammar allows: %#', (marked, wanted, unwanted) => {
    expect(offered(marked)).toContain(wanted);
    expect(offered(marked)).not.toContain(unwanted);
  });

  it('never fails, wherever a text is cut short or loses a piece', () => {
    for (let at = 0; at < SHOP.length; at += IS_SOAK ? 1 : 7) {
      for (const text of [SHOP.slice(0, at), SHOP.slice(0, at) + SHOP.slice(at + 9)]) {
        const names = namesOf(sourcesOf({ 'shop.poly': text, 'store.poly': STORE }));
        const [source] = names.sources;
        expect(complete(source, at, names.project)?.offers ?? []).not.toContain(undefined);
        for (const { span } of names.mentionsIn(source)) expect(text.slice(span.start, span.end)).toMatch(/^[\w.-]+$/);
        for (const { range, selectionRange } of outlineOf(names.moduleOf(source)))
          expect(range.end.line).toBeGreaterThanOrEqual(selectionRange.end.line);
      }
    }
  });
});
