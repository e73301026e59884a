import { expect, it } from 'vitest';
import { logTo } from '../../packages/poly-api/src/serving/log-output.ts';

it('the opening line comes first, and lines that a slow reader would pile up are counted instead', () => {
  const lines = [];
  const stream = { writableLength: 0, write: (line) => lines.push(JSON.parse(line)) };
  const { log, open } = logTo(stream);
  log({ level: 'warn', event: 'early' });
  open({ level: 'info', event: 'listening' });
  stream.writableLength = 2 ** 21;
  for (const event of ['a', 'b']) log({ level: 'info', event });
  stream.writableLength = 0;
  log({ level: 'info', event: 'c' });
  expect(lines).toMatchObject([
    { event: 'listening' },
    { event: 'early' },
    { event: 'lines-dropped', count: 2 },
    { event: 'c' },
  ]);
});
