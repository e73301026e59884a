import { PassThrough, Readable } from 'node:stream';
import { replayFile, stepByHand } from '@poly-lang/try';
import { folderWith } from '../cli.ts';

const request = (cwd, options) => ({ path: 'a.poly', set: new Map(), cwd, color: false, ...options });

/** Types the lines at a prompt. `answers` has the greeting, and then what each line was answered. */
export async function typing(program, lines, { files, ...options } = {}) {
  const cwd = folderWith({ 'a.poly': program, ...files });
  let transcript = '';
  const output = new PassThrough().on('data', (chunk) => {
    transcript += chunk;
  });
  const result = await stepByHand(request(cwd, { input: Readable.from([lines.join('\n')]), output, ...options }));
  const answers = transcript.split(/^> .*\n/m).map((answer) => answer.trimEnd());
  return { ...result, cwd, answers, taken: result.json.witness?.steps.map(({ text }) => text.offer) };
}

export function replaying(program, witness, options = {}) {
  const content = typeof witness === 'string' || Buffer.isBuffer(witness) ? witness : JSON.stringify(witness);
  return replayFile('w.json', request(folderWith({ 'a.poly': program, 'w.json': content }), options));
}

export const TILL = `module shop
opaque Order
enum Role { Clerk, Boss }
type Pay = Cash | Card { last: 0..9 }
claims Staff { id: Principal, role: Role }
service machine Till {
  state {
    total: 0..3 = 0,
    open: Order = none,
  }
  action Add(order: Order, n: 1..9 check 1..2)
  action Pay(how: Pay)
  action Paid(order: Order)
  action Void()
  action reset()
  effect charge(order: Order) { labels { exec } ok -> Paid(order) }
  on Add(order, n) {
    require open == none || open == order else reject "no"
    require total + n <= 3 else reject "no"
    total' = total + n
    open' = order
  }
  on Pay(how) {
    require total > 0 else reject "empty"
    total' = 0
    emit charge(open)
    after 5s -> Paid(open) as wait[how]
  }
  on Paid(order) {
    require order == open else reject "stale"
    open' = none
  }
  on Void by who: Staff {
    require who.role == Boss else reject "not-a-boss"
    total' = 0
  }
  invariant small: total < 3
}
`;
