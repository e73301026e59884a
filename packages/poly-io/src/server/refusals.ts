// What the server says by itself, before any route is asked.
import { STATUS_CODES } from 'node:http';
import { Failure, type Refusal, refusalReply, showDuration, showNumber } from '@poly-lang/core';
import type { ServerLimits } from './limits.ts';

export const BUSY: Refusal = {
  code: 'busy',
  message: 'The server has all the requests that it can hold, and nothing was done. Try again in a moment.',
};

export const STOPPING: Refusal = {
  code: 'closed',
  message: 'The server is stopping, and nothing was done. Try another, or try again when it is back.',
};

export const CUT_SHORT: Refusal = { code: 'bad-request', message: 'The connection ended before the body did.' };

export const tooLarge = (bytesMax: number): Refusal => ({
  code: 'too-large',
  message: `The body of this request is at most ${showNumber(bytesMax)} bytes. Send less.`,
});

/** Undefined where the client has gone, and there is nobody to tell. */
export function refusalOfClientError({ code }: NodeJS.ErrnoException, limits: ServerLimits): Refusal | undefined {
  if (code === 'HPE_HEADER_OVERFLOW') {
    const message = `The URL and headers are at most ${showNumber(limits.headerBytesMax)} bytes. Send fewer.`;
    return { code: 'headers-too-large', message };
  }
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') {
    const [headers, whole] = [limits.headersTimeoutMs, limits.requestTimeoutMs].map(showDuration);
    return { code: 'timeout', message: `Send the headers within ${headers}, and the whole request within ${whole}.` };
  }
  if (!code?.startsWith('HPE_')) return undefined;
  return { code: 'bad-request', message: 'This is not a valid HTTP/1.1 request. The server speaks no TLS or HTTP/2.' };
}

/** For a connection that has no parsed request to answer. */
export function rawReply(refusal: Refusal): string {
  const { status, headers, body } = refusalReply(refusal, { connection: 'close' });
  const lines = Object.entries({ ...headers, 'content-length': Buffer.byteLength(body) }).map((pair) =>
    pair.join(': '),
  );
  return [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...lines, '', body].join('\r\n');
}

export function listenFailure({ code, message }: NodeJS.ErrnoException, host: string, port: number): Failure {
  if (code === 'EADDRINUSE')
    return new Failure(
      `Port ${port} of ${host} is in use. Stop what uses it, or give another \`--port\`; 0 takes any.`,
    );
  if (code === 'EACCES') return new Failure(`This user may not listen on port ${port}. Give a \`--port\` above 1023.`);
  return new Failure(`Cannot listen on ${host} (${code ?? message}). Give \`--host\` an address of this machine.`);
}
