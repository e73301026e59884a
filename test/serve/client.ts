// Real HTTP clients, for servers that a test started on loopback.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** A `body` that is not text or bytes is sent as JSON. */
export function call(url, method, path, { token, headers, body, agent = false } = {}) {
  const payload = body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, path, headers: all, agent }, async (reply) => {
      const text = Buffer.concat(
        await reply
          .toArray()
          .catch(reject)
          .then((pieces) => pieces ?? []),
      ).toString();
      const isJson = reply.headers['content-type'] === 'application/json' && text !== '';
      resolve({ status: reply.statusCode, headers: reply.headers, text, json: isJson ? JSON.parse(text) : undefined });
    });
    outgoing.on('error', reject).end(payload);
  });
}

/** A bare connection. It reads nothing until `heard` is called, which gives all that came before it closed. */
export async function open(url) {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname).on('error', () => {});
  onTestFinished(() => void socket.destroy());
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'connect');
  async function heard() {
    const pieces = [];
    socket.on('data', (piece) => pieces.push(piece));
    await closed;
    return Buffer.concat(pieces).toString();
  }
  return { socket, heard };
}

export const statusesIn = (text) => [...text.matchAll(/HTTP\/1\.1 (\d{3})/g)].map(([, status]) => Number(status));
