import { parseSettings } from '@poly-lang/project/settings';
import { expect, it } from 'vitest';

const textOf = (more) => JSON.stringify({ format: 1, project: 'shop', ...more }, null, 2);
const parsed = (more) => parseSettings(Buffer.from(textOf(more)));
const issuer = (more) => ({ issuers: { idp: { audience: 'a', caller: 'person', keys: [{ kty: 'OKP' }], ...more } } });

it('fills in the defaults', () => {
  const credentials = { bank: { env: 'BANK' }, mail: { file: '/run/mail', header: 'X-Key' } };
  expect(parsed({ credentials, sources: { crm: {} } })).toMatchObject({
    callers: { person: ['*'], agent: [], host: ['*'] },
    credentials: [
      { name: 'bank', from: { env: 'BANK' }, header: 'Authorization', scheme: 'Bearer' },
      { name: 'mail', from: { file: '/run/mail' }, header: 'X-Key', scheme: null },
    ],
    sources: [{ name: 'crm', trusted: false, keys: [] }],
    escalationMs: 86_400_000,
  });
  expect(parsed({ escalation: { timeout: '90m' } }).escalationMs).toBe(5_400_000);
});

it('reads a file as Windows saves it, and any name as a name', () => {
  const text = `\ufeff${textOf({ effects: { ['__proto__']: { host: true }, 'a"{': { host: true } } })}`.replaceAll(
    '\n',
    '\r\n',
  );
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()])
    expect([...parseSettings(bytes).effects.keys()]).toEqual(['__proto__', 'a"{']);
});

it.each([
  [{ format: 2, later: 1 }, 'it has format 2, which needs a newer Poly'],
  [{ format: '1' }, 'format must be the number 1'],
  [{ project: undefined }, 'project is missing, and must be a name'],
  [{ project: '../x' }, 'project must be a name'],
  [{ efects: {} }, 'efects is not a setting; did you mean `effects`?'],
  [{ effects: [] }, 'effects must be an object'],
  [{ effects: { 'a.b': {} } }, 'effects["a.b"] must have exactly one of: http, handler, host'],
  [{ effects: { a: { host: true, http: {} } } }, 'exactly one of'],
  [{ effects: { a: { host: false } } }, 'effects.a.host must be true'],
  [{ effects: { a: { http: {}, credentials: [] } } }, 'is for a handler'],
  [{ effects: { a: { http: { credential: 'bnak' } } }, credentials: { bank: { env: 'B' } } }, 'did you mean `bank`?'],
  ...['../x.ts', '/x.ts', 'a//x.ts', 'a\\x.ts', 'build/x.js', 'x.py'].map((handler) => [
    { effects: { a: { handler } } },
    'effects.a.handler must be the path of a .ts or .js file in the project',
  ]),
  [{ credentials: { a: { env: 'A', scheme: 'Bearer x\r\n' } } }, 'credentials.a.scheme must be one word'],
  [{ environments: { a: { 'https://a.example': 'localhost:80' } } }, 'must be an http or https URL'],
  [{ environments: { a: { 'a.example': 'http://localhost' } } }, 'each name in environments.a must be an http'],
  [{ callers: { people: [] } }, 'callers.people is not a setting; use one of: person, agent, host'],
  [{ callers: { agent: '*' } }, 'callers.agent must be a list'],
  [{ sources: { a: { trusted: 'yes' } } }, 'sources.a.trusted must be true or false'],
  [issuer({ caller: 'host' }), 'must be "person" or "agent"'],
  [issuer({ keys: [] }), 'at least one public JSON Web Key'],
  [{ escalation: { timeout: 24 } }, 'escalation.timeout must be a time such as'],
])('refuses %j', (more, message) => {
  expect(() => parsed(more)).toThrow(message);
});

it.each([
  [{ credentials: { a: { env: 'sk-SECRET' } } }, 'never the secret itself'],
  [{ credentials: { a: 'SECRET' } }, 'must be an object'],
  [{ environments: { a: { 'https://a.example': 'https://me:SECRET@b.example' } } }, 'no user, password'],
  [issuer({ keys: [{ kty: 'OKP', d: 'SECRET' }] }), 'holds a secret'],
])('refuses a pasted secret, and does not repeat it: %j', (more, message) => {
  expect(() => parsed(more)).toThrow(message);
  expect(() => parsed(more)).not.toThrow('SECRET');
});

it.each([
  ['', 'it is empty'],
  ['```json\n{}\n```', 'line 1 has the backticks of a Markdown fence'],
  ['{ "a": null, "b": 1e3,\n"c": True }', 'line 2 has a word that is not in double quotes'],
  ['[]', 'its top level must be an object'],
  ['{\n"format": 1, // one\n}', 'line 2 has a comment'],
  ['{\n"format": 1,\n}', 'line 2 has a comma before a closing bracket'],
  ['{\n“format”: 1 }', 'line 2 has the quote “'],
  ['{\n<<<<<<< HEAD\n}', 'line 2 has the markers of an unfinished merge'],
  ['{\n"format": 1\n"project": "a" }', 'it is not JSON, at line 3'],
  ['{ "callers": { "agent": [],\n"\\u0061gent": ["*"] } }', 'line 2 gives "agent" a second time'],
  [Buffer.from('{ "project": "caf\xe9" }', 'latin1'), 'Save it as UTF-8'],
])('says what is wrong with the text %j', (text, message) => {
  expect(() => parseSettings(Buffer.from(text))).toThrow(message);
});
