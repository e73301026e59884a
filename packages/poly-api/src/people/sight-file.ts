// For a signer who cannot reach the store: a saved reply of `GET /v1/inbox` or `GET /v1/authority` stands in for it.
// Nothing in it is vouched for. What is shown is what is signed, and the store judges the record when it is filed.
import { Failure, isObject, type JsonObject, messageOf } from '@poly-lang/core';
import { readGrant, readMandate, type Standing } from '@poly-lang/gate';
import { decodeText } from '@poly-lang/pins/files';
import { evaluateBuild } from '@poly-lang/run';
import { payloadDigest, type Waiting } from '@poly-lang/run/gate';
import { readIfThere } from '../admission/disk.ts';
import type { OpenProject } from '../admission/open.ts';
import type { Sight } from './sight.ts';

const areTexts = (...values: readonly unknown[]): boolean => values.every((value) => typeof value === 'string');

function isWaiting({ intent, instance, machine, kind, data, cause, reason, message, deadline }: JsonObject): boolean {
  const isCaused = isObject(cause) && areTexts(cause.kind, cause.name);
  return (
    areTexts(intent, instance, machine, kind, reason, message) &&
    isObject(data) &&
    isCaused &&
    Number.isInteger(deadline)
  );
}

const adviceIn = ({ advice }: Waiting): Waiting['advice'] =>
  (Array.isArray(advice) ? advice : []).filter(
    (each) =>
      isObject(each) &&
      areTexts(each.finding, each.text, each.message, each.by) &&
      [each.support, each.broken].every(Number.isInteger),
  );

export async function readSight(path: string, { build, keyrings }: OpenProject): Promise<Sight> {
  const unfit = (route: string, why = ''): Failure =>
    new Failure(`${path} is not a reply of ${route}${why && `: ${why}`}. Save one again.`);
  const bytes = readIfThere(path);
  if (!bytes) throw new Failure(`There is no file ${path}. Check the path.`);
  const either = 'GET /v1/inbox or GET /v1/authority';
  let reply: unknown;
  try {
    reply = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw unfit(either, messageOf(error));
  }
  if (!isObject(reply) || typeof reply.store !== 'string') throw unfit(either);
  const { store, inbox, grants, mandates } = reply;

  function records<Body>(list: unknown, read: (body: JsonObject) => Body): Standing<Body>[] {
    if (!Array.isArray(list)) throw unfit('GET /v1/authority');
    return list.map((entry: unknown) => {
      if (!isObject(entry) || !areTexts(entry.id, entry.by, entry.flaw ?? '') || !isObject(entry.body))
        throw unfit('GET /v1/authority');
      return { ...(entry as unknown as Standing<Body>), body: read(entry.body) };
    });
  }

  return {
    store,
    now: Date.now(),
    programs: [await evaluateBuild(build)],
    keyrings: keyrings(),
    authority: async () => ({ grants: records(grants, readGrant), mandates: records(mandates, readMandate) }),
    async waiting(given) {
      const named = given.toLowerCase();
      if (!Array.isArray(inbox) || !inbox.every((entry) => isObject(entry) && isWaiting(entry)))
        throw unfit('GET /v1/inbox');
      const entries = inbox as unknown as Waiting[];
      const exact = entries.filter(({ intent }) => intent === named);
      const found = exact.length > 0 ? exact : entries.filter(({ intent }) => named !== '' && intent.startsWith(named));
      if (found.length === 1) {
        const [entry] = found;
        const effect = areTexts(entry.effect) ? entry.effect : entry.kind;
        return { ...entry, effect, payload: payloadDigest(entry), advice: adviceIn(entry) };
      }
      throw new Failure(`${path} has ${found.length} intents whose id starts with ${named}. Give the whole id of one.`);
    },
  };
}
