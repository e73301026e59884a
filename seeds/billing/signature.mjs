// A webhook's header is `t=SECONDS,v1=HEX`: an HMAC-SHA256 of the time and the body's very bytes.
import { createHmac, timingSafeEqual } from 'node:crypto';

export const SIGNATURE_HEADER = 'payments-signature';

/** An old signature is refused, so a webhook that someone has recorded cannot be played for long. */
const TOLERANCE_S = 300;

const nowS = () => Math.floor(Date.now() / 1000);

const digestOf = (secret, time, body) => createHmac('sha256', secret).update(`${time}.`).update(body).digest();

export const sign = (secret, body, time = nowS()) => `t=${time},v1=${digestOf(secret, time, body).toString('hex')}`;

/** While its secret is being changed, the sender gives a `v1` for each. */
export function isSigned(secret, body, header = '') {
  const [, time, signatures] = /^t=(\d{1,12})((?:,v1=[\da-f]{64})+)$/.exec(header) ?? [];
  if (time === undefined || Math.abs(nowS() - Number(time)) > TOLERANCE_S) return false;
  const expected = digestOf(secret, time, body);
  const given = signatures.split(',v1=').slice(1);
  return given.some((hex) => timingSafeEqual(Buffer.from(hex, 'hex'), expected));
}
