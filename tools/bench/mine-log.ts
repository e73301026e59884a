// A log of orders for the benchmark, with a rework loop, a choice, people, amounts and slips, in each format.
import { closeSync, openSync, writeSync } from 'node:fs';
import { scramble } from '../miners/scramble.ts';

export type Format = 'csv' | 'jsonl' | 'xes';

interface Event {
  readonly case: string;
  readonly activity: string;
  readonly timestamp: string;
  readonly resource: string;
  readonly amount?: number;
}

const START_MS = Date.UTC(2024, 0, 1);
const SLIPS_SHARE = 0.02;

function caseOf(number: number, random: () => number): Event[] {
  const steps = ['Receive order', 'Check credit'];
  while (random() < 0.3) steps.push('Ask customer', 'Check credit');
  const parallel = random() < 0.5 ? ['Pack', 'Send invoice'] : ['Send invoice', 'Pack'];
  steps.push(...(random() < 0.2 ? ['Reject'] : ['Approve', ...parallel, 'Ship', 'Receive payment']), 'Archive');
  if (random() < SLIPS_SHARE) steps.splice(Math.floor(random() * steps.length), 1);
  const clerk = Math.floor(random() * 20);
  return steps.map((activity, at) => ({
    case: `order-${number}`,
    activity,
    timestamp: new Date(START_MS + number * 60_000 + at * 3_600_000).toISOString(),
    resource: `user-${at === 0 ? clerk : (clerk + Math.floor(activity === 'Approve' ? 1 + random() * 19 : random() * 20)) % 20}`,
    amount: at === 0 ? 1 + Math.floor(random() * 5000) : undefined,
  }));
}

const xesEvent = ({ activity, timestamp, resource, amount }: Event): string =>
  `<event><string key="concept:name" value="${activity}"/><date key="time:timestamp" value="${timestamp}"/>` +
  `<string key="org:resource" value="${resource}"/>${amount ? `<int key="amount" value="${amount}"/>` : ''}</event>\n`;

const WRITERS: Record<Format, { head: string; each: (events: readonly Event[]) => string; foot: string }> = {
  csv: {
    head: 'case,activity,timestamp,resource,amount\n',
    each: (events) => events.map((event) => `${Object.values(event).join()}\n`).join(''),
    foot: '',
  },
  jsonl: { head: '', each: (events) => events.map((event) => `${JSON.stringify(event)}\n`).join(''), foot: '' },
  xes: {
    head: '<log>\n',
    each: (events) =>
      `<trace><string key="concept:name" value="${events[0].case}"/>\n${events.map(xesEvent).join('')}</trace>\n`,
    foot: '</log>\n',
  },
};

export function writeLog(path: string, format: Format, events: number): void {
  const { head, each, foot } = WRITERS[format];
  const file = openSync(path, 'w');
  let rolls = 0;
  writeSync(file, head);
  for (let [number, left] = [0, events]; left > 0; number++) {
    const next = caseOf(number, () => scramble(rolls++)).slice(0, left);
    writeSync(file, each(next));
    left -= next.length;
  }
  writeSync(file, foot);
  closeSync(file);
}
