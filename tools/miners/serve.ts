import { type CompactLog, decode } from '@poly-lang/mine/shared';

/** Reads one log and request from standard input, and writes one answer as JSON. */
export async function serve<Request>(mine: (log: CompactLog, request: Request) => object): Promise<void> {
  try {
    process.stdout.write(JSON.stringify(mine(...(await decode<Request>(process.stdin)))));
  } catch (error) {
    process.stderr.write(`${(error as Error).message}\n`);
    process.exitCode = 1;
  }
}
