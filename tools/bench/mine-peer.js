// Streams a log through the parser that `poly mine` uses for it, and only counts the events.
import { createReadStream } from 'node:fs';
import { finished } from 'node:stream/promises';

const [format, path] = process.argv.slice(2);
let events = 0;

if (format === 'csv') {
  const { parse } = await import('csv-parse');
  const parser = createReadStream(path).pipe(parse({ record_delimiter: '\n', from: 2 }));
  await finished(parser.on('data', () => events++));
} else if (format === 'xes') {
  const { SaxesParser } = await import('saxes');
  const parser = new SaxesParser();
  parser.on('opentag', ({ name }) => {
    if (name === 'event') events++;
  });
  for await (const piece of createReadStream(path, 'utf8')) parser.write(piece);
  parser.close();
} else {
  let rest = '';
  for await (const piece of createReadStream(path, 'utf8')) {
    const lines = (rest + piece).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (JSON.parse(line)) events++;
  }
}
console.log(events);
