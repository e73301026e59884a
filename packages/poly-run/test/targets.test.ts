import { expect, it } from 'vitest';
import { addressOf, isTarget } from '../src/effects/targets.ts';

const HOST = 'https://pay.example.com';
const within = (target: string, exact: boolean, url: string): boolean =>
  isTarget({ targets: [{ url: target, exact }], moves: [] }, new URL(url));

it.each([
  `${HOST}/v1`,
  `${HOST}/v1/`,
  `${HOST}/v1/a/b?c=../d`,
  `${HOST}/v1/a%2Fb`,
  `${HOST}/v1/a..b/100%25`,
  `${HOST}/x/../v1/a`,
  'https://PAY.example.com:443/v1/a',
])('%s is under its target, written with a last slash or without', (url) => {
  expect([within(`${HOST}/v1`, false, url), within(`${HOST}/v1/`, false, url)]).toEqual([true, true]);
});

it.each([
  ...['/', '/v12', '/V1', '//v1', '/v1/..', '/v1/%2e%2E/x', '/v1\\..\\x', '/v1%2Fa'].map((path) => HOST + path),
  ...['..%2fx', '%2e%2e%5cx', '%252e%252e%252fx', '..;/x', '..%00/x', '..%20/x'].map((rest) => `${HOST}/v1/${rest}`),
  'http://pay.example.com/v1',
  'https://pay.example.com:8443/v1',
  'https://pay.example.com.example.org/v1',
  'https://a.pay.example.com/v1',
  'https://pаy.example.com/v1',
  'https://pay.example.com@example.org/v1',
  'https://user:word@pay.example.com/v1',
  `blob:${HOST}/v1`,
])('%s is not', (url) => {
  expect(within(`${HOST}/v1`, false, url)).toBe(false);
});

it.each([
  ['/v1', true, '/v1', true],
  ['/v1', true, '/v1/', false],
  ['/v1', true, '/v1/a', false],
  ['/v1', true, '/v1?a=1', false],
  ['/v1?account=1', false, '/v1/a?b=2&account=1', true],
  ['/v1?account=1', false, '/v1/a', false],
  ['/v1?account=1', false, '/v1?account=1&account=2', false],
])('the target %s, exact: %s, and %s', (target, exact, path, expected) => {
  expect(within(HOST + target, exact, HOST + path)).toBe(expected);
});

it.each([
  ['/v1/a?b=1', 'http://127.0.0.1:1/v1/a?b=1'],
  ['/v2', 'http://127.0.0.1:2/mock'],
  ['/v2/', 'http://127.0.0.1:2/mock/'],
  ['/v2/a%2Fb', 'http://127.0.0.1:2/mock/a%2Fb'],
  ['//example.org/a', 'http://127.0.0.1:1//example.org/a'],
])('an environment sends %s to %s', (path, address) => {
  const moves = [
    { target: HOST, base: 'http://127.0.0.1:1' },
    { target: `${HOST}/v2`, base: 'http://127.0.0.1:2/mock' },
  ];
  expect(addressOf({ targets: [], moves }, new URL(HOST + path)).href).toBe(address);
});
