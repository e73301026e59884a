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

/** The refund desk, whose refunds past 5,000 cents in all wait for a person. */
export const withBudget = (program) =>
  program
    .replace('opaque OrderId', 'opaque OrderId\nbudget refunds { cap cents 5000 per run on exhausted escalate }')
    .replace('    once per order\n', '    once per order\n    budget refunds cost cents\n');
