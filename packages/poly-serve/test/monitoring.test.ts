import { afterEach, expect, it, vi } from 'vitest';
import { healthReply, watchStatus } from '../src/health.ts';
import { logLine } from '../src/log.ts';
import { counter, histogram } from '../src/prometheus.ts';

const STATUS = { intents: 0, timers: 0, messages: 0, hold: null, holds: [], now: 0, aheadMs: 0 };

afterEach(() => vi.useRealTimers());

it.each([
  [STATUS, 200, 'ok'],
  [{ ...STATUS, hold: 'The store /srv/a.db went back.' }, 200, 'held'],
  [null, 503, 'down'],
])('health says how the store is, and not where (%#)', (status, code, word) => {
  const reply = healthReply(status, 'b');
  expect([reply.status, JSON.parse(reply.body).status, reply.body.includes('/srv')]).toEqual([code, word, false]);
});

it('the store is asked once a second, and one that hangs is down and is not asked again', async () => {
  vi.useFakeTimers();
  const read = vi.fn().mockResolvedValueOnce(STATUS).mockRejectedValueOnce(new Error('down'));
  read.mockReturnValue(new Promise(() => {}));
  const status = watchStatus(read);
  expect(await Promise.all([status(), status()])).toEqual([STATUS, STATUS]);
  await vi.advanceTimersByTimeAsync(1001);
  expect(await status()).toBeNull();
  await vi.advanceTimersByTimeAsync(1001);
  const hanging = status();
  await vi.advanceTimersByTimeAsync(9000);
  expect([await hanging, await status(), read.mock.calls.length]).toEqual([null, null, 3]);
});

it('a label stays text, and series are bounded', () => {
  const count = counter('c_total', 'Help.');
  count.add({ name: 'a"} 1\n\\' });
  expect(count.render()).toBe('# HELP c_total Help.\n# TYPE c_total counter\nc_total{name="a\\"} 1\\n\\\\"} 1\n');
  for (let name = 1; name < 3000; name++) count.add({ name });
  expect(count.render().split('\n').slice(2001)).toEqual([
    'c_total{name="1999"} 1',
    'c_total{overflow="true"} 1000',
    '',
  ]);
});

it("a histogram's buckets are cumulative", () => {
  const times = histogram('t', 'Help.', [1, 2]);
  for (const value of [1, 2, 3]) times.observe({ r: 'x' }, value);
  expect(times.render().split('\n').slice(2, -1)).toEqual([
    't_bucket{r="x",le="1"} 1',
    't_bucket{r="x",le="2"} 2',
    't_bucket{r="x",le="+Inf"} 3',
    't_sum{r="x"} 6',
    't_count{r="x"} 3',
  ]);
});

it('a log line is one line of JSON, on which no terminal acts', () => {
  const entry = { level: 'info', event: 'request', caller: 'a\n\x1b[2J\x9b\u2028\u202e' };
  expect([JSON.parse(logLine(entry)), /^[ -~]+$/.test(logLine(entry))]).toEqual([entry, true]);
});
