// Which headers neither a handler nor `poly.json` may set.
import type { CredentialPlan, Idempotence } from '@poly-lang/core';

/** Of a URL, and of the headers that a program sets. */
export const HEAD_LENGTH_MAX = 8192;

/** Compared as letters and digits alone, since servers take `_` for `-`. */
const RESERVED_HEADERS = [
  /idempoten|authorization|^cookie|^proxy/,
  // These change which resource or method a server sees.
  /^x?host$|forwarded|^x(original|rewrite)|method(override)?$|hostoverride$/,
  /^(contentlength|transferencoding|connection|keepalive|upgrade|te|trailer|expect)$/,
  // With these, an echoed secret could come back in pieces, or encoded.
  /^(range|acceptencoding|acceptcharset)$/,
];

const bare = (header: string): string => header.toLowerCase().replace(/[^a-z\d]/g, '');

export function isReservedHeader(
  name: string,
  idempotence: Idempotence | null,
  credentials: readonly CredentialPlan[],
): boolean {
  const ours = [...(idempotence?.kind === 'header' ? [idempotence] : []), ...credentials];
  const plain = bare(name);
  return ours.some(({ header }) => bare(header) === plain) || RESERVED_HEADERS.some((pattern) => pattern.test(plain));
}

export const isPlainHeader = (name: string, value: string): boolean =>
  /^[\w.-]+$/.test(name) && !/[^\t -~]/.test(value);
