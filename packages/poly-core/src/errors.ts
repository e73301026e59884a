/** The command line or the options were wrong. The message names the cause and the fix. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** The work could not be done, through no bug of Poly's. The message names the cause and the fix. */
export class Failure extends Error {
  override readonly name = 'Failure';
}
