import { describe, expect, test } from 'vitest';
import {
  batch,
  cached,
  complete,
  createGraph,
  derived,
  emit,
  jsonEquals,
  type Message,
  merge,
  type Node,
  pause,
  type Read,
  resume,
  source,
  statusOf,
  subscribe,
  teardown,
  tracking,
} from '../src/index.ts';

const LARGE = 100_000;

function heard<T>(node: Node<T>): Message<T>[] {
  const messages: Message<T>[] = [];
  subscribe(node, (message) => messages.push(message));
  return messages;
}

const valuesIn = <T>(messages: Message<T>[]): T[] => messages.flatMap((m) => (m.type === 'DATA' ? [m.value] : []));

describe('size', () => {
  test.each(['derived', 'tracking'])('a chain of 100,000 %s nodes takes a value, an end and a teardown', (kind) => {
    const graph = createGraph();
    const first = source<number>(graph);
    let last = first;
    for (let depth = 0; depth < LARGE; depth++) {
      const above = last;
      last = kind === 'derived' ? derived(graph, [above], ([n]) => n + 1) : tracking(graph, (read) => read(above) + 1);
    }
    const messages = heard(last);
    emit(first, 1);
    complete(first);
    teardown(first);
    expect(messages.map(({ type }) => type)).toEqual(['DIRTY', 'DATA', 'COMPLETE', 'TEARDOWN']);
    expect(valuesIn(messages)).toEqual([LARGE + 1]);
  });

  test('a join of 100,000 runs once', () => {
    const graph = createGraph();
    const top = source<number>(graph);
    const sides = Array.from({ length: LARGE }, () => derived(graph, [top], ([n]) => n));
    const messages = heard(derived(graph, sides, (values) => values.reduce((a, b) => a + b)));
    emit(top, 2);
    expect(messages).toEqual([{ type: 'DIRTY' }, { type: 'DATA', value: 2 * LARGE }]);
  });

  test('100,000 held values are released in order', () => {
    const node = source<number>(createGraph());
    const messages = heard(node);
    const values = Array.from({ length: LARGE }, (_, at) => at);
    pause(node, 'a');
    for (const value of values) emit(node, value);
    resume(node, 'a');
    expect(valuesIn(messages)).toEqual(values);
  });
});

describe('misuse', () => {
  test('is refused by name', () => {
    const graph = createGraph();
    const top = source(graph, { initial: 1 });
    let kept: Read | undefined;
    const reader = tracking(graph, (read) => {
      kept = read;
      return read(top);
    });
    expect(() => kept?.(top)).toThrow('run that is over');
    expect(() => emit(reader, 2)).toThrow('Only a source');
    expect(() => derived(createGraph(), [top], () => 0)).toThrow('another graph');
    for (const concurrency of [0, 1.5, Number.NaN]) {
      expect(() => merge(graph, top, () => top, { concurrency })).toThrow('whole number');
    }
    teardown(top);
    expect(() => derived(graph, [top], () => 0)).toThrow('torn down');
  });

  test('a subscriber that throws does not stop the wave, and the caller gets the error', () => {
    const graph = createGraph();
    const top = source<number>(graph);
    subscribe(top, ({ type }) => {
      if (type === 'DATA') throw new Error('mine');
    });
    const below = derived(graph, [top], ([n]) => n + 1);
    expect(() => emit(top, 1)).toThrow('mine');
    expect(cached(below)).toEqual({ value: 2 });
  });

  test('a batch that throws still sends its wave', () => {
    const graph = createGraph();
    const top = source<number>(graph);
    const work = (): void => {
      emit(top, 1);
      throw new Error('mine');
    };
    expect(() => batch(graph, work)).toThrow('mine');
    expect(cached(top)).toEqual({ value: 1 });
  });

  test('an equality that throws errors its node', () => {
    const equals = (): boolean => {
      throw new Error('mine');
    };
    const top = source(createGraph(), { initial: 1, equals });
    emit(top, 2);
    expect(statusOf(top)).toBe('errored');
  });

  test('a run that catches the throw of an unsettled read is abandoned all the same', () => {
    const graph = createGraph();
    const late = source<number>(graph);
    const messages = heard(
      tracking(graph, (read) => {
        try {
          return read(late);
        } catch {
          return -1;
        }
      }),
    );
    emit(late, 1);
    expect(valuesIn(messages)).toEqual([1]);
  });
});

describe('during a wave', () => {
  test('a subscriber that pauses a node stops the rest of its release', () => {
    const node = source<number>(createGraph());
    const messages = heard(node);
    subscribe(node, ({ type }) => type === 'DATA' && pause(node, 'again'));
    pause(node, 'a');
    emit(node, 1);
    emit(node, 2);
    resume(node, 'a');
    expect(valuesIn(messages)).toEqual([1]);
    resume(node, 'again');
    expect(valuesIn(messages)).toEqual([1, 2]);
  });

  test('a merge follows nodes that its function makes', () => {
    const graph = createGraph();
    const top = source<number>(graph);
    const scale = source(graph, { initial: 10 });
    const messages = heard(merge(graph, top, (n) => derived(graph, [scale], ([by]) => n * by)));
    emit(top, 1);
    batch(graph, () => {
      emit(top, 2);
      emit(scale, 100);
    });
    expect(valuesIn(messages)).toEqual([10, 100, 200]);
  });
});

describe('the default equality', () => {
  test('ends on values that are very deep, or contain themselves', () => {
    const nested = (leaf: number): unknown => Array.from({ length: LARGE }).reduce((inner) => [inner], leaf);
    const ring = (label: number): unknown => {
      const value: Record<string, unknown> = { label };
      value.self = value;
      return value;
    };
    for (const make of [nested, ring]) {
      expect([jsonEquals(make(1), make(1)), jsonEquals(make(1), make(2))]).toEqual([true, false]);
    }
  });

  test('takes what is not JSON to equal only itself', () => {
    const map = new Map([[1, 2]]);
    expect([jsonEquals([map], [map]), jsonEquals(map, new Map())]).toEqual([true, false]);
  });
});
