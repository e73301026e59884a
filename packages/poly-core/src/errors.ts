/** The command line or the options were wrong. The message names the cause and the fix. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** The work could not be done, through no bug of Poly's. The message names the cause and the fix. */
export class Failure extends Error {
  override readonly name: string = 'Failure';
}

/** Whether its message is all that a user needs. By name, since a command that is bundled apart has its own copy of each class. */
export const isExpected = (error: unknown): boolean =>
  error instanceof Error && ['UsageError', 'Failure', 'RuntimeError'].includes(error.name);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Such as `ENOENT`. Empty for an error that has none. */
export function codeOf(error: unknown): string {
  const { code } = Object(error) as { code?: unknown };
  return typeof code === 'string' ? code : '';
}
