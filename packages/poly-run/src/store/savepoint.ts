import { Failure, messageOf } from '@poly-lang/core';
import { Conflict, type Session } from './database.ts';

/** For a read that the transaction can do without. It throws `Failure` if the read failed and the transaction can go on. */
export async function dispensably<Result>(session: Session, read: () => Promise<Result>): Promise<Result> {
  await session.run('SAVEPOINT dispensable');
  const ending = await read().then(
    (result) => ({ result }),
    (error: unknown) => ({ error }),
  );
  if ('error' in ending) {
    if (ending.error instanceof Conflict) throw ending.error;
    await session.run('ROLLBACK TO SAVEPOINT dispensable');
  }
  await session.run('RELEASE SAVEPOINT dispensable');
  if ('error' in ending) throw new Failure(messageOf(ending.error));
  return ending.result;
}
