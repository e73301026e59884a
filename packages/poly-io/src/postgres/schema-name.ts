import { UsageError } from '@poly-lang/core';

/** PostgreSQL cuts a longer name short without a word, so two would be one. */
const NAME_BYTES_MAX = 63;

export const quotedName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

function refuseUnusable(name: unknown): asserts name is string {
  if (typeof name !== 'string' || name === '' || /[\0\p{Cs}]/u.test(name) || Buffer.byteLength(name) > NAME_BYTES_MAX)
    throw new UsageError(`\`schema\` must be the name of a schema, of 1 to ${NAME_BYTES_MAX} bytes.`);
  // In a search path `$user` stands for another name, even in quotes.
  if (name.startsWith('pg_') || name === '$user')
    throw new UsageError(`PostgreSQL keeps the name ${JSON.stringify(name)} for itself. Choose another schema.`);
}

/** The one that the option or the URL's `?schema=` names. */
export function schemaNamed(option: unknown, url = ''): string | undefined {
  const inUrl = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]).getAll('schema');
  const [name, other] = new Set([...(option === undefined ? [] : [option]), ...inUrl]);
  if (name === undefined) return undefined;
  refuseUnusable(name);
  if (other === undefined) return name;
  throw new UsageError(
    `The store is given two schemas, ${JSON.stringify(name)} and ${JSON.stringify(other)}. Keep one.`,
  );
}
