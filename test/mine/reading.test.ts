import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { readDate } from '../../packages/poly-mine/src/read/dates.ts';
import { read } from './in-process.ts';
import { randomFrom, times } from './logs.ts';

const HEADER = ['Case ID', 'Activity', 'Timestamp', 'Resource', 'Amount'];
const ROWS = [
  ['1', 'Créer "vite"', '2024-01-31 09:00:00', 'Zoë', '1200.5'],
  ['1', 'Check, twice', '2024-02-01 14:30:00', 'Bob', ''],
  ['1', 'Pay', '2024-02-13 08:00:00', 'Al', '7'],
  ['2', 'Créer "vite"', '2024-02-02 10:00:00', 'Bob', '3.25'],
  ['2', 'Pay', '2024-03-01 00:00:00', '', '-4'],
];
const CASES = {
  1: ['Créer "vite" by Zoë 1200.5', 'Check, twice by Bob', 'Pay by Al 7'],
  2: ['Créer "vite" by Bob 3.25', 'Pay -4'],
};

const cell = (text) => (/[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
const csv = (rows = ROWS, delimiter = ',', header = HEADER) =>
  [header, ...rows].map((row) => `${row.map(cell).join(delimiter)}\n`).join('');
const withColumn = (at, change) => ROWS.map((row) => row.with(at, change(row[at])));
const jsonl = (make) => ROWS.map((row) => `${JSON.stringify(make(row))}\n`).join('');
const attribute = (type, key, value) =>
  value ? `<${type} key="${key}" value="${value.replaceAll('"', '&quot;')}"/>` : '';
const xesEvent = ([, activity, time, who, amount]) =>
  `<event>${attribute('string', 'concept:name', activity)}${attribute('date', 'time:timestamp', time)}` +
  `${attribute('string', 'org:resource', who)}${attribute('float', 'amount', amount)}</event>\n`;
const xesTrace = (id) =>
  `<trace>\n${ROWS.filter(([own]) => own === id)
    .map(xesEvent)
    .join('')}${attribute('string', 'concept:name', id)}</trace>\n`;
const XES = `<?xml version="1.0"?>\n<log><global scope="event"><string key="concept:name" value="?"/></global>\n${xesTrace('1')}${xesTrace('2')}</log>`;

function casesOf({ caseIds, starts, steps, activities, people, personNames, numbers }) {
  const describeEvent = (event) => {
    const values = numbers.flatMap(({ events, values }) =>
      events.includes(event) ? values[events.indexOf(event)] : [],
    );
    const who = personNames[people[event]];
    return [activities[steps[event]], ...(who ? [`by ${who}`] : []), ...values].join(' ');
  };
  return Object.fromEntries(
    caseIds.map((id, at) => [id, times(starts[at + 1] - starts[at], (step) => describeEvent(starts[at] + step))]),
  );
}

const dayFirst = (time) => time.replace(/(\d+)-(\d+)-(\d+)/, '$3/$2/$1');
const monthFirst = (time) => time.replace(/(\d+)-0?(\d+)-0?(\d+)/, '$2/$3/$1');
const unix = (time) => Date.parse(`${time}Z`);

it.each(
  Object.entries({
    'plain CSV': csv(),
    gzip: gzipSync(csv()),
    'semicolons and decimal commas': csv(
      withColumn(4, (amount) => amount.replace('.', ',').replace('1200', '1.200')),
      ';',
    ),
    tabs: csv(ROWS, '\t'),
    "Excel's sep line": `sep=|\n${csv(ROWS, '|')}`,
    'a BOM and CRLF': `\ufeff${csv().replaceAll('\n', '\r\n')}`,
    'CR alone': csv().replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\ufeff${csv()}`, 'utf16le'),
    'Windows-1252': Buffer.from(csv(), 'latin1'),
    'decomposed accents': csv().normalize('NFD'),
    'a title with a stray quote': `Export of 5" disks, by case\n\n${csv()}`,
    'blank rows': csv().replaceAll('\n', '\n\n,,,,\n  \n'),
    'a repeated header': csv(ROWS.slice(0, 2)) + csv(ROWS.slice(2)),
    'spaces around cells': csv(ROWS, ' , '),
    'no last line break': csv().trimEnd(),
    unsorted: csv([4, 1, 3, 2, 0].map((at) => ROWS[at])),
    'day first': csv(withColumn(2, dayFirst)),
    'month first': csv(withColumn(2, monthFirst)),
    'Unix seconds among dates': csv(withColumn(2, (time) => (time < '2024-02-02' ? `${unix(time) / 1000}` : time))),
    'date and time apart': csv(
      ROWS.map((row) => row.toSpliced(2, 1, ...row[2].split(' '))).reverse(),
      ',',
      HEADER.toSpliced(2, 1, 'Date', 'Time'),
    ),
    'a time column with an unusual name': csv(ROWS, ',', HEADER.with(2, 'Quand')),
    'money with its sign': csv(
      withColumn(4, (amount) => ({ '1200.5': '$1,200.50', '-4': '(4)', '': 'n/a' })[amount] ?? amount),
    ),
    "PM4Py's names": csv(ROWS, ',', ['case:concept:name', 'concept:name', 'time:timestamp', 'org:resource', 'amount']),
    'JSON Lines': jsonl(([id, activity, ts, user, amount]) => ({
      case: +id,
      activity,
      ts: unix(ts),
      user,
      amount: amount ? +amount : null,
    })),
    'nested JSON': jsonl(([id, action, at, who, amount]) => ({
      case: { id },
      action,
      at,
      claims: { id: who },
      data: { amount },
    })),
    "Python's NaN": jsonl(([id, activity, time, user, amount]) => ({ id, activity, time, user, amount })).replace(
      '"amount":""',
      '"amount":NaN',
    ),
    XES,
    'gzipped XES after a blank line': gzipSync(`\n${XES}`),
  }),
)('reads the same events from %s', async (_, content) => {
  expect(casesOf(await read(content))).toEqual(CASES);
});

it.each([
  '2024-03-05T14:07:09Z',
  '2024-03-05T16:37:09.000+02:30',
  '2024-03-05 09:07:09-0500',
  '2024-03-05 15:07:09+01',
  '2024-03-05 14:07:09,000 UTC',
  '2024-03-05T15:07:09+01:00[Europe/Paris]',
  '2024/3/5 2:07:09 PM',
  '2024.03.05 14.07.09',
  '20240305T140709Z',
  'Tue, 05 Mar 2024 14:07:09 GMT',
  'Tue Mar 05 2024 15:07:09 GMT+0100 (Central European Standard Time)',
  'Tue Mar  5 09:07:09 EST 2024',
  'March 5th, 2024 at 2:07:09 p.m.',
  '05-Mar-24 14:07:09',
  '05/Mar/2024:07:07:09 -0700',
  '5. März 2024 14:07:09',
  '2024年3月5日 14:07:09',
])('reads the date %s', (text) => {
  expect(readDate(text)?.ms).toBe(Date.UTC(2024, 2, 5, 14, 7, 9));
});

it.each([
  '2023-02-29',
  '2024-13-01 00:00:00',
  '2024-03-05 25:00',
  '13:00',
  'soon',
  '5 Foo 2024',
  '2024-03-05 14:07 XST',
])('does not take %s for a date', (text) => expect(readDate(text)).toBeNull());

const TWO_DATES = 'case,activity,time\n1,A,01/01/2024\n1,B,01/02/2024\n1,C,02/01/2024\n';

describe('a log that cannot be read with certainty names its line and the fix', () => {
  it.each([
    [TWO_DATES, /line 3: the date `01\/02\/2024` is ambiguous.*--dates dmy.*--dates mdy/],
    [`${TWO_DATES}1,D,13/01/2024\n1,E,01/13/2024\n`, /line 6: .*cannot be read day first, as `13\/01\/2024` on line 5/],
    [`Title\n\n${csv()}\n3,Pay\n`, /line 10: this row has 2 cells, and the header has 5.*--skip-broken/],
    [`${csv()}3,Pay,2024-01-01,Al,1,2\n`, /line 7: this row has 6 cells/],
    [`${csv()}3,"Two\r\nlines",2024-01-01,,\n3,,2024-01-01,,\n`, /line 9: this event has no activity/],
    [`${csv()}3,Pay,2024-02-30,,\n`, /line 7: `2024-02-30` is not a date/],
    [`${csv()}3,"Pay,2024-01-01,,\n4,Pay,2024-01-01,,\n`, /line 7: a quote opens here/],
    [`${csv()}3,"Pay,2024-01-01,,\n4,"Pay",2024-01-01,,\n`, /line 7: a quote opens here/],
    [`${csv()}3,Pay,7,,\n`, /line 7: the time `7` is a number, and others are dates/],
    ['ref,activity,time\n1,A,1\n', /line 1: no column is known to hold the case.*--case NAME.*`ref`/],
    ['case,activity\n1,A\n', /--time NAME.*--file-order/],
    ['{"case":1,"activity":"A","time":1}\n\n{"case":1,"activ\n', /line 3: .* is not one whole JSON object/],
    ['{"case":1,"activity":"A","time":1}\n{"case":1,"activity":"B"}\n', /line 2: this event has no time/],
    ['[{"case":1}]', /one JSON array/],
    [XES.replace('</event>\n', '\n'), /line 7: the XML is broken|line 5: this event is not directly inside/],
    [XES.slice(0, -20), /line 11: the XML is broken/],
    ['<html><body/></html>', /XES with `<log>`/],
    [gzipSync(csv()).subarray(0, 60), /gzip data is cut short/],
    [
      Buffer.concat([Buffer.from(csv()), Buffer.from('3,Pé,2024-01-01,,\n', 'latin1')]),
      /line 7: the bytes here are not UTF-8/,
    ],
    ['PK\x03\x04…', /save the sheet as CSV/],
    [
      `case,activity,time\n${times(1001, (at) => `1,a${at},1\n`).join('')}`,
      /line 1002: there are more than 1,000 different activities/,
    ],
  ])('%#: $1', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });
});

it('takes the order of a date, the columns and the order of the file from options', async () => {
  expect(casesOf(await read(TWO_DATES, { dates: 'dmy' }))).toEqual({ 1: ['A', 'C', 'B'] });
  expect(casesOf(await read(TWO_DATES, { dates: 'mdy' }))).toEqual({ 1: ['A', 'B', 'C'] });
  expect(casesOf(await read(TWO_DATES.replaceAll('/', '.')))).toEqual({ 1: ['A', 'C', 'B'] });
  const odd = 'ref,what,n,whom\nx,B,2,Al\nx,A,1,Bo\n';
  expect(casesOf(await read(odd, { case: 'Ref', activity: 'what', time: 'n', person: 'whom' }))).toEqual({
    x: ['A by Bo', 'B by Al'],
  });
  expect(casesOf(await read(odd, { case: 'ref', activity: 'what', fileOrder: true }))).toEqual({ x: ['B 2', 'A 1'] });
  await expect(read(odd, { case: 'ref', activity: 'waht' })).rejects.toThrow('Did you mean `what`?');
  await expect(read(csv(), { person: 'nobody' })).rejects.toThrow('`--person` names `nobody`');
});

it('says what it passed over or assumed', async () => {
  const log = await read(`Title\n${csv()}3,Pay\n`, { skipBroken: true });
  expect(casesOf(log)).toEqual(CASES);
  expect(log.skipped).toEqual([{ line: 8, reason: 'this row has 2 cells, and the header has 5' }]);
  expect(log.notes).toEqual(['line 1: passed over as a title; the header is on line 2']);
  expect((await read('id,ref,activity,time\n1,x,A,1\n2,x,B,2\n')).notes).toEqual([
    expect.stringMatching(/`id` is not the case.*--case/),
  ]);
  const doubtful = 'case;activity;time;n\n1;A;1;1,234\n';
  expect(await read(doubtful)).toMatchObject({
    numbers: [],
    notes: [expect.stringMatching(/line 2: `1,234`.*--decimal/)],
  });
  expect(casesOf(await read(doubtful, { decimal: 'point' }))).toEqual({ 1: ['A 1234'] });
});

it('keeps apart ids too long for a number, and the stages of an activity', async () => {
  const line = (id, lifecycle) => `{"case":${id},"activity":"A","time":1,"lifecycle":"${lifecycle}"}\n`;
  const log = await read(line('9007199254740992', 'START') + line('9007199254740993', 'complete'));
  expect(casesOf(log)).toEqual({ '9007199254740992': ['A (start)'], '9007199254740993': ['A'] });
});

it('orders events with the same time alike, whether the file is sorted, reversed or shuffled', async () => {
  const rows = times(60, (id) =>
    ['Open', 'Check', 'Bill'].map((activity, at) => [`${id}`, activity, `${id % 3 === 0 ? at >> 1 : at}`]),
  ).flat();
  const { random } = randomFrom(1);
  const shuffled = rows
    .map((row) => [random(), row])
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);
  for (const order of [rows, rows.toReversed(), shuffled])
    expect(Object.values(casesOf(await read(csv(order, ',', HEADER.slice(0, 3)))))).toEqual(
      times(60, ['Open', 'Check', 'Bill']),
    );
});

it('reads letters and line ends that straddle two pieces of a long file', async () => {
  const rows = times(20_000, (at) => `${at},日本語の手順,${at}\r\n`);
  const log = await read(`case,activity,time\r\n${rows.join('')}`);
  expect([log.activities, log.caseIds.length, log.lines.at(-1)]).toEqual([['日本語の手順'], 20_000, 20_001]);
});

it.each([
  ['1,Pay,1\n1,PAY,2', 'line 2: `Pay` and `PAY` are taken as two activities'],
  ['1,"Ask,1\n1,Sign,2\n1,Pay",3', 'line 2: a quoted cell that starts here seems to hold whole rows'],
  ['1,Ask,1\nNULL,Pay,2', 'line 3: the events whose case is `NULL`'],
  ['1,Ask,01.02.2024\n1,Pay,02.02.2024', 'line 2: the date `01.02.2024` is ambiguous, and was read day first'],
])('says what it assumed of %j', async (rows, note) => {
  expect((await read(`case,activity,time\n${rows}`)).notes).toContainEqual(expect.stringContaining(note));
});

it.each([
  [['1711893900000', '1711893960', '1711894020000000']],
  [['20240331140500', '2024-03-31 14:06:00', '1711894020']],
])('puts the times %j in order', async (moments) => {
  const rows = moments.map((time, at) => `1,${'ABC'[at]},${time}`).reverse();
  expect([...(await read(`case,activity,time\n${rows.join('\n')}`)).steps]).toEqual([0, 1, 2]);
});

it('takes the only key as the case, and asks when there are two', async () => {
  const withKeys = (keys) => read(`${keys},activity,time\n1,2,3,Ask,1`);
  expect((await withKeys('event_id,user_id,ClaimNo')).columns.case).toBe('ClaimNo');
  await expect(withKeys('event_id,loan_id,ClaimNo')).rejects.toThrow('--case NAME');
});

it('passes over a title above JSON Lines, but not a line that is cut short', async () => {
  const event = '{"case":1,"activity":"Ask","time":1,"amount":"１２"}';
  const { notes, numbers } = await read(`Export of March\n\n${event}`);
  expect([notes, [...numbers[0].values]]).toEqual([['line 1: passed over as a title'], [12]]);
  await expect(read(`1}\n${event}`)).rejects.toThrow('line 1: `1}` is not one whole JSON object');
});
