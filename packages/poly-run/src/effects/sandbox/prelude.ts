// Runs inside QuickJS before the handler, and builds its context. The handler could subvert all of it, so it guards
// nothing: every call is judged outside.

/** Evaluates to a function of `ask` and `finish`, which gives `start`, `reply` and `fail`. */
export const PRELUDE = `(ask, finish) => {
  const { parse, stringify } = JSON;
  const waiting = new Map();
  const named = (name, message) => Object.assign(new Error(message), { name });

  const call = (what, body) =>
    new Promise((resolve) => {
      const isBytes = body instanceof Uint8Array;
      const json = stringify(isBytes ? what : { ...what, text: body });
      waiting.set(isBytes ? ask(json, new Uint8Array(body).buffer) : ask(json), resolve);
    }).then(({ value, error, buffer }) => {
      if (error && !value) throw named(error.name, error.message);
      return { value, error, bytes: new Uint8Array(buffer ?? 0) };
    });

  function jsonOf(text) {
    try {
      return parse(text);
    } catch {
      return null;
    }
  }

  const powers = {
    read: async (content) => (await call({ name: 'read', content })).value,
    readBytes: async (content) => (await call({ name: 'readBytes', content })).bytes,
    put: async (body, options) => (await call({ name: 'put', options }, body)).value,
    async request(url, { body, ...options } = {}) {
      const { value, error, bytes } = await call({ name: 'request', url, options }, body);
      const response = { ...value, bytes, json: jsonOf(value.text) };
      if (error) throw Object.assign(named(error.name, error.message), { response });
      return response;
    },
    refuse(reason) {
      throw named('Refused', reason);
    },
  };

  function fail(thrown) {
    const isError = typeof thrown?.message === 'string';
    const { name, message, stack } = isError ? thrown : { name: '', message: String(stringify(thrown)) };
    finish('threw', String(name ?? ''), message, String(stack));
  }

  function succeed(result) {
    let json;
    try {
      json = stringify(result);
    } catch {}
    finish('returned', json ?? 'null');
  }

  return {
    fail,
    async start(json, loading) {
      try {
        const { data, facts } = parse(json);
        const handler = (await loading).default;
        if (typeof handler !== 'function') throw new TypeError('its default export is not a function');
        succeed(await handler(data, { ...facts, ...powers }));
      } catch (thrown) {
        fail(thrown);
      }
    },
    reply(id, json, buffer) {
      waiting.get(id)({ ...parse(json), buffer });
      waiting.delete(id);
    },
  };
}`;
