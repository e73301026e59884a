import { expect, it } from 'vitest';
import { JSON_DEPTH_MAX, parseJson } from '../src/json.ts';

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

it.each([
  '{"a":1,"b":{"a":2},"c":[{"a":3},{"a":4}]}',
  '{"a":"a","b":"\\"a\\":","c":"\\\\"}',
  `"${'['.repeat(1000)}"`,
  `"${'\\"'.repeat(250_000)}"`,
  '{"__proto__":1,"constructor":2}',
  '"\\ud83d\\ude00"',
  nested(JSON_DEPTH_MAX),
])('reads what JSON.parse reads (%#)', (text) => {
  expect(parseJson(text, 'It')).toEqual(JSON.parse(text));
});

it.each([
  ['{"cents":1,"cents":9}', 'It has the key "cents" twice'],
  ['{"a":{},"\\u0061" :9}', 'It has the key "a" twice'],
  [nested(JSON_DEPTH_MAX + 1), 'It is nested more than 64 deep'],
  [nested(250_000), 'It is nested more than 64 deep'],
  ['{"a":1,}', 'It is not valid JSON at position 7.'],
  ['secret', /^It is not valid JSON\. (?!.*secret)/],
])('refuses what is ambiguous, deep or broken (%#)', (text, message) => {
  expect(() => parseJson(text, 'It')).toThrow(message);
});
