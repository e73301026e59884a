// The bodies that a payload names. A `Content` is known by its type, so a string that looks like one opens nothing.
import type { Json, JsonObject, Place, Shape } from '@poly-lang/core';
import type { Attempt } from './attempt.ts';
import type { AttemptContext } from './handler-types.ts';

type Replace = (content: string) => Json;

function replacePlaces(places: readonly Place[], json: Json, replace: Replace): JsonObject {
  return Object.fromEntries(
    places.map(({ name, shape }) => [name, replaceIn(shape, (json as JsonObject)[name], replace)]),
  );
}

function replaceIn(shape: Shape, json: Json, replace: Replace): Json {
  switch (shape.kind) {
    case 'identity':
      return shape.type === 'Content' && typeof json === 'string' ? replace(json) : json;
    case 'record':
      return replacePlaces(shape.fields, json, replace);
    case 'map': {
      const places = shape.keys?.map((name) => ({ name, shape: shape.entry }));
      return places
        ? replacePlaces(places, json, replace)
        : (json as Json[]).map((entry) => replaceIn(shape.entry, entry, replace));
    }
    case 'union': {
      if (typeof json === 'string') return json;
      const chosen = shape.constructors.filter(({ name }) => Object.hasOwn(json as JsonObject, name));
      return Object.fromEntries(
        chosen.map(({ name, fields }) => [name, replacePlaces(fields, (json as JsonObject)[name], replace)]),
      );
    }
    default:
      return json;
  }
}

export const replaceContents = ({ effect, data }: Attempt, replace: Replace): JsonObject =>
  replacePlaces(effect.params, data, replace);

/** With repeats. */
export function contentsIn(params: readonly Place[], data: JsonObject): string[] {
  const found: string[] = [];
  replacePlaces(params, data, (content) => found.push(content));
  return found;
}

export const contentsOf = ({ effect, data }: Attempt): string[] => contentsIn(effect.params, data);

/** What both kinds of handler are given. */
export function contextOf(attempt: Attempt): AttemptContext {
  const readable = new Set(contentsOf(attempt));
  async function readBytes(content: string): Promise<Uint8Array> {
    if (!readable.has(content)) throw new Error('`read` takes a Content of the payload, or one that `put` gave');
    const body = await attempt.readBody(content);
    if (!body) throw new Error('the body was erased');
    return body.bytes;
  }
  return {
    key: attempt.key,
    attempt: attempt.number,
    intent: attempt.intent,
    instance: attempt.instance,
    instanceKey: attempt.instanceKey,
    readBytes,
    read: async (content) => new TextDecoder().decode(await readBytes(content)),
    async put(body, { audience, owner } = {}) {
      const content = await attempt.putBody(typeof body === 'string' ? Buffer.from(body) : body, { audience, owner });
      readable.add(content);
      return content;
    },
  };
}
