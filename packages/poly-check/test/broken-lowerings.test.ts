import { readFileSync } from 'node:fs';
import { analyze } from '@poly-lang/lang';
import { lower } from '@poly-lang/lower';
import { describe, expect, it } from 'vitest';
import { checkMachine, prepareValidator } from '../src/index.ts';

const PROGRAM = `module vault
enum Phase { Open, Paying, Closed }
type Hold = Free | Held { by: Principal, cents: 0..3 }
claims Staff { id: Principal }
machine Vault {
  state { phase: Phase = Open, left: 0..9 check 0..4 = 4, hold: Hold = Free, seen: map<0..1, bool> = [false, false] }
  terminal phase == Closed
  action Take(n: 1..5 check 1..3)
  action Paid()
  action Look(i: 0..1)
  action Close()
  action Ignored()
  effect pay(cents: int) { labels { exec } class irreversible retry { attempts 1 } ok -> Paid() }
  effect note(cents: int) { labels { exec } }
  guard all when action == Close && phase == Paying reject "busy"
  on Take by who: Staff {
    require phase == Open else reject "not-open"
    require n <= left else reject "too-much"
    phase' = Paying
    left' = left - n
    hold' = Held { by: who.id, cents: n }
    emit pay(cents: n)
    emit note(cents: left)
    after 5s -> Close() as idle
  }
  on Paid { require phase == Paying else reject "stale" phase' = Open hold' = Free cancel idle }
  on Look { seen' = seen with [i] = true }
  on Close { phase' = Closed }
  invariant held-while-paying: phase == Paying implies hold is Held
  invariant never-empty: left != 0
  step property only-falls: post.left <= pre.left
  reject property busy: action == Close && phase == Paying implies rejected("busy")
  never no-big-last: emit pay(cents: 3) while left < 3
  path property few: count("pay") <= 4
  liveness settles: phase == Paying leads to phase != Paying under fair { Paid }
}`;

const environment = (threads = { count: 0 }) => ({
  limits: { maxStates: Infinity, maxMemoryBytes: 2 ** 30, timeoutMs: Infinity },
  host: { elapsedMs: () => 0, breathe: () => new Promise((resume) => setImmediate(resume)), interrupted: () => false },
  threads,
  library: { natures: [] },
  onProgress() {},
});

function checkChanged(program, from, to, threads?) {
  const { parsed, machines } = analyze(program);
  const { machine, source } = lower(machines[0]);
  const changed = source.replace(from, to);
  if (from !== '') expect(changed, 'the change must apply').not.toBe(source);
  return checkMachine(parsed, machine, environment(threads), () => ({ machine, source: changed }));
}

/** The description and the forms of intents are JSON inside a string. */
const inData = (json) => json.replaceAll('"', '\\"');

it('the unchanged lowering is not refused', async () => {
  const { problems } = await checkChanged(PROGRAM, '', '');
  expect(problems.map(({ code, subject }) => [code, subject])).toEqual([['PL3001', 'never-empty']]);
});

it.each([
  ['a comparison off by one', '(data[at] <= state[1])', '(data[at] < state[1])', 'the outcome'],
  ['arithmetic off by one', '(state[1] - data[at])', '(state[1] - data[at] + 1)', 'the next state'],
  ['a dropped require', /if \(!\(state\[0\] === 0\)\) return \d+;/, '', 'the outcome'],
  [
    'a dropped guard',
    'if (guarded !== -1) return guarded;\n  let writes = 0, intents = 0;\n  log.slots[writes] = 0; log.values[writes++] = 2;',
    'let writes = 0, intents = 0; log.slots[writes] = 0; log.values[writes++] = 2;',
    'the outcome',
  ],
  ['a dropped terminal', 'if ((state[0] === 2)) return 0;', '', 'the outcome'],
  ['a wrong reason', inData('"too-much"'), inData('"too-many"'), 'the outcome'],
  ['an unhandled action that is rejected', 'return -2;', 'return 4;', 'the outcome'],
  ['handlers swapped', 'case 1: return on1', 'case 1: return on3', 'the outcome'],
  ['a dropped write', 'log.slots[writes] = 0; log.values[writes++] = 0;', '', 'the next state'],
  ['a write to the wrong entry', /= \(data\[at\] \| 0\);/, '= 1 - data[at];', 'the next state'],
  [
    'a payload left behind',
    /log.slots\[writes\] = 4; log.values\[writes\+\+\] = Infinity;/,
    'log.slots[writes] = 4; log.values[writes++] = 1;',
    'the writes',
  ],
  ['a write that is no number', '(state[1] - data[at])', 'NaN', 'the next state'],
  [
    'swapped intents',
    /(log.intents\[intents\+\+\] = 0;\s+.*;)\s+(log.intents\[intents\+\+\] = 1;\s+.*;)/,
    '$2 $1',
    'the intents',
  ],
  ['a dropped intent', 'log.intents[intents++] = 3;', '', 'the intents'],
  ['a wrong argument', 'log.intents[intents++] = data[at];', 'log.intents[intents++] = 1;', 'the intents'],
  ['a wrong delay', inData('"delayMs":5000'), inData('"delayMs":500'), 'the intents'],
  ['a wrong timer key', inData('"name":"idle"'), inData('"name":"other"'), 'the intents'],
  ['a narrowed domain of a parameter', inData('"min":1,"max":3'), inData('"min":1,"max":2'), 'domains'],
  ['a narrowed domain of a field', inData('"min":0,"max":4'), inData('"min":1,"max":4'), 'domains'],
  ['a narrowed run-time domain', 'data[at] > 3', 'data[at] > 2', 'the outcome'],
  ['too few stand-ins', inData('"standIns":2'), inData('"standIns":1'), 'domains'],
  ['a wrong class', inData('"irreversible"'), inData('"reversible"'), 'declarations'],
  ['a wrong limit of a path property', inData('"limit":4'), inData('"limit":5'), 'declarations'],
  ['a wrong fairness group', inData('"action":1,"perData"'), inData('"action":2,"perData"'), 'declarations'],
  ['a wrong initial value', 'state.set([0, 4,', 'state.set([0, 3,', 'the initial state'],
  ['an invariant always true', '!(state[1] === 0) ? 1 : 0', '1', 'never-empty'],
  ['an invariant always tested', 'else truths[probe++] = 2;', 'else truths[probe++] = 1;', 'held-while-paying'],
  ['a wrong step property', '(post[1] <= state[1])', '(post[1] < state[1])', 'only-falls'],
  ['a wrong reject property', /\(outcome === \d+\) \? 1 : 0/, '0', 'busy'],
  ['a never that sees no emit', /\) v\d+ = true;/, ');', 'no-big-last'],
  ['a liveness goal always true', '!(state[0] === 1) ? 1 : 0', '1', 'settles'],
  ['a step that throws', 'function on2(state, data, at, facts, log) {', '$& throw new Error("lost");', 'this state'],
  ['a module that does not load', 'export function init', 'export function', 'the machine'],
])('%s ends in PL2501', async (_, from, to, what) => {
  const { problems, checked } = await checkChanged(PROGRAM, from, to);
  expect(problems).toMatchObject([{ code: 'PL2501', message: expect.stringContaining(what) }]);
  expect(checked).toBeNull();
});

describe('a difference deep in a large search', () => {
  const program = readFileSync('bench/twophase-7.poly', 'utf8');
  const rarely = [
    'function on6(state, data, at, facts, log) {',
    '$& if (state[1] + state[2] + state[3] + state[4] + state[5] + state[6] === 18) return 4;',
  ];

  /** Validators that answer late, as threads do. */
  function threads(count, answer) {
    const used = { batches: 0 };
    const start = (job) => {
      const validator = prepareValidator(job);
      const firstInvalid = async (words) => {
        used.batches++;
        await new Promise((resume) => setTimeout(resume, used.batches % 3));
        return answer(await validator, words);
      };
      return { isReady: () => true, firstInvalid, stop() {} };
    };
    return { count, start, used };
  }

  it.each([
    ['working', (validator, words) => validator.firstInvalid(words)],
    ['dying', () => Promise.reject(new Error('died'))],
  ])('is reported alike with no threads and with %s ones', async (_, answer) => {
    const alone = await checkChanged(program, ...rarely);
    const pool = threads(3, answer);
    expect(alone.problems).toMatchObject([{ code: 'PL2501' }]);
    expect(await checkChanged(program, ...rarely, pool)).toEqual(alone);
    expect(pool.used.batches).toBeGreaterThan(0);
  });
});
