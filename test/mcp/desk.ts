import { admit } from '@poly-lang/api';
import { expect } from 'vitest';
import { poly, project, REFUND, startAsAlice } from '../admission/projects.ts';

/** A project that alice has admitted, and the key `bot`, which may dispatch these actions. */
export async function deskWithBot({ program = REFUND, agent = ['refunds.Desk.Ask'], settings = {}, files = {} } = {}) {
  await startAsAlice();
  const root = project(program, { callers: { agent }, ...settings }, files);
  expect(poly(['keys', 'add', 'bot', '--agent'])).toMatchObject({ status: 0 });
  expect(await admit(root)).toMatchObject({ admitted: true });
  return root;
}
