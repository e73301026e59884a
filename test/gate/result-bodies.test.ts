import { loadForTest } from '@poly-lang/poly/testing';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../cli.ts';

const PROGRAM = `module desk
audience { everyone < customer < staff }
service machine Desk {
  state { drafted: bool = false }
  action Ask(notes: Content)
  action Drafted(text: Content)
  action Failed()
  decision draft(notes: Content) -> Content {
    provider "model" labels { egress:external } targets { egress: "https://model.example.com/v1" } timeout 20s
    ok(result) -> Drafted(text: result.answer)
    failed -> Failed()
  }
  effect send(text: Content) {
    kind "mail.send" labels { egress:external } class reversible targets { egress: "https://mail.example.com/v1" }
    audience customer
  }
  on Ask(notes) { decide draft(notes) }
  on Drafted(text) { drafted' = true emit send(text) }
  on Failed { drafted' = false }
}
`;

async function openDesk() {
  const rt = await loadForTest(folderWith({ 'desk.poly': PROGRAM }));
  onTestFinished(() => rt.close());
  return rt;
}

async function drafted(audience, answerTo) {
  const rt = await openDesk();
  const notes = await rt.put('the notes', { audience });
  rt.script('decision.draft', { ok: { answer: answerTo(notes) } });
  rt.script('mail.send', 'ok');
  const { id } = await rt.create('desk.Desk');
  await rt.dispatch(id, 'Ask', { notes });
  await rt.settle();
  const events = await rt.ledger(id);
  return {
    sent: rt.requests('mail.send').map(({ json }) => json),
    ends: events.flatMap((event) => (event.type === 'completed' ? event.outcome : [])),
    denials: events.flatMap((event) => (event.type === 'denied' ? event.reason : [])),
  };
}

it.each([
  ['Dear Ann', 'Dear Ann'],
  ['', ''],
  [{ base64: '/w==' }, { base64: '/w==' }],
])('the answer %j over HTTP becomes a body', async (answer, text) => {
  expect((await drafted('customer', () => answer)).sent).toEqual([{ text }]);
});

it('an answer that names a stored body is that body', async () => {
  expect((await drafted('customer', (notes) => notes)).sent).toEqual([{ text: 'the notes' }]);
});

it('an answer is as private as what the decision read', async () => {
  expect(await drafted('staff', () => 'Dear Ann')).toMatchObject({ sent: [], denials: ['above-audience'] });
});

it('an answer that is no text does not fit', async () => {
  expect(await drafted('customer', () => 7)).toMatchObject({ sent: [], ends: ['exhausted'] });
});

it('a class that the program does not declare is refused at once', async () => {
  await expect((await openDesk()).put('notes', { audience: 'staf' })).rejects.toMatchObject({
    code: 'bad-request',
    message: expect.stringContaining('did you mean `staff`?'),
  });
});
