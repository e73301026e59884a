// A console on loopback, over a kernel that the test drives by hand.
import { listen } from '@poly-lang/io/server';
import { createConsole } from '@poly-lang/serve/console';
import { onTestFinished } from 'vitest';
import { createDiagrams } from '../../packages/poly-api/src/serving/diagrams.ts';
import { deskFiles, openDesk, policyOf } from '../gate/desk.ts';
import { admitted } from '../run/shop.ts';
import { call } from '../serve/client.ts';

export const HOSTILE = '</code><img src=x onerror=alert(1)>"\'&amp; \u202e001\u202c\u200b\u{e0041}\u00a0 \u001b[2J\n';
/** The same inside JSON, as a page must show it. */
export const SPELLED = String.raw`"</code><img src=x onerror=alert(1)>\"'&amp; \u202e001\u202c\u200b\udb40\udc41\u00a0 \u001b[2J\n"`;

const DESK = {
  caps: 'cap cents 1000 per day cap cents 900 per run',
  exhausted: 'escalate',
  policy: policyOf(
    'obligation large "A person looks at <b>more</b> than 500." rule { require effect.payload.amount <= 500 else escalate }',
  ),
};

const OTHERS = (top) => `module others
enum Phase { Draft, Review, Approved, Paying, Paid, Rejected }
machine Order {
  state { phase: Phase = Draft, edited: bool = false }
  terminal phase == Paid || phase == Rejected
  action Edit() action Submit() action Approve() action SendBack() action Reject() action Pay() action Settled() action Bounced()
  on Edit { require phase == Draft else reject "late" edited' = true }
  on Submit { require phase == Draft else reject "late" phase' = Review }
  on Approve { require phase == Review else reject "no" phase' = Approved }
  on SendBack { require phase == Review else reject "no" phase' = Draft }
  on Reject { require phase == Review || phase == Approved else reject "no" phase' = Rejected }
  on Pay { require phase == Approved else reject "no" phase' = Paying }
  on Settled { require phase == Paying else reject "no" phase' = Paid }
  on Bounced { require phase == Paying else reject "no" phase' = Approved }
}
service machine Counter {
  state { count: 0..${top} = 0 }
  action Up() action Down() action Reset()
  on Up { require count < ${top} else reject "full" count' = count + 1 }
  on Down { require count > 0 else reject "empty" count' = count - 1 }
  on Reset { count' = 0 }
}
`;

export const projectFiles = (top = 300) => ({ ...deskFiles(DESK), 'others.poly': OTHERS(top) });

export async function serveDesk(desk, more = {}) {
  const log = [];
  const { invite, handle } = createConsole({
    kernel: desk.kernel,
    diagrams: createDiagrams(new AbortController().signal),
    dir: "/srv/ann's desk",
    storeFlags: ' --dev',
    log: (entry) => log.push(entry),
    onEntered() {},
    ...more,
  });
  const server = await listen({ host: '127.0.0.1', port: 0, handle });
  onTestFinished(() => server.close(0));
  return { desk, log, server, url: server.url, link: () => `${server.url}/${invite()}` };
}

export async function served(more) {
  const dir = await admitted(projectFiles());
  return { dir, ...(await serveDesk(await openDesk(dir), more)) };
}

export const enter = (url, link, headers) =>
  call(url, 'POST', '/console/enter', { headers: { 'poly-console': link.split('#code=')[1], ...headers } });

/** Gives the function that reads a view. */
export async function reader(url, link) {
  const { pass } = (await enter(url, link)).json;
  return (place, headers) =>
    call(url, 'GET', `/console/view${place}`, { headers: { 'poly-console': pass, ...headers } });
}
