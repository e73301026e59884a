// A target answers with text where the machine wants a `Content`, so the text is stored and its id takes its place.
import { type ActionDescription, isObject, type Json, type Place, type Shape } from '@poly-lang/core';
import type { Attempt } from './attempt.ts';
import { contentsOf } from './contents.ts';

const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** The two forms in which a body goes out. */
function bytesIn(json: Json): Uint8Array | undefined {
  if (typeof json === 'string') return Buffer.from(json);
  const base64 = isObject(json) && Object.keys(json).length === 1 && json.base64;
  return typeof base64 === 'string' && BASE64.test(base64) ? Buffer.from(base64, 'base64') : undefined;
}

async function contentFor(attempt: Attempt, json: Json): Promise<Json> {
  if (typeof json === 'string' && (contentsOf(attempt).includes(json) || (await attempt.readBody(json)))) return json;
  const bytes = bytesIn(json);
  return bytes ? attempt.putBody(bytes, {}) : json;
}

async function storePlaces(attempt: Attempt, places: readonly Pick<Place, 'name' | 'shape'>[], json: Json) {
  if (!isObject(json)) return json;
  const fields = new Map(Object.entries(json));
  for (const { name, shape } of places) {
    const field = fields.get(name);
    if (field !== undefined) fields.set(name, await storeIn(attempt, shape, field));
  }
  return Object.fromEntries(fields);
}

/** The reply is not yet known to fit its type. What does not is left as it is, for the completion to refuse. */
async function storeIn(attempt: Attempt, shape: Shape, json: Json): Promise<Json> {
  switch (shape.kind) {
    case 'identity':
      return shape.type === 'Content' ? contentFor(attempt, json) : json;
    case 'record':
      return storePlaces(attempt, shape.fields, json);
    case 'map': {
      const places = shape.keys?.map((name) => ({ name, shape: shape.entry }));
      if (places) return storePlaces(attempt, places, json);
      if (!Array.isArray(json) || json.length !== shape.size) return json;
      return Promise.all(json.map((entry) => storeIn(attempt, shape.entry, entry)));
    }
    case 'union': {
      const chosen = isObject(json) && shape.constructors.find(({ name }) => Object.hasOwn(json, name));
      return chosen ? { ...json, [chosen.name]: await storePlaces(attempt, chosen.fields, json[chosen.name]) } : json;
    }
    default:
      return json;
  }
}

/** `actions` are those of the attempt's machine. */
export function storeResultBodies(
  attempt: Attempt,
  actions: readonly ActionDescription[],
  result: Json,
): Promise<Json> {
  const places = attempt.effect.completions
    .filter(({ outcome }) => outcome === 'ok')
    .flatMap(({ action, args }) =>
      args.flatMap((arg, at) =>
        arg.kind === 'result' ? { name: arg.field, shape: actions[action].params[at].shape } : [],
      ),
    );
  return storePlaces(attempt, places, result);
}
