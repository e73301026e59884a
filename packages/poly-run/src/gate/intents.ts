// How people name an intent: by its id or the start of that, and in the command that answers it.
import { shellWord } from '@poly-lang/pins/text';
import { RuntimeError } from '../errors.ts';
import type { Session } from '../store/database.ts';
import type { IntentRow } from '../store/intent-row.ts';
import { selectRows } from '../store/read.ts';
import type { Waiting } from './results.ts';

const CANDIDATES_MAX = 5;

export const noIntent = (named: unknown): RuntimeError =>
  new RuntimeError(
    'not-found',
    `There is no intent ${JSON.stringify(String(named).slice(0, 100))} in this store. \`poly inbox\` lists those that wait, and \`poly ledger show\` an instance's.`,
  );

/** Among all intents, and not only those that wait, so that a prefix never comes to mean another one. */
export async function findIntent(session: Session, given: unknown): Promise<IntentRow> {
  const named = typeof given === 'string' ? given.toLowerCase() : '';
  if (!/^[\da-f][\da-f-]{0,40}$/.test(named)) throw noIntent(given);
  const rest = `WHERE id >= $1 AND id < $2 ORDER BY id LIMIT ${CANDIDATES_MAX}`;
  const rows = await selectRows(session, 'intents', rest, [named, `${named}~`]);
  if (rows.length === 0) throw noIntent(named);
  if (rows.length === 1 || rows[0].id === named) return rows[0];
  const ids = rows.map(({ id }) => id).join(', ');
  throw new RuntimeError('bad-request', `Several intents start with ${named}, such as ${ids}. Give more of the id.`);
}

/** It pins what was read: it signs nothing if the intent has another payload, or by then waits for another reason. */
export const answerCommand = (
  { intent, payload, reason }: Pick<Waiting, 'intent' | 'payload' | 'reason'>,
  answer: 'approve' | 'deny' = 'approve',
): string => `poly ${answer} ${intent} --payload ${payload} --escalation ${shellWord(reason)}`;
