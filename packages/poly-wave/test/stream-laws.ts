// Laws of what any one subscriber hears, over generated scenarios with every kind of node and step.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import type { Engine } from './broken-engine.ts';
import type { GeneratedScenario } from './generate.ts';

type Stream = (readonly [type: string, payload?: unknown])[];

function streamsOf(engine: Engine, scenario: GeneratedScenario): Map<string, Stream> {
  const streams = new Map<string, Stream>();
  for (const [, who, type, payload] of engine.runScenario(engine.readScenario(scenario)).messages) {
    streams.set(who, [...(streams.get(who) ?? []), [type, payload]]);
  }
  return streams;
}

/** A generated scenario ends by releasing every lock, so nothing is left waiting. */
export function everyDirtyIsAnswered(engine: Engine, scenario: GeneratedScenario): void {
  for (const [who, stream] of streamsOf(engine, scenario)) {
    const letters = { DIRTY: 'd', DATA: 'a', RESOLVED: 'a', COMPLETE: 'e', ERROR: 'e', TEARDOWN: 't' };
    const word = stream.map(([type]) => letters[type] ?? '').join('');
    const hasLeft = JSON.stringify(scenario).includes(`"unsubscribe":"${who}"`);
    assert.match(hasLeft ? word.replace(/d$/, '') : word, /^(da)*(d?(e|t|et))?$/, `${who} heard ${word}`);
  }
}

export function lockedNodesAreSilent(engine: Engine, scenario: GeneratedScenario): void {
  for (const [who, stream] of streamsOf(engine, scenario)) {
    const locks = new Set<unknown>();
    for (const [type, id] of stream) {
      if (type === 'PAUSE') locks.add(id);
      else if (type === 'RESUME') assert.ok(locks.delete(id), `${who} released a lock that it did not hold`);
      else assert.ok(locks.size === 0 || type === 'DIRTY' || type === 'TEARDOWN', `${who} sent ${type} while locked`);
    }
  }
}

export function equalValuesAreResolved(engine: Engine, scenario: GeneratedScenario): void {
  const streams = streamsOf(engine, scenario);
  for (const [name, spec] of Object.entries(scenario.topology)) {
    if ('equals' in spec) continue;
    // Through JSON, so that -0 is 0.
    const values = (streams.get(name) ?? []).flatMap(([type, value]) =>
      type === 'DATA' ? [JSON.parse(JSON.stringify(value))] : [],
    );
    assert.ok(!values.some((value, at) => isDeepStrictEqual(value, values[at - 1])), `${name} repeated a value`);
  }
}
